package cli

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/schedlint/schedlint/lint/internal/report"
)

func TestExitCodes(t *testing.T) {
	runExamples(t, repository+"-- broken.yaml --\napiVersion: v1\nkind: [Pod\n", []example{
		{"an error fails", "app.yaml", 1, says("error[untolerated-taint]")},
		{"a warning passes", "idle.yaml", 0, says("warning[daemonset-gap]")},
		{"unless warnings fail", "idle.yaml --fail-on warning", 1, nil},
		{"never reports and passes", "app.yaml --fail-on never", 0, says("error[untolerated-taint]")},
		{"but hides no failure of the tool", "broken.yaml --fail-on never", 2, nil},
		{"2 wins over 1, and the rest is reported", "broken.yaml app.yaml", 2, says("error[untolerated-taint]")},
		{"a folder named like a command is reached by a path", "./rules -f pin.yaml", 1, says("Pod default/web")},
		{"values merge", "./rules -f pin.yaml,tolerate.yaml", 0, nil},
		{"a quiet clean run says nothing", "./rules --quiet", 0, says("!\n")},
		{"a quiet warning is still seen", "idle.yaml -q", 0, says("daemonset-gap")},
		{"a report that cannot be saved is a failure", "./rules --output json=missing/r.json", 2,
			says("missing", "0 errors")},
	})
}

func TestSeveralReportsInOneRun(t *testing.T) {
	w := newWorkspace(t, repository+"-- summary.md --\nAn earlier step.\n")
	w.env = map[string]string{"GITHUB_STEP_SUMMARY": "summary.md", "CLICOLOR_FORCE": "1"}
	w.expect("app.yaml --format github --output json=r.json --output text=r.txt", 1, "::error ")
	var saved report.Report
	if err := json.Unmarshal([]byte(w.read("r.json")), &saved); err != nil || saved.Summary.Errors != 1 {
		t.Errorf("the JSON report is %+v, %v", saved, err)
	}
	if text := w.read("r.txt"); !strings.HasPrefix(text, "error[untolerated-taint]") {
		t.Errorf("the text report is %q", text)
	}
	summary := w.read("summary.md")
	if !strings.HasPrefix(summary, "An earlier step.\n") || !strings.Contains(summary, "untolerated-taint") {
		t.Errorf("the job summary is %q", summary)
	}
	w.expect("app.yaml", 1, "\x1b[")
	if w.read("summary.md") != summary {
		t.Error("the text format wrote a job summary")
	}
	w.env["NO_COLOR"] = "1"
	w.expect("app.yaml", 1, "!\x1b[")
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestFailedOutput(t *testing.T) {
	for _, test := range []struct {
		name   string
		err    error
		exit   int
		stderr string
	}{
		{"a closed pipe is quiet and keeps the exit code", syscall.EPIPE, 1, ""},
		{"a full disk is a failure", errors.New("no space"), 2, "schedlint: writing the output: no space\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var stderr strings.Builder
			env := Env{Dir: newWorkspace(t, repository).dir, Stdout: failingWriter{test.err}, Stderr: &stderr}
			exit := Run(t.Context(), says("app.yaml"), env)
			if exit != test.exit || stderr.String() != test.stderr {
				t.Errorf("exit %d with %q", exit, stderr.String())
			}
		})
	}
}

func TestBaselineLetsOnlyNewFindingsFail(t *testing.T) {
	w := newWorkspace(t, repository+"-- .schedlint.yaml --\nbaseline: known.json\n")
	w.expect("--write-baseline known.json", 0, "wrote 2 findings to the baseline known.json")
	first := w.read("known.json")
	w.write("app.yaml", "# The lines move.\n"+w.read("app.yaml"))
	w.expect("", 0, "2 waived")
	w.expect("--write-baseline known.json", 0)
	if w.read("known.json") != first {
		t.Errorf("writing it again gave\n%s", w.read("known.json"))
	}
	w.write("app.yaml", strings.Replace(w.read("app.yaml"), "name: p", "name: other", 1))
	w.expect("", 1, "Pod default/other", "1 entry of known.json")
	w.write("app.yaml", "apiVersion: v1\nkind: [Pod\n")
	w.expect("--write-baseline known.json", 2, "known.json was left as it is")
	if w.read("known.json") != first {
		t.Error("a run that could not read a file dropped its entries")
	}
}

