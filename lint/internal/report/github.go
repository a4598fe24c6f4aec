package report

import (
	"fmt"
	"io"
	"strings"
)

// These are the escapes of GitHub's workflow commands.
var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// writeAnnotations writes workflow commands. GitHub shows only the first ten of each level on the pull
// request, so what was not checked comes first, and takes the level that findings do not use unless
// it is fatal.
func writeAnnotations(w io.Writer, r Report, s Settings) {
	if s.Quiet && !r.hasNews() {
		return
	}
	for _, entry := range r.Unchecked {
		level := "notice"
		if entry.Fatal {
			level = "error"
		}
		annotate(w, level, entry.checkName(), entry.where(), entry.lines(), s)
	}
	for _, finding := range r.Findings {
		annotate(w, string(finding.Severity), finding.Rule, finding.where(), finding.lines(), s)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "::notice title=schedlint::%s\n", commandData.Replace(Printable(note)))
	}
	fmt.Fprintln(w, r.summaryLine())
}

func annotate(w io.Writer, level, check string, at Location, lines []string, s Settings) {
	at.File = s.fromRoot(at.File)
	properties := "file=" + commandProperty.Replace(Printable(at.File))
	if at.Line > 0 {
		properties += fmt.Sprintf(",line=%d", at.Line)
	}
	if at.Line > 0 && at.Column > 0 {
		// Unlike the report's, GitHub's end column is the value's last.
		properties += fmt.Sprintf(",col=%d,endColumn=%d", at.Column, max(at.Column, at.EndColumn-1))
	}
	// The log shows only the message, so the place is in it too.
	lines = append([]string{lines[0], "at " + at.described()}, lines[1:]...)
	fmt.Fprintf(w, "::%s %s,title=schedlint %s::%s\n", level, properties, check, commandData.Replace(paragraph(lines)))
}
