package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

// A Subject is a pod template to explain, with the cluster and target in which it was found.
type Subject struct {
	// Proof is a finding that shows that some of the pods never run, or nil.
	Proof *model.Finding
	*placement.Placement
	ClusterName, Target, Environment string
}

// Stranded reports whether it is certain that some or all of the template's pods get no node. A DaemonSet that
// selects no node is not stranded, because it creates no pod.
func (s Subject) Stranded() bool {
	return s.isBlocked() || s.FailsAt != placement.None && len(s.Uncertainties) == 0 && !s.isUnusedDaemonSet()
}

// isBlocked reports whether the pods pass every step, and another object, such as a quota, stops some of them.
func (s Subject) isBlocked() bool { return s.Schedulable() && s.Proof != nil }

func (s Subject) isUnusedDaemonSet() bool {
	return s.FailsAt == placement.Selection && s.Template.Controller == model.DaemonSet
}

// Explain shows each template as it is after admission, and which nodes pass each scheduling step.
func Explain(subjects []Subject, style Style) string {
	p := &page{Style: style}
	for _, s := range subjects {
		p.gap()
		p.heading(s.Template.String() + " " + s.verdict())
		p.pod(s)
		p.additions(s.Pod.Additions)
		if len(s.Groups) > 0 {
			p.blank()
			p.stepTable(s.Placement)
		}
	}
	return p.String()
}

func (s Subject) verdict() string {
	open := describeCount(s.OpenNodes(), s.Cluster.Inventory)
	switch {
	case s.isBlocked():
		return "fits on " + open + ", but another object keeps some or all of its pods from running"
	case s.FailsAt == placement.None:
		return "can run on " + open
	case s.isUnusedDaemonSet():
		return "selects no node"
	case len(s.Uncertainties) > 0:
		return "may not be schedulable"
	case s.FailsAt == placement.Admission:
		return "is refused before it reaches the scheduler"
	case s.FailsAt == placement.Replicas:
		return fmt.Sprintf("can run on %s, but only %d of its %d replicas at once", open, s.ReplicaBound.Max,
			s.Count.Min)
	}
	return "cannot be scheduled"
}

// describeCount gives "1 of 5 nodes" or "0 of 2 nodes and 1 of 3 pools".
func describeCount(set placement.NodeSet, inv *model.Inventory) string {
	usable := countNodes(slices.Collect(set.All()))
	all := countNodes(inv.Nodes)
	var parts []string
	if all.nodes > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s", usable.nodes, spelling.Count(all.nodes, "node")))
	}
	if all.pools > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s", usable.pools, spelling.Count(all.pools, "pool")))
	}
	return strings.Join(parts, " and ")
}

type nodeCount struct{ nodes, pools int }

func countNodes(nodes []*model.Node) (count nodeCount) {
	for _, node := range nodes {
		if node.Pool {
			count.pools++
		} else {
			count.nodes++
		}
	}
	return count
}

func (p *page) field(label, value string) { p.line(fmt.Sprintf("  %-11s", label), value) }

func (p *page) pod(s Subject) {
	origin := appendDetails(nil, "cluster", s.ClusterName)
	origin = appendDetails(origin, "target", targetName(s.Target, s.Environment))
	for _, d := range append(origin, podDetails(s)...) {
		p.field(d.label, d.text)
	}
}

// podDetails describes the pod as it is after admission.
func podDetails(s Subject) []detail {
	details := appendDetails(nil, "replicas", describeReplicas(s))
	if priority := s.Pod.Priority; priority.Class != "" && !priority.Undeclared {
		details = appendDetails(details, "priority", fmt.Sprintf("%d (%s)", priority.Value, priority.Class))
	}
	details = appendDetails(details, "selects", describeSelection(s.Requirements())...)
	tolerations := formatEach(s.Template.Spec.Tolerations, admission.FormatToleration)
	if len(tolerations) == 0 {
		tolerations = []string{"nothing of its own"}
	}
	details = appendDetails(details, "tolerates", tolerations...)
	details = appendDetails(details, "requests", strings.Join(formatEach(s.Pod.Requests, amount), ", "))
	details = appendDetails(details, "claims", formatEach(s.Bindings, describeBinding)...)
	details = appendDetails(details, "refused", formatEach(s.Pod.Refusals, describeRefusal)...)
	return appendDetails(details, "uncertain", s.Uncertainties...)
}

