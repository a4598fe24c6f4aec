//go:build bench

package benchmark_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

// A series is the timed runs of one command.
type series struct {
	dir     string
	command []string
	times   []time.Duration
	peakMiB float64
}

func (s *series) prepare(b *testing.B, extra ...string) *exec.Cmd {
	b.Helper()
	command := exec.CommandContext(b.Context(), s.command[0], slices.Concat(s.command[1:], extra)...)
	command.Dir = s.dir
	command.Stderr = os.Stderr
	return command
}

// verify refuses to time a run that is quick because it judged less than it was given.
func (s *series) verify(b *testing.B, templates int) {
	b.Helper()
	output, err := s.prepare(b, "--format", "json").Output()
	var report struct {
		Findings, Unchecked []struct{}
		Summary             struct{ Templates int }
	}
	if err == nil {
		err = json.Unmarshal(output, &report)
	}
	if err != nil || report.Summary.Templates != templates || len(report.Findings)+len(report.Unchecked) > 0 {
		b.Fatalf("%q should pass %d pod templates with no remark (%v):\n%.2000s", s.command, templates, err, output)
	}
}

// run runs the command with its output discarded.
func (s *series) run(b *testing.B) (elapsed time.Duration, peakMiB float64) {
	b.Helper()
	command := s.prepare(b)
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%q: %v", s.command, err)
	}
	elapsed = time.Since(start)
	// Linux starts a child's peak at its parent's, so a small figure is too high, but never too low.
	peak := float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return elapsed, peak / (1 << 20)
	}
	return elapsed, peak / (1 << 10)
}

func (s *series) sample(b *testing.B) {
	b.Helper()
	elapsed, peakMiB := s.run(b)
	s.times = append(s.times, elapsed)
	s.peakMiB = max(s.peakMiB, peakMiB)
}

func (s *series) median() time.Duration {
	sorted := slices.Sorted(slices.Values(s.times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

type result struct {
	row
	ours, theirs *series
}

func (r result) ratio() float64 { return float64(r.ours.median()) / float64(r.theirs.median()) }

func printTable(w io.Writer, results []result) {
	fmt.Fprintf(w, "\nMedian wall time and highest resident memory, on %d cores.\n\n", runtime.NumCPU())
	fmt.Fprintln(w, "| Work | schedlint | Reference | Ratio | Memory | Target | Met | Runs |")
	fmt.Fprintln(w, "|---|--:|---|--:|--:|---|---|--:|")
	for _, r := range results {
		target := fmt.Sprintf("%g ×", r.maxRatio)
		met := "yes"
		if r.maxMiB > 0 {
			target += fmt.Sprintf(", %g MiB", r.maxMiB)
		}
		if r.ratio() > r.maxRatio || (r.maxMiB > 0 && r.ours.peakMiB > r.maxMiB) {
			met = "no"
		}
		fmt.Fprintf(w, "| %s | %s | %s: %s | %.2f × | %.0f MiB | %s | %s | %d |\n", r.work, milliseconds(r.ours.median()),
			r.against, milliseconds(r.theirs.median()), r.ratio(), r.ours.peakMiB, target, met, len(r.ours.times))
	}
	fmt.Fprintln(w)
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
