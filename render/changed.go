package render

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// inputsOf lists the absolute paths of the files in the records of a target's units, except fetched ones.
func inputsOf(view *files.FS, group []*unit, recordsOf func(*unit) []record) []string {
	var paths []string
	for _, u := range group {
		for _, r := range recordsOf(u) {
			paths = append(paths, slices.DeleteFunc(r.reads.Files(), r.only.Omits)...)
		}
	}
	paths = slices.DeleteFunc(paths, view.IsFetched)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// changedInputs lists the changes that can change a target's units, or the releases that repeat them.
func changedInputs(changes *files.Changes, group []*unit) []string {
	if changes == nil {
		return nil
	}
	var paths []string
	for _, u := range slices.Concat(group, group[0].repeats) {
		// The plain records are asked first, because the exact ones may take a build.
		if len(changedIn(changes, u.allRecords())) > 0 {
			paths = append(paths, changedIn(changes, u.ownRecords())...)
		}
		for _, path := range changes.Paths {
			if u.isMadeFor(path) {
				paths = append(paths, path)
			}
		}
		for _, path := range changes.Deleted {
			if u.mayHaveLost(path) {
				paths = append(paths, path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func changedIn(changes *files.Changes, records []record) []string {
	var paths []string
	for _, r := range records {
		for _, hit := range changes.In(r.reads) {
			if !r.only.Omits(hit.Used) {
				paths = append(paths, hit.Changed)
			}
		}
	}
	return paths
}

// isMadeFor reports whether a file lies in a folder for which a generator made the unit or one of its ancestors.
// The file may be what created the folder.
func (u *unit) isMadeFor(path string) bool {
	holdsFile := func(folder string) bool { return files.Within(folder, path) }
	return slices.ContainsFunc(u.lineage(), func(ancestor *unit) bool {
		return ancestor.origin != nil && slices.ContainsFunc(ancestor.origin.release().MadeFor, holdsFile)
	})
}

// mayHaveLost reports whether a deleted file may have borne on a unit that now never asks for it.
func (u *unit) mayHaveLost(path string) bool {
	dir := filepath.Dir(path)
	name := filepath.Base(path)
	if u.origin != nil {
		lacksObject := func(other *unit) bool { return other.origin != nil && other.origin.expansion.lacksObject }
		return discover.IsManifestName(name) && slices.ContainsFunc(u.dependencies(), lacksObject)
	}
	if name == "Chart.yaml" || slices.Contains(kustomize.FileNames, name) {
		return files.Within(dir, u.root.Path)
	}
	return u.isRoot(discover.Manifest) && discover.IsManifestName(name) && dir == filepath.Dir(u.root.Path)
}

// OwnerOf returns what a search of the repository would render for a file: the chart that holds it, or else the
// file itself. It returns "" for test data, and for a file that is neither YAML nor JSON.
func OwnerOf(view *files.FS, path string) string {
	repository := view.RootOf(path)
	if isTestData(&discover.Root{Repository: repository, Path: path}) {
		return ""
	}
	dir := filepath.Dir(path)
	switch chart := discover.ChartAt(view, path); {
	case chart != "":
		return chart
	case !discover.IsManifestName(path) && !slices.Contains(kustomize.FileNames, filepath.Base(path)):
		return ""
	case helm.IsChart(view, dir):
		return dir
	}
	return path
}

// PlacesPods reports whether a chart, kustomization or file has pods or declares releases, if rendered by itself.
func PlacesPods(ctx context.Context, request Request, path string) (bool, error) {
	request.Inputs = []Input{{Path: path}}
	request.Changes = nil
	request.VersionsFor = func(string) (string, []string) { return "", nil }
	targets, err := Run(ctx, request)
	// What does not render may have pods.
	mayHavePods := func(entry model.Unchecked) bool { return entry.Fatal || entry.Code == model.RemoteResource }
	return slices.ContainsFunc(targets, func(t *model.Target) bool {
		return len(t.Templates) > 0 || t.Release != nil || slices.ContainsFunc(t.Unchecked, mayHavePods)
	}), err
}
