package helmfile

import (
	"cmp"
	"fmt"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// overlay returns a kustomization that is deployed as a release. A few of the release's values edit it.
func (r releaseReader) overlay(dir string, layers []helm.Layer) *kustomize.Overlay {
	var values *yamldoc.Node
	for _, layer := range layers {
		values = yamldoc.Merge(values, layer.Tree)
	}
	return &kustomize.Overlay{Dir: dir, KeepsAffixes: true, Edits: &types.Kustomization{
		NamePrefix: values.Get("namePrefix").Str(),
		NameSuffix: values.Get("nameSuffix").Str(),
		Namespace:  cmp.Or(r.Namespace, values.Get("namespace").Str()),
	}}
}

// manifestsBelow lists the manifests in a folder and its subfolders. Links to folders are not followed.
func manifestsBelow(view *files.FS, dir string) ([]string, error) {
	entries, err := view.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); entry.IsDir() && entry.Name() != ".git" {
			below, innerErr := manifestsBelow(view, path)
			paths = append(paths, below...)
			err = cmp.Or(err, innerErr)
		} else if HasStateExtension(path) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

func (r releaseReader) readManifests(dir string) ([]yamldoc.Document, error) {
	paths, err := manifestsBelow(r.files, dir)
	if err != nil {
		return nil, definiteError{err}
	}
	if len(paths) == 0 {
		return nil, r.Pos.Errorf("the folder %s holds no chart and no manifest", r.files.Name(dir))
	}
	var documents []yamldoc.Document
	for _, path := range paths {
		found, err := r.readManifest(dir, path)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

func (r releaseReader) readManifest(top, path string) ([]yamldoc.Document, error) {
	if r.isOutside(path) {
		return nil, definiteError{fmt.Errorf("%s %w", r.files.Name(path), files.ErrOutside)}
	}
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
