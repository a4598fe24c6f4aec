package fetch

import (
	"strings"

	"github.com/Masterminds/semver/v3"
)

// isExactVersion reports whether a text names one release, with or without a "v", and is no range.
func isExactVersion(text string) bool {
	_, err := parseVersionTag(text)
	return err == nil
}

func parseVersionTag(tag string) (*semver.Version, error) {
	return semver.StrictNewVersion(strings.TrimPrefix(tag, "v"))
}

// highestInRange returns the name with the highest version in a range, or "". Names that parse does not take are
// passed over. The empty range holds every version but pre-releases.
func highestInRange(names []string, versionRange string, parse func(string) (*semver.Version, error)) string {
	if versionRange == "" {
		versionRange = "*"
	}
	constraint, err := semver.NewConstraint(versionRange)
	if err != nil {
		return ""
	}
	var best string
	var highest *semver.Version
	for _, name := range names {
		version, err := parse(name)
		if err == nil && constraint.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			best = name
			highest = version
		}
	}
	return best
}
