package plan

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
)

// findUnlisted returns an entry for each changed chart, kustomization or file that has pods and that no target
// reads. Without one, a new workload that the configuration lacks would pass unchecked.
func (p *Plan) findUnlisted(
	ctx context.Context, request render.Request, settings RenderSettings,
) ([]model.Unchecked, error) {
	request.Excluded = p.exclusion().excludes
	paths := p.unreadChanges(request)
	if len(paths) > 0 && p.Options.Cluster+p.Options.Environment != "" {
		// Another cluster's inventory may be missing here. Its files are then listed too.
		others, _ := p.RenderWhole(ctx, settings)
		paths = slices.DeleteFunc(paths, readByAny(others, request.Changes))
	}
	var entries []model.Unchecked
	isTried := map[string]bool{"": true}
	for _, path := range paths {
		owner := render.OwnerOf(p.Files, path)
		if isTried[owner] {
			continue
		}
		isTried[owner] = true
		hasPods, err := render.PlacesPods(ctx, request, owner)
		if err != nil {
			return nil, err
		}
		if hasPods {
			entries = append(entries, describeUnlisted(p.Files.Name(owner), p.Files.Name(path)))
		}
	}
	return entries, nil
}

func describeUnlisted(owner, file string) model.Unchecked {
	return model.Unchecked{
		Code: model.Unlisted, Pos: yamldoc.Pos{File: &yamldoc.File{Name: file}},
		Reason: owner + " has changed and may place pods, but no target reads it",
		Help:   "add it to the `targets` of a cluster in the configuration, or to `exclude`",
	}
}

// unreadChanges lists the changed files that exist, that are not excluded, and that nothing in the run has read.
func (p *Plan) unreadChanges(request render.Request) []string {
	isRead := map[string]bool{}
	for _, c := range p.Clusters {
		for _, hit := range request.Changes.In(c.InventoryReads) {
			isRead[hit.Changed] = true
		}
		for _, target := range c.Targets {
			for _, path := range target.ChangedInputs {
				isRead[path] = true
			}
		}
	}
	isExcluded := func(path string) bool {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			if request.Excluded(path) || slices.Contains(request.ChartDirs, path) {
				return true
			}
		}
		return false
	}
	return slices.DeleteFunc(slices.Clone(request.Changes.Paths), func(path string) bool {
		return isRead[path] || !p.Files.Exists(path) || isExcluded(path)
	})
}

// readByAny returns a test of whether a target of the clusters reads a changed file.
func readByAny(clusters []*Cluster, changes *files.Changes) func(path string) bool {
	isRead := map[string]bool{}
	for _, c := range clusters {
		for _, target := range c.Targets {
			for _, input := range target.Inputs() {
				for _, path := range changes.At(input) {
					isRead[path] = true
				}
			}
		}
	}
	return func(path string) bool { return isRead[path] }
}
