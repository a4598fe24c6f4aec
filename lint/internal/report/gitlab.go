package report

import (
	"crypto/sha256"
	"fmt"

	"github.com/schedlint/schedlint/internal/model"
)

// A codeQualityIssue is an entry of GitLab's Code Quality report.
type codeQualityIssue struct {
	CheckName   string `json:"check_name"`
	Description string `json:"description"`
	Severity    string `json:"severity"`
	Fingerprint string `json:"fingerprint"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
	Content struct {
		Body string `json:"body"`
	} `json:"content"`
}

func codeQualityIssues(r Report, s Settings) []codeQualityIssue {
	issues := []codeQualityIssue{}
	seen := map[string]int{}
	add := func(issue codeQualityIssue, at Location, lines []string) {
		// GitLab shows only one of the issues that share a fingerprint.
		seen[issue.Fingerprint]++
		if seen[issue.Fingerprint] > 1 {
			issue.Fingerprint += fmt.Sprintf("-%d", seen[issue.Fingerprint])
		}
		issue.Description = Printable(issue.Description)
		issue.Location.Path = s.fromRoot(at.File)
		issue.Location.Lines.Begin = max(1, at.Line)
		issue.Content.Body = codeBlock(lines)
		issues = append(issues, issue)
	}
	for _, f := range r.Findings {
		issue := codeQualityIssue{
			CheckName: f.Rule, Description: f.oneLine(), Severity: "minor", Fingerprint: f.Fingerprint,
		}
		if f.Severity == model.Error {
			issue.Severity = "critical"
		}
		add(issue, f.shownLocation(), f.lines())
	}
	for _, u := range r.Unchecked {
		issue := codeQualityIssue{
			CheckName: u.checkName(), Description: u.oneLine(), Severity: "info", Fingerprint: u.fingerprint(),
		}
		if u.Fatal {
			issue.Severity = "blocker"
		}
		add(issue, u.shownLocation(), u.lines())
	}
	return issues
}

// codeBlock makes the lines a Markdown code block, in which no character is read as markup.
func codeBlock(lines []string) string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = "    " + line
	}
	return printableLines(indented)
}

// fingerprint leaves out the reason, which may hold a line number.
func (u Unchecked) fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{string(u.Code), u.Cluster, u.Target, u.Location.File}))
	return fmt.Sprintf("%x", sum[:16])
}
