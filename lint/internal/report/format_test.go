package report

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schedlint/schedlint/internal/model"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGoldenFiles(t *testing.T) {
	hosted := Settings{ToolVersion: "v1.2.3", PathPrefix: "deploy", Rules: []RuleInfo{
		{Name: "broad-toleration", Summary: "Exists opens too much", Text: "Name the value.", Default: model.Off},
		{Name: "untolerated-taint", Summary: "Each node is tainted", Text: "First.\n\nSecond.", Default: model.Error},
	}}
	for _, test := range []struct {
		file     string
		format   Format
		report   Report
		settings Settings
	}{
		{"piped.txt", Text, sample(), hosted},
		{"80-columns.txt", Text, sample(), Settings{Width: 80}},
		{"colour.txt", Text, sample(), Settings{Color: true}},
		{"many-unchecked.txt", Text, withRemoteCharts(40), Settings{Width: 80}},
		{"report.json", JSON, sample(), hosted},
		{"report.sarif", SARIF, sample(), hosted},
		{"clean.sarif", SARIF, clean(), Settings{}},
		{"annotations.txt", GitHub, sample(), hosted},
		{"one-cause.txt", Text, withOneCause(4), Settings{Width: 80}},
		{"one-cause.md", jobSummary, withOneCause(4), Settings{}},
		{"job-summary.md", jobSummary, sample(), hosted},
		{"code-quality.json", GitLab, sample(), hosted},
		{"junit.xml", JUnit, sample(), hosted},
		{"clean.xml", JUnit, clean(), hosted},
	} {
		t.Run(test.file, func(t *testing.T) {
			got := written(t, test.format, test.report, test.settings)
			path := filepath.Join("testdata", test.file)
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if got != string(want) {
				t.Errorf("if this change is meant, run the test with -update:\n%s", udiff.Unified(path, "got", string(want), got))
			}
		})
	}
}

func TestNoFormatHidesAnUncheckedEntry(t *testing.T) {
	r := withRemoteCharts(30)
	for _, format := range outputs {
		got := written(t, format, r, Settings{Quiet: true})
		if format == Text {
			if !strings.Contains(got, "27 more") || !strings.Contains(got, "30 unchecked") {
				t.Errorf("the text does not count them:\n%s", got)
			}
			continue
		}
		for _, entry := range r.Unchecked {
			if !strings.Contains(got, entry.Reason) {
				t.Errorf("%s lacks %q", format, entry.Reason)
			}
		}
	}
}

func TestQuiet(t *testing.T) {
	for _, test := range []struct {
		name   string
		format Format
		change func(*Report)
		speaks bool
	}{
		{"a clean run says nothing", Text, func(*Report) {}, false},
		{"a clean run annotates nothing", GitHub, func(*Report) {}, false},
		{"waived findings are no news", Text, func(r *Report) { r.Summary.Waived = 2 }, false},
		{"a finding is news", Text, func(r *Report) { r.Findings = sample().Findings }, true},
		{"a note is news", Text, func(r *Report) { r.Notes = sample().Notes }, true},
		{"a fix is news", Text, func(r *Report) { r.Summary.Fixed = 1 }, true},
		{"a program still gets its document", GitLab, func(*Report) {}, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := clean()
			test.change(&r)
			if got := written(t, test.format, r, Settings{Quiet: true}); (got != "") != test.speaks {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAFailedWriteIsReturned(t *testing.T) {
	reader, writer := io.Pipe()
	full := errors.New("the disk is full")
	reader.CloseWithError(full)
	for _, format := range outputs {
		if err := writeOutput(writer, format, clean(), Settings{}); !errors.Is(err, full) {
			t.Errorf("%s returned %v", format, err)
		}
	}
}

func TestParseFormat(t *testing.T) {
	if format, err := ParseFormat("SARIF"); format != SARIF || err != nil {
		t.Errorf("got %q, %v", format, err)
	}
	const want = `unknown format "yaml"; the formats are text, json, sarif, github, gitlab, junit, html`
	if _, err := ParseFormat("yaml"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestSARIFURIs(t *testing.T) {
	for _, test := range []struct{ name, prefix, file, want string }{
		{"a path starts at the repository's root", "deploy/prod", "../base/app.yaml", "deploy/base/app.yaml"},
		{"the root itself adds nothing", ".", "app.yaml", "app.yaml"},
		{"what has a meaning in a URI is escaped", "", "a b/c#d?e%f.yaml", "a%20b/c%23d%3Fe%25f.yaml"},
		{"a colon makes no scheme", "", "javascript:x.yaml", "./javascript:x.yaml"},
		{"standard input is in no folder", "deploy", "<stdin>", "%3Cstdin%3E"},
		{"an absolute path is a file URI", "deploy", "/srv/app.yaml", "file:///srv/app.yaml"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := sarifArtifact(test.file, Settings{PathPrefix: test.prefix}).URI; got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestEntriesThatLookAlikeAreKeptApart(t *testing.T) {
	r := clean()
	r.Unchecked = []Unchecked{remoteChart(1), remoteChart(1)}
	var issues []codeQualityIssue
	if err := json.Unmarshal([]byte(written(t, GitLab, r, Settings{})), &issues); err != nil {
		t.Fatal(err)
	}
	if issues[0].Fingerprint == issues[1].Fingerprint {
		t.Error("GitLab would merge them")
	}
	if cases := junitCases(r); cases[0].Name == cases[1].Name {
		t.Error("a JUnit reader would merge them")
	}
}

func TestAJobSummaryStaysWithinGitHubsLimit(t *testing.T) {
	r := withRemoteCharts(5000)
	for range 5000 {
		r.Findings = append(r.Findings, coldTier())
	}
	got := written(t, jobSummary, r, Settings{})
	if len(got) > 1<<20 || strings.Count(got, "more are in the step's log") != 2 {
		t.Errorf("it has %d bytes, and ends %q", len(got), got[len(got)-100:])
	}
}
