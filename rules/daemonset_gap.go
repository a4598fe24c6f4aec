package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var daemonSetGap = Rule{
	Name:    "daemonset-gap",
	Summary: "A DaemonSet selects no node, or is kept off some of those that it selects.",
	Default: model.Warning,
	Doc: doc(`
The controller makes no pod for a node whose taints the DaemonSet does not tolerate, and records no
event. A storage driver or log agent is then missing from a tainted pool until something needs it. On a
node that is too small, that its volume cannot reach, or that a selector from admission leaves out, the pod
is made and stays Pending.

Control-plane nodes are left out, since most DaemonSets skip them on purpose. A DaemonSet that is kept off
every node that it selects gets an error from the rule for that cause.

Add the toleration, or narrow the selector to the nodes that are meant.`),
	example: example{
		files: scene(webAndDB, workload("DaemonSet", "csi", "", `
containers: [{name: csi, image: csi}]
`)),
		before: "      containers: [{name: csi, image: csi}]\n",
		after:  "      containers: [{name: csi, image: csi}]\n      tolerations: [{key: dedicated, value: db, effect: NoSchedule}]\n",
	},
	check: checkDaemonSet,
}

func checkDaemonSet(p *placement.Placement, _ *neighbours) []model.Finding {
	switch {
	case !isDaemon(p):
		return nil
	case p.FailsAt == placement.Selection:
		d := explainEmptySelection(p)
		d.Headline = "selects no node"
		d.Uncertainties = p.Uncertainties
		return d.done()
	case !runs(p):
		return nil
	}
	missed := func(steps ...placement.Step) []placement.Group {
		return p.Where(func(g placement.Group) bool { return slices.Contains(steps, g.RuledOutAt()) && workers(p, g) })
	}
	tainted := missed(placement.Taints)
	small := missed(placement.Devices, placement.Capacity)
	diverted := slices.DeleteFunc(p.Diverted(), func(g placement.Group) bool { return !workers(p, g) })
	remote := slices.DeleteFunc(missed(placement.Volumes), func(g placement.Group) bool { return g.Fails(placement.Availability) })
	gap := slices.Concat(tainted, small, remote, diverted)
	if len(gap) == 0 {
		return nil
	}
	d := about(p, gap)
	d.Headline = fmt.Sprintf("has no pod on %d of the %s that it selects", size(gap), spelling.Count(size(p.Reaching(placement.Claims))+size(p.Diverted()), "node"))
	d.At = locate(p, yamldoc.Keys("tolerations"))
	d.Label = "misses " + named(p.Cluster.Set(gap...))
	d.noteTaints(tainted)
	d.noteShortfalls(small)
	d.noteOutOfReach(remote)
	d.noteDiverted(diverted)
	if len(tainted) == 0 {
		d.At = locate(p, yamldoc.Keys("nodeSelector"))
		d.Help = "narrow the selector to the nodes that are meant"
		if len(small) > 0 {
			d.At = locate(p, p.RequestPath(p.Outcome(small[0]).Shortfalls[0].Request.Name))
			d.Help = "lower the request, or " + d.Help
		}
		return d.done()
	}
	taints := distinctTaints(p, tainted)
	cure, nearMisses := cureFor(p, taints[:min(len(taints), mostNotes)])
	d.Notes = append(d.Notes, nearMisses...)
	d.Tolerations = cure
	d.noteLateTolerations(taints)
	return d.done()
}

// noteDiverted names the selectors that admission adds after the controller has picked the groups.
func (d *draft) noteDiverted(groups []placement.Group) {
	if len(groups) == 0 {
		return
	}
	for _, r := range d.p.Requirements() {
		if r.Source != nil {
			d.note("%s adds the selector %s", d.source(r.Source), r)
		}
	}
	d.note("the controller picks nodes before that, so its pods for %s stay Pending", named(d.p.Cluster.Set(groups...)))
}

// workers reports whether a group holds nodes outside the control plane.
func workers(p *placement.Placement, g placement.Group) bool {
	isRole := func(key string) bool {
		return key == controlPlaneRole || key == masterRole || key == "node-role.kubernetes.io/etcd"
	}
	if slices.ContainsFunc(g.First().Taints, func(t model.Taint) bool { return isRole(t.Key) }) {
		return false
	}
	for node := range p.Cluster.Set(g).All() {
		_, controls := node.Labels[controlPlaneRole]
		if _, master := node.Labels[masterRole]; !controls && !master {
			return true
		}
	}
	return false
}

func distinctTaints(p *placement.Placement, groups []placement.Group) []model.Taint {
	var taints []model.Taint
	seen := map[string]bool{}
	for _, g := range groups {
		for _, taint := range p.Outcome(g).Untolerated {
			if !seen[taint.String()] {
				taints = append(taints, taint)
				seen[taint.String()] = true
			}
		}
	}
	return taints
}
