package pipeline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/testrepo"
)

const (
	twoNodes    = testrepo.TwoNodes
	pinnedPod   = testrepo.PinnedPod
	chartFile   = testrepo.ChartFile
	podTemplate = testrepo.PodTemplate
)

type tree = testrepo.Tree

func mustLoad(t *testing.T, options Options) *Project {
	t.Helper()
	p, err := Load(t.Context(), options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func reportOf(t *testing.T, p *Project) report.Report {
	t.Helper()
	r, err := p.Report(t.Context(), p.Check(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func written(t *testing.T, format report.Format, r report.Report) string {
	t.Helper()
	var text strings.Builder
	if err := report.Write(&text, format, r, report.Settings{}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// writeFixes writes the fixes, and returns how many files they changed.
func writeFixes(t *testing.T, options Options) int {
	t.Helper()
	p := mustLoad(t, options)
	changes, _, err := p.Fix(t.Context(), p.Check(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		if err := p.Files.Rewrite(change.File, change.New); err != nil {
			t.Fatal(err)
		}
	}
	return len(changes)
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
