package compatibility_test

import (
	"os"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint"
)

// The first release found these pods by their shape. The table of kinds now describes them.
func TestAKindThatGainedAnEntryKeepsItsFingerprints(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/shapes")))
	baseline, err := os.ReadFile("testdata/shapes/baseline.json")
	must(t, err)
	report, err := lint.Run(t.Context(), lint.Options{Dir: dir, Paths: []string{"app.yaml"}, Baseline: "baseline.json"})
	must(t, err)
	if stored := strings.Count(string(baseline), `"rule"`); report.Summary.Waived != stored {
		t.Errorf("%d findings are waived, not %d", report.Summary.Waived, stored)
	}
	// The release could not see that a profile inherits the selector of singleuser.
	for _, finding := range report.Findings {
		if !strings.HasPrefix(finding.Workload.Template, "singleuser.profileList") {
			t.Errorf("the baseline does not waive %s", finding.Title)
		}
	}
}
