package waiver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// repository returns a view from a folder of a git work tree whose configuration has these ignore entries.
func repository(t *testing.T, from string, ignores ...string) (*files.FS, *config.Config) {
	t.Helper()
	root := t.TempDir()
	text := "ignore:\n"
	for _, ignore := range ignores {
		text += "  - {" + ignore + ", reason: Tested.}\n"
	}
	for _, err := range []error{
		os.Mkdir(filepath.Join(root, ".git"), 0o755),
		os.MkdirAll(filepath.Join(root, from), 0o755),
		os.WriteFile(filepath.Join(root, config.FileName), []byte(text), 0o644),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	fs, err := files.New(filepath.Join(root, from))
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Load(fs, "")
	if err != nil {
		t.Fatal(err)
	}
	return fs, cfg
}

func newSet(t *testing.T, fs *files.FS, cfg *config.Config, baseline *yamldoc.File) *Set {
	t.Helper()
	set, err := New(fs, cfg, baseline)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// finding is as seen from the folder "deploy".
func finding(name string) report.Finding {
	return report.Finding{
		Rule: "untolerated-taint", Cluster: "prod", Target: "overlays/prod",
		Workload: report.Workload{Kind: "Elasticsearch", Namespace: "logging", Name: name, Template: "cold"},
		Location: report.Location{File: "base/es.yaml", Line: 7},
	}
}

func TestIgnoreEntries(t *testing.T) {
	for _, test := range []struct {
		name, entry string
		waives      bool
	}{
		{"a rule alone waives it everywhere", "rule: untolerated-taint", true},
		{"another rule does not", "rule: mixed-os, workload: Elasticsearch/logs", false},
		{"a kind is matched in any case", "workload: elasticsearch/lo*", true},
		{"a name must match whole", "workload: Elasticsearch/log", false},
		{"a name alone is of any kind", "workload: logs", true},
		{"a template narrows it", "workload: Elasticsearch/logs#hot", false},
		{"a namespace may lead the workload", "workload: logging/Elasticsearch/logs#cold", true},
		{"every field must match", "namespace: logging, cluster: staging", false},
		{"a path is from the configuration and matches the file", "path: deploy/base/*.yaml", true},
		{"or the target", `path: "**/overlays/prod"`, true},
		{"or a folder above either", "path: deploy/overlays/", true},
		{"but is not from the working directory", "path: base/**", false},
		{"an unchecked code waives no finding", "unchecked: remote-chart", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			fs, cfg := repository(t, "deploy", test.entry)
			set := newSet(t, fs, cfg, nil)
			if got := set.Waives(finding("logs")); got != test.waives {
				t.Errorf("waives: %v", got)
			}
			if unused := set.Unused(); (len(unused) == 0) != test.waives {
				t.Errorf("unused: %q", unused)
			}
		})
	}
}

func TestUncheckedEntriesAreWaivedOnlyByTheirCode(t *testing.T) {
	fs, cfg := repository(t, ".", "path: charts", "unchecked: render-failure, path: charts/old")
	set := newSet(t, fs, cfg, nil)
	for entry, want := range map[report.Unchecked]bool{
		{Code: model.RenderFailure, Target: "charts/old"}:     true,
		{Code: model.RenderFailure, Target: "charts/older"}:   false,
		{Code: model.MissingDependency, Target: "charts/old"}: false,
	} {
		if got := set.WaivesUnchecked(entry); got != want {
			t.Errorf("%s in %s: waived is %v", entry.Code, entry.Target, got)
		}
	}
	want := []string{"the ignore entry at .schedlint.yaml:2 (charts) matches nothing and can be removed"}
	if got := set.Unused(); !slices.Equal(got, want) {
		t.Errorf("unused: %q", got)
	}
}

func TestBaselineSurvivesMovedLinesAndAnotherWorkingDirectory(t *testing.T) {
	below, _ := repository(t, "deploy")
	findings := []report.Finding{finding("logs"), finding("audit"), finding("logs")}
	text := string(Baseline(below, "b.json", findings))
	const want = `{
  "version": 1,
  "baseline": [
    {"cluster":"prod","target":"deploy/overlays/prod","kind":"Elasticsearch",` +
		`"namespace":"logging","name":"audit","template":"cold","rule":"untolerated-taint"},
    {"cluster":"prod","target":"deploy/overlays/prod","kind":"Elasticsearch",` +
		`"namespace":"logging","name":"logs","template":"cold","rule":"untolerated-taint"}
  ]
}
`
	if text != want {
		t.Fatalf("the baseline is\n%s", text)
	}
	fs, cfg := repository(t, ".")
	set := newSet(t, fs, cfg, &yamldoc.File{Name: "baseline.json", Text: text})
	moved := finding("logs")
	moved.Target = "deploy/overlays/prod"
	moved.Location = report.Location{File: "deploy/patch.yaml", Line: 40}
	if !set.Waives(moved) || Fingerprint(fs, moved) != Fingerprint(below, finding("logs")) {
		t.Error("the moved finding is not the same")
	}
	other := moved
	other.Rule = "no-matching-node"
	if set.Waives(other) || Fingerprint(fs, moved) == Fingerprint(fs, other) {
		t.Error("another rule's finding is the same")
	}
	const stale = "1 entry of baseline.json (untolerated-taint on Elasticsearch logging/audit)"
	if got := set.Unused(); len(got) != 1 || !strings.Contains(got[0], stale) {
		t.Errorf("unused: %q", got)
	}
}

func TestWhatIsNoBaselineIsRefused(t *testing.T) {
	fs, cfg := repository(t, ".")
	for _, test := range []struct{ name, text, want string }{
		{"an empty list is one", string(Baseline(fs, "b.json", nil)), ""},
		{"a newer version asks for an upgrade", `{"version": 2}`, "b.json:1: the baseline is of version 2"},
		{"an empty file is none", "", "b.json is not a baseline"},
		{"nor is a JSON report", `{"version": 1, "findings": []}`, "b.json is not a baseline"},
		{"an entry needs its fields", "version: 1\nbaseline:\n- {name: a}", "b.json:3: an entry of the baseline needs"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := New(fs, cfg, &yamldoc.File{Name: "b.json", Text: test.text})
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}
