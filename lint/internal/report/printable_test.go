package report

import (
	"encoding/json"
	"encoding/xml"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPrintable(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"ordinary text is untouched", `창고 a\b "c" [::1] # x`, `창고 a\b "c" [::1] # x`},
		{"a line end is spelt out", "a\r\nb\u2028c\u0085", `a\r\nb\u2028c\u0085`},
		{"so is a terminal escape", "\x1b[2J\u009b\x7f", `\x1b[2J\u009b\x7f`},
		{"so is a change of direction", "a\u202eb\u2066", `a\u202eb\u2066`},
		{"so is a byte that is not UTF-8", "a\x9b", `a\x9b`},
		{"a joiner is part of the spelling", "می\u200cشود", "می\u200cشود"},
		{"a workflow command cannot start", " ::error::x", ` \x3a:error::x`},
		{"nor can the older kinds", "a ##[error] ##vso[task.complete]", `a ##\x5berror] ##vso\x5btask.complete]`},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := Printable(test.text)
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
			if again := Printable(got); again != got {
				t.Errorf("a second pass gives %s", again)
			}
		})
	}
}

const hostile = "::error::forged\n::error::forged\r\nerror[forged]: x %0A ##[error]forged \x1b[2J \u202e \u009b \x00 " +
	"]]><script>forged</script> [forged](https://example.com) | {0} `a` ,line=1:: " +
	"::error::forged ::error::forged ::error::forged ::error::forged ::error::forged ::error::forged"

// reportWithInput returns a report that has the text in every field that can come from the input.
func reportWithInput(text string) Report {
	at := Location{File: text, Line: 1, Column: 1}
	r := clean()
	r.Findings = []Finding{{
		Rule: "untolerated-taint", Severity: "error", Fingerprint: "0",
		Message: text, Title: text, Notes: []string{text}, Help: text, Cluster: text, Target: text + "/",
		Workload: Workload{text, text, text, text}, Location: at, Related: []Related{{Location{File: "a" + text}, text}},
		Nodes: []string{text}, SchedulerMessage: text, Snippet: &Snippet{text, text, text, text},
		Fix: &Fix{Description: text, File: text, Edits: []Edit{{1, 1, 1, 1, text}}},
	}}
	r.Unchecked = []Unchecked{{Code: "unreadable", Cluster: text, Target: text, Reason: text, Help: text, Location: at}}
	r.Notes = []string{text}
	return r
}

var ownColour = regexp.MustCompile(`\x1b\[[0-9;]+m`)

func TestInputForgesNothingInALog(t *testing.T) {
	for _, format := range outputs {
		for _, s := range []Settings{{}, {Width: 40}, {Width: 60, Color: true}} {
			got := written(t, format, reportWithInput(hostile), s)
			if s.Color {
				got = ownColour.ReplaceAllString(got, "")
			}
			if !utf8.ValidString(got) || strings.ContainsAny(got, "\r\x1b\x00\u202e\u009b") || strings.Contains(got, "##[") {
				t.Errorf("%s lets a control through: %q", format, got)
			}
			for line := range strings.Lines(got) {
				isCommand := strings.HasPrefix(strings.TrimSpace(line), "::") && format != GitHub
				if isCommand || strings.HasPrefix(line, "error[forged]") {
					t.Errorf("%s has the line %q", format, line)
				}
			}
		}
	}
}

func TestInputForgesNothingInABlockOfSeveralFindings(t *testing.T) {
	r := reportWithInput(hostile)
	other := reportWithInput(hostile + " too")
	other.Findings[0].Nodes = r.Findings[0].Nodes
	other.Unchecked[0].Help = hostile
	r.Findings = append(r.Findings, other.Findings...)
	r.Unchecked = append(r.Unchecked, other.Unchecked...)
	for i := range r.Findings {
		r.Findings[i].Grouping = &Grouping{Cause: Cause{Headline: hostile}, Help: hostile, Where: hostile}
	}
	for _, format := range []Format{Text, jobSummary, HTML} {
		got := written(t, format, r, Settings{Width: 40})
		hasMarkup := format != Text && strings.Contains(got, "<script>forged")
		if hasMarkup || strings.ContainsAny(got, "\r\x1b\x00\u202e") || regexp.MustCompile(`(?m)^\s*::`).MatchString(got) {
			t.Errorf("%s lets input through:\n%s", format, got)
		}
	}
}

