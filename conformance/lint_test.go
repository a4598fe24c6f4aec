package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/lint"
)

// errorsOf is findingsOf without the warnings.
func errorsOf[I, M any](t *testing.T, settings string, inventory []I, manifests []M) map[string][]lint.Finding {
	t.Helper()
	errors := findingsOf(t, settings, inventory, manifests)
	for name, findings := range errors {
		errors[name] = onlyErrors(findings)
	}
	return errors
}

func onlyErrors(findings []lint.Finding) []lint.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f lint.Finding) bool { return f.Severity != lint.Error })
}

// findingsOf lints manifests against an inventory, and returns the findings by the name of the workload.
// The settings are the inventory's own document.
func findingsOf[I, M any](t *testing.T, settings string, inventory []I, manifests []M) map[string][]lint.Finding {
	t.Helper()
	dir := t.TempDir()
	write := func(name, head string, items any) {
		text, err := json.MarshalIndent(map[string]any{"apiVersion": "v1", "kind": "List", "items": items}, "", " ")
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), append([]byte(head), text...), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if settings != "" {
		settings += "\n---\n"
	}
	write("nodes.yaml", settings, inventory)
	write("app.json", "", manifests)
	report, err := lint.Run(t.Context(), lint.Options{Dir: dir})
	if err != nil || len(report.Unchecked) > 0 || report.Summary.Templates == 0 {
		t.Fatalf("the run checked too little: %v, %+v", err, report.Unchecked)
	}
	findings := map[string][]lint.Finding{}
	for _, finding := range report.Findings {
		findings[finding.Workload.Name] = append(findings[finding.Workload.Name], finding)
	}
	return findings
}

// An outcome is what becomes of a single pod.
type outcome struct {
	// Verdict is scheduled, pending or rejected.
	Verdict string `json:"verdict"`
	Message string `json:"message"`
}

// agrees reports whether the errors of one pod predict its outcome, with the scheduler's message.
func (f outcome) agrees(errors []lint.Finding) bool {
	switch {
	case f.Verdict == "scheduled" || len(errors) != 1:
		return f.Verdict == "scheduled" && len(errors) == 0
	case errors[0].Rule == "invalid-pod-spec":
		return f.Verdict == "rejected"
	}
	return f.Verdict == "pending" && errors[0].SchedulerMessage == f.Message
}

func describe(errors []lint.Finding) string {
	if len(errors) == 0 {
		return "no error"
	}
	return errors[0].Rule + ": " + errors[0].Message + "; " + errors[0].SchedulerMessage
}
