package plan

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint/internal/testrepo"
)

// hubAndEdge has an Application in the hub's folder that is addressed to the cluster edge. The chart names
// its pod after the Kubernetes version that it sees.
var hubAndEdge = testrepo.Tree{
	".schedlint.yaml": "clusters:\n  hub: {nodes: [hub.yaml], targets: [hub]}\n" +
		"  edge: {nodes: [edge.yaml], targets: [edge]}\n",
	"hub.yaml":      "kubernetesVersion: '1.30'\n" + testrepo.TwoNodes,
	"edge.yaml":     "kubernetesVersion: '1.31'\n" + testrepo.TwoNodes,
	"edge/pod.yaml": testrepo.PinnedPod,
	"hub/app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n" +
		"spec: {source: {repoURL: 'https://git.example/a', path: app}, destination: {name: edge}}\n",
	"app/Chart.yaml": testrepo.ChartFile,
	"app/templates/pod.yaml": strings.Replace(testrepo.PinnedPod,
		"name: p", "name: 'v{{ .Capabilities.KubeVersion.Minor }}'", 1),
	"other/pod.yaml": strings.Replace(testrepo.PinnedPod, "name: p", "name: other", 1),
}

// podsByCluster lists each cluster with the pods that are to be checked there.
func podsByCluster(p *Plan) string {
	var words []string
	for _, c := range p.Clusters {
		words = append(words, "["+c.Name+"]")
		for _, target := range c.Targets {
			for _, template := range target.Templates {
				if !target.Unchanged {
					words = append(words, template.Object.Name)
				}
			}
		}
	}
	return strings.Join(words, " ")
}

func TestEachPodGoesToItsCluster(t *testing.T) {
	dir := hubAndEdge.Repository(t)
	paths := strings.Fields
	for _, test := range []struct {
		name       string
		options    Options
		want, note string
	}{
		{"a release goes to its destination, and sees that version", Options{}, "[hub] [edge] p v31", ""},
		{"a release for a cluster outside the run is noted", Options{Cluster: "hub"}, "[hub]", "cluster edge"},
		{"a path goes to the cluster that lists it", Options{Paths: paths("edge/pod.yaml")}, "[edge] p", ""},
		{"an unknown path goes to the default inventory", Options{Paths: paths("other")}, "[] other", ""},
		{"--nodes with a path names no cluster", Options{Paths: paths("edge"), Nodes: paths("hub.yaml")}, "[] p", ""},
		{"a changed file keeps its readers", Options{Paths: paths("app/Chart.yaml"), Changed: true}, "[hub] [edge] v31", ""},
		{"a changed inventory keeps all", Options{Paths: paths("edge.yaml"), Changed: true}, "[hub] [edge] p v31", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.options.Dir = dir
			p, err := New(test.options)
			if err != nil {
				t.Fatal(err)
			}
			if err := p.Render(t.Context(), RenderSettings{}); err != nil {
				t.Fatal(err)
			}
			if got := podsByCluster(p); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			notes := strings.Join(p.Notes, "\n")
			if !strings.Contains(notes, test.note) || test.note == "" && notes != "" {
				t.Errorf("the notes are %q, want %q", notes, test.note)
			}
		})
	}
}
