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
// request. So that findings cannot hide the unchecked entries, those come first, and those that are not
// fatal use the level "notice", which findings never use.
func writeAnnotations(w io.Writer, r Report, s Settings) {
	if s.Quiet && !r.hasContent() {
		return
	}
	for _, entry := range r.Unchecked {
		level := "notice"
		if entry.Fatal {
			level = "error"
		}
		annotate(w, level, entry.checkName(), entry.shownLocation(), entry.lines(), s)
	}
	for _, finding := range r.Findings {
		annotate(w, string(finding.Severity), finding.Rule, finding.shownLocation(), finding.lines(), s)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "::notice title=schedlint::%s\n", commandData.Replace(Printable(note)))
	}
	if r.Since != nil {
		fmt.Fprintln(w, Printable(r.sinceLine()))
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
		// GitHub's end column is the value's last column. The report's is the one after it.
		properties += fmt.Sprintf(",col=%d,endColumn=%d", at.Column, max(at.Column, at.EndColumn-1))
	}
	// The log shows only the message, so the location is repeated there.
	lines = append([]string{lines[0], "at " + at.withFlag()}, lines[1:]...)
	message := commandData.Replace(printableLines(lines))
	fmt.Fprintf(w, "::%s %s,title=schedlint %s::%s\n", level, properties, check, message)
}
