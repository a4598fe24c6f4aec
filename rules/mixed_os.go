package rules

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var mixedOS = Rule{
	Name:    "mixed-os",
	Summary: "The pod may land on more than one operating system.",
	Default: model.Warning,
	Doc: markdown(`
The scheduler does not look at images, nor at «os.name» in the pod spec. In a cluster with Linux and
Windows nodes, a pod that selects neither can be put on a node that cannot start it.

Select «kubernetes.io/os», or taint the Windows nodes.`),
	example: example{
		files: nodesAndApp(`
nodes:
  - {name: linux-1}
  - {name: windows-1, labels: {kubernetes.io/os: windows}}
`, podManifest(`
containers: [{name: app, image: app}]
`)),
		before: "  containers: [{name: app, image: app}]\n",
		after:  "  containers: [{name: app, image: app}]\n  nodeSelector: {kubernetes.io/os: linux}\n",
	},
	run: runMixedOS,
}

func runMixedOS(pass *Pass) {
	p := pass.Placement
	if !p.Schedulable() {
		return
	}
	systems := p.OperatingSystems()
	if len(systems) < 2 {
		return
	}
	names := slices.Sorted(maps.Keys(systems))
	finding := pass.newFinding()
	finding.setNodes(p.Open())
	finding.Headline = "may land on " + joinAnd(names) + " nodes"
	finding.At = p.Locate(yamldoc.Keys("nodeSelector"))
	finding.Label = "selects no operating system"
	for _, name := range names {
		finding.note("%s %s", nodesWithVerb(p.Cluster.Set(systems[name]...), "runs", "run"), name)
	}
	wanted := corev1.Linux
	if p.Template.Spec.OS != nil {
		wanted = p.Template.Spec.OS.Name
	}
	finding.Help = "select the system that its images are for"
	finding.HelpYAML = "nodeSelector:\n  " + corev1.LabelOSStable + ": " + string(wanted)
	pass.report(finding)
}
