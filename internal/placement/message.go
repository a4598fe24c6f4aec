package placement

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// SchedulerMessage returns what kube-scheduler 1.34 says of the pod, up to the end of its list of
// reasons. It is "" wherever that is not certain.
func (p *Placement) SchedulerMessage() string {
	if !p.messageIsPredictable() {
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
			reasons = f.schedulerReasons(g)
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
			if field.Operator != corev1.NodeSelectorOpIn {
				continue
			}
			names := sets.New(field.Values...)
			if ofTerm != nil {
				names = ofTerm.Intersection(names)
			}
			ofTerm = names
		}
		if ofTerm == nil {
			return nil
		}
		named = named.Union(ofTerm)
	}
	return named
}

// schedulerReasons returns the reasons of the first filter that a group fails, in the scheduler's own order. It
// returns none if they are not certain.
func (f *filter) schedulerReasons(g Group) []string {
	o := f.Outcome(g)
	switch {
	case f.cordoned(g.nodeType):
		return []string{"node(s) were unschedulable"}
	case g.Fails(Taints) || g.Fails(Availability):
		return []string{"node(s) had untolerated taint(s)"}
	case !o.Selected:
		return []string{"node(s) didn't match Pod's node affinity/selector"}
	case !g.certain, g.nodeType.allocatable == nil && slices.ContainsFunc(f.Pod.Requests, isDevice):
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

func volumeReasons(bindings []ClaimBinding, v variant) []string {
	reasons := sets.New[string]()
	for _, binding := range bindings {
		if binding.bound && binding.Conflict != nil {
			return nil // Which claim gets which volume is not known.
		}
		onlyZoneDiffers := func(c CandidateVolume) bool { return c.unzoned != nil && c.unzoned.reaches(v) }
		if slices.ContainsFunc(binding.Candidates, onlyZoneDiffers) {
			return nil // A later filter reports that, and only if the other claims pass.
		}
		if binding.bound {
			reasons.Insert("node(s) didn't match PersistentVolume's node affinity")
		} else {
			reasons.Insert("node(s) didn't find available persistent volumes to bind")
		}
	}
	return sets.List(reasons)
}

// messageIsPredictable reports whether the scheduler sees exactly this pod and these nodes, and fails at a step
// whose message is known.
func (p *Placement) messageIsPredictable() bool {
	switch p.FailsAt {
	case None, Admission, Claims, Volumes, Replicas:
		return false
	default:
	}
	t := p.Template
	scheduledAsUsual := !p.IsDaemonSet() && p.Pod.NodeName == "" && len(t.Spec.SchedulingGates) == 0
	podIsKnown := len(t.Placeholders) == 0 && len(p.Pod.PossibleChanges) == 0 && p.Pod.UndeclaredRuntimeClass == ""
	isBestCase := p.AsWritten != nil || p.assumed.isMutated || p.assumed.preemptsReserved
	isProof := len(p.Uncertainties) == 0 && !isBestCase
	return scheduledAsUsual && podIsKnown && isProof && !p.Cluster.hasPools && !p.hasUnboundClaim()
}
