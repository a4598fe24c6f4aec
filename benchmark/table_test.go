//go:build bench

package benchmark_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A result is a row with its times. Its reference is nil if the row has none.
type result struct {
	row
	ours, reference *series
}

func (r result) ratio() float64 { return float64(r.ours.median()) / float64(r.reference.median()) }

func (r result) isMet() bool {
	isQuickEnough := r.reference == nil ||
		r.ours.median() <= time.Duration(r.maxRatio*float64(r.reference.median()))+r.allowance
	return isQuickEnough && (r.maxMiB == 0 || r.ours.peakMiB <= r.maxMiB)
}

func (r result) target() string {
	var parts []string
	switch {
	case r.allowance > 0:
		parts = append(parts, fmt.Sprintf("%g × + %g s", r.maxRatio, r.allowance.Seconds()))
	case r.reference != nil:
		parts = append(parts, fmt.Sprintf("%g ×", r.maxRatio))
	}
	if r.maxMiB > 0 {
		parts = append(parts, fmt.Sprintf("%g MiB", r.maxMiB))
	}
	return strings.Join(parts, ", ")
}

// printTable prints the table of docs/performance.md.
func printTable(w io.Writer, results []result) {
	clock := "wall"
	if *cpuTimeFlag {
		clock = "CPU"
	}
	fmt.Fprintf(w, "\nMedian %s time of %d runs and highest resident memory, on %d cores, with %s:\n\n",
		clock, len(results[0].ours.times), runtime.NumCPU(), runtime.Version())
	fmt.Fprintln(w, "| Work | schedlint | Reference | Ratio | Memory | Target | Met |")
	fmt.Fprintln(w, "|---|--:|---|--:|--:|---|---|")
	for _, r := range results {
		var reference, ratio string
		if r.reference != nil {
			reference = r.against + ": " + milliseconds(r.reference.median())
			ratio = fmt.Sprintf("%.2f ×", r.ratio())
		}
		met := "no"
		if r.isMet() {
			met = "yes"
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s | %.0f MiB | %s | %s |\n",
			r.work, milliseconds(r.ours.median()), reference, ratio, r.ours.peakMiB, r.target(), met)
	}
	fmt.Fprintln(w)
}

func milliseconds(d time.Duration) string {
	return message.NewPrinter(language.English).Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
}