func TestDiffPrintsOnlyThePatchAndFixAppliesIt(t *testing.T) {
	w := newWorkspace(t, repository)
	before := w.read("app.yaml")
	got := w.expect("app.yaml --diff", 1)
	if !strings.HasPrefix(got.stdout, "--- a/app.yaml\n+++ b/app.yaml\n@@ ") || strings.Contains(got.stdout, "error") ||
		strings.Contains(got.stdout, "metadata") || !strings.Contains(got.stderr, "error[untolerated-taint]") {
		t.Errorf("got %+v", got)
	}
	if w.read("app.yaml") != before {
		t.Error("--diff wrote the file")
	}
	w.expect("app.yaml --fix", 0, "fixed app.yaml", "1 fixed")
	for line := range strings.Lines(got.stdout) {
		if added, ok := strings.CutPrefix(line, "+ "); ok && !strings.Contains(w.read("app.yaml"), added) {
			t.Errorf("--fix did not add %q", added)
		}
	}
	if again := w.expect("app.yaml --diff", 0); again.stdout != "" {
		t.Errorf("a second patch: %s", again.stdout)
	}
}

func TestPatchNamesStayOnTheirLine(t *testing.T) {
	for name, want := range map[string]string{
		"a/값.yaml":      "a/값.yaml",
		"a/my app.yaml": `"a/my app.yaml"`,
		"a/x\n::error":  `"a/x\012::error"`,
	} {
		if got := patchName(name); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// commentedOutYAML matches a key or an indented line, but not a sentence.
var commentedOutYAML = regexp.MustCompile(`^([a-z]\w*:|  )`)

func TestInitWritesWhatLoadsAndNeverOverwrites(t *testing.T) {
	w := newWorkspace(t, "")
	w.expect("init", 0, "wrote .schedlint.yaml", "wrote nodes.yaml")
	w.expect("nodes", 0, "dedicated=storage:NoSchedule", "2 nodes and 0 pools")

	// The examples in the comments must be valid too.
	for _, name := range says(".schedlint.yaml", "nodes.yaml") {
		var enabled strings.Builder
		for line := range strings.Lines(w.read(name)) {
			indent, rest, _ := strings.Cut(line, "# ")
			if commentedOutYAML.MatchString(rest) && !strings.Contains(rest, "kubectl") {
				line = indent + rest
			}
			enabled.WriteString(line)
		}
		w.write(name, enabled.String())
	}
	w.write("clusters/prod.yaml", w.read("nodes.yaml"))
	w.expect("nodes", 0, "Cluster prod", "pool gpu")

	w = newWorkspace(t, "-- .schedlint.yml --\n# Mine.\n-- nodes.yaml --\n# Mine too.\n")
	w.expect("init", 0, "kept .schedlint.yml", "kept nodes.yaml", "!wrote")
	if w.read("nodes.yaml") != "# Mine too.\n" {
		t.Error("the inventory was overwritten")
	}
}

func TestRules(t *testing.T) {
	runExamples(t, "", []example{
		{"lists each with its default", "rules", 0, says("untolerated-taint", "broad-toleration", "off")},
		{"explains one", "rules untolerated-taint", 0, says("toleration", "!mixed-os")},
	})
}

func TestProgressLeavesNothingBehind(t *testing.T) {
	var screen strings.Builder
	p := &progress{to: stream{Writer: &screen, terminal: true}, after: time.Now().Add(time.Hour)}
	p.Started("short", func(error) {})()
	if screen.Len() > 0 {
		t.Errorf("a short run showed %q", screen.String())
	}
	finish := p.Started("long", func(error) {})
	p.draw()
	finish()
	if got := screen.String(); !strings.Contains(got, "1 done, 1 under way") || !strings.HasSuffix(got, "\r\x1b[K") {
		t.Errorf("a long run showed %q", got)
	}
	if newStream(io.Discard, func(string) string { return "" }).terminal {
		t.Error("a writer that is not a file counts as a terminal")
	}
}
