package report

import (
	"encoding/xml"
	"fmt"
	"io"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuite struct {
	junitCounts
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes a finding a failure, a fatal unchecked entry an error, and any other a skipped test.
func writeJUnit(w io.Writer, r Report) error {
	cases := junitCases(r)
	counts := junitCounts{
		Name: "schedlint", Tests: len(cases),
		Failures: len(r.Findings), Errors: r.fatalCount(), Skipped: len(r.Unchecked) - r.fatalCount(),
	}
	output := printableLines(append([]string{r.summaryLine()}, r.Notes...))
	suites := junitSuites{junitCounts: counts, Suite: junitSuite{counts, cases, output}}
	text, err := xml.MarshalIndent(suites, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func junitCases(r Report) []junitCase {
	var cases []junitCase
	seen := map[[2]string]int{}
	newCase := func(name, class string, at Location) junitCase {
		// CI servers merge cases that share a name and a class, so repeated names are numbered.
		key := [2]string{name, class}
		seen[key]++
		if seen[key] > 1 {
			name += fmt.Sprintf(" #%d", seen[key])
		}
		return junitCase{Name: Printable(name), Class: class, File: Printable(at.File), Line: at.Line}
	}
	for _, f := range r.Findings {
		c := newCase(withParenthesis(f.Workload.String(), origin("", f.Target, f.Cluster)), f.Rule, f.shownLocation())
		c.Failure = newOutcome(f.oneLine(), f.shownLocation(), f.lines())
		c.Failure.Type = string(f.Severity)
		cases = append(cases, c)
	}
	for _, u := range r.Unchecked {
		c := newCase(withParenthesis(u.shownLocation().File, u.origin()), u.checkName(), u.shownLocation())
		outcome := newOutcome(u.oneLine(), u.shownLocation(), u.lines())
		if u.Fatal {
			c.Error = outcome
		} else {
			c.Skipped = outcome
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		// Some CI servers treat a report with no tests as broken.
		return []junitCase{{Name: "no findings", Class: "schedlint"}}
	}
	return cases
}

func newOutcome(message string, at Location, lines []string) *junitOutcome {
	text := printableLines(append([]string{at.withFlag()}, lines...))
	return &junitOutcome{Message: Printable(message), Text: text}
}
