package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
)

// A FoundChart is the folder or archive that stands for a remote chart. Its Path is "" if there is none.
type FoundChart struct {
	Path string
	// Namesake says that it only shares the chart's name and version, and may be another chart.
	Namesake bool
}

// Source says from where a remote chart is downloaded.
func (c ChartRef) Source() remote.Ref {
	if c.Remote.Kind != "" {
		return c.Remote
	}
	if strings.HasPrefix(c.Repository, "file://") {
		return remote.Chart("", c.Name, c.Version)
	}
	return remote.Chart(c.Repository, c.Name, c.Version)
}

// lockedChart names a dependency as `helm dependency build` would download it: at the version in the chart's lock
// file, and from the URL that the lock gives for an alias. A lock that no longer fits is passed over.
func lockedChart(c *chart.Chart, wanted *chart.Dependency) ChartRef {
	ref := ChartRef{Name: wanted.Name, Version: wanted.Version, Repository: wanted.Repository}
	if c.Lock == nil {
		return ref
	}
	// A chart may be needed twice, under two aliases, so the entry at the same index comes first.
	entries := c.Lock.Dependencies
	if at := slices.Index(c.Metadata.Dependencies, wanted); at < len(entries) {
		entries = slices.Concat(entries[at:], entries[:at])
	}
	isAlias := strings.HasPrefix(ref.Source().URL, "@")
	for _, locked := range entries {
		if locked == nil || locked.Name != wanted.Name || !VersionFits(wanted.Version, locked.Version) {
			continue
		}
		if isAlias || strings.TrimRight(locked.Repository, "/") == strings.TrimRight(wanted.Repository, "/") {
			return ChartRef{Name: locked.Name, Version: locked.Version, Repository: locked.Repository}
		}
	}
	return ref
}

// A remoteDependency is a dependency that its chart does not hold, and what was found for it.
type remoteDependency struct {
	ref   ChartRef
	found FoundChart
}

// A dependencyKey identifies a dependency both before and after Helm has renamed it to its alias.
type dependencyKey struct{ name, version, repository string }

func keyOf(wanted *chart.Dependency) dependencyKey {
	return dependencyKey{cmp.Or(wanted.Alias, wanted.Name), wanted.Version, wanted.Repository}
}

// noteNamesakes records the guesses among the dependencies of a chart that take part.
func (r *rendering) noteNamesakes(c *chart.Chart) {
	for _, wanted := range c.Metadata.Dependencies {
		if dependency := r.loader.remoteDependencies[keyOf(wanted)]; dependency.found.Namesake {
			entry := r.namesake(dependency.ref, dependency.found.Path)
			if r.Files.IsDir(r.result.Path) {
				entry.Pos = r.dependencyPos(wanted)
			}
			r.namesakes = append(r.namesakes, entry)
		}
	}
}

func (r *rendering) namesake(ref ChartRef, path string) model.Unchecked {
	entry := model.Unchecked{
		Code: model.RemoteChart, Guess: true,
		Reason: fmt.Sprintf("the chart %s was checked as %s, which only has its name and a fitting version",
			ref.Source(), r.Files.Name(path)),
		Help: "if it is that chart, say so with `sources` in the configuration or with --chart-dir",
	}
	return entry.WithRemote(ref.Source())
}

func remoteChart(ref ChartRef) model.Unchecked {
	repository := cmp.Or(redact.Strip(ref.Repository), "REPOSITORY_URL")
	command := "helm pull " + shellWord(ref.Name) + " --repo " + shellWord(repository)
	if alias, isAlias := strings.CutPrefix(repository, "@"); isAlias || strings.HasPrefix(repository, "oci://") {
		command = "helm pull " + shellWord(strings.TrimSuffix(alias, "/")+"/"+ref.Name)
	}
	name := ref.Name
	if ref.Version != "" && ref.Version != "*" {
		name = name + " " + ref.Version
		command = command + " --version " + shellWord(ref.Version)
	}
	entry := model.Unchecked{
		Code: model.RemoteChart, Reason: "the chart " + name + " is not on disk",
		Help: "run `" + command + " --destination DIR` and pass --chart-dir DIR",
	}
	return entry.WithRemote(ref.Source())
}
