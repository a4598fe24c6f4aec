package cli

import (
	"fmt"
	"strings"
	"testing"
)

func TestNodes(t *testing.T) {
	runExamples(t, smallCluster+"-- bad.yaml --\napiVersion: v1\nkind: [Pod\n", []example{
		{"alone it renders nothing", "nodes", 0, says("a, b ", "gpu:NoSchedule", "!can take")},
		{"a pool shows its choices", "nodes --nodes pools.yaml", 0, says("pool spot  any", "zone=a|b")},
		{"findings do not fail it", "nodes cold.yaml broken.yaml", 0,
			says("only here: default/StatefulSet/cold", "None can take: default/Deployment/broken")},
		{"what could not be read does", "nodes cold.yaml bad.yaml", 2, says("not checked", "bad.yaml")},
		{"import needs a file", "nodes import", 2, says("needs a file")},
	})
	w := newWorkspace(t, "")
	w.stdin = "{apiVersion: v1, kind: Node, metadata: {name: imported}, " +
		"spec: {taints: [{key: gpu, effect: NoSchedule}]}}"
	w.write("nodes.yaml", w.expect("nodes import -", 0).stdout)
	w.expect("nodes", 0, "gpu:NoSchedule")
}

func TestViewsOfThousandsOfNodesStayShort(t *testing.T) {
	var nodes strings.Builder
	nodes.WriteString("nodes:\n")
	for i := range 5000 {
		fmt.Fprintf(&nodes, "  - {name: ip-10-0-%d.eu-west-1.compute.internal, taints: [g=%d:PreferNoSchedule], "+
			"labels: {group: g%[2]d, topology.kubernetes.io/zone: z%d, instance: i%[1]d}}\n", i, i%10, i%3)
	}
	w := newWorkspace(t, "-- nodes.yaml --\n"+nodes.String()+"-- app.yaml --\n"+
		manifest("StatefulSet", "all", "replicas: 500,", "nodeSelector: {group: g1}, "+onePerNode("all")))
	for line, want := range map[string]string{
		"nodes app.yaml":                         "and 499 more",
		"explain sts/all":                        "500 of 5000 nodes",
		"impact --each-node":                     "497 more",
		"impact -l group=g1 --taint k:NoExecute": "497 more",
	} {
		screen, _ := w.onTerminal(line, nil)
		rows := strings.Split(screen, "\n")
		if len(rows) > 50 || !strings.Contains(strings.Join(strings.Fields(screen), " "), want) {
			t.Errorf("%s:\n%.4000s", line, screen)
		}
		for _, row := range rows {
			if len(row) > 80 {
				t.Errorf("%s: too wide: %s", line, row)
			}
		}
	}
}
