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
	output := paragraph(append([]string{r.summaryLine()}, r.Notes...))
	text, err := xml.MarshalIndent(junitSuites{junitCounts: counts, Suite: junitSuite{counts, cases, output}}, "", "  ")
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
		// Readers merge the cases that share a name and a class.
		key := [2]string{name, class}
		seen[key]++
		if seen[key] > 1 {
			name += fmt.Sprintf(" #%d", seen[key])
		}
		return junitCase{Name: Printable(name), Class: class, File: Printable(at.File), Line: at.Line}
	}
	for _, f := range r.Findings {
		c := newCase(withAside(f.Workload.String(), origin("", f.Target, f.Cluster)), f.Rule, f.where())
		c.Failure = newOutcome(f.oneLine(), f.where(), f.lines())
		c.Failure.Type = string(f.Severity)
		cases = append(cases, c)
	}
	for _, u := range r.Unchecked {
		c := newCase(withAside(u.where().File, u.origin()), u.checkName(), u.where())
		if outcome := newOutcome(u.oneLine(), u.where(), u.lines()); u.Fatal {
			c.Error = outcome
		} else {
			c.Skipped = outcome
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		// Some readers take a report with no test for a broken one.
		return []junitCase{{Name: "no findings", Class: "schedlint"}}
	}
	return cases
}

func newOutcome(message string, at Location, lines []string) *junitOutcome {
	return &junitOutcome{Message: Printable(message), Text: paragraph(append([]string{at.described()}, lines...))}
}
