package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// withoutParts drops bases, components and the files that kustomizations list, since each is checked as a
// part of the overlay that uses it.
func withoutParts(view *files.FS, roots []Root) []Root {
	overlays := slices.DeleteFunc(slices.Clone(roots), func(root Root) bool { return root.Kind != Kustomization })
	if len(overlays) == 0 {
		return roots
	}
	g := readGraph(view, overlays)
	cycleStarts := g.cycleStarts(overlays)
	var kept []Root
	for _, root := range roots {
		root.AmongOverlays = true
		isListed := g.listed[root.Path]
		switch {
		case root.Kind == Manifest && isListed:
			continue
		case root.Named:
		case root.Kind == Manifest && liesBesideKustomization(view, root.Path):
			root.Uncertainties = []string{
				"the kustomization beside " + view.Name(root.Path) + " does not list it, so it may be a patch or unused",
			}
		case root.Kind == Kustomization && g.components[root.Path]:
			if isListed || !bringsPods(view, root.Path) {
				continue
			}
			root = unusedComponent(view, root)
		case root.Kind == Kustomization && isListed && !cycleStarts[root.Path]:
			continue
		}
		kept = append(kept, root)
	}
	return kept
}

// A graph says which files the kustomizations name. A folder is represented by its kustomization file.
type graph struct {
	names map[string][]string
	// listed holds the paths that any kustomization names.
	listed     map[string]bool
	components map[string]bool
}

// readGraph reads the kustomizations and all that they lead to.
func readGraph(view *files.FS, overlays []Root) graph {
	g := graph{names: map[string][]string{}, listed: map[string]bool{}, components: map[string]bool{}}
	var pending []string
	seen := map[string]bool{}
	enqueue := func(path string) {
		if !seen[path] {
			seen[path] = true
			pending = append(pending, path)
		}
	}
	for _, root := range overlays {
		enqueue(root.Path)
	}
	read := func(path string) kustomize.References { return kustomize.ReadReferences(view, path) }
	for len(pending) > 0 {
		batch := pending
		pending = nil
		for i, references := range parallel.Map(batch, read) {
			g.components[batch[i]] = references.Component
			for _, path := range references.Paths {
				if nested := kustomize.File(view, path); nested != "" {
					path = nested
					enqueue(path)
				}
				g.names[batch[i]] = append(g.names[batch[i]], path)
				g.listed[path] = true
			}
		}
	}
	return g
}

// cycleStarts picks a member of each cycle that no overlay leads to. All members of a cycle are listed,
// so without this none would be built, and the fault would go unreported.
func (g graph) cycleStarts(overlays []Root) map[string]bool {
	reached := map[string]bool{}
	for _, root := range overlays {
		if root.Named || !g.listed[root.Path] {
			g.markReached(root.Path, reached)
		}
	}
	starts := map[string]bool{}
	for _, root := range overlays {
		if g.listed[root.Path] && !reached[root.Path] {
			starts[root.Path] = true
			g.markReached(root.Path, reached)
		}
	}
	return starts
}

func (g graph) markReached(from string, reached map[string]bool) {
	for _, to := range g.names[from] {
		if !reached[to] {
			reached[to] = true
			g.markReached(to, reached)
		}
	}
}

func bringsPods(view *files.FS, component string) bool {
	return slices.ContainsFunc(kustomize.ReadReferences(view, component).Resources, func(path string) bool {
		file, err := view.Text(path)
		return err == nil && model.MayDescribePod(file.Text)
	})
}

// unusedComponent turns a component into an unchecked entry. A release that uses it removes the entry again.
func unusedComponent(view *files.FS, root Root) Root {
	root.Kind = Unchecked
	root.Entry = model.Unchecked{
		Code: model.Fragment, Pos: yamldoc.Pos{File: &yamldoc.File{Name: view.Name(root.Path)}},
		Reason: "the component " + root.Name + " has pods, and nothing here uses it",
		Help:   "name its folder to have it checked on its own, or exclude it",
	}
	return root
}

// liesBesideKustomization reports whether a file is in a kustomization's folder, or in its folder of patches.
func liesBesideKustomization(view *files.FS, path string) bool {
	dir := filepath.Dir(path)
	if kustomize.File(view, dir) != "" {
		return true
	}
	return strings.Contains(filepath.Base(dir), "patch") && kustomize.File(view, filepath.Dir(dir)) != ""
}
