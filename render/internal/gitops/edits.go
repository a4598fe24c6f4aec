package gitops

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// applyTo returns the function that lays a tool's settings over a folder's own kustomization.
func applyTo(edits types.Kustomization) func(*types.Kustomization) {
	return func(k *types.Kustomization) {
		k.Namespace = cmp.Or(edits.Namespace, k.Namespace)
		k.NamePrefix = cmp.Or(edits.NamePrefix, k.NamePrefix)
		k.NameSuffix = cmp.Or(edits.NameSuffix, k.NameSuffix)
		k.Patches = slices.Concat(k.Patches, edits.Patches)
		k.Labels = slices.Concat(k.Labels, edits.Labels)
		k.Components = replaceOrAdd(k.Components, edits.Components, func(path string) string { return path })
		k.Images = replaceOrAdd(k.Images, edits.Images, func(image types.Image) string { return image.Name })
		k.Replicas = replaceOrAdd(k.Replicas, edits.Replicas, func(replica types.Replica) string { return replica.Name })
		if k.CommonAnnotations == nil {
			k.CommonAnnotations = maps.Clone(edits.CommonAnnotations)
		}
		maps.Copy(k.CommonAnnotations, edits.CommonAnnotations)
	}
}

func replaceOrAdd[T any](list, changes []T, name func(T) string) []T {
	list = slices.Clone(list)
	for _, change := range changes {
		if i := slices.IndexFunc(list, func(item T) bool { return name(item) == name(change) }); i >= 0 {
			list[i] = change
		} else {
			list = append(list, change)
		}
	}
	return list
}

// patches reads a block's patches, with the two forms that Flux's older API versions have.
func (d *draft) patches(block *yamldoc.Node) []types.Patch {
	var patches []types.Patch
	add := func(item *yamldoc.Node) {
		if patch := (types.Patch{}); d.decode(item, &patch) {
			patches = append(patches, patch)
		}
	}
	withText := func(item, content *yamldoc.Node) *yamldoc.Node {
		text, _ := json.Marshal(content.Value()) // Every tree has a JSON form.
		return item.With(yamldoc.FromValue("patch", block.Pos), yamldoc.FromValue(string(text), content.Position()))
	}
	for _, item := range d.items(block, "patches") {
		add(item)
	}
	for _, item := range d.items(block, "patchesStrategicMerge") {
		add(withText(nil, item))
	}
	for _, item := range d.items(block, "patchesJson6902") {
		add(withText(item, item.Get("patch")))
	}
	return patches
}

// components reads a block's components, which are paths from the folder that is built.
func (d *draft) components(block *yamldoc.Node, dir string) []string {
	var components []string
	for _, item := range d.items(block, "components") {
		path, inside := d.join(dir, item.Str())
		switch {
		case hasVariable(item.Str()):
			d.lackValues(item, "the component "+item.Str()+" holds a variable with no known value", cureVariable)
		case !block.Get("ignoreMissingComponents").IsTrue() || inside && d.hasKustomization(path):
			components = append(components, item.Str())
		}
	}
	return components
}

// fluxEdits reads what a Flux Kustomization and a post-renderer have in common.
func (d *draft) fluxEdits(block *yamldoc.Node) types.Kustomization {
	edits := types.Kustomization{Patches: d.patches(block)}
	for _, image := range d.items(block, "images") {
		edits.Images = append(edits.Images, types.Image{
			Name: image.Get("name").Str(), NewName: image.Get("newName").Str(),
			NewTag: image.Get("newTag").Str(), Digest: image.Get("digest").Str(),
		})
	}
	return edits
}

// addCommonMetadata adds Flux's commonMetadata, whose labels reach neither selectors nor pods.
func addCommonMetadata(edits *types.Kustomization, metadata *yamldoc.Node) {
	if labels := metadata.Get("labels").StringMap(); len(labels) > 0 {
		edits.Labels = append(edits.Labels, types.Label{Pairs: labels})
	}
	edits.CommonAnnotations = metadata.Get("annotations").StringMap()
}
