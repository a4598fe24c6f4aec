// Package kustomize builds kustomizations with Kustomize's own library, offline.
package kustomize

import "sigs.k8s.io/kustomize/api/types"

// An Overlay is a folder to build, and what a GitOps tool changes first.
type Overlay struct {
	// Dir is an absolute path.
	Dir string
	// Generated lists the files and folders to build, as absolute paths, if Dir has no kustomization.
	Generated []string
	// Edit, if set, changes Dir's kustomization before the build. Paths in it are relative to Dir.
	Edit func(*types.Kustomization)
}

// FileNames are the names that a kustomization may have.
var FileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
