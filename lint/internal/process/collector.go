package process

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// leastHeap is how far the heap may grow before any collection, which spares a short run them all.
	leastHeap = 30 << 20
	// A heap may grow by these percentages between collections. A small one is quick to collect, and
	// fresh pages cost more than that.
	smallGrowth, largeGrowth = 40, 70
	largeHeap                = 29 << 20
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
		debug.SetGCPercent(growthPercent(0))
		go pace()
	}
}

// pace keeps the collector's goal in step with what is live.
func pace() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	percent := growthPercent(0)
	for range time.Tick(pollInterval) {
		metrics.Read(live)
		if next := growthPercent(live[0].Value.Uint64()); next != percent {
			percent = next
			debug.SetGCPercent(percent)
		}
	}
}

func growthPercent(live uint64) int {
	if live > largeHeap {
		return largeGrowth
	}
	return max(smallGrowth, int(100*leastHeap/max(live, runtimeLeastHeap))-100)
}
