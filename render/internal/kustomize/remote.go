package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
)

// A Resolver finds the copies of what a kustomization names by URL. Each method returns an absolute path, or else
// "" and the source to fetch.
type Resolver interface {
	// Resource is for a URL that may name a file or a folder of a git repository.
	Resource(url string) (string, remote.Ref)
	File(url string) (string, remote.Ref)
}

// localResource returns the path of a remote file or folder's copy. If there is none, it lists the URL as left out.
func (l *layer) localResource(what, url string, changesPods bool) (string, bool) {
	path, ref := l.Resolver.Resource(url)
	if path == "" {
		l.leaveOutRemote(what, url, ref, changesPods)
	}
	return l.relative(path), path != ""
}

// localFile replaces a URL with the path of its copy, and reports whether the name is now local. If it is not, the
// URL is listed as left out.
func (l *layer) localFile(what string, name *string, changesPods bool) bool {
	if !isURL(*name) {
		return l.relocate(name, changesPods)
	}
	path, ref := l.Resolver.File(strings.TrimSpace(*name))
	if path == "" {
		l.leaveOutRemote(what, *name, ref, changesPods)
		return false
	}
	*name = l.relative(path)
	return true
}

// relative gives a path from the kustomization's folder, since Kustomize refuses a folder's absolute path.
func (l *layer) relative(path string) string {
	relative, err := filepath.Rel(l.dir, path)
	if err != nil {
		return path
	}
	return "./" + filepath.ToSlash(relative)
}

// screenFiles replaces the URLs in the fields that name files, and drops the entries that have no copy.
//
//nolint:staticcheck // The deprecated fields are still built.
func (l *layer) screenFiles() {
	localPatch := func(patch *types.Patch) bool {
		url := patch.Path
		if patch.Target == nil || !isURL(url) {
			return l.localFile("patch", &patch.Path, true)
		}
		isLocal := l.localFile("patch", &patch.Path, false)
		if !isLocal {
			l.addUncertainty(patch.Target, "the remote patch "+redact.URL(url)+" is not on disk, and may change the pod")
		}
		return isLocal
	}
	l.Patches = keepLocal(l.Patches, localPatch)
	l.PatchesJson6902 = keepLocal(l.PatchesJson6902, localPatch)
	l.PatchesStrategicMerge = keepLocal(l.PatchesStrategicMerge, func(patch *types.PatchStrategicMerge) bool {
		return l.localFile("patch", (*string)(patch), true)
	})
	l.Replacements = keepLocal(l.Replacements, func(replacement *types.ReplacementField) bool {
		return l.localFile("replacement", &replacement.Path, true)
	})
	l.Configurations = l.localFiles("configuration", l.Configurations)
	l.Crds = l.localFiles("schema", l.Crds)
	if schema := l.OpenAPI["path"]; !l.localFile("schema", &schema, true) {
		l.OpenAPI = nil
	} else if schema != "" {
		l.OpenAPI["path"] = schema
	}
	l.ownSchema = l.ownSchema || len(l.OpenAPI) > 0
	for _, generator := range l.generatorArgs() {
		generator.EnvSources = l.localFiles("file", generator.EnvSources)
		generator.FileSources = keepLocal(generator.FileSources, func(source *string) bool {
			return l.localFileSource(source, false)
		})
	}
}

func (l *layer) localFiles(what string, names []string) []string {
	return keepLocal(names, func(name *string) bool { return l.localFile(what, name, false) })
}

// localFileSource is localFile for a generator's "KEY=PATH", whose key defaults to the name of the file.
func (l *layer) localFileSource(source *string, changesPods bool) bool {
	name := sourcePath(*source)
	local := name
	isLocal := l.localFile("file", &local, changesPods)
	if local != name {
		key := cmp.Or(strings.TrimSuffix(*source, name), filepath.Base(redact.Strip(name))+"=")
		*source = key + local
	}
	return isLocal
}

// keepLocal returns copies of the entries that makeLocal, which may change them, accepts.
func keepLocal[T any](entries []T, makeLocal func(entry *T) bool) []T {
	var kept []T
	for _, entry := range entries {
		if makeLocal(&entry) {
			kept = append(kept, entry)
		}
	}
	return kept
}

func (l *layer) leaveOutRemote(what, url string, ref remote.Ref, changesPods bool) {
	entry := model.Unchecked{
		Code: model.RemoteResource, Pos: l.pos(url),
		Reason: fmt.Sprintf("the remote %s %s is not on disk", what, redact.URL(url)),
		Help:   "name a folder that stands for it under `sources` in the configuration",
	}
	l.leaveOut(entry.WithRemote(ref), changesPods)
}

// leavesFetchedCopy reports whether a fetched kustomization names a path outside its own repository.
func leavesFetchedCopy(view *files.FS, dir, entry string) bool {
	root := view.FetchedRoot(dir)
	return root != "" && !files.Within(root, join(dir, entry))
}
