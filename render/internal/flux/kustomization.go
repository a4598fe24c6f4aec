package flux

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/overlay"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

func (b builder) fluxKustomization(spec *yamldoc.Node) {
	b.Namespace = spec.Get("targetNamespace").Str()
	src := b.fluxSource(spec.Get("sourceRef"), b.Declaration.Namespace)
	edited, found := b.overlayAt(src, spec.Get("path"))
	if !found {
		return
	}
	b.noteOtherCluster(spec)
	b.IsSkipped = isIgnored
	edits := b.fluxEdits(spec)
	edits.Namespace = b.Namespace
	edits.NamePrefix = spec.Get("namePrefix").Str()
	edits.NameSuffix = spec.Get("nameSuffix").Str()
	edits.Components = b.Components(spec, edited.Dir)
	addCommonMetadata(&edits, spec.Get("commonMetadata"))
	edited.Edits = &edits
	if edited.Generated != nil && len(edited.Generated)+len(edits.Components) == 0 {
		return
	}
	substitute := b.postBuild(b.Field(spec, "postBuild", yamldoc.Map))
	b.Sources = append(b.Sources, overlay.Source{Overlay: edited, Substitute: substitute})
}

// overlayAt gives what Flux builds for a path of a source, or else lists the path.
func (b builder) overlayAt(src fluxSource, path *yamldoc.Node) (kustomize.Overlay, bool) {
	if layout := b.layoutOf(src, path); layout != nil {
		return b.overlayIn(layout, src, path), true
	}
	folder, found := b.findInSource(src, path, path.Str(), b.Env.Files.IsDir)
	if !found {
		b.SkipRemote(path, path.Str(), b.repositoryOf(src))
		return kustomize.Overlay{}, false
	}
	if b.HasKustomization(folder.Path) {
		return kustomize.Overlay{Dir: folder.Path}, true
	}
	if !folder.IsCopy {
		b.AddUncertainFolder(path.Str(), "deploys its folder without it", true)
	}
	return kustomize.Overlay{Dir: folder.Path, Generated: b.generatedResources(folder, src)}, true
}

// isIgnored reports whether a label or annotation tells Flux not to apply an object.
func isIgnored(object *model.Object) bool {
	return slices.ContainsFunc([]string{"labels", "annotations"}, func(field string) bool {
		return strings.EqualFold(object.Root().Get("metadata", field, "kustomize.toolkit.fluxcd.io/ssa").Str(), "Ignore")
	})
}

// defaultExclusions are the YAML files that Flux leaves out of a source with no `ignore` of its own.
const defaultExclusions = `.github/
.circleci/
.travis.yml
.gitlab-ci.yml
appveyor.yml
.drone.yml
cloudbuild.yaml
codeship-services.yml
codeship-steps.yml
.goreleaser.yml
.sops.yaml
.flux.yaml`

// generatedResources lists what Flux puts in the kustomization that it writes for a folder with none:
// every manifest below it, except that a folder with a kustomization is taken whole.
func (b builder) generatedResources(folder resolve.Match, src fluxSource) []string {
	own := files.IgnorePatterns(src.spec.Get("ignore").Str(), nil)
	var patterns []gitignore.Pattern
	if len(own) == 0 {
		patterns = files.IgnorePatterns(defaultExclusions, nil)
	}
	names := func(path string) []string {
		return strings.FieldsFunc(gitops.RelativePath(folder.Base, path), func(r rune) bool { return r == '/' })
	}
	readIgnoreFile := func(dir string) {
		if file, err := b.Env.Files.Text(filepath.Join(dir, ".sourceignore")); err == nil {
			patterns = append(patterns, files.IgnorePatterns(file.Text, names(dir))...)
		}
	}
	dir := folder.Base
	for _, name := range slices.Concat([]string{"."}, names(folder.Path)) {
		dir = filepath.Join(dir, name)
		readIgnoreFile(dir)
	}
	resources := []string{}
	b.Walk(folder.Path, func(path string, entry fs.DirEntry) bool {
		// A pattern may let a file back into an excluded folder, so such a folder is entered all the same.
		ignored := gitignore.NewMatcher(slices.Concat(patterns, own)).Match(names(path), entry.IsDir())
		isWhole := entry.IsDir() && b.HasKustomization(path)
		if !ignored && (isWhole || !entry.IsDir() && b.isFluxManifest(path)) {
			resources = append(resources, path)
		}
		if !entry.IsDir() || isWhole || b.HasChart(path) {
			return false
		}
		readIgnoreFile(path)
		return true
	})
	return resources
}

func isYAML(path string) bool { return filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml" }

// isFluxManifest leaves out YAML that holds no object. Such a file stops Flux, but affects no pod.
func (b builder) isFluxManifest(path string) bool {
	if !isYAML(path) {
		return false
	}
	file, err := b.Env.Files.Text(path)
	if err != nil {
		b.FailOn(nil, err)
		return false
	}
	if !gitops.LooksLikeManifest(file.Text) {
		return false
	}
	return slices.ContainsFunc(yamldoc.Split(file), func(document yamldoc.Document) bool {
		if _, ok := document.Peek("kind"); ok {
			return true
		}
		root, err := document.Parse()
		return err != nil || cmp.Or(root.Get("kind"), root.Get("apiVersion")) != nil
	})
}
