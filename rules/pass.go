package rules

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A Pass is one run of one rule on one pod template. It holds all that the rule may read, and takes its findings.
type Pass struct {
	// Placement says where the template's pods can run, and why they cannot run elsewhere.
	Placement *placement.Placement
	// Objects are the cluster's objects that make no pods, from both the inventory and the manifests.
	Objects *model.Resources
	// Workloads are all the templates that are checked together, this one included.
	Workloads *workloads

	// Declared is all that may be in the cluster beside the template. It says what is absent.
	Declared catalog.View

	rule *Rule
	// explains says that the rule is explaining the step at which the placement fails.
	explains bool
	findings []model.Finding
}

// newFinding starts a finding about the template. The rule fills it in and gives it to report.
func (pass *Pass) newFinding() *findingBuilder {
	p := pass.Placement
	inherited := p.Template.Uncertainties
	if pass.explains {
		inherited = p.Uncertainties
	}
	return &findingBuilder{Finding: model.Finding{Nodes: []string{}}, placement: p, inherited: inherited}
}

// report records a finding, and fills in its rule, template and severity. A finding is an error only if its
// rule's default is Error and it has no uncertainty.
func (pass *Pass) report(built *findingBuilder) {
	p := pass.Placement
	f := built.Finding
	f.Rule = pass.rule.Name
	f.Template = p.Template
	f.At = cmp.Or(f.At, p.Template.At)
	f.Uncertainties = slices.Concat(built.inherited, f.Uncertainties)
	if pass.explains {
		f.SchedulerMessage = p.SchedulerMessage()
		f.Headline = cmp.Or(f.Headline, built.neverScheduled())
	}
	f.Severity = model.Warning
	if pass.rule.Default == model.Error && len(f.Uncertainties) == 0 {
		f.Severity = model.Error
	}
	pass.findings = append(pass.findings, f)
}

// Check runs the enabled rules on placements that see each other. All must be on one cluster.
// The findings come in the order of the placements.
func Check(placements []*placement.Placement, declared catalog.View, enabled func(rule string) bool) []model.Finding {
	active := slices.DeleteFunc(All(), func(r Rule) bool { return !enabled(r.Name) })
	pass := &Pass{Workloads: newWorkloads(placements, declared), Declared: declared}
	for _, p := range placements {
		pass.Objects = p.Objects()
		for i := range active {
			pass.rule = &active[i]
			pass.runRule(p)
		}
	}
	return pass.findings
}

func (pass *Pass) runRule(p *placement.Placement) {
	rule := pass.rule
	pass.explains = true
	for _, failed := range [...]*placement.Placement{p.AsWritten, p} {
		if rule.explain != nil && failed != nil && failed.FailsAt == rule.step {
			pass.Placement = failed
			rule.explain(pass)
		}
	}
	pass.explains = false
	if rule.run != nil {
		pass.Placement = p
		rule.run(pass)
	}
}
