package rules

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/capacity"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

// noteReplicaBound explains what limits the replicas, and returns advice on how to raise the first limit.
func (finding *findingBuilder) noteReplicaBound(bound *placement.ReplicaBound) string {
	finding.note("the pod can use %s", nameNodes(finding.placement.OpenNodes()))
	help := ""
	for _, limit := range bound.Limits {
		help = cmp.Or(help, finding.noteLimit(limit))
	}
	return help
}

// noteLimit explains one limit on the replicas, and returns advice on how to raise it.
func (finding *findingBuilder) noteLimit(l placement.Limit) (help string) {
	switch l.Kind {
	case placement.ByAntiAffinity:
		finding.note("anti-affinity allows one pod for each %s", l.Key)
		if added := finding.placement.Template.Separation; added != nil && added.Term == l.Index {
			finding.note("the operator adds that anti-affinity")
			return cmp.Or(added.Undo, "stop the operator from adding it")
		}
		return "make the anti-affinity a preference"
	case placement.ByHostPort:
		finding.note("host port %s allows one pod a node", finding.placement.Pod.HostPorts[l.Index])
		return "give up the host port"
	case placement.BySpread:
		return finding.noteSpread(l)
	case placement.ByAffinity:
		finding.note("pod affinity keeps all pods in one %s", l.Key)
		return "make the pod affinity a preference"
	case placement.ByVolumes:
		if binding := finding.placement.Bindings[l.Index]; binding.Conflict != nil {
			finding.note("the claims %s each need one of %s on the pod's node", joinFew(binding.Conflict.Claims),
				finding.citeVolumes(binding.Candidates))
		} else {
			finding.note("each pod needs one of %s on its node", finding.citeVolumes(binding.Candidates))
		}
		return "add volumes on the nodes that the pod can use"
	case placement.BySharedVolume:
		binding := finding.placement.Bindings[l.Index]
		finding.note("the pods share the claim %s, so all must run where one of %s can be used", binding.Name,
			finding.citeVolumes(binding.Candidates))
		return "give each pod a claim of its own"
	case placement.ByExclusiveClaim:
		finding.note("the claim %s is ReadWriteOncePod, so one pod can use it at a time",
			finding.placement.Bindings[l.Index].Name)
		return "give each pod a claim of its own"
	default:
		finding.note("each pod takes %s, and no more of them fit", describeAmount(l.Request))
		return "ask for less " + string(l.Request.Name)
	}
}

// noteSpread is noteLimit for a topology spread constraint.
func (finding *findingBuilder) noteSpread(l placement.Limit) (help string) {
	constraint := finding.placement.Pod.Spread[l.Index]
	finding.note("no %s may be more than %s ahead of the emptiest", l.Key,
		spelling.Count(int(constraint.MaxSkew), "pod"))
	help = "use whenUnsatisfiable: ScheduleAnyway"
	if least := constraint.MinDomains; least != nil && *least > 1 {
		finding.note("with fewer than minDomains (%d) domains, the emptiest counts as holding none", *least)
		help = "lower minDomains"
	}
	if len(l.Unusable) == 0 {
		return help
	}
	finding.note("%s in the spread, although the pod cannot run there",
		nodesWithVerb(finding.placement.Cluster.Set(l.Unusable...), "counts", "count"))
	tainted := slices.DeleteFunc(slices.Clone(l.Unusable), func(g placement.Group) bool {
		return !g.Fails(placement.Taints)
	})
	finding.noteTaints(tainted)
	unavailable := slices.ContainsFunc(l.Unusable, func(g placement.Group) bool {
		return g.Fails(placement.Availability)
	})
	switch {
	case len(tainted) > 0 || unavailable:
		return "set nodeTaintsPolicy: Honor, which leaves out the nodes whose taints it does not tolerate"
	case slices.ContainsFunc(l.Unusable, func(g placement.Group) bool { return g.Fails(placement.Selection) }):
		return "set nodeAffinityPolicy: Honor, which leaves out the nodes that it does not select"
	}
	return help
}

// noteShortage says which workloads use the resource that the pod is short of.
func (finding *findingBuilder) noteShortage(shortage *capacity.Shortage, daemonSets []capacity.DaemonSet) {
	p := finding.placement
	amount := func(value int64) string {
		return describeAmount(admission.Amount{Name: shortage.Resource, Value: value})
	}
	var names []string
	for _, competitor := range firstFew(shortage.Competitors, maxNames) {
		names = append(names, competitor.Template.String())
	}
	competitors := joinFewOf(names, len(shortage.Competitors))
	when := ""
	if shortage.DuringUpdate {
		when = " during the update"
	}
	nodes := shortage.Nodes
	beside := finding.besideDaemonSets(shortage, daemonSets)
	request := amount(p.DemandFor(shortage.Resource))
	switch {
	case shortage.Cause == capacity.LargeRequests:
		finding.note("%s can run nowhere else, and have %d pods that ask for %s or more%s",
			competitors, shortage.LargePods, amount(shortage.MinRequest), when)
		finding.note("%s can hold at most %d of those%s", nameNodes(nodes), shortage.PodsThatFit, beside)
	case shortage.Cause == capacity.TotalRequests:
		finding.note("%s can run nowhere else, and need %s in all%s", competitors, amount(shortage.Requested), when)
		finding.note("%s %s%s", nodesWithVerb(nodes, "has", "have"), amount(shortage.Free), beside)
	case shortage.PodsThatFit > 0 && p.OnePerNode():
		finding.note("each pod asks for %s, and no two can share a node", request)
		finding.note("only %d of %s can take one%s", shortage.PodsThatFit, nameNodes(nodes), beside)
	default:
		finding.note("each pod asks for %s", request)
		finding.note("%s at most %s left%s", nodesWithVerb(nodes, "has", "each have"), amount(shortage.Free), beside)
		if shortage.PodsThatFit > 0 && !shortage.DuringUpdate {
			finding.note("that is enough for %d of its %d replicas", shortage.PodsThatFit, p.Count.Min)
		}
	}
}

// besideDaemonSets returns the end of a note that names the DaemonSets which use the scarce resource.
func (finding *findingBuilder) besideDaemonSets(shortage *capacity.Shortage, daemonSets []capacity.DaemonSet) string {
	var names []string
	for _, other := range daemonSets {
		sharesNodes := other.Nodes.Intersects(shortage.Nodes)
		isSubtracted := other.Placement != finding.placement || shortage.Cause != capacity.DaemonSetRequests
		if isSubtracted && sharesNodes && other.DemandFor(shortage.Resource) > 0 {
			names = append(names, other.Template.String())
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " beside " + joinFew(names)
}

// noteContention counts the places of workloads that exclude each other.
func (finding *findingBuilder) noteContention(c *capacity.Contention) {
	finding.Nodes = c.Nodes.Names()
	if c.Workloads[0].IsDaemonSet() || c.Free == 0 {
		finding.note("they need the same places on %s", nameNodes(c.Nodes))
		return
	}
	finding.note("%d pods need a place of their own, and %s only %d", c.Needed,
		nodesWithVerb(c.Nodes, "offers", "offer"), c.Free)
}
