package report

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
)

// A Format is a way to write a report.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	SARIF  Format = "sarif"
	GitHub Format = "github"
	GitLab Format = "gitlab"
	JUnit  Format = "junit"
	HTML   Format = "html"
)

// Formats lists every format, the default first.
var Formats = []Format{Text, JSON, SARIF, GitHub, GitLab, JUnit, HTML}

// ParseFormat returns the format with the given name, in upper or lower case.
func ParseFormat(name string) (Format, error) {
	if format := Format(strings.ToLower(name)); slices.Contains(Formats, format) {
		return format, nil
	}
	names := make([]string, len(Formats))
	for i, format := range Formats {
		names[i] = string(format)
	}
	return "", fmt.Errorf("unknown format %q; the formats are %s", name, strings.Join(names, ", "))
}

// Settings say how a report is written.
type Settings struct {
	// Color and Width are for the text format. A Width of 0 wraps nothing.
	Color bool
	Width int
	// Quiet makes the text and github formats write nothing for a run that has nothing to say.
	Quiet bool
	// ToolVersion and Rules describe the tool in SARIF.
	ToolVersion string
	Rules       []RuleInfo
	// PathPrefix is the working directory, relative to the repository's root. The formats for GitHub, GitLab
	// and SARIF put it before each path, because their readers expect paths from the root.
	PathPrefix string
	// Map is for the HTML page.
	Map NodeMap
	// Listed is added to the JSON, unless it is nil.
	Listed []Listed
}

// A RuleInfo is a rule's documentation. Text is Markdown.
type RuleInfo struct {
	Name, Summary, Text string
	Default             model.Severity
}

// Write writes the report in a format.
func Write(w io.Writer, format Format, r Report, s Settings) error {
	switch format {
	case Text:
		return buffered(w, func(w io.Writer) { writeText(w, r, s) })
	case JSON:
		if s.Listed != nil {
			return writeJSON(w, listing{Report: r, Workloads: s.Listed})
		}
		return writeJSON(w, r)
	case SARIF:
		return writeJSON(w, newSARIF(r, s))
	case GitHub:
		return buffered(w, func(w io.Writer) { writeAnnotations(w, r, s) })
	case GitLab:
		return writeJSON(w, codeQualityIssues(r, s))
	case JUnit:
		return writeJUnit(w, r)
	case HTML:
		return writeHTML(w, r, s)
	}
	return fmt.Errorf("unknown format %q", format)
}

// buffered lets write ignore errors. The buffer remembers the first error, which is returned at the end.
func buffered(w io.Writer, write func(io.Writer)) error {
	buffer := bufio.NewWriter(w)
	write(buffer)
	return buffer.Flush()
}

// stdinName is shown in place of a path for standard input.
const stdinName = "<stdin>"

// fromRoot gives a file's path from the repository's root, with forward slashes.
func (s Settings) fromRoot(file string) string {
	if filepath.IsAbs(file) || file == stdinName {
		return filepath.ToSlash(file)
	}
	return path.Join(filepath.ToSlash(s.PathPrefix), filepath.ToSlash(file))
}
