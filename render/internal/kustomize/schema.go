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
	// Loading takes longer than a small build, so one that finds itself alone loads only if it must.
	if globalSchema.TryLock() {
		if !globalSchema.loaded {
			defer globalSchema.Unlock()
			build()
			return
		}
		globalSchema.Unlock()
	}
	for globalSchema.RLock(); !globalSchema.loaded; globalSchema.RLock() {
		globalSchema.RUnlock()
		LoadSchema()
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

// loadSchemaSoon loads the schema on another core while a build's files are read.
var loadSchemaSoon = sync.OnceFunc(func() { go LoadSchema() })