func TestPiecesOfASnippetFormNoCommand(t *testing.T) {
	r := reportWithInput("a")
	r.Findings[0].Snippet = &Snippet{Before: "a: ##", Value: "[error]"}
	if got := written(t, Text, r, Settings{}); strings.Contains(got, "##[") {
		t.Error(got)
	}
}

func TestInputAddsNoAnnotationOrProperty(t *testing.T) {
	own := regexp.MustCompile(`^::(error|notice) (file=[^:,]+,line=1,col=1,endColumn=1,)?title=[^:,]+::`)
	lines := strings.Split(strings.TrimSpace(written(t, GitHub, reportWithInput(hostile), Settings{})), "\n")
	if len(lines) != 4 {
		t.Fatalf("want an entry, a finding, a note and the summary, got %q", lines)
	}
	for _, line := range lines[:3] {
		if !own.MatchString(line) || !strings.Contains(line, "x %250A") {
			t.Errorf("got %s", line)
		}
	}
}

func TestInputIsNoMarkupInAJobSummary(t *testing.T) {
	escapedOrOwn := regexp.MustCompile(`\\[[:punct:]]|<br>|</?pre>`)
	live := func(text string) string {
		return escapedOrOwn.ReplaceAllString(written(t, jobSummary, reportWithInput(text), Settings{}), "")
	}
	got := live(hostile + "*_~$")
	tame := live("a")
	for _, mark := range []string{"\n", "|", "<", ">", "[", "`", "*", "_", "~", "$", "://"} {
		if strings.Count(got, mark) != strings.Count(tame, mark) {
			t.Errorf("the input adds a live %q:\n%s", mark, got)
		}
	}
}

func TestInputIsNoLinkOrPlaceholderInSARIF(t *testing.T) {
	var log sarifLog
	if err := json.Unmarshal([]byte(written(t, SARIF, reportWithInput(hostile), Settings{})), &log); err != nil {
		t.Fatal(err)
	}
	result := log.Runs[0].Results[0]
	if text := result.Message.Text; strings.Contains(text, "](") || !strings.Contains(text, " {{0}} ") {
		t.Errorf("the message is %s", text)
	}
	if got := result.Fixes[0].ArtifactChanges[0].Replacements[0].InsertedContent.Text; got != hostile {
		t.Errorf("a fix must stay exact, and is %q", got)
	}
}

func TestInputIsACodeBlockInGitLab(t *testing.T) {
	for _, issue := range codeQualityIssues(reportWithInput(hostile), Settings{}) {
		if strings.Contains(issue.Description, "\n") {
			t.Errorf("the description is %q", issue.Description)
		}
		for line := range strings.Lines(issue.Content.Body) {
			if !strings.HasPrefix(line, "    ") {
				t.Errorf("the body has the line %q", line)
			}
		}
	}
}

func TestInputAddsNoElementToJUnit(t *testing.T) {
	var suites junitSuites
	if err := xml.Unmarshal([]byte(written(t, JUnit, reportWithInput(hostile), Settings{})), &suites); err != nil {
		t.Fatal(err)
	}
	cases := suites.Suite.Cases
	if len(cases) != 2 || !strings.Contains(cases[0].Failure.Text, "]]><script>forged</script>") {
		t.Errorf("got %+v", cases)
	}
}

func TestJSONGivesInputBackExactly(t *testing.T) {
	want := reportWithInput(hostile + "\U000e0041")
	want.Findings[0].Snippet = nil
	var got Report
	if err := json.Unmarshal([]byte(written(t, JSON, want, Settings{})), &got); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
