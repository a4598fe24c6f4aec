package inventory

import (
	"fmt"
	"regexp"
	"strconv"
)

var versionPattern = regexp.MustCompile(`^v?(\d{1,4})\.(\d{1,4})(\.\d+)?([-+][0-9A-Za-z.+-]*)?$`)

// A minorVersion is a version of Kubernetes without its patch level, which changes as nodes are replaced.
type minorVersion struct{ major, minor int }

func (v minorVersion) String() string {
	if v == (minorVersion{}) {
		return ""
	}
	return fmt.Sprintf("%d.%d", v.major, v.minor)
}

// implyVersion keeps the newest version met, since no node is newer than its control plane. Words such
// as "latest" say nothing.
func (l *loader) implyVersion(text string) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return
	}
	major, _ := strconv.Atoi(match[1]) // The pattern admits only short numbers.
	minor, _ := strconv.Atoi(match[2])
	if old := l.impliedVersion; major > old.major || major == old.major && minor > old.minor {
		l.impliedVersion = minorVersion{major, minor}
	}
}
