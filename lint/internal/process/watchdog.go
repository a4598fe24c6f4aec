package process

import (
	"fmt"
	"os"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	renderTimeLimit = 20 * time.Second
	// timeLimitVariable names the environment variable that replaces it.
	timeLimitVariable = "SCHEDLINT_RENDER_TIMEOUT"
	// grace is how long the run may go on for the other targets while an abandoned render still spins.
	grace = 8 * time.Second
	// memoryLimit leaves room below 2 GiB for what can be touched between two polls.
	memoryLimit = 1280 << 20
	// collectorLimit makes the collector work hard well before that, so that garbage alone ends no run.
	collectorLimit = 768 << 20
	pollInterval   = 10 * time.Millisecond
)

const tooSlowCure = "if it has no endless loop, set " + timeLimitVariable + " to a longer time, such as 2m"

func timeLimit() (time.Duration, error) {
	text := os.Getenv(timeLimitVariable)
	if text == "" {
		return renderTimeLimit, nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s must be a time such as 90s or 2m, not %q", timeLimitVariable, text)
	}
	return limit, nil
}

// A Watchdog finds the render that takes too much time or memory. Helm's engine cannot be interrupted,
// so a slow render is left behind while the run finishes, and a greedy one ends the process.
type Watchdog struct {
	timeLimit   time.Duration
	memoryLimit uint64

	mu sync.Mutex
	// running has the oldest render first.
	running    []*render
	lastMemory uint64
}

type render struct {
	target string
	age    time.Duration
	// abandon is nil once it has been called.
	abandon func(cause error)
}

func newWatchdog(timeLimit time.Duration, memoryLimit uint64) *Watchdog {
	return &Watchdog{timeLimit: timeLimit, memoryLimit: memoryLimit}
}

// Started notes that a target is being rendered until the returned function is called. If that takes
// too long, abandon is called, and must not block.
func (w *Watchdog) Started(target string, abandon func(cause error)) (finished func()) {
	started := &render{target: target, abandon: abandon}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = append(w.running, started)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.running = slices.DeleteFunc(w.running, func(r *render) bool { return r == started })
	}
}

// watch returns only when a limit is passed.
func (w *Watchdog) watch() error {
	memory := newGauge()
	for {
		before := time.Now()
		time.Sleep(pollInterval)
		// A long gap means that the process was suspended, which is no fault of the chart's.
		if err := w.poll(min(time.Since(before), time.Second), memory.read()); err != nil {
			return err
		}
	}
}

func (w *Watchdog) poll(elapsed time.Duration, memory uint64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.running {
		r.age += elapsed
		switch {
		case r.age > w.timeLimit+grace:
			return fmt.Errorf("%s: rendering passed the limit of %s, so the run was stopped; %s", r.target, w.timeLimit, tooSlowCure)
		case r.age > w.timeLimit && r.abandon != nil:
			r.abandon(fmt.Errorf("rendering %s passed the limit of %s; %s", r.target, w.timeLimit, tooSlowCure))
			r.abandon = nil
		}
	}
	// The runtime can hold the watchdog up for the whole of a large copy, so a value that keeps doubling
	// has to be stopped a step ahead.
	growth := memory - min(w.lastMemory, memory)
	w.lastMemory = memory
	if memory+2*growth <= w.memoryLimit {
		return nil
	}
	if len(w.running) == 0 {
		return fmt.Errorf("the run needs more than the limit of %d MiB of memory; lint fewer or smaller files at a time", w.memoryLimit>>20)
	}
	// Memory cannot be told apart by goroutine, so every render under way is a suspect.
	var suspects []string
	for _, r := range w.running {
		if !slices.Contains(suspects, r.target) {
			suspects = append(suspects, r.target)
		}
	}
	return fmt.Errorf("%s: rendering needs more than the limit of %d MiB of memory, so the run was stopped; "+
		"look for a huge string or list, or exclude the target", strings.Join(suspects, " or "), w.memoryLimit>>20)
}

// A gauge measures the memory in use. It allocates nothing, since whoever allocates may be made to wait
// for the collector just when memory is short.
type gauge []metrics.Sample

func newGauge() gauge {
	return gauge{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
}

// read counts a block from when it is allocated, which is before its pages are touched.
func (g gauge) read() uint64 {
	metrics.Read(g)
	return g[0].Value.Uint64() - g[1].Value.Uint64()
}
