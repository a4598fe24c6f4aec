package rules

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/affinity"
	"github.com/schedlint/schedlint/internal/capacity"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

var unmetPodAffinity = Rule{
	Name:    "unmet-pod-affinity",
	Summary: "The pod must run beside, or apart from, other workloads, and cannot.",
	Default: model.Error,
	Doc: markdown(`
Required pod affinity needs one running pod that matches all of its terms, in a topology domain that the pod can
enter. A term looks only in the pod's own namespace, unless it has «namespaces» or a «namespaceSelector». A pod that
matches its own terms may go first. Two workloads that wait for each other never start.

An affinity that no declared pod can meet is an error if the run
[sees the whole cluster](../inventory.md#a-complete-inventory) and no operator could make a matching pod. Otherwise
it is a warning. A term with no «labelSelector» matches nothing in any cluster, and is always an error.

Required anti-affinity between workloads binds both ways. If it leaves fewer domains than they need together, the
order of arrival decides which pod waits, so each of them gets a warning. So does a pod that avoids a workload with a
replica for every domain, since the scheduler spreads replicas by default.

Correct the selector, let both workloads use the same nodes, or make the term a preference.`),
	example: example{
		files: nodesAndApp(`
complete: true`+webAndDB, workloadManifest("StatefulSet", "db", "", `
nodeSelector: {pool: db}
tolerations: [{key: dedicated, value: db, effect: NoSchedule}]
containers: [{name: db, image: db}]
`)+"---"+podManifest(`
affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}
containers: [{name: app, image: app}]
`)),
		arguments: ".",
		before:    "  containers: [{name: app, image: app}]\n",
		after: "  containers: [{name: app, image: app}]\n" +
			"  tolerations: [{key: dedicated, value: db, effect: NoSchedule}]\n",
	},
	run: runUnmetPodAffinity,
}

func runUnmetPodAffinity(pass *Pass) {
	p := pass.Placement
	if !p.Schedulable() || p.HasOwner() {
		return
	}
	if len(p.Pod.AffinityTerms()) > 0 {
		if unmet := pass.Workloads.affinities().Unmet(p, pass.Workloads.antiAffinities()); unmet != nil {
			reportUnmetAffinity(pass, unmet)
			return
		}
	}
	if contention := pass.Workloads.overDomains().Always[p]; contention != nil {
		reportAntiAffinity(pass, contention)
	}
}

func reportUnmetAffinity(pass *Pass, unmet *affinity.Unmet) {
	p := pass.Placement
	finding := pass.newFinding()
	finding.inherited = p.WholePodUncertainties()
	finding.addUncertainties(p.MutationsOf(admission.PodAffinity)...)
	if text := coverageUncertainties[pass.Declared.Coverage()]; text != "" && unmet.Cause != affinity.NoSelector {
		finding.addUncertainties(text)
	} else if operated := unmet.Operated; operated != nil {
		finding.addUncertainties("the operator of " + operated.Kind + " " + operated.Name + " may make a matching pod")
	}
	if selector := p.Pod.AffinityTerms()[unmet.Term].LabelSelector; selector != nil {
		keys := slices.Sorted(maps.Keys(selector.MatchLabels))
		for _, expression := range selector.MatchExpressions {
			keys = append(keys, expression.Key)
		}
		for _, key := range keys {
			finding.addUncertainties(policiesThatMay(p, "add the label "+key, "labels", path.Base(key))...)
		}
	}
	finding.setNodes(p.Open())
	finding.At = p.Locate(admission.AffinityPath.Index(unmet.Term))
	finding.Label = "is met on no node"
	finding.Help = finding.noteUnmetAffinity(unmet) + ", or make the affinity a preference"
	finding.Headline = finding.neverScheduled()
	if unmet.Cause == affinity.TooFewNodes {
		never := finding.byCertainty("can never", "may never")
		finding.Headline = fmt.Sprintf("%s run more than %d of its %d pods", never, unmet.Places, unmet.Pods)
		finding.Label = fmt.Sprintf("only %d can run at once", unmet.Places)
		finding.TooFewPlaces = true
		finding.Places = unmet.Places
	}
	pass.report(finding)
}

// noteUnmetAffinity says why an affinity is not met, and returns the advice.
func (finding *findingBuilder) noteUnmetAffinity(unmet *affinity.Unmet) (help string) {
	p := finding.placement
	term := p.Pod.AffinityTerms()[unmet.Term]
	targets := finding.citeWorkloads(unmet.Targets)
	switch unmet.Cause {
	case affinity.NoSelector:
		finding.note("the term has no labelSelector, and so matches no pod")
		return "give the term a labelSelector"
	case affinity.NoMatch:
		finding.note("no declared pod matches the term")
		if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
			finding.note("it looks only in the namespace %s", p.Template.Object.Namespace)
		}
		return "correct the term's labels or namespaces"
	case affinity.NoCommonMatch:
		finding.note("one pod must match all the terms, and each declared pod fails at least one")
		return "keep one of the terms"
	case affinity.TargetsNeverRun:
		finding.note("it needs a running pod of %s, which never has one", targets)
		return "let that workload run first"
	case affinity.TargetsComeLater:
		finding.note("the pod is a hook, and needs a pod of %s, which is made only after it has finished", targets)
		return "run the hook after the installation"
	case affinity.Avoided:
		finding.note("it must share a %s with %s, and anti-affinity forbids that", term.TopologyKey, targets)
		return "remove the anti-affinity"
	case affinity.TooFewNodes:
		finding.note("each pod needs a node of its own, in the same %s as a pod of %s", term.TopologyKey, targets)
		return "run more of those pods"
	case affinity.OthersMayComeFirst:
		finding.addUncertainties("the pod may go anywhere if it comes before every other pod that matches")
	case affinity.OutOfReach:
	}
	finding.note("it must share a %s with %s, on %s", term.TopologyKey, targets, nameNodes(unmet.TargetNodes))
	finding.note("the pod can use %s", nameNodes(p.OpenNodes()))
	finding.noteTaints(p.Where(func(g placement.Group) bool {
		return g.Fails(placement.Taints) && p.Cluster.Set(g).Intersects(unmet.TargetNodes)
	}))
	return "let the pod use those nodes"
}

func reportAntiAffinity(pass *Pass, contention *capacity.Contention) {
	p := pass.Placement
	finding := pass.newFinding()
	finding.addUncertainties(orderDecides)
	finding.Headline = "competes with other workloads that it cannot run beside"
	finding.Label = "is avoided by another workload"
	members := contention.Members()
	avoids := func(other *placement.Placement) bool {
		return other != p && pass.Workloads.antiAffinities().Term(p, other, contention.Key) >= 0
	}
	if i := slices.IndexFunc(members, avoids); i >= 0 {
		term := pass.Workloads.antiAffinities().Term(p, members[i], contention.Key)
		finding.At = p.Locate(admission.AntiAffinityPath.Index(term))
		finding.Label = "matches " + members[i].Template.String()
	}
	finding.noteAntiAffinity(contention)
	finding.Help = "narrow the anti-affinity's selector, make it a preference, or add nodes"
	pass.report(finding)
}

func (finding *findingBuilder) noteAntiAffinity(c *capacity.Contention) {
	others := finding.citeWorkloads(capacity.Templates(c.Members()))
	finding.note("anti-affinity keeps it out of each %s that has a pod of %s", c.Key, others)
	finding.noteContention(c)
}
