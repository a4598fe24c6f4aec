package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/spelling"
)

// This file holds the wording that the formats share. Its results must still go through Printable.

// String gives the location in the form that editors and terminals can open: "values.yaml:2:9".
func (l Location) String() string {
	switch {
	case l.Line == 0:
		return l.File
	case l.Column == 0:
		return fmt.Sprintf("%s:%d", l.File, l.Line)
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

// withFlag is String, followed by the command-line flag that set the value, if there is one.
func (l Location) withFlag() string {
	if l.Flag == "" {
		return l.String()
	}
	return l.String() + " (set by " + l.Flag + ")"
}

// orTarget uses the target as the file of a location that has none.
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

// origin says which target and cluster an entry belongs to. Without it, the findings of two overlays of one
// base would look the same. The target is left out if the file's path already shows it.
func origin(file, target, cluster string) string {
	var parts []string
	isWholeInput := target == "" || target == "."
	fileIsInTarget := file == target || strings.HasPrefix(file, target+"/")
	if !isWholeInput && !fileIsInTarget {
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

func (f Finding) shownLocation() Location { return f.Location.orTarget(f.Target) }

func (f Finding) origin() string { return origin(f.shownLocation().File, f.Target, f.Cluster) }

// oneLine describes the finding for a format that allows only one line.
func (f Finding) oneLine() string { return withParenthesis(f.Message, f.origin()) }

// maxRelated is how many related locations are written as text. JSON and SARIF list them all.
const maxRelated = 3

// details returns the lines between a finding's location and its help. A related location or a target is
// left out if the notes or the help already print its path. How they are worded does not matter.
func (f Finding) details() []string {
	target := f.Target
	if strings.Contains(f.notesAndHelp(), " "+target+":") {
		target = "" // A line of the target's file is already printed.
	}
	if origin := origin(f.shownLocation().File, target, f.Cluster); origin != "" {
		return append(f.causeDetails(), origin)
	}
	return f.causeDetails()
}

func (f Finding) notesAndHelp() string { return strings.Join(f.Notes, "\n") + "\n" + f.Help }

// causeDetails returns the details without the target and the cluster.
func (f Finding) causeDetails() []string {
	details := slices.Clone(f.Notes)
	printed := f.notesAndHelp()
	for _, related := range f.Related[:min(len(f.Related), maxRelated)] {
		place := Location{File: related.Location.File, Line: related.Location.Line}.String()
		if !containsLocation(printed, place) {
			details = append(details, withParenthesis(related.Message, place))
		}
	}
	if f.SchedulerMessage != "" {
		details = append(details, "the scheduler would say: "+f.SchedulerMessage)
	}
	return details
}

// containsLocation reports whether the text holds the location. "a.yaml:61" does not hold "a.yaml:6".
func containsLocation(text, location string) bool {
	for _, after := range strings.Split(text, location)[1:] {
		numberContinues := after != "" && '0' <= after[0] && after[0] <= '9'
		if !numberContinues {
			return true
		}
	}
	return false
}

// lines returns the whole finding except for its location.
func (f Finding) lines() []string {
	return slices.Concat([]string{f.Title}, f.details(), helpLines(f.Help))
}

func (u Unchecked) shownLocation() Location { return u.Location.orTarget(u.Target) }

func (u Unchecked) origin() string { return origin(u.shownLocation().File, u.Target, u.Cluster) }

func (u Unchecked) oneLine() string { return withParenthesis("not checked: "+u.Reason, u.origin()) }

func (u Unchecked) lines() []string { return append([]string{u.oneLine()}, helpLines(u.Help)...) }

// checkName is used where a format expects the name of a rule.
func (u Unchecked) checkName() string { return "unchecked/" + string(u.Code) }

const (
	helpLabel = "help: "
	// copyIndent indents the YAML or commands that the user is meant to copy.
	copyIndent = "     "
)

// splitHelp separates a help's first line, which is a sentence, from the YAML or commands below it.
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

// printableLines escapes each line and joins them, so that no line break in the result comes from the input.
func printableLines(lines []string) string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = Printable(line)
	}
	return strings.Join(safe, "\n")
}

// withParenthesis gives "text (extra)", or only the text if extra is empty.
func withParenthesis(text, extra string) string {
	if extra == "" {
		return text
	}
	return text + " (" + extra + ")"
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

// hasContent reports whether a quiet run must print its report. A fix counts, because it changed a file.
func (r Report) hasContent() bool {
	return len(r.Findings)+len(r.Unchecked)+len(r.Notes)+r.Summary.Fixed > 0
}

// sinceLine counts the findings that a comparison with a revision has left out. It is "" if there was none.
func (r Report) sinceLine() string {
	if r.Since == nil {
		return ""
	}
	const shortHash = 7
	commit := r.Since.Commit[:min(len(r.Since.Commit), shortHash)]
	revision := withParenthesis(r.Since.Revision, unless(strings.HasPrefix(r.Since.Commit, r.Since.Revision), commit))
	return fmt.Sprintf("since %s: %s there already and not shown, %d mended",
		revision, spelling.Count(r.Since.Existing, "finding"), r.Since.Mended)
}

// summaryLine counts what was found, what was checked and what was not.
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
		spelling.Count(s.Templates, "pod template"), spelling.Count(s.Targets, "target"),
		against, len(r.Unchecked))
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

// WithoutRepeats keeps the first of each note. It reuses the list.
func WithoutRepeats(notes []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(notes, func(note string) bool {
		isRepeat := seen[note]
		seen[note] = true
		return isRepeat
	})
}
