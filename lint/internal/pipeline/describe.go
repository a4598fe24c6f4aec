package pipeline

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/trace"
)

// describe puts a finding into the words of a report. It leaves the cluster and the fingerprint to the caller.
func describe(f trace.Finding, a advice, target *model.Target) report.Finding {
	object := f.Template.Object
	described := report.Finding{
		Rule:             f.Rule,
		Severity:         f.Severity,
		Title:            f.Template.String() + " " + f.Headline,
		Notes:            []string{},
		Help:             help(f.Finding, a),
		Target:           target.Name,
		Environment:      target.Environment,
		Workload:         report.WorkloadOf(f.Template),
		Related:          []report.Related{},
		Nodes:            f.Nodes,
		SchedulerMessage: f.SchedulerMessage,
		Fix:              a.fix,
		Grouping:         groupingOf(f, a),
	}
	if described.Nodes == nil {
		described.Nodes = []string{}
	}
	described.Location, described.Snippet = showSource(f.Source)
	if described.Snippet != nil {
		described.Snippet.Label = f.Label
	} else if f.Label != "" {
		addOwnNote(&described, labelAsNote(f))
	}
	described.Notes = append(described.Notes, f.Notes...)
	for _, uncertainty := range f.Uncertainties {
		described.Notes = append(described.Notes, "this is only a warning: "+uncertainty)
	}
	for _, related := range f.Related {
		if related.Pos.File != nil {
			addRelated(&described, related.Pos, related.Message)
		}
	}
	addOrigin(&described, target, object)
	described.Notes = append(described.Notes, a.notes(f.Tolerations)...)
	if a.leftBecause != "" {
		described.Notes = append(described.Notes, "--fix left it: "+a.leftBecause)
	}
	if described.Grouping.PastBudget {
		addOwnNote(&described, pastBudgetNote(object))
	}
	described.Notes = report.WithoutRepeats(described.Notes)
	described.Message = strings.Join(append([]string{described.Title}, described.Notes...), "; ")
	return described
}

// labelAsNote says in words what the carets would have shown, for a finding whose line is unknown.
func labelAsNote(f trace.Finding) string {
	if f.Source.Flag != "" {
		return "the value from " + f.Source.Flag + " " + f.Label
	}
	if f.At.IsScalar() && f.At != f.Template.At {
		return fmt.Sprintf("%q %s", f.At.Text, f.Label)
	}
	return "the pod spec " + f.Label
}

// addOrigin says how the object came to be, where the finding's location does not show that.
func addOrigin(f *report.Finding, target *model.Target, object *model.Object) {
	release := target.Release
	pointsIntoTarget := target.Name == "." || strings.HasPrefix(f.Location.File, target.Name+"/")
	switch {
	case release != nil && release.Declaration != object:
		deployer := release.Declaration.Kind + " " + release.Declaration.Name
		if release.Name != "" && release.Name != release.Declaration.Name {
			deployer += " (" + release.Name + ")"
		}
		addOwnNote(f, fmt.Sprintf("it is deployed by %s at %s", deployer, release.Pos))
		addRelated(f, release.Pos, "deployed by "+deployer)
	case target.Overlay != "" && !pointsIntoTarget:
		addOwnNote(f, "it is built by the overlay "+target.Name)
	}
	if target.Environment != "" && target.Environment != "default" {
		addOwnNote(f, "it is in the helmfile environment "+target.Environment)
	}
	if len(target.Charts) == 1 && len(target.Charts[0].Values) == 0 && target.OverlayDir == "" {
		f.Notes = append(f.Notes, "the chart was checked with its default values")
	}
}

// addOwnNote adds a note that tells which workload it is, and nothing about the cause.
func addOwnNote(f *report.Finding, note string) {
	f.Notes = append(f.Notes, note)
	f.Grouping.OwnNotes = append(f.Grouping.OwnNotes, note)
}

func addRelated(f *report.Finding, pos yamldoc.Pos, message string) {
	f.Related = append(f.Related, report.Related{Location: locationOf(pos), Message: message})
}

// locationOf leaves out the line of a rendered text, which would mean nothing to the user.
func locationOf(pos yamldoc.Pos) report.Location {
	if pos.File.Rendered || pos.Line == 0 {
		return report.Location{File: pos.File.Name}
	}
	return report.Location{File: pos.File.Name, Line: int(pos.Line), Column: int(pos.Column)}
}
