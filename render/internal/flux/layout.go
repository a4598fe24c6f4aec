package flux

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// layoutOf says where the files of a source come from, if an ArtifactGenerator or a GitRepository's include puts
// them together. It returns nil for any other source. The node names the path that is wanted of it.
func (b builder) layoutOf(src fluxSource, at *yamldoc.Node) kustomize.Layout {
	if src.kind == "ExternalArtifact" {
		return b.artifactLayout(b.copySteps(src))
	}
	var layout kustomize.Layout
	for _, include := range src.spec.Get("include").Items() {
		name := include.Get("repository", "name").Str()
		included := b.namedSource("GitRepository", src.namespace, name)
		c := b.copyOf(included, at, include.Get("fromPath").Str())
		c.To = path.Join("/", cmp.Or(include.Get("toPath").Str(), name))
		layout = append(layout, c)
	}
	if layout == nil {
		return nil
	}
	own := kustomize.Copy{To: "/", Missing: b.DescribeRemote(at.Str(), b.repositoryOf(src))}
	if found, ok := b.findInSource(src, at, at.Str(), b.Env.Files.Exists); ok {
		own.From = found.Base
	} else if _, isIncluded := layout.Find(path.Join("/", at.Str()), b.Env.Files.Exists); isIncluded {
		return layout
	}
	return slices.Insert(layout, 0, own)
}

// copyOf finds a path of a source, and leaves it to the caller to say where it goes.
func (b builder) copyOf(src fluxSource, at *yamldoc.Node, relative string) kustomize.Copy {
	if found, ok := b.findInSource(src, at, relative, b.Env.Files.Exists); ok {
		return kustomize.Copy{From: found.Path}
	}
	return kustomize.Copy{Missing: b.DescribeRemote(relative, b.repositoryOf(src))}
}

func (b builder) artifactLayout(steps []copyStep) kustomize.Layout {
	var layout kustomize.Layout
	for _, step := range steps {
		if strategy := step.strategy(); strategy == "Merge" || strategy == "Extract" {
			reason := "an ArtifactGenerator adds " + step.from + " by the strategy " + strategy + ", which is not followed"
			b.Skip(step.node, model.Unsupported, reason, "put the artifact together, and run schedlint on the result")
			b.AddUncertainty(reason)
			continue
		}
		layout = append(layout, b.copiesOf(step, layout)...)
	}
	return layout
}

// copiesOf follows source-watcher. A folder goes below the destination, and FOLDER/** gives only its content. The
// matches of any other pattern keep their whole paths.
func (b builder) copiesOf(step copyStep, earlier kustomize.Layout) []kustomize.Copy {
	view := b.Env.Files
	fixed := fixedFolders(step.from)
	c := b.copyOf(step.source, step.node, fixed)
	c.To = step.to
	c.Exclude = exclusionsBelow(fixed, step.node.Get("exclude").Strings())
	switch pattern := strings.TrimPrefix(step.from, fixed+"/"); {
	case step.from == fixed:
		destination, _ := earlier.Find(step.to, view.IsDir)
		if step.intoFolder || destination.From != "" || c.From != "" && view.IsDir(c.From) {
			c.To = path.Join(step.to, path.Base(fixed))
		}
	case pattern != "**":
		c.To = path.Join(step.to, fixed)
		if c.From != "" {
			return b.matchingCopies(c, pattern)
		}
	}
	return []kustomize.Copy{c}
}

// matchingCopies narrows the copy of a folder to what matches a pattern, in which two stars are no more than one.
func (b builder) matchingCopies(folder kustomize.Copy, pattern string) []kustomize.Copy {
	var copies []kustomize.Copy
	for _, match := range b.Env.Files.Glob(folder.From, strings.ReplaceAll(pattern, "**", "*")) {
		if c, ok := (kustomize.Layout{folder}).Find(folder.PathOf(match), b.Env.Files.Exists); ok {
			c.Exclude = folder.Exclude
			copies = append(copies, c)
		}
	}
	return copies
}

// exclusionsBelow rewrites a step's exclusions so that all start at the folder which it copies. One with no slash
// matches a name at any depth, and the others may start at that folder or at the source's root.
func exclusionsBelow(folder string, patterns []string) []string {
	var below []string
	for _, pattern := range patterns {
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		below = append(below, pattern, strings.TrimPrefix(pattern, folder+"/"))
	}
	return below
}

// overlayIn gives what Flux builds for a path of a layout.
func (b builder) overlayIn(layout kustomize.Layout, src fluxSource, at *yamldoc.Node) kustomize.Overlay {
	view := b.Env.Files
	wanted := path.Join("/", at.Str())
	if dir := layout.KustomizationDir(view, wanted); dir != "" {
		return kustomize.Overlay{Dir: dir, Layout: layout}
	}
	folder, exists := layout.Find(wanted, view.IsDir)
	resources := map[string]string{}
	for _, c := range layout {
		rest, isAbove := kustomize.CutFolder(wanted, c.To)
		_, isBelow := kustomize.CutFolder(c.To, wanted)
		start := c.From
		if isAbove {
			start = filepath.Join(c.From, filepath.FromSlash(rest))
		}
		switch {
		case !isAbove && !isBelow:
		case c.From == "":
			b.List(at, c.Missing)
		case view.Exists(start):
			exists = true
			for _, resource := range b.resourcesAt(start, c.From, src) {
				b.addResource(resources, layout, wanted, c.PathOf(resource))
			}
		}
	}
	if !exists {
		b.SkipRemote(at, at.Str(), b.repositoryOf(src))
	}
	// Any folder will do for a kustomization that is generated.
	overlay := kustomize.Overlay{Dir: cmp.Or(folder.From, b.Bases()[0]), Layout: layout, Generated: []string{}}
	for _, inTree := range slices.Sorted(maps.Keys(resources)) {
		overlay.Generated = append(overlay.Generated, resources[inTree])
	}
	return overlay
}

// resourcesAt is generatedResources for a file too, or for a folder that is taken whole.
func (b builder) resourcesAt(start, base string, src fluxSource) []string {
	isDir := b.Env.Files.IsDir(start)
	switch {
	case isDir && !b.HasKustomization(start):
		return b.generatedResources(resolve.Match{Path: start, Base: base}, src)
	case isDir || b.isFluxManifest(start):
		return []string{start}
	}
	return nil
}

// addResource adds what the layout has in the end at a path below a folder. If a folder between the two has a
// kustomization, that stands for it.
func (b builder) addResource(resources map[string]string, layout kustomize.Layout, folder, inTree string) {
	found, _ := layout.Find(inTree, b.Env.Files.Exists)
	for step := inTree; gitops.Depth(step) > gitops.Depth(folder); step = path.Dir(step) {
		if dir := layout.KustomizationDir(b.Env.Files, step); dir != "" {
			found = kustomize.Copy{To: step, From: dir}
		}
	}
	if found.From != "" {
		resources[found.To] = found.From
	}
}
