package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

var tooManyReplicas = Rule{
	Name:    "too-many-replicas",
	Summary: "The nodes can hold some of the replicas, but never all of them.",
	Default: model.Error,
	Doc: doc(`
The rule works out the most pods that could run at once if nothing else ran and they arrived in the best
order. These limit it, alone or together:

| Limit | Effect |
|---|---|
| Required anti-affinity to its own pods | one pod for each value of the topology key |
| A host port | one pod a node |
| A spread constraint with «DoNotSchedule» | no domain is more than «maxSkew» ahead of the emptiest |
| Required affinity to its own pods | all pods in one domain |
| Requests, and the node's «pods» | as many as fit, less what is «reserved» |
| Static volumes, or a shared ReadWriteOncePod claim | one pod a volume |
| A shared claim on static volumes | all pods where one of the volumes can be used |

A spread constraint counts tainted nodes as domains unless it says «nodeTaintsPolicy: Honor». A tainted
control-plane node is then a domain that stays empty, and holds every other to «maxSkew» pods.

A pool counts as «maxNodes» nodes. Jobs are not counted, since their pods can run in waves. Where the
number of replicas is a placeholder, there is a warning if only one pod can run.

Lower the replicas, add nodes, or loosen the limit that the finding names.`),
	example: example{
		files: scene(`
nodes:
  - {name: a}
  - {name: b}
  - {name: cp, taints: [node-role.kubernetes.io/control-plane:NoSchedule]}
`, workload("Deployment", "web", `
replicas: 4`, `
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
containers: [{name: web, image: web}]
`)),
		before: "          maxSkew: 1\n",
		after:  "          maxSkew: 1\n          nodeTaintsPolicy: Honor\n",
	},
	step:  placement.Replicas,
	check: checkReplicas,
}

func checkReplicas(p *placement.Placement, all *neighbours) []model.Finding {
	d := about(p, p.Open())
	replicas := p.Template.Replicas
	if helpedByStrangers(p, all) {
		d.Uncertainties = []string{"its selector matches another workload's pods too, and where those run may make room"}
	}
	d.Headline = fmt.Sprintf("%s run more than %d of its %d replicas", verdict(len(p.Uncertainties)+len(d.Uncertainties) == 0, "can never", "may never"), p.Bound.Max, replicas)
	if p.Template.ReplicasUnfilled() {
		d.Headline = "has a place for only " + spelling.Count(p.Bound.Max, "replica")
	}
	d.At = p.Template.ReplicasAt
	d.Label = fmt.Sprintf("only %d can run at once", p.Bound.Max)
	if len(p.Bound.Limits) > 0 {
		d.At = cmp.Or(locate(p, p.Bound.Limits[0].Path(p)), d.At)
	}
	if d.At != p.Template.ReplicasAt {
		d.relate("the number of replicas", p.Template.ReplicasAt.Position())
	}
	d.Help = fmt.Sprintf("run at most %d, add nodes, or %s", p.Bound.Max, d.noteBound(p.Bound))
	return d.done()
}

// helpedByStrangers reports whether the bound holds only while no other workload shares its selectors.
func helpedByStrangers(p *placement.Placement, all *neighbours) bool {
	if !slices.ContainsFunc(p.Bound.Limits, func(l placement.Limit) bool { return l.Kind == placement.BySpread || l.Kind == placement.ByAffinity }) {
		return false
	}
	var strangers []map[string]string
	for _, other := range all.byNamespace()[p.Template.Object.Namespace] {
		a := p.Template
		b := other.Template
		if a.Object.Name != b.Object.Name || a.Object.Kind != b.Object.Kind || a.Name != b.Name {
			strangers = append(strangers, b.Labels)
		}
	}
	bound := p.BoundWithOtherPods(strangers)
	return bound == nil || bound.Max >= p.Template.Replicas
}

// noteBound explains a bound, and returns a clause on how to loosen it.
func (d *draft) noteBound(bound *placement.Bound) string {
	d.note("the pod can use %s", named(d.p.OpenNodes()))
	loosen := ""
	for _, limit := range bound.Limits {
		loosen = cmp.Or(loosen, d.noteLimit(limit))
	}
	return loosen
}

func (d *draft) noteLimit(l placement.Limit) (loosen string) {
	switch l.Kind {
	case placement.ByAntiAffinity:
		d.note("anti-affinity allows one pod for each %s", l.Key)
		if added := d.p.Template.Separation; added != nil && added.Term == l.Index {
			d.note("the operator adds that anti-affinity")
			return cmp.Or(added.Undo, "stop the operator from adding it")
		}
		return "make the anti-affinity a preference"
	case placement.ByHostPort:
		d.note("host port %s allows one pod a node", d.p.Pod.HostPorts[l.Index])
		return "give up the host port"
	case placement.BySpread:
		return d.noteSpread(l)
	case placement.ByAffinity:
		d.note("pod affinity keeps all pods in one %s", l.Key)
		return "make the pod affinity a preference"
	case placement.ByVolumes:
		if need := d.p.Bindings[l.Index]; need.VolumeConflict != nil {
			d.note("the claims %s each need one of %s on the pod's node", few(need.VolumeConflict.Claims), d.offers(need.Candidates))
		} else {
			d.note("each pod needs one of %s on its node", d.offers(need.Candidates))
		}
		return "add volumes on the nodes that the pod can use"
	case placement.BySharedVolume:
		need := d.p.Bindings[l.Index]
		d.note("the pods share the claim %s, so all must run where one of %s can be used", need.Name, d.offers(need.Candidates))
		return "give each pod a claim of its own"
	case placement.ByExclusiveClaim:
		d.note("the claim %s is ReadWriteOncePod, so one pod can use it at a time", d.p.Bindings[l.Index].Name)
		return "give each pod a claim of its own"
	default:
		d.note("each pod takes %s, and there is room for no more", quantity(l.Request))
		return "ask for less " + string(l.Request.Name)
	}
}

func (d *draft) noteSpread(l placement.Limit) (loosen string) {
	constraint := d.p.Pod.Spread[l.Index]
	d.note("no %s may be more than %s ahead of the emptiest", l.Key, spelling.Count(int(constraint.MaxSkew), "pod"))
	loosen = "use whenUnsatisfiable: ScheduleAnyway"
	if least := constraint.MinDomains; least != nil && *least > 1 {
		d.note("with fewer than minDomains (%d) domains, the emptiest counts as holding none", *least)
		loosen = "lower minDomains"
	}
	if len(l.Unusable) == 0 {
		return loosen
	}
	d.note("%s in the spread, although the pod cannot run there", subject(d.p.Cluster.Set(l.Unusable...), "counts", "count"))
	tainted := slices.DeleteFunc(slices.Clone(l.Unusable), func(g placement.Group) bool { return !g.Fails(placement.Taints) })
	d.noteTaints(tainted)
	switch {
	case len(tainted) > 0 || slices.ContainsFunc(l.Unusable, func(g placement.Group) bool { return g.Fails(placement.Availability) }):
		return "set nodeTaintsPolicy: Honor, which leaves out the nodes whose taints it does not tolerate"
	case slices.ContainsFunc(l.Unusable, func(g placement.Group) bool { return g.Fails(placement.Selection) }):
		return "set nodeAffinityPolicy: Honor, which leaves out the nodes that it does not select"
	}
	return loosen
}
