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
	// timeLimitVariable names the environment variable that overrides renderTimeLimit.
	timeLimitVariable = "SCHEDLINT_RENDER_TIMEOUT"
	// gracePeriod is how long the other targets have to finish after a slow render is abandoned.
	gracePeriod = 8 * time.Second
	// memoryLimit is far enough below 2 GiB to allow for what the process can allocate between two polls.
	memoryLimit = 1280 << 20
	// collectorLimit makes the collector run more often near that limit, so that garbage never ends a run.
	collectorLimit = 768 << 20
	pollInterval   = 10 * time.Millisecond
)

const tooSlowHelp = "if it has no endless loop, set " + timeLimitVariable + " to a longer time, such as 2m"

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
// so a render that is too slow keeps running while the run finishes without it, and one that takes too much
// memory ends the process.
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

// watch polls until a limit is passed, and returns an error that says which.
func (w *Watchdog) watch() error {
	memory := newGauge()
	for {
		before := time.Now()
		time.Sleep(pollInterval)
		// A long gap means that the process was suspended, which must not count against a render.
		elapsed := min(time.Since(before), time.Second)
		if err := w.poll(elapsed, memory.read()); err != nil {
			return err
		}
	}
}

func (w *Watchdog) poll(elapsed time.Duration, memory uint64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.checkTime(elapsed); err != nil {
		return err
	}
	return w.checkMemory(memory)
}

func (w *Watchdog) checkTime(elapsed time.Duration) error {
	for _, r := range w.running {
		r.age += elapsed
		switch {
		case r.age > w.timeLimit+gracePeriod:
			return fmt.Errorf("%s: rendering passed the limit of %s, so the run was stopped; %s",
				r.target, w.timeLimit, tooSlowHelp)
		case r.age > w.timeLimit && r.abandon != nil:
			r.abandon(fmt.Errorf("rendering %s passed the limit of %s; %s", r.target, w.timeLimit, tooSlowHelp))
			r.abandon = nil
		}
	}
	return nil
}

func (w *Watchdog) checkMemory(memory uint64) error {
	// The watchdog may not get to run during a large copy. So if memory keeps doubling, the run must be
	// stopped before the step that would pass the limit.
	growth := memory - min(w.lastMemory, memory)
	w.lastMemory = memory
	if memory+2*growth <= w.memoryLimit {
		return nil
	}
	if len(w.running) == 0 {
		return fmt.Errorf("the run needs more than the limit of %d MiB of memory; "+
			"lint fewer or smaller files at a time", w.memoryLimit>>20)
	}
	// Memory cannot be measured for each goroutine, so the message names every target that is being rendered.
	var targets []string
	for _, r := range w.running {
		if !slices.Contains(targets, r.target) {
			targets = append(targets, r.target)
		}
	}
	return fmt.Errorf("%s: rendering needs more than the limit of %d MiB of memory, so the run was stopped; "+
		"look for a huge string or list, or exclude the target", strings.Join(targets, " or "), w.memoryLimit>>20)
}

// A gauge measures the memory in use. It allocates nothing, because when memory is short the runtime makes a
// goroutine that allocates wait for the collector.
type gauge []metrics.Sample

func newGauge() gauge {
	return gauge{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
}

// read counts a block as soon as it is allocated, even before the system has had to provide its pages.
func (g gauge) read() uint64 {
	metrics.Read(g)
	return g[0].Value.Uint64() - g[1].Value.Uint64()
}
