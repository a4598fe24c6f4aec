package inventory

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// buildFile returns the file that stands for a chart or a kustomization, or "" if the path names neither.
func buildFile(view *files.FS, path string) string {
	path = view.Abs(path)
	name := filepath.Base(path)
	switch {
	case name == "Chart.yaml", slices.Contains(kustomize.FileNames, name), helm.IsArchive(name):
		return path
	case helm.IsChart(view, path):
		return filepath.Join(path, "Chart.yaml")
	}
	return kustomize.File(view, path)
}

// RenderInputs returns the charts and kustomizations among the sources.
func RenderInputs(view *files.FS, sources ...model.NodeSource) []render.Input {
	var inputs []render.Input
	for _, source := range sources {
		if path := buildFile(view, source.Path); path != "" {
			inputs = append(inputs, render.Input{Path: path, Values: source.Values})
		}
	}
	return inputs
}

// addRendered renders a chart or a kustomization, and keeps the objects that define nodes.
func (s *Sources) addRendered(request render.Request, source model.NodeSource) error {
	view := request.Files
	name := view.Name(source.Path)
	request.Inputs = RenderInputs(view, source)
	request.Excluded = func(string) bool { return false }
	// The inventory is what states the version of Kubernetes, so its own chart sees the default one.
	request.VersionsFor = func(string) (string, []string) { return "", nil }
	targets, err := render.Run(context.Background(), request)
	if err != nil {
		return err
	}
	rendered := document{isRendered: true}
	for _, target := range targets {
		for _, entry := range target.Unchecked {
			if entry.Fatal {
				return fmt.Errorf("the inventory %s cannot be rendered: %s; %s", name, entry.Reason, entry.Help)
			}
			if entry.Remote != (remote.Ref{}) || entry.Code == model.MissingValues {
				s.notes.addToReports("the inventory %s may lack pools: %s", name, entry.Reason)
			}
		}
		rendered.objects = append(rendered.objects, target.Objects...)
		recordInputs(view, target)
	}
	if !slices.ContainsFunc(rendered.objects, Describes) {
		s.notes.addToReports("%s renders no definition of nodes; a chart may need values for that", name)
	}
	s.names = append(s.names, name)
	s.documents = append(s.documents, rendered)
	return nil
}

// recordInputs notes a target's files as read by the inventory. Their folders are noted too, so that a deleted
// file counts as a change.
func recordInputs(view *files.FS, target *model.Target) {
	for _, path := range target.Inputs() {
		_, _ = view.Text(path)
		_, _ = view.ReadDir(filepath.Dir(path))
	}
}

// readDefinitions reads the objects that declare nodes, and passes over all others.
func (l *loader) readDefinitions(objects []*model.Object) {
	for _, object := range objects {
		if read := objectReader(object); read != nil {
			read(l, object)
		}
	}
}
