package resolve

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/remote"
)

// Remotes say where the copies of remote sources lie.
type Remotes struct {
	// StandIns are the folders that the configuration's `sources` gives for URLs.
	StandIns []remote.StandIn
	// Store holds what `schedlint fetch` brought.
	Store remote.Store
	// Used, if set, is told of each source that is taken from the store. It is called from many goroutines.
	Used func(remote.Ref)
}

// standIn returns the file or folder that stands for an address, or "". The longest URL that fits decides.
func (r *Resolver) standIn(address string) string {
	var found string
	longest := 0
	for _, standIn := range r.copies.StandIns {
		prefix := remote.Address(standIn.URL)
		below, fits := strings.CutPrefix(address+"/", prefix+"/")
		place := filepath.Join(standIn.Dir, filepath.FromSlash(below))
		if fits && len(prefix) > longest && files.Within(standIn.Dir, place) && r.hasContent(place) {
			found = place
			longest = len(prefix)
		}
	}
	return found
}

// hasContent is false for an empty folder, such as a submodule that was not checked out.
func (r *Resolver) hasContent(path string) bool {
	if !r.files.IsDir(path) {
		return r.files.Exists(path)
	}
	entries, _ := r.files.ReadDir(path) // What cannot be read has no content.
	return len(entries) > 0
}

// fetched returns the path of a source's copy in the store, or "", and the kind of source that it turned out to be.
func (r *Resolver) fetched(ref remote.Ref) (string, remote.Kind) {
	record, ok := r.copies.Store.Lookup(r.files, ref)
	if !ok {
		return "", ""
	}
	if r.copies.Used != nil {
		r.copies.Used(ref)
	}
	return r.files.FetchedPath(record.Content), record.Kind
}

// FetchedRepository returns the folder that holds the fetched files of a git repository, or "".
func (r *Resolver) FetchedRepository(ref remote.Ref) string {
	dir, _ := r.fetched(ref)
	return dir
}

// IsCheckout reports whether a URL is that of one of the checkout's git remotes, or one for which it stands.
// Unlike MatchRepository, it does not count another owner's repository of the same name.
func (r *Resolver) IsCheckout(url string) bool {
	address := remote.Address(url)
	return r.standIn(address) == r.root || address != "" && slices.ContainsFunc(r.remotes(), func(own string) bool {
		return strings.EqualFold(remote.Address(own), address)
	})
}

// File finds the copy of the file at a URL. If there is none, it returns "" and what to fetch.
func (r *Resolver) File(url string) (string, remote.Ref) {
	ref := remote.Ref{Kind: remote.File, URL: url}
	if place := r.standIn(remote.Address(url)); place != "" {
		return place, ref
	}
	place, _ := r.fetched(ref)
	return place, ref
}

// Resource finds the file or folder for a URL among a kustomization's resources. If there is no copy, it returns ""
// and what to fetch, which is the zero Ref for this checkout. The path that it returns need not exist: the URL may
// name a folder that its repository lacks.
func (r *Resolver) Resource(url string) (string, remote.Ref) {
	ref := remote.Resource(url)
	repository, folder, isGit := remote.SplitGitURL(url)
	address := remote.Address(url)
	if isGit {
		address = path.Join(remote.Address(repository.URL), folder)
	}
	if place := r.standIn(address); place != "" {
		return place, ref
	}
	// An overlay names a release or a commit of its own repository because that differs from the checkout.
	if isGit && r.IsCheckout(repository.URL) && !remote.NamesRelease(url) {
		if place := filepath.Join(r.root, filepath.FromSlash(folder)); r.files.Exists(place) {
			return place, remote.Ref{}
		}
		if ref.Kind == remote.Git {
			return "", remote.Ref{}
		}
		return r.File(url)
	}
	place, kind := r.fetched(ref)
	if kind == remote.Git {
		place = filepath.Join(place, filepath.FromSlash(folder))
	}
	return place, ref
}
