package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/trace"
)

// groupingOf tells a finding's cause from what is particular to its workload.
func groupingOf(f trace.Finding, a advice) *report.Grouping {
	return &report.Grouping{
		Cause:      sharedCause(f.Finding),
		Help:       help(f.Finding, advice{}),
		Where:      a.shortWhere(f),
		PastBudget: f.PastBudget || a.pastBudget,
	}
}

func sharedCause(f model.Finding) report.Cause {
	cause := report.Cause{Headline: f.Headline}
	if f.Tolerations != nil {
		cause.Added = listTolerations(f.Tolerations.Add)
		cause.Repaired = listTolerations(slices.Collect(maps.Values(f.Tolerations.Repair)))
		return cause
	}
	cause.Help = f.Help + f.HelpYAML
	if len(f.Notes) > 0 {
		cause.Note = f.Notes[0]
	}
	return cause
}

// listTolerations gives the same text for the same tolerations in any order.
func listTolerations(tolerations []corev1.Toleration) string {
	var texts []string
	for _, toleration := range tolerations {
		texts = append(texts, admission.FormatToleration(toleration))
	}
	slices.Sort(texts)
	return strings.Join(texts, ", ")
}

// shortWhere says where to add the tolerations, in a row of a list. It leaves out what the row's location shows.
func (a advice) shortWhere(f trace.Finding) string {
	if f.Tolerations == nil || len(f.Tolerations.Add) == 0 {
		return ""
	}
	file := f.Source.Pos.File.Name
	words := a.where(f.Template)
	switch {
	case a.fix != nil && a.key == nil && a.fix.File == file:
		return fmt.Sprintf("add at line %d", firstNewLine(a.fix.Edits[0]))
	case words == "" || a.noKey && !a.inFetchedFile && a.fix == nil && f.Template.Object.Pos.File.Name == file:
		return ""
	}
	return "add" + words
}
