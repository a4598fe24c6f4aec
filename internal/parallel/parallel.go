// Package parallel spreads independent work over the cores.
package parallel

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Map calls f for every item and returns the results in the items' order. A panic in f is raised
// again in the caller, where it can be recovered.
func Map[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			results[i] = f(items[i])
		}
	}
	if len(items) < 2 {
		work()
		return results
	}
	var workers sync.WaitGroup
	var panicked atomic.Pointer[any]
	for range min(len(items), runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(&cause)
				}
			}()
			work()
		})
	}
	workers.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
	return results
}

// MapBatches is Map for items too small to hand out singly: f gets a run of them, and returns a result for each.
func MapBatches[T, R any](items []T, size int, f func([]T) []R) []R {
	return slices.Concat(Map(slices.Collect(slices.Chunk(items, size)), f)...)
}
