package rules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/capacity"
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

	rule     *Rule
	findings []model.Finding
}

// newFinding starts a finding about the template. The rule fills it in and gives it to report.
func (pass *Pass) newFinding() *findingBuilder {
	return &findingBuilder{Finding: model.Finding{Nodes: []string{}}, placement: pass.Placement}
}

// report records a finding, and fills in its rule, template and severity. A finding is an error only if its
// rule's default is Error and it has no uncertainty.
func (pass *Pass) report(built *findingBuilder) {
	p := pass.Placement
	f := built.Finding
	f.Rule = pass.rule.Name
	f.Template = p.Template
	f.At = cmp.Or(f.At, p.Template.At)
	if pass.rule.step != placement.None {
		f.Uncertainties = slices.Concat(p.Uncertainties, f.Uncertainties)
		f.SchedulerMessage = p.SchedulerMessage()
		f.Headline = cmp.Or(f.Headline, built.byCertainty("can never be scheduled", "may never be scheduled"))
	} else if f.Uncertainties == nil {
		f.Uncertainties = p.Template.Uncertainties
	}
	f.Severity = model.Warning
	if pass.rule.Default == model.Error && len(f.Uncertainties) == 0 {
		f.Severity = model.Error
	}
	pass.findings = append(pass.findings, f)
}

// Check runs the enabled rules on placements that see each other. All must be on one cluster.
// The findings come in the order of the placements.
func Check(placements []*placement.Placement, enabled func(rule string) bool) []model.Finding {
	active := slices.DeleteFunc(All(), func(r Rule) bool { return r.run == nil || !enabled(r.Name) })
	pass := &Pass{Workloads: newWorkloads(placements)}
	for _, p := range placements {
		pass.Objects = p.Objects()
		for i := range active {
			pass.rule = &active[i]
			step := pass.rule.step
			if p.AsWritten != nil && p.AsWritten.FailsAt == step {
				pass.Placement = p.AsWritten
				pass.rule.run(pass)
			}
			if step == placement.None || step == p.FailsAt {
				pass.Placement = p
				pass.rule.run(pass)
			}
		}
	}
	return pass.findings
}

// workloads holds indexes over the templates that are checked together. Each index is built when a rule first
// asks for it, and then serves all passes, so that no rule has to compare every pair of templates.
type workloads struct {
	// daemonSets lists the schedulable DaemonSets, sorted by name.
	daemonSets func() []capacity.DaemonSet
	// byNamespace leaves out the Pods and ReplicaSets that a controller owns.
	byNamespace func() map[string][]*placement.Placement
	// shortages has the workloads that do not fit beside the others.
	shortages func() capacity.Shortages
}

func newWorkloads(placements []*placement.Placement) *workloads {
	w := &workloads{}
	w.daemonSets = sync.OnceValue(func() []capacity.DaemonSet { return capacity.DaemonSets(placements) })
	w.byNamespace = sync.OnceValue(func() map[string][]*placement.Placement { return groupByNamespace(placements) })
	w.shortages = sync.OnceValue(func() capacity.Shortages {
		return capacity.FindShortages(placements, w.daemonSets())
	})
	return w
}

func groupByNamespace(placements []*placement.Placement) map[string][]*placement.Placement {
	groups := map[string][]*placement.Placement{}
	for _, p := range placements {
		if !p.HasOwner() {
			namespace := p.Template.Object.Namespace
			groups[namespace] = append(groups[namespace], p)
		}
	}
	return groups
}
