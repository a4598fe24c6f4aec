package flux

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// fluxEdits reads what a Flux Kustomization and a post-renderer have in common.
func (b builder) fluxEdits(block *yamldoc.Node) types.Kustomization {
	edits := types.Kustomization{Patches: b.Patches(block)}
	for _, image := range b.Items(block, "images") {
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
