package placement

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/model"
)

// SchedulerMessage returns what kube-scheduler 1.34 says of the pod, up to the end of its list of
// reasons. It is "" wherever that is not certain.
func (p *Placement) SchedulerMessage() string {
	switch {
	case p.FailsAt < Selection, p.FailsAt == Claims, p.FailsAt == Volumes, p.FailsAt == Replicas,
		p.Cluster.hasPools, p.Template.Controller == model.DaemonSet, p.Pod.NodeName != "",
		len(p.Uncertainties) > 0, p.AsWritten != nil, len(p.Template.Placeholders) > 0, p.Pod.UndeclaredRuntimeClass != "",
		len(p.Pod.PossibleChanges) > 0, len(p.Template.Spec.SchedulingGates) > 0, slices.ContainsFunc(p.Bindings, func(n ClaimBinding) bool { return n.Unbound != nil }):
		return ""
	}
	head := fmt.Sprintf("0/%d nodes are available: ", len(p.Cluster.nodes))
	named := namedByEveryTerm(p.Pod.RequiredTerms())
	if named != nil && named.Len() == 0 {
		return head + "pod affinity terms conflict."
	}
	counts := map[string]int{}
	f := p.newFilter()
	for _, g := range p.Groups {
		reasons := []string{"node(s) didn't satisfy plugin(s) [NodeAffinity]"}
		if named == nil || named.Has(g.First().Name) {
			reasons = f.reasons(g)
		}
		if len(reasons) == 0 {
			return ""
		}
		for _, reason := range reasons {
			counts[reason] += g.Len()
		}
	}
	var counted []string
	for reason, count := range counts {
		counted = append(counted, fmt.Sprintf("%d %s", count, reason))
	}
	slices.Sort(counted)
	return head + strings.Join(counted, ", ") + "."
}

// namedByEveryTerm returns the only nodes that the scheduler looks at, or nil if it looks at all.
func namedByEveryTerm(terms []corev1.NodeSelectorTerm) sets.Set[string] {
	var named sets.Set[string]
	for _, term := range terms {
		var ofTerm sets.Set[string]
		for _, field := range term.MatchFields {
			if names := sets.New(field.Values...); field.Operator == corev1.NodeSelectorOpIn && ofTerm == nil {
				ofTerm = names
			} else if field.Operator == corev1.NodeSelectorOpIn {
				ofTerm = ofTerm.Intersection(names)
			}
		}
		if ofTerm == nil {
			return nil
		}
		named = named.Union(ofTerm)
	}
	return named
}

// reasons gives those of the first filter that a group fails in the scheduler's own order, or none if
// they are not certain.
func (f *filter) reasons(g Group) []string {
	o := f.Outcome(g)
	switch {
	case f.cordoned(g.kind):
		return []string{"node(s) were unschedulable"}
	case g.Fails(Taints) || g.Fails(Availability):
		return []string{"node(s) had untolerated taint(s)"}
	case !o.Selected:
		return []string{"node(s) didn't match Pod's node affinity/selector"}
	case !g.certain, g.kind.room == nil && slices.ContainsFunc(f.Pod.Requests, isDevice):
		return nil
	case len(o.Shortfalls) > 0:
		return insufficient(o.Shortfalls)
	case len(o.UnreachableClaims) > 0:
		return volumeReasons(o.UnreachableClaims, g.variants[g.best])
	case len(o.MissingKeys) > 0 && !o.MissingKeys[0].Affinity:
		return []string{"node(s) didn't match pod topology spread constraints (missing required label)"}
	case len(o.MissingKeys) > 0:
		return []string{"node(s) didn't match pod affinity rules"}
	}
	return nil
}

func insufficient(shortfalls []Shortfall) []string {
	reasons := make([]string, len(shortfalls))
	for i, s := range shortfalls {
		reasons[i] = "Insufficient " + string(s.Request.Name)
		if s.Request.Name == corev1.ResourcePods {
			reasons[i] = "Too many pods"
		}
	}
	return reasons
}

func volumeReasons(needs []ClaimBinding, v variant) []string {
	reasons := sets.New[string]()
	for _, need := range needs {
		if need.bound && need.VolumeConflict != nil {
			return nil // Which claim gets which volume is not known.
		}
		if slices.ContainsFunc(need.Candidates, func(o CandidateVolume) bool { return o.unzoned != nil && o.unzoned.reaches(v) }) {
			return nil // A later filter reports that, and only if the other claims pass.
		}
		if need.bound {
			reasons.Insert("node(s) didn't match PersistentVolume's node affinity")
		} else {
			reasons.Insert("node(s) didn't find available persistent volumes to bind")
		}
	}
	return sets.List(reasons)
}
