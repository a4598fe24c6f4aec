package gitops

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// RemoteChart names a chart in the repository at an http(s) or oci URL, which is "" if it is not known.
func RemoteChart(repository, name, version string) helm.ChartRef {
	if strings.HasPrefix(repository, "oci://") {
		return SplitOCI(strings.TrimRight(repository, "/")+"/"+name, version)
	}
	ref := helm.ChartRef{Name: name, Version: AnyVersion(version), Repository: repository}
	if HasVariable(version) { // Any version on disk may stand in, but the newest is not fetched in its place.
		ref.Remote = remote.Chart(repository, name, version)
	}
	return ref
}

// SplitOCI makes a chart reference of an OCI URL that ends in the chart's name.
func SplitOCI(url, version string) helm.ChartRef {
	source := remote.OCI(url, version)
	repository := strings.TrimSuffix(source.URL, "/"+source.Name)
	// A tag cannot hold the plus sign of a version's build part, so Helm writes an underscore.
	version = AnyVersion(strings.ReplaceAll(source.Version, "_", "+"))
	return helm.ChartRef{Name: source.Name, Repository: repository, Version: version, Remote: source}
}

// AnyVersion turns the ways of not choosing a version into "".
func AnyVersion(version string) string {
	isNewest := version == "*" || version == "latest" || version == "HEAD"
	if isNewest || strings.HasPrefix(version, "sha256:") || HasVariable(version) {
		return ""
	}
	return version
}

// A Repository is the source of some files that the checkout lacks.
type Repository struct {
	// Name is for messages.
	Name string
	// Remote is the zero Ref for what is never fetched.
	Remote remote.Ref
}

// GitRepository describes a git repository at a revision. This checkout is never fetched.
func (b *ReleaseBuilder) GitRepository(ref remote.Ref) Repository {
	repository := Repository{Name: redact.Strip(ref.URL)}
	if !b.Env.Resolver.IsCheckout(ref.URL) && !strings.HasPrefix(ref.URL, "oci://") {
		repository.Remote = ref
	}
	return repository
}

// FetchedRoot returns the folder that holds a repository's fetched files, or "".
func (b *ReleaseBuilder) FetchedRoot(repository Repository) string {
	return b.Env.Resolver.FetchedRepository(repository.Remote)
}

// FindFetched looks for a path in the fetched copy of a repository.
func (b *ReleaseBuilder) FindFetched(
	repository Repository, relative string, fits func(path string) bool,
) (resolve.Match, bool) {
	root := b.FetchedRoot(repository)
	if root == "" {
		return resolve.Match{}, false
	}
	path, inside := b.Env.Resolver.Join(root, relative)
	if !inside || !fits(path) {
		return resolve.Match{}, false
	}
	return resolve.Match{Path: path, Base: root, Confidence: resolve.Sure, IsCopy: true}, true
}

// SkipRemote lists a source whose path is neither in this checkout nor in a copy of its repository.
func (b *ReleaseBuilder) SkipRemote(at *yamldoc.Node, relative string, repository Repository) {
	b.List(at, b.DescribeRemote(relative, repository))
}

// DescribeRemote makes the entry that SkipRemote lists.
func (b *ReleaseBuilder) DescribeRemote(relative string, repository Repository) model.Unchecked {
	subject := fmt.Sprintf("the path %s of %s", cmp.Or(relative, "."), repository.Name)
	switch {
	case HasVariable(relative):
		reason := "the path " + relative + " holds a variable with no known value"
		return model.Unchecked{Code: model.MissingValues, Reason: reason, Help: HelpForVariable}
	case b.FetchedRoot(repository) != "":
		reason := subject + " has nothing to deploy in the fetched copy"
		return model.Unchecked{Code: model.RemoteSource, Reason: reason, Help: HelpForFetchedCopy}
	}
	entry := model.Unchecked{
		Code: model.RemoteSource, Reason: subject + " is not in this checkout",
		Help: "name a folder that stands for the repository under `sources`, or correct the path if it is this one",
	}
	return entry.WithRemote(repository.Remote)
}

// HelpForFetchedCopy is the help for a path that a fetched repository lacks.
const HelpForFetchedCopy = "correct the path or the revision, or run `schedlint fetch --update`"

// MissingRemoteValues is MissingValues for values that can be fetched.
func (b *ReleaseBuilder) MissingRemoteValues(at *yamldoc.Node, ref remote.Ref, reason, help string) {
	b.List(at, model.Unchecked{Code: model.MissingValues, Reason: reason, Help: help}.WithRemote(ref))
	b.AddUncertainty(reason)
}
