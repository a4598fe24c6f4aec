package process

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastHeap is how far the heap may grow before any collection, which spares a short run them all.
	leastHeap = 48 << 20
	// leastGrowth is the percentage by which a large heap may grow between collections.
	leastGrowth = 75
	// runtimeLeastHeap is the runtime's own least goal at 100 percent. It grows with the percentage.
	runtimeLeastHeap = 4 << 20
)

func tuneCollector() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(collectorLimit)
	}
	// An overflow cannot be caught, so runaway recursion must meet the watchdog first.
	debug.SetMaxStack(1<<31 - 1)
	if os.Getenv("GOGC") == "" {
		pace()
	}
}

// pace sets the collector's next goal, and has itself called again after the next collection.
func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new([32]byte), func(struct{}) { pace() }, struct{}{})
}

func growthPercent(live uint64) int {
	return max(leastGrowth, int(100*leastHeap/max(live, runtimeLeastHeap))-100)
}
