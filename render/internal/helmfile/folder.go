package helmfile

import (
	"cmp"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// overlay returns a kustomization that is deployed as a release. A few of the release's values edit it.
func (r resolver) overlay(dir string, layers []helm.Layer) *kustomize.Overlay {
	var values *yamldoc.Node
	for _, layer := range layers {
		values = yamldoc.Merge(values, layer.Tree)
	}
	return &kustomize.Overlay{Dir: dir, Edit: func(k *types.Kustomization) {
		k.NamePrefix = values.Get("namePrefix").Str() + k.NamePrefix
		k.NameSuffix += values.Get("nameSuffix").Str()
		k.Namespace = cmp.Or(r.Namespace, values.Get("namespace").Str(), k.Namespace)
	}}
}

// readManifests reads a folder of manifests and its subfolders. Links to folders are not followed.
func (r resolver) readManifests(top, dir string) ([]yamldoc.Document, error) {
	entries, err := r.files.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var documents []yamldoc.Document
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		var found []yamldoc.Document
		if entry.IsDir() {
			found, err = r.readManifests(top, path)
		} else if HasStateExtension(path) {
			found, err = r.readManifest(top, path)
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

func (r resolver) readManifest(top, path string) ([]yamldoc.Document, error) {
	file, err := r.files.Text(path)
	if err != nil {
		return nil, definiteError{err}
	}
	if !isTemplateName(path) {
		return yamldoc.Split(file), nil
	}
	renderer := r.newRenderer(top, yamldoc.Pos{File: file, Line: 1})
	renderer.allowsMissingKeys = true
	text, err := renderer.render(file.Text, r.data)
	return yamldoc.Split(&yamldoc.File{Name: file.Name, Text: text, Rendered: true}), err
}
