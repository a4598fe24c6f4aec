package gitops

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

func (d *draft) fluxKustomization(spec *yamldoc.Node) {
	d.Namespace = spec.Get("targetNamespace").Str()
	source := d.fluxSource(spec.Get("sourceRef"), d.Declaration.Namespace)
	path := spec.Get("path")
	folder, found := d.findInSource(source, path, d.env.Files.IsDir)
	if !found {
		d.skipRemote(path, path.Str(), source.String())
		return
	}
	d.doubtOtherCluster(spec)
	edits := d.fluxEdits(spec)
	edits.Namespace = d.Namespace
	edits.NamePrefix = spec.Get("namePrefix").Str()
	edits.NameSuffix = spec.Get("nameSuffix").Str()
	edits.Components = d.components(spec, folder.path)
	addCommonMetadata(&edits, spec.Get("commonMetadata"))
	overlay := &kustomize.Overlay{Dir: folder.path, Edit: applyTo(edits)}
	if !d.hasKustomization(folder.path) {
		d.cover(spec.Get("path").Str(), "deploys its folder without it", true)
		overlay.Generated = d.generatedResources(folder, source)
		if len(overlay.Generated)+len(edits.Components) == 0 {
			return
		}
	}
	d.Sources = []Source{{Kustomize: overlay, Substitute: d.postBuild(d.field(spec, "postBuild", yamldoc.Map))}}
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
func (d *draft) generatedResources(folder place, source fluxSource) []string {
	own := files.IgnorePatterns(source.spec.Get("ignore").Str(), nil)
	var patterns []gitignore.Pattern
	if len(own) == 0 {
		patterns = files.IgnorePatterns(defaultExclusions, nil)
	}
	names := func(path string) []string {
		return strings.FieldsFunc(below(folder.base, path), func(r rune) bool { return r == '/' })
	}
	readIgnoreFile := func(dir string) {
		if file, err := d.env.Files.Text(filepath.Join(dir, ".sourceignore")); err == nil {
			patterns = append(patterns, files.IgnorePatterns(file.Text, names(dir))...)
		}
	}
	dir := folder.base
	for _, name := range slices.Concat([]string{"."}, names(folder.path)) {
		dir = filepath.Join(dir, name)
		readIgnoreFile(dir)
	}
	resources := []string{}
	d.walk(folder.path, func(path string, entry fs.DirEntry) bool {
		// A pattern may let a file back into an excluded folder, so such a folder is entered all the same.
		ignored := gitignore.NewMatcher(slices.Concat(patterns, own)).Match(names(path), entry.IsDir())
		isWhole := entry.IsDir() && d.hasKustomization(path)
		if !ignored && (isWhole || !entry.IsDir() && d.isFluxManifest(path)) {
			resources = append(resources, path)
		}
		if !entry.IsDir() || isWhole || d.hasChart(path) {
			return false
		}
		readIgnoreFile(path)
		return true
	})
	return resources
}

func isYAML(path string) bool { return filepath.Ext(path) == ".yaml" || filepath.Ext(path) == ".yml" }

// isFluxManifest leaves out YAML that holds no object. It stops Flux, but has no bearing on any pod.
func (d *draft) isFluxManifest(path string) bool {
	if !isYAML(path) {
		return false
	}
	file, err := d.env.Files.Text(path)
	if err != nil {
		d.failOn(nil, err)
		return false
	}
	return looksLikeManifest(file.Text) && slices.ContainsFunc(yamldoc.Split(file), func(document yamldoc.Document) bool {
		if _, ok := document.Peek("kind"); ok {
			return true
		}
		root, err := document.Parse()
		return err != nil || cmp.Or(root.Get("kind"), root.Get("apiVersion")) != nil
	})
}
