//go:build bench

package benchmark_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

// A command is what a row times.
type command struct {
	// program is "" for schedlint.
	program string
	args    []string
	// dir is the working directory, relative to the row's folder.
	dir string
	// isWarm keeps schedlint's cache from run to run. Otherwise each run starts with an empty one, and writes it.
	isWarm bool
	// before, if set, is called before each run, and is not timed.
	before func()
	// want, if set, is what schedlint's report must count. Any error among that gives the exit code 1.
	want *counts
}

// counts are the figures of a report that show how much work a run did.
type counts struct{ Templates, Errors, Warnings, Fixed, Unchecked int }

// passing is a cold run of schedlint that finds nothing wrong with so many pod templates.
func passing(templates int, args ...string) command {
	return command{args: args, want: &counts{Templates: templates}}
}

// A series is the timed runs of one command.
type series struct {
	command
	cache   string
	times   []time.Duration
	peakMiB float64
}

// newSeries runs the command once without timing it, which fills the system's file cache and schedlint's own.
func newSeries(b *testing.B, c command, schedlint, dir string) *series {
	b.Helper()
	c.program = cmp.Or(c.program, schedlint)
	c.dir = filepath.Join(dir, c.dir)
	s := &series{command: c, cache: b.TempDir()}
	if c.want == nil {
		s.run(b, nil)
	} else {
		s.verify(b)
	}
	return s
}

// verify refuses to time a run that is quick because it checked less than it was given.
func (s *series) verify(b *testing.B) {
	b.Helper()
	var output bytes.Buffer
	s.run(b, &output, "--format", "json")
	var report struct {
		Unchecked []struct{}
		Summary   counts
	}
	must(b, json.Unmarshal(output.Bytes(), &report))
	got := report.Summary
	got.Unchecked = len(report.Unchecked)
	if got != *s.want {
		b.Fatalf("schedlint %q counts %+v, want %+v:\n%.1000s", s.args, got, *s.want, &output)
	}
}

// run runs the command, and discards its output if stdout is nil.
func (s *series) run(b *testing.B, stdout io.Writer, moreArgs ...string) (wall time.Duration, state *os.ProcessState) {
	b.Helper()
	if !s.isWarm {
		must(b, os.RemoveAll(s.cache))
	}
	if s.before != nil {
		s.before()
	}
	process := exec.CommandContext(b.Context(), s.program, slices.Concat(s.args, moreArgs)...)
	process.Dir = s.dir
	process.Env = append(os.Environ(), "SCHEDLINT_CACHE="+s.cache)
	process.Stdout = stdout
	var stderr bytes.Buffer
	process.Stderr = &stderr
	start := time.Now()
	err := process.Run()
	wall = time.Since(start)
	wantedExit := 0
	if s.want != nil && s.want.Errors > 0 {
		wantedExit = 1
	}
	if process.ProcessState.ExitCode() != wantedExit {
		b.Fatalf("%q should exit with %d (%v):\n%s%.3000v", process.Args, wantedExit, err, &stderr, stdout)
	}
	return wall, process.ProcessState
}

func (s *series) sample(b *testing.B) {
	b.Helper()
	elapsed, state := s.run(b, nil)
	if *cpuTimeFlag {
		elapsed = state.UserTime() + state.SystemTime()
	}
	s.times = append(s.times, elapsed)
	s.peakMiB = max(s.peakMiB, peakMiB(state))
}

// peakMiB is never too low. A small figure is too high, because Linux starts a child's peak at its parent's.
func peakMiB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / (1 << 20)
	}
	return peak / (1 << 10)
}

func (s *series) median() time.Duration {
	sorted := slices.Sorted(slices.Values(s.times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
