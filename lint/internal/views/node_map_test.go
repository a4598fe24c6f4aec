package views

import (
	"fmt"
	"strings"
	"testing"
)

func TestAMapCellSaysWhyAPodCanOrCannotRun(t *testing.T) {
	const zones = `nodes:
  - {name: a, labels: {topology.kubernetes.io/zone: z1}}
  - {name: b, labels: {topology.kubernetes.io/zone: z2}}`
	for _, test := range []struct{ name, inventory, manifest, group, want string }{
		{"a taint is named", threeNodes, deployment(""), "db",
			"no taint; taints: the pod does not tolerate dedicated=db:NoSchedule"},
		{"so is a selector", threeNodes, deployment("nodeSelector: {role: db},"), "a",
			"no selector; selector: does not match role=db"},
		{"and a request", threeNodes, workload("Deployment", "app", "", "resources: {requests: {cpu: 3}},"), "a",
			"no capacity; capacity: has at most cpu 2, and the pod needs 3"},
		{"an open cell names the taint that is tolerated", threeNodes, deployment("tolerations: [{operator: Exists}],"),
			"db", "yes yes; selector: allows these nodes; taints: the pod tolerates dedicated=db:NoSchedule; " +
				"capacity: not checked, since the inventory states none"},
		{"nodes of one group may differ", zones, deployment("nodeSelector: {topology.kubernetes.io/zone: z2},"), "a, b",
			"some 1 of 2; cannot run: on a; selector: does not match topology.kubernetes.io/zone=z2; can run: on b"},
		{"an open label gives maybe", "nodes: [{name: a}]", deployment("nodeSelector: {kubernetes.io/arch: arm64},"), "a",
			"maybe maybe; selector: depends on a label whose value the inventory leaves open"},
		{"a refused pod runs nowhere", threeNodes, deployment("tolerations: [{key: a, operator: Maybe}],"), "b",
			"no refused; refused: "},
	} {
		t.Run(test.name, func(t *testing.T) {
			nodeMap := Map([]Subject{subject(t, test.inventory, test.manifest)})
			cells := map[string]string{}
			for i, group := range nodeMap.Clusters[0].Groups {
				c := nodeMap.Cells[nodeMap.Clusters[0].Rows[0].Cells[i]]
				cells[group.Name] = fmt.Sprintf("%s %s", c.Mark, c.Label)
				for _, reason := range c.Reasons {
					cells[group.Name] += fmt.Sprintf("; %s: %s", reason.Label, reason.Text)
				}
			}
			if !strings.HasPrefix(cells[test.group], test.want) {
				t.Errorf("got %q, want %q for %s", cells, test.want, test.group)
			}
		})
	}
}
