package cli

import (
	"fmt"
	"testing"
)

// manifest is a workload with the given fields in its own spec and in its pod's.
func manifest(kind, name, own, pod string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: %s, metadata: {name: %[2]s}, spec: {%s selector: {matchLabels: {app: %[2]s}}, template: {
  metadata: {labels: {app: %[2]s}}, spec: {%[4]s containers: [{name: app, image: app}]}}}}
`, kind, name, own, pod)
}

func onePerNode(name string) string {
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + name + "}}}]}},"
}

var smallCluster = `
-- nodes.yaml --
nodes:
  - {name: a, labels: {role: web}}
  - {name: b, labels: {role: web}}
  - {name: store, labels: {disk: ssd}}
  - {name: gpu, labels: {role: gpu}, taints: [gpu:NoSchedule]}
-- old.yaml --
nodes:
  - {name: a, labels: {role: web}}
  - {name: fast, labels: {disk: nvme}}
-- unready.yaml --
nodes:
  - {name: store, labels: {disk: ssd}, ready: false}
-- single.yaml --
nodes: [{name: store, labels: {disk: ssd}}]
-- pools.yaml --
pools:
  - {name: spot, labels: {zone: [a, b]}}
-- .schedlint.yaml --
ignore: [{workload: Deployment/waived, reason: Known.}]
-- cold.yaml --
` + manifest("StatefulSet", "cold", "", "nodeSelector: {disk: ssd},") + `
-- broken.yaml --
` + manifest("Deployment", "broken", "", "nodeSelector: {disk: nvme},") + `
-- waived.yaml --
` + manifest("Deployment", "waived", "", "nodeSelector: {role: gpu},") + `
-- daemon.yaml --
` + manifest("DaemonSet", "agent", "", "") + manifest("DaemonSet", "disks", "", "nodeSelector: {disk: ssd},") + `
-- pair.yaml --
` + manifest("StatefulSet", "pair", "replicas: 2,", "nodeSelector: {role: web}, "+onePerNode("pair")) + `
-- three.yaml --
` + manifest("StatefulSet", "three", "replicas: 3,", "nodeSelector: {role: web}, "+onePerNode("three")) + `
-- tough.yaml --
` + manifest("Deployment", "tough", "", "nodeSelector: {disk: ssd}, tolerations: [{operator: Exists}],") + `
-- zoned.yaml --
` + manifest("Deployment", "in-a", "", "nodeSelector: {zone: a},") +
	manifest("Deployment", "in-b", "", "nodeSelector: {zone: b},")

func TestImpactOfAnEdit(t *testing.T) {
	runExamples(t, smallCluster, []example{
		{"NoSchedule shows at the next restart", "impact --node store --taint k=v:NoSchedule cold.yaml", 1,
			says("untolerated-taint", "on store keep running, and fail at their next restart")},
		{"NoExecute evicts at once", "impact --node store --taint k=v:NoExecute cold.yaml", 1,
			says("evicted at once (NoExecute)")},
		{"PreferNoSchedule strands nothing", "impact --node store --taint k=v:PreferNoSchedule cold.yaml", 0, nil},
		{"a drain evicts at once, but no daemon", "impact --node store --drain cold.yaml daemon.yaml", 1,
			says("evicted at once by the drain", "!DaemonSet")},
		{"a label is overwritten", "impact --node store --label disk=hdd cold.yaml", 1, says("no-matching-node")},
		{"a daemon that loses its label is deleted", "impact --node store --label disk- daemon.yaml", 0,
			says("default/disks", "deleted at once", "!default/agent")},
		{"a gap that a DaemonSet already had is not reported", "impact --node a --label x=y daemon.yaml", 0,
			says("0 warnings")},
		{"a gap that grows is reported", "impact --node a --taint k:NoSchedule daemon.yaml", 0,
			says("default/agent", "are not replaced")},
		{"a taint is overwritten and removed as by kubectl",
			"impact --node gpu --taint gpu:NoSchedule- --taint gpu=x:NoExecute cold.yaml", 0, nil},
		{"what was stranded is only counted", "impact --node store --label disk- broken.yaml", 0,
			says("left out: 1 pod template", "0 errors")},
		{"what was short of places and loses more is reported", "impact --node a --drain three.yaml", 1,
			says("too-many-replicas")},
		{"but not if it loses none", "impact --node store --drain three.yaml", 0, nil},
		{"a selector chooses several nodes", "impact -l role=web --drain pair.yaml", 1,
			says("nodes-unavailable", "on a, b")},
		{"and only its part of a pool", "impact --nodes pools.yaml -l zone=a --drain zoned.yaml", 1,
			says("default/in-a", "spot[a]", "!default/in-b")},
		{"a pool is chosen whole by name", "impact --nodes pools.yaml --node spot --drain zoned.yaml", 1,
			says("2 errors")},
		{"formats and --fail-on are those of check",
			"impact --node store --drain cold.yaml --format github --fail-on never", 0, says("::error ")},
		{"a waiver is not called stale for lying outside the change", "impact --node a --label x=y", 0,
			says("!matches nothing")},
	})
}

func TestImpactOfANewInventory(t *testing.T) {
	runExamples(t, smallCluster, []example{
		{"a node is removed", "impact --from old.yaml broken.yaml cold.yaml", 1,
			says("default/broken", "on fast are evicted when the node is removed", "!default/cold")},
		{"a node is not ready", "impact --from nodes.yaml --nodes unready.yaml cold.yaml", 1,
			says("evicted after 300 seconds")},
		{"nothing changed", "impact --from nodes.yaml", 0, says("0 errors, 0 warnings")},
	})
}

func TestImpactOfEachLoss(t *testing.T) {
	runExamples(t, smallCluster, []example{
		{"a pinned workload names its node", "impact --each-node cold.yaml daemon.yaml", 1,
			says("after the loss of store", "1 error, 0 warnings")},
		{"interchangeable nodes share one finding", "impact --each-node pair.yaml", 1,
			says("after the loss of any one of a, b", "1 error")},
		{"no toleration helps when the node is lost", "impact --each-node tough.yaml", 1,
			says("after the loss of store")},
		{"even the only one", "impact --each-node --nodes single.yaml tough.yaml cold.yaml", 1, says("2 errors")},
		{"pools are not tried", "impact --each-node --nodes nodes.yaml --nodes pools.yaml zoned.yaml", 0,
			says("not tried: 1 pool")},
	})
}

func TestImpactThatWouldTryNothingIsRefused(t *testing.T) {
	runExamples(t, smallCluster, []example{
		{"no change", "impact --node store", 2, says("impact needs a change")},
		{"no nodes", "impact --drain", 2, says("say which nodes change")},
		{"an unknown node", "impact --node a --node stor --drain", 2, says(`did you mean "store"?`)},
		{"a selector that matches nothing", "impact -l disk=hdd --drain", 2, says("matches the selector disk=hdd")},
		{"an invalid selector", "impact -l =x --drain", 2, says("invalid selector")},
		{"a taint without an effect", "impact --node a --taint k=v", 2, says("it needs an effect")},
		{"a label without a value", "impact --node a --label disk", 2, says("write KEY=VALUE")},
		{"a taint that is not there to remove", "impact --node a --taint gpu-", 2, says("has the taint gpu to remove")},
		{"a label that is not there to remove", "impact --node a --label disk-", 2,
			says("has the label disk to remove")},
		{"two kinds of change", "impact --each-node --node a", 2, says("cannot be used together")},
		{"the loss of a node where there are only pools", "impact --each-node --nodes pools.yaml", 2,
			says("only pools")},
	})
}
