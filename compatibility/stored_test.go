package compatibility_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint"
	"github.com/schedlint/schedlint/lint/cli"
)

// copyStored puts the stored repository outside this one, since targets are named from a repository's root.
func copyStored(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/stored")))
	empty, err := os.ReadFile("testdata/empty-baseline.json")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "empty-baseline.json"), empty, 0o600))
	return dir
}

func run(t *testing.T, dir string, args ...string) (stdout string, exit int) {
	t.Helper()
	var out, messages strings.Builder
	exit = cli.Run(t.Context(), args, cli.Env{Dir: dir, Stdout: &out, Stderr: &messages})
	t.Logf("schedlint %s\n%s", strings.Join(args, " "), messages.String())
	return out.String(), exit
}

func TestTheStoredBaselineWaivesEveryFinding(t *testing.T) {
	report, err := lint.Run(t.Context(), lint.Options{Dir: copyStored(t)})
	must(t, err)
	if len(report.Findings) > 0 || report.Summary.Waived != 14 {
		t.Errorf("%d findings are waived, not 14, and these are left: %+v", report.Summary.Waived, report.Findings)
	}
}

func TestTheReportKeepsItsFieldsAndFingerprints(t *testing.T) {
	stored, err := os.ReadFile("testdata/report.json")
	must(t, err)
	output, exit := run(t, copyStored(t), "--baseline", "empty-baseline.json", "--format", "json")
	if exit != 1 {
		t.Errorf("the exit code is %d, not 1", exit)
	}
	var released, present any
	must(t, json.Unmarshal(stored, &released))
	must(t, json.Unmarshal([]byte(output), &present))
	compare(t, "report", released, present)
}

// proseFields must be present, but their wording is free.
var proseFields = []string{"message", "title", "notes", "help", "reason", "description"}

// compare reports each value of the released JSON that the present one lacks. New fields are allowed.
func compare(t *testing.T, path string, released, present any) {
	t.Helper()
	switch released := released.(type) {
	case map[string]any:
		fields, _ := present.(map[string]any)
		for name, value := range released {
			if fields[name] == nil {
				t.Errorf("%s.%s is missing", path, name)
			} else if !slices.Contains(proseFields, name) {
				compare(t, path+"."+name, value, fields[name])
			}
		}
	case []any:
		items, _ := present.([]any)
		if len(items) != len(released) {
			t.Errorf("%s has %d items, not %d", path, len(items), len(released))
			return
		}
		for i := range released {
			compare(t, fmt.Sprintf("%s[%d]", path, i), released[i], items[i])
		}
	default:
		if released != present {
			t.Errorf("%s is %v, not %v", path, present, released)
		}
	}
}

func TestTheFilesThatInitWroteStillOpen(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/initial")))
	output, exit := run(t, dir, "nodes")
	if exit != 0 || !strings.Contains(output, "worker") || !strings.Contains(output, "dedicated=storage:NoSchedule") {
		t.Errorf("the exit code is %d, and the nodes are\n%s", exit, output)
	}
}