// appendDetails adds a detail for each value that is not empty. Only the first gets the label.
func appendDetails(details []detail, label string, values ...string) []detail {
	for _, value := range values {
		if value != "" {
			details = append(details, detail{label, value})
			label = ""
		}
	}
	return details
}

// describeReplicas returns "" where the number is not worth a line.
func describeReplicas(s Subject) string {
	switch {
	case s.Template.Suspended:
		return "none, since it is suspended"
	case s.Count.Autoscaler != nil:
		return fmt.Sprintf("%d to %d, by %s", s.Count.Min, s.Count.Max, s.Count.Autoscaler)
	case s.IsDaemonSet() || s.Count.Min == 1:
		return ""
	}
	return fmt.Sprint(s.Count.Min)
}

func describeRefusal(r admission.Refusal) string { return r.Path.String() + " " + r.Problem }

// describeSelection gives one line for the requirements that must all hold, and then one for each term of node
// affinity. At least one of the terms must hold.
func describeSelection(requirements []placement.Requirement) []string {
	if len(requirements) == 0 {
		return []string{"any node"}
	}
	var always []string
	var terms [][]string
	for _, r := range requirements {
		if r.Term == placement.EveryTerm {
			always = append(always, r.String())
			continue
		}
		for len(terms) <= r.Term {
			terms = append(terms, nil)
		}
		terms[r.Term] = append(terms[r.Term], r.String())
	}
	lines := []string{strings.Join(always, " and ")}
	for i, term := range terms {
		lead := "or "
		switch {
		case i == 0 && len(always) > 0 && len(terms) > 1:
			lead = "and either "
		case i == 0 && len(always) > 0:
			lead = "and "
		case i == 0:
			lead = ""
		}
		lines = append(lines, lead+cmp.Or(strings.Join(term, " and "), "nothing"))
	}
	return lines
}

func describeBinding(binding placement.ClaimBinding) string {
	if binding.Unbound != nil {
		return binding.Name + ", which can get no volume"
	}
	if len(binding.Candidates) == 0 {
		return binding.Name
	}
	candidates := formatEach(binding.Candidates, placement.CandidateVolume.String)
	return binding.Name + ", from " + spelling.ShortList(candidates, maxNodeNames)
}

// additions lists what admission added to the pod, in order, under the name of what added it.
func (p *page) additions(additions []admission.Addition) {
	source := ""
	for _, addition := range additions {
		from := withLocation(addition.Source.String(), addition.Source.Pos.String())
		if from != source {
			source = from
			p.field("added by", from)
		}
		p.line(strings.Repeat(" ", 15), describeAddition(addition))
	}
}

// describeAddition writes a toleration like the taint that it tolerates, which is short enough for one line.
func describeAddition(a admission.Addition) string {
	t := a.Toleration
	if t == nil || t.Key == "" || t.Operator != "Exists" {
		return a.String()
	}
	text := strings.TrimSuffix("toleration of "+t.Key+":"+string(t.Effect), ":")
	if t.TolerationSeconds != nil {
		text += fmt.Sprintf(" for %ds", *t.TolerationSeconds)
	}
	return text
}

func withLocation(text, location string) string {
	if location == "" {
		return text
	}
	return text + " (" + location + ")"
}

func formatEach[T, Text any](values []T, text func(T) Text) []Text {
	texts := make([]Text, len(values))
	for i, value := range values {
		texts[i] = text(value)
	}
	return texts
}
