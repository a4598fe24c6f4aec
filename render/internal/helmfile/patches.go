package helmfile

import (
	"encoding/json"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// fillNamespace is a transformer that gives a namespace to the objects that have none.
const fillNamespace = `{"apiVersion": "builtin", "kind": "NamespaceTransformer", "unsetOnly": true,
  "metadata": {"name": "namespace", "namespace": %q}}`

// postRenderers returns the kustomizations by which helmfile changes the objects of a release.
func (r releaseReader) postRenderers(isChart bool) ([]types.Kustomization, error) {
	var changes types.Kustomization
	var err error
	changes.Patches, err = r.jsonPatches()
	if err != nil {
		return nil, err
	}
	merges, err := r.readDocuments("strategicMergePatches")
	if err != nil {
		return nil, err
	}
	for _, text := range merges {
		changes.Patches = append(changes.Patches, types.Patch{Patch: text})
	}
	changes.Transformers, err = r.transformers()
	if err != nil {
		return nil, err
	}
	hasChanges := len(changes.Patches)+len(changes.Transformers) > 0

	var steps []types.Kustomization
	namespace := r.spec.Get("forceNamespace").Str()
	// Objects that come from a folder have the release's namespace by the time a patch looks for them.
	if namespace == "" && !isChart && hasChanges {
		namespace = r.Namespace
	}
	if namespace != "" {
		steps = append(steps, types.Kustomization{Transformers: []string{fmt.Sprintf(fillNamespace, namespace)}})
	}
	if hasChanges {
		steps = append(steps, changes)
	}
	return steps, nil
}

func (r releaseReader) jsonPatches() ([]types.Patch, error) {
	trees, err := r.readEntries(r.spec.Get("jsonPatches").Items(), "patch")
	if err != nil {
		return nil, err
	}
	var patches []types.Patch
	for _, tree := range trees {
		if tree.Get("patch").IsEmpty() {
			return nil, tree.Errorf("an entry of jsonPatches needs a list of operations under patch")
		}
		text, err := json.Marshal(tree.Get("patch").Value())
		if err != nil {
			return nil, err
		}
		patch := types.Patch{Patch: string(text)}
		if err := tree.Get("target").Decode(&patch.Target); err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	return patches, nil
}

// transformers returns those of the release's transformers that can run here, and lists the others.
func (r releaseReader) transformers() ([]string, error) {
	texts, err := r.readDocuments("transformers")
	if err != nil {
		return nil, err
	}
	var kept []string
	for _, text := range texts {
		config, err := parseText(r.Pos.File.Name, text)
		if err != nil {
			return nil, err
		}
		if !kustomize.IsOfflineTransformer(config) {
			r.unknowns.addUncertainty(model.Unchecked{
				Code: model.Unsupported, Pos: r.Pos, Help: "use strategicMergePatches or jsonPatches in its place",
				Reason: "the transformer " + config.Get("kind").Str() + " needs a program or the network",
			})
			continue
		}
		// Kustomize gets what was examined, and not a text that it might read in another way.
		examined, err := json.Marshal(config.Value())
		if err != nil {
			return nil, err
		}
		kept = append(kept, string(examined))
	}
	return kept, nil
}

// readDocuments returns the text of each document in a list of files and inline maps.
func (r releaseReader) readDocuments(field string) ([]string, error) {
	var texts []string
	for _, entry := range r.spec.Get(field).Items() {
		if entry.Is(yamldoc.Map) {
			text, err := toYAML(templateValue(asYAML12(entry)))
			if err != nil {
				return nil, err
			}
			texts = append(texts, text)
			continue
		}
		paths, err := r.findEntry(entry, "patch")
		if err != nil {
			return nil, err
		}
		documents, err := r.readFiles(paths)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			texts = append(texts, document.Text)
		}
	}
	return texts, nil
}

// readFiles returns the documents of some files, which may be templates.
func (r releaseReader) readFiles(paths []string) ([]yamldoc.Document, error) {
	var documents []yamldoc.Document
	for _, path := range paths {
		file, err := r.readFile(path, r.data)
		if err != nil {
			return nil, err
		}
		if file != nil {
			documents = append(documents, yamldoc.Split(file)...)
		}
	}
	return documents, nil
}
