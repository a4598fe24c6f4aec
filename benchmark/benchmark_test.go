//go:build bench

// Package benchmark_test times whole schedlint processes beside a reference, and prints a Markdown table.
// It needs helm 3 and kustomize on the PATH.
//
//	go test -tags bench ./benchmark -bench . -benchtime 5x -timeout 20m
//	go test -tags bench ./benchmark -bench '/^overlay$' -benchtime 15x -inputs /tmp/inputs -cpu-time
package benchmark_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

var (
	inputsFlag  = flag.String("inputs", "", "generate the inputs in this `folder`, and keep them")
	binaryFlag  = flag.String("schedlint", "", "time this `binary`, and build none")
	cpuTimeFlag = flag.Bool("cpu-time", false, "compare CPU time and not wall time, for a machine that is busy")
)

// rows lists the table's rows in order. Each group has a file of its own.
func rows() []row {
	return slices.Concat(
		renderRows(),
		manifestRows(),
		failingRows(),
		growthRows(),
		warmRows(),
		sinceRows(),
	)
}

// A row is one comparison, with its targets.
type row struct {
	// name is for -bench. The table says work for schedlint's command, and against for the reference.
	name, work, against string
	// setUp writes the inputs. The folder already holds the inventory fewNodes. A row with no reference returns the
	// zero command for it.
	setUp func(f folder) (ours, reference command)
	// The target for the time is maxRatio times the reference's, plus allowance.
	maxRatio  float64
	allowance time.Duration
	// maxMiB is 0 where memory has no target.
	maxMiB float64
}

// BenchmarkProcesses runs schedlint and the reference once each in an iteration, so that whatever else
// the machine does falls on both.
func BenchmarkProcesses(b *testing.B) {
	schedlint := binary(b)
	inputs := *inputsFlag
	if inputs == "" {
		inputs = b.TempDir()
	}
	var results []result
	for _, row := range rows() {
		b.Run(row.name, func(b *testing.B) {
			results = append(results, measure(b, row, schedlint, filepath.Join(inputs, row.name)))
		})
	}
	if len(results) > 0 {
		printTable(os.Stdout, results)
	}
}

func measure(b *testing.B, row row, schedlint, dir string) result {
	b.Helper()
	f := newFolder(b, dir)
	f.inventory(fewNodes, 50)
	ours, reference := row.setUp(f)
	r := result{row: row, ours: newSeries(b, ours, schedlint, dir)}
	all := []*series{r.ours}
	if reference.args != nil {
		r.reference = newSeries(b, reference, schedlint, dir)
		all = append(all, r.reference)
	}
	for b.Loop() {
		for _, s := range all {
			s.sample(b)
		}
		slices.Reverse(all)
	}
	b.ReportMetric(float64(r.ours.median()), "ns/op")
	b.ReportMetric(r.ours.peakMiB, "peak-MiB")
	if r.reference != nil {
		b.ReportMetric(r.ratio(), "ratio")
	}
	return r
}

func binary(b *testing.B) string {
	b.Helper()
	if *binaryFlag != "" {
		path, err := filepath.Abs(*binaryFlag)
		must(b, err)
		return path
	}
	path := filepath.Join(b.TempDir(), "schedlint")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", path, "..").CombinedOutput(); err != nil {
		b.Fatalf("building schedlint: %v\n%s", err, output)
	}
	return path
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
