package kustomize

import (
	"sync"

	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// Kustomize keeps its OpenAPI schema in a global. It loads it on first need, while other builds read it
// without a lock, and a kustomization's openapi field replaces it for all later builds.
var globalSchema struct {
	sync.RWMutex
	loaded bool
}

// withSchema runs a build so that it neither disturbs another nor is disturbed.
func withSchema(ownSchema bool, build func()) {
	if ownSchema {
		globalSchema.Lock()
		defer globalSchema.Unlock()
		globalSchema.loaded = false
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
		build()
		return
	}
	// Loading takes longer than a small build, so a build that runs alone leaves it to Kustomize.
	if globalSchema.TryLock() {
		if !globalSchema.loaded {
			defer globalSchema.Unlock()
			build()
			return
		}
		globalSchema.Unlock()
	}
	globalSchema.RLock()
	for !globalSchema.loaded {
		globalSchema.RUnlock()
		LoadSchema()
		globalSchema.RLock()
	}
	defer globalSchema.RUnlock()
	build()
}

// LoadSchema lets the builds that follow run side by side from the start.
func LoadSchema() {
	globalSchema.Lock()
	defer globalSchema.Unlock()
	openapi.Schema()
	globalSchema.loaded = true
}
