package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A findingBuilder is a finding that a rule is still writing. Its methods add notes and related positions.
type findingBuilder struct {
	model.Finding
	placement *placement.Placement
	// inherited are the uncertainties that come before the finding's own: those of the failure that it explains,
	// or else those of the template.
	inherited []string
}

// setNodes says which nodes the finding is about.
func (finding *findingBuilder) setNodes(groups []placement.Group) {
	finding.Nodes = finding.placement.Cluster.Set(groups...).Names()
}

// nameGroups names the first few nodes of the groups.
func (finding *findingBuilder) nameGroups(groups []placement.Group) string {
	return nameNodes(finding.placement.Cluster.Set(groups...))
}

// byCertainty returns the first text if the finding is a proof, and the second if it has an uncertainty.
func (finding *findingBuilder) byCertainty(certain, uncertain string) string {
	if len(finding.inherited) > 0 || len(finding.Uncertainties) > 0 {
		return uncertain
	}
	return certain
}

// neverScheduled is the headline for a pod that gets no node. Call it after the last uncertainty is added.
func (finding *findingBuilder) neverScheduled() string {
	return finding.byCertainty("can never be scheduled", "may never be scheduled")
}

// addUncertainties makes the finding of an error rule a warning.
func (finding *findingBuilder) addUncertainties(clauses ...string) {
	finding.Uncertainties = append(finding.Uncertainties, clauses...)
}

// citeObject cites another object that the finding depends on.
func (finding *findingBuilder) citeObject(object *model.Object) string {
	return finding.cite(object.Kind+" "+object.Name, object.Pos)
}

// citeWorkloads names the first few of some workloads other than the finding's own, and cites those that it names.
func (finding *findingBuilder) citeWorkloads(templates []*model.Template) string {
	var cited []string
	total := 0
	for _, t := range templates {
		if t == finding.placement.Template {
			continue
		}
		total++
		if total <= maxNames {
			cited = append(cited, finding.cite(t.String(), t.Object.Pos))
		}
	}
	return joinFewOf(cited, total)
}

// note adds a clause about the cause, unless the finding has it already.
func (finding *findingBuilder) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(finding.Notes, text) {
		finding.Notes = append(finding.Notes, text)
	}
}

// cite adds a related position to the finding, and returns the name with that position for use in a note.
func (finding *findingBuilder) cite(name string, pos yamldoc.Pos) string {
	related := model.Related{Pos: pos, Message: name}
	if pos.File != nil && !slices.Contains(finding.Related, related) {
		finding.Related = append(finding.Related, related)
	}
	return withPosition(name, pos)
}

// citeSource cites what changed or refused the pod in admission.
func (finding *findingBuilder) citeSource(s *admission.Source) string {
	return finding.cite(s.String(), s.Pos)
}

// citeTaints cites each taint, and returns a phrase such as "the taint a=b:NoSchedule (nodes.yaml:3)".
func (finding *findingBuilder) citeTaints(taints []model.Taint) string {
	cited := make([]string, len(taints))
	for i, taint := range taints {
		finding.cite("the taint "+taint.String(), taint.Pos)
		cited[i] = withPosition(taint.String(), taint.Pos)
	}
	if len(cited) == 1 {
		return "the taint " + cited[0]
	}
	return "the taints " + joinAnd(cited)
}

// citeVolumes names the candidate volumes of a claim, and cites those that it names.
func (finding *findingBuilder) citeVolumes(volumes []placement.CandidateVolume) string {
	var cited []string
	for _, volume := range firstFew(volumes, maxNames-1) {
		cited = append(cited, finding.cite(volume.String(), volume.Pos))
	}
	if len(volumes) == maxNames {
		cited = append(cited, finding.cite(volumes[maxNames-1].String(), volumes[maxNames-1].Pos))
	}
	return joinFewOf(cited, len(volumes))
}
