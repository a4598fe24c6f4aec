package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"github.com/schedlint/schedlint/internal/model"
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

// impliedSettings are what dumps and definitions show about the cluster.
type impliedSettings struct {
	provider model.Provider
	version  minorVersion
}

// addProvider keeps the first provider that a source shows.
func (s *impliedSettings) addProvider(provider model.Provider) {
	s.provider = cmp.Or(s.provider, provider)
}

// addVersion keeps the newest version, because no node is newer than its control plane. It ignores a text
// that is not a version, such as "latest".
func (s *impliedSettings) addVersion(text string) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return
	}
	major, _ := strconv.Atoi(match[1]) // The pattern matches only short numbers.
	minor, _ := strconv.Atoi(match[2])
	if cmp.Or(cmp.Compare(major, s.version.major), cmp.Compare(minor, s.version.minor)) > 0 {
		s.version = minorVersion{major, minor}
	}
}
