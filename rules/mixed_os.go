package rules

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var mixedOS = Rule{
	Name:    "mixed-os",
	Summary: "The pod may land on more than one operating system.",
	Default: model.Warning,
	Doc: doc(`
The scheduler does not look at images, nor at «os.name» in the pod spec. In a cluster with Linux and
Windows nodes, a pod that selects neither can be put on a node that cannot start it.

Select «kubernetes.io/os», or taint the Windows nodes.`),
	example: example{
		files: scene(`
nodes:
  - {name: linux-1}
  - {name: windows-1, labels: {kubernetes.io/os: windows}}
`, pod(`
containers: [{name: app, image: app}]
`)),
		before: "  containers: [{name: app, image: app}]\n",
		after:  "  containers: [{name: app, image: app}]\n  nodeSelector: {kubernetes.io/os: linux}\n",
	},
	check: checkOperatingSystems,
}

func checkOperatingSystems(p *placement.Placement, _ *neighbours) []model.Finding {
	if !runs(p) {
		return nil
	}
	systems := p.OperatingSystems()
	if len(systems) < 2 {
		return nil
	}
	names := slices.Sorted(maps.Keys(systems))
	d := about(p, p.Open())
	d.Headline = "may land on " + list(names) + " nodes"
	d.At = locate(p, yamldoc.Keys("nodeSelector"))
	d.Label = "selects no operating system"
	for _, name := range names {
		d.note("%s %s", subject(p.Cluster.Set(systems[name]...), "runs", "run"), name)
	}
	wanted := corev1.Linux
	if p.Template.Spec.OS != nil {
		wanted = p.Template.Spec.OS.Name
	}
	d.Help = "select the system that its images are for\nnodeSelector:\n  " + corev1.LabelOSStable + ": " + string(wanted)
	return d.done()
}
