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
	Doc: markdown(`
The controller makes no pod for a node whose taints the DaemonSet does not tolerate, and records no
event. A storage driver or log agent is then missing from a tainted pool until something needs it. On a
node that is too small, that its volume cannot reach, or that a selector from admission leaves out, the pod
is made and stays Pending.

Control-plane nodes are left out, since most DaemonSets skip them on purpose. A DaemonSet that is kept off
every node that it selects gets an error from the rule for that cause.

Add the toleration, or narrow the selector to the nodes that are meant.`),
	example: example{
		files: nodesAndApp(webAndDB, workloadManifest("DaemonSet", "csi", "", `
containers: [{name: csi, image: csi}]
`)),
		before: "      containers: [{name: csi, image: csi}]\n",
		after: "      containers: [{name: csi, image: csi}]\n" +
			"      tolerations: [{key: dedicated, value: db, effect: NoSchedule}]\n",
	},
	run: runDaemonSetGap,
}

func runDaemonSetGap(pass *Pass) {
	p := pass.Placement
	switch {
	case !p.IsDaemonSet():
	case p.FailsAt == placement.Selection:
		finding := pass.newFinding()
		finding.explainEmptySelection()
		finding.Headline = "selects no node"
		finding.MissesNodes = true
		finding.inherited = p.Uncertainties
		pass.report(finding)
	case p.Schedulable():
		reportMissedNodes(pass)
	}
}

// reportMissedNodes reports the selected worker nodes on which a DaemonSet has no running pod.
func reportMissedNodes(pass *Pass) {
	p := pass.Placement
	missedAt := func(steps ...placement.Step) []placement.Group {
		return p.Where(func(g placement.Group) bool {
			return slices.Contains(steps, g.RuledOutAt()) && hasWorkerNodes(p, g)
		})
	}
	tainted := missedAt(placement.Taints)
	tooSmall := missedAt(placement.Devices, placement.Capacity)
	withoutVolume := slices.DeleteFunc(missedAt(placement.Volumes), func(g placement.Group) bool {
		return g.Fails(placement.Availability)
	})
	deselected := slices.DeleteFunc(p.DeselectedByAdmission(), func(g placement.Group) bool {
		return !hasWorkerNodes(p, g)
	})
	missed := slices.Concat(tainted, tooSmall, withoutVolume, deselected)
	if len(missed) == 0 {
		return
	}
	selected := placement.CountNodes(p.Reaching(placement.Claims)) + placement.CountNodes(p.DeselectedByAdmission())
	finding := pass.newFinding()
	finding.setNodes(missed)
	finding.MissesNodes = true
	finding.Headline = fmt.Sprintf("has no pod on %d of the %s that it selects",
		placement.CountNodes(missed), spelling.Count(selected, "node"))
	finding.Label = "misses " + finding.nameGroups(missed)
	finding.noteTaints(tainted)
	finding.noteShortfalls(tooSmall)
	finding.noteUnreachableClaims(withoutVolume)
	finding.noteDeselected(deselected)
	switch {
	case len(tainted) > 0:
		taints := distinctTaints(p, tainted)
		finding.At = p.Locate(yamldoc.Keys("tolerations"))
		finding.suggestTolerations(firstFew(taints, maxNotes))
		finding.noteLateTolerations(taints)
	case len(tooSmall) > 0:
		finding.At = p.Locate(p.RequestPath(p.Outcome(tooSmall[0]).Shortfalls[0].Request.Name))
		finding.Help = "lower the request, or narrow the selector to the nodes that are meant"
	default:
		finding.At = p.Locate(yamldoc.Keys("nodeSelector"))
		finding.Help = "narrow the selector to the nodes that are meant"
	}
	pass.report(finding)
}

// noteDeselected names the selectors that admission adds after the controller has picked the groups.
func (finding *findingBuilder) noteDeselected(groups []placement.Group) {
	if len(groups) == 0 {
		return
	}
	for _, r := range finding.placement.Requirements() {
		if r.Source != nil {
			finding.note("%s adds the selector %s", finding.citeSource(r.Source), r)
		}
	}
	finding.note("the controller picks nodes before that, so its pods for %s stay Pending", finding.nameGroups(groups))
}

// hasWorkerNodes reports whether a group holds nodes outside the control plane.
func hasWorkerNodes(p *placement.Placement, g placement.Group) bool {
	isRole := func(key string) bool {
		return key == controlPlaneRole || key == masterRole || key == "node-role.kubernetes.io/etcd"
	}
	if slices.ContainsFunc(g.First().Taints, func(t model.Taint) bool { return isRole(t.Key) }) {
		return false
	}
	for node := range p.Cluster.Set(g).All() {
		_, isControlPlane := node.Labels[controlPlaneRole]
		_, isMaster := node.Labels[masterRole]
		if !isControlPlane && !isMaster {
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
