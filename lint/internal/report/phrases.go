package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/spelling"
)

// This file holds the wording that the formats share. What it returns is not yet printable.

// String gives the location as editors and terminals follow it: "values.yaml:2:9".
func (l Location) String() string {
	switch {
	case l.Line == 0:
		return l.File
	case l.Column == 0:
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// described adds the flag that set the value, if one did.
func (l Location) described() string {
	if l.Flag == "" {
		return l.String()
	}
	return l.String() + " (set by " + l.Flag + ")"
}

// orTarget stands the target in for a location that has no file.
func (l Location) orTarget(target string) Location {
	l.File = cmp.Or(l.File, target, ".")
	return l
}

// String names the template: "Elasticsearch logging/logs (cold)".
func (w Workload) String() string {
	name := w.Kind + " " + w.Name
	if w.Namespace != "" {
		name = w.Kind + " " + w.Namespace + "/" + w.Name
	}
	if w.Template != "" {
		name += " (" + w.Template + ")"
	}
	return name
}

// origin names the cluster, and the target unless the file's path shows it. Without it, findings from
// two overlays of one base would look alike.
func origin(file, target, cluster string) string {
	var parts []string
	shown := target == "" || target == "." || file == target || strings.HasPrefix(file, target+"/")
	if !shown {
		parts = append(parts, "target "+target)
	}
	if cluster != "" {
		parts = append(parts, "cluster "+cluster)
	}
	if len(parts) == 0 {
		return ""
	}
	return "in " + strings.Join(parts, ", ")
}

func (f Finding) where() Location { return f.Location.orTarget(f.Target) }

func (f Finding) origin() string { return origin(f.where().File, f.Target, f.Cluster) }

// oneLine is the finding for a format that has one line for it.
func (f Finding) oneLine() string { return withAside(f.Message, f.origin()) }

// mostRelated bounds the related places that are spelt out; JSON and SARIF have them all.
const mostRelated = 3

// remarks are the lines between a finding's place and its help.
func (f Finding) remarks() []string {
	remarks := slices.Clone(f.Notes)
	said := strings.Join(f.Notes, "\n") + "\n" + f.Help
	for _, related := range f.Related[:min(len(f.Related), mostRelated)] {
		place := Location{File: related.Location.File, Line: related.Location.Line}.String()
		if !mentions(said, place) {
			remarks = append(remarks, withAside(related.Message, place))
		}
	}
	if f.SchedulerMessage != "" {
		remarks = append(remarks, "the scheduler would say: "+f.SchedulerMessage)
	}
	target := f.Target
	if strings.Contains(said, " "+target+":") {
		target = "" // A note already points into it.
	}
	if origin := origin(f.where().File, target, f.Cluster); origin != "" {
		remarks = append(remarks, origin)
	}
	return remarks
}

// mentions reports whether text holds a place, and not only one whose line number starts alike.
func mentions(text, place string) bool {
	return slices.ContainsFunc(strings.Split(text, place)[1:], func(after string) bool {
		return after == "" || after[0] < '0' || after[0] > '9'
	})
}

// lines is the whole finding but for its place.
func (f Finding) lines() []string {
	return slices.Concat([]string{f.Title}, f.remarks(), helpLines(f.Help))
}

func (u Unchecked) where() Location { return u.Location.orTarget(u.Target) }

func (u Unchecked) origin() string { return origin(u.where().File, u.Target, u.Cluster) }

func (u Unchecked) oneLine() string { return withAside("not checked: "+u.Reason, u.origin()) }

func (u Unchecked) lines() []string { return append([]string{u.oneLine()}, helpLines(u.Help)...) }

// checkName stands where a format expects the name of a rule.
func (u Unchecked) checkName() string { return "unchecked/" + string(u.Code) }

const (
	helpLabel = "help: "
	// copyIndent sets off the lines of a help that are to be copied.
	copyIndent = "     "
)

// splitHelp separates the sentence from the YAML or commands to copy.
func splitHelp(help string) (sentence string, toCopy []string) {
	lines := strings.Split(strings.TrimRight(help, "\n"), "\n")
	return lines[0], lines[1:]
}

func helpLines(help string) []string {
	if help == "" {
		return nil
	}
	sentence, toCopy := splitHelp(help)
	lines := []string{helpLabel + sentence}
	for _, line := range toCopy {
		lines = append(lines, copyIndent+line)
	}
	return lines
}

// paragraph joins lines, each made printable, so that every line break in it is the report's own.
func paragraph(lines []string) string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = Printable(line)
	}
	return strings.Join(safe, "\n")
}

func withAside(text, aside string) string {
	if aside == "" {
		return text
	}
	return text + " (" + aside + ")"
}

// fatalCount is the number of unchecked entries that kept the run from doing its job.
func (r Report) fatalCount() int {
	fatal := 0
	for _, entry := range r.Unchecked {
		if entry.Fatal {
			fatal++
		}
	}
	return fatal
}

// hasNews reports whether a quiet run must still speak. One that wrote a fix has changed a file.
func (r Report) hasNews() bool {
	return len(r.Findings)+len(r.Unchecked)+len(r.Notes)+r.Summary.Fixed > 0
}

// summaryLine counts what was found, what was judged and what was not.
func (r Report) summaryLine() string {
	s := r.Summary
	against := spelling.Count(s.Nodes, "node")
	if s.Pools > 0 && s.Nodes > 0 {
		against += " and " + spelling.Count(s.Pools, "pool")
	} else if s.Pools > 0 {
		against = spelling.Count(s.Pools, "pool")
	}
	line := fmt.Sprintf("%s, %s in %s from %s, against %s; %d unchecked",
		spelling.Count(s.Errors, "error"), spelling.Count(s.Warnings, "warning"),
		spelling.Count(s.Templates, "pod template"), spelling.Count(s.Targets, "target"), against, len(r.Unchecked))
	if fatal := r.fatalCount(); fatal > 0 {
		line += fmt.Sprintf(" (%d fatal)", fatal)
	}
	if s.Waived > 0 {
		line += fmt.Sprintf("; %d waived", s.Waived)
	}
	if s.Fixed > 0 {
		line += fmt.Sprintf("; %d fixed", s.Fixed)
	}
	return line
}
