package gitops

import (
	"encoding/json"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Patches reads a block's patches, with the two forms that Flux's older API versions have.
func (b *ReleaseBuilder) Patches(block *yamldoc.Node) []types.Patch {
	var patches []types.Patch
	add := func(item *yamldoc.Node) {
		if patch := (types.Patch{}); b.Decode(item, &patch) {
			patches = append(patches, patch)
		}
	}
	withText := func(item, content *yamldoc.Node) *yamldoc.Node {
		text, _ := json.Marshal(content.Value()) // Every tree has a JSON form.
		return item.With(yamldoc.FromValue("patch", block.Pos), yamldoc.FromValue(string(text), content.Position()))
	}
	for _, item := range b.Items(block, "patches") {
		add(item)
	}
	for _, item := range b.Items(block, "patchesStrategicMerge") {
		add(withText(nil, item))
	}
	for _, item := range b.Items(block, "patchesJson6902") {
		add(withText(item, item.Get("patch")))
	}
	return patches
}

// Components reads a block's components, which are paths from the folder that is built.
func (b *ReleaseBuilder) Components(block *yamldoc.Node, dir string) []string {
	var components []string
	for _, item := range b.Items(block, "components") {
		path, inside := b.Env.Resolver.Join(dir, item.Str())
		switch {
		case HasVariable(item.Str()):
			b.MissingValues(item, "the component "+item.Str()+" holds a variable with no known value", HelpForVariable)
		case !block.Get("ignoreMissingComponents").IsTrue() || inside && b.HasKustomization(path):
			components = append(components, item.Str())
		}
	}
	return components
}
