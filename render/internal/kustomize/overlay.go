// Package kustomize builds kustomizations with Kustomize's own library, offline.
package kustomize

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
)

// An Overlay is a folder to build, and what a GitOps tool changes first.
type Overlay struct {
	// Dir is an absolute path.
	Dir string
	// Generated lists the files and folders to build, as absolute paths, in place of a kustomization in Dir.
	Generated []string
	// Edits, if set, are laid over Dir's kustomization before the build. Paths in them are relative to Dir.
	Edits *types.Kustomization
	// KeepsAffixes puts the name prefix and suffix of Edits around those of the kustomization, not in their place.
	KeepsAffixes bool
	// Layout is nil if the files are built where they lie.
	Layout Layout
	Charts ChartSettings
}

// ChartSettings are what a tool gives all the charts that Kustomize inflates.
type ChartSettings struct {
	// KubeVersion wins over a chart's own, and APIVersions are added to its own.
	KubeVersion string
	APIVersions []string
	// Helm4 and LiveAPIs are those of helm.Release.
	Helm4, LiveAPIs bool
}

// FileNames are the names that a kustomization may have.
var FileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// applyEdits lays a tool's settings over a folder's own kustomization.
func (o Overlay) applyEdits(k *types.Kustomization) {
	edits := *o.Edits
	if o.KeepsAffixes {
		edits.NamePrefix += k.NamePrefix
		edits.NameSuffix = k.NameSuffix + edits.NameSuffix
	}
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
