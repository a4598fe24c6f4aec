package kustomize

import (
	"sync"
	"sync/atomic"

	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// Kustomize keeps its OpenAPI schema in a global. It loads it on first need, while other builds read it
// without a lock, and a kustomization's openapi field replaces it for all later builds.
var globalSchema struct {
	sync.RWMutex
	loaded bool
	// shared says that several builds are expected to run at once.
	shared atomic.Bool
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
	if !globalSchema.shared.Load() && globalSchema.TryLock() {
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
		loadSchema()
		globalSchema.RLock()
	}
	defer globalSchema.RUnlock()
	build()
}

// ExpectManyBuilds lets the builds that follow run side by side from the start. It loads nothing itself, since all
// of them may be in the memo.
func ExpectManyBuilds() { globalSchema.shared.Store(true) }

func loadSchema() {
	globalSchema.Lock()
	defer globalSchema.Unlock()
	openapi.Schema()
	globalSchema.loaded = true
}
