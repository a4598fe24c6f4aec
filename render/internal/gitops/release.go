// Package gitops reads Argo CD, Flux and k3s objects and says what each would deploy. It renders nothing.
package gitops

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// An Env is what a declaration can refer to.
type Env struct {
	Files *files.FS
	// Root is the absolute path of the checkout.
	Root string
	// Lookup finds an object that is deployed beside the declaration, or returns nil.
	Lookup func(group, kind, namespace, name string) *model.Object
	// Clusters are those that the configuration names, and Cluster is the name of the one being judged.
	Clusters []model.Cluster
	Cluster  string
}

// A Release is one thing that a GitOps object deploys.
type Release struct {
	// Declaration is the object that it was read from.
	Declaration *model.Object
	// Name tells it from the other releases of the same object, such as an ApplicationSet's.
	Name string
	// Namespace is for the objects that name none.
	Namespace string
	// Cluster is the configured cluster that it is addressed to. With "", it goes where its declaration does.
	Cluster string
	// Sources are rendered in order and judged together. Of two objects with one identity, the later counts.
	Sources []Source
	// Unchecked lists the parts that cannot be had offline.
	Unchecked []model.Unchecked
	// Uncertainties each say, as a clause, why the pods may differ from what Sources render.
	Uncertainties []string
	// Covers are the folders that it may deploy in a way that Sources do not show.
	Covers []Cover
	// Awaits counts the objects that it needs and Lookup did not find. Another release may yet render them.
	Awaits int
}

// A Cover is a folder whose content proves nothing when it is judged alone.
type Cover struct {
	Dir string
	// Doubt says why, as a clause.
	Doubt string
	// FilesOnly leaves the charts and kustomizations below it to be judged as they are.
	FilesOnly bool
}

// A Source is one of Helm, Kustomize and Files.
type Source struct {
	Helm *helm.Release
	// PostRenderers are applied in turn to what Helm renders. They have no resources of their own.
	PostRenderers []types.Kustomization
	// HooksSkipPostRenderers leaves hooks as Helm rendered them.
	HooksSkipPostRenderers bool

	Kustomize *kustomize.Overlay
	// Substitute, if set, rewrites the text of each object that Kustomize built.
	Substitute func(object yamldoc.Document) (string, error)

	// Files are the absolute paths of plain manifests.
	Files []string
}
