package rules_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/rules"
)

func TestClaimsThatShareVolumes(t *testing.T) {
	const (
		complete  = "storageComplete: true\n"
		mountOne  = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
		mountBoth = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, " +
			"{name: wal, persistentVolumeClaim: {claimName: wal}}]"
		templates = "volumeClaimTemplates: [{metadata: {name: data}, " +
			"spec: &s {storageClassName: local, resources: {requests: {storage: 1Gi}}}}, " +
			"{metadata: {name: wal}, spec: *s}]\n"
	)
	// disks gives a local volume to each node that it names.
	disks := func(nodes ...string) string {
		text := twoNodes + "\n---" + class("local", "kubernetes.io/no-provisioner", "")
		for i, node := range nodes {
			text += localVolume(strings.Repeat("v", i+1), node, "")
		}
		return text
	}
	data := claim("storageClassName: local")
	both := data + strings.Replace(data, "name: data", "name: wal", 1)
	check(t, []scenario{
		{"two claims cannot have one volume", complete + disks("a"), both + pod(mountBoth),
			"error unbound-volume app", "data and wal need a volume each"},
		{"nor volumes on two nodes", complete + disks("a", "b"), both + pod(mountBoth),
			"error volume-node-conflict app", "too few of them"},
		{"unless a volume is left out", disks("a", "b"), both + pod(mountBoth), "warning volume-node-conflict app",
			"storageComplete"},
		{"two volumes on a node will do", complete + disks("a", "b", "b"), both + pod(mountBoth), "", ""},
		{"a claim that is mounted twice needs one", complete + disks("a"),
			data + pod(strings.Replace(mountBoth, "claimName: wal", "claimName: data", 1)), "", ""},
		{"each replica takes two", complete + disks("a", "a", "a", "b"),
			controller("StatefulSet", "app", templates+"replicas: 2"), tooMany, "more than 1 of"},
		{"and is content with two", complete + disks("a", "a", "b", "b"),
			controller("StatefulSet", "app", templates+"replicas: 2"), "", ""},
		{"a shared claim keeps replicas on one node", complete + disks("a", "b"),
			data + replicas("2", mountOne, hostPort), tooMany, "share the claim data"},
		{"where they may well fit", complete + disks("a", "b"), data + replicas("2", mountOne), "", ""},
		{"one volume that both nodes can use is enough", complete + disks("a", "a, b"),
			data + replicas("2", mountOne, hostPort), "", ""},
		{
			"a volume may be reserved for a namespace that is filled in later",
			complete + disks() + localVolume("v", "a", "claimRef: {namespace: '${NS}', name: data},"),
			data + pod(mountOne), "", "",
		},
	})
}

func TestVolumesThatAreReserved(t *testing.T) {
	const (
		mount    = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
		template = "volumeClaimTemplates: [{metadata: {name: data}, " +
			"spec: {storageClassName: local, resources: {requests: {storage: 1Gi}}}}]\n"
	)
	nodes := "storageComplete: true" + rules.WebAndDB + "---" + class("local", "kubernetes.io/no-provisioner", "") +
		localVolume("free", "web-1", "")
	onDB := func(claim string) string {
		return nodes + localVolume("kept", "db-1", "claimRef: {namespace: default, name: "+claim+"},")
	}
	released := strings.Replace(onDB("data"), "metadata: {name: kept}",
		"metadata: {name: kept}\nstatus: {phase: Released}", 1)
	set := func(own string) string { return controller("StatefulSet", "app", template+own) }
	check(t, []scenario{
		{"a replica that is gone confines no other", onDB("data-app-5"), set(""), "", ""},
		{"ordinals may start there", onDB("data-app-5"), set("ordinals: {start: 5}"), tainted, "PersistentVolume kept"},
		{"or past it", onDB("data-app-0"), set("ordinals: {start: 1}"), "", ""},
		{"or anywhere", onDB("data-app-0"), set("ordinals: {start: '${N}'}"), "", ""},
		{"a volume tells where an undeclared claim is", onDB("data"), pod(mount), tainted, "PersistentVolume kept"},
		{"unless it is released", released, pod(mount), "", ""},
		{"and then a new claim takes another", released, claim("storageClassName: local") + pod(mount), "", ""},
	})
}

func TestAVolumesZoneLabels(t *testing.T) {
	const (
		zone     = "topology.kubernetes.io/zone"
		oldZone  = "failure-domain.beta.kubernetes.io/zone"
		mount    = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
		conflict = "error volume-node-conflict app"
		onA      = ", nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: " +
			"kubernetes.io/hostname, operator: In, values: [a]}]}]}}"
	)
	node := func(labels string) string { return "nodes: [{name: a, labels: {" + labels + "}}]\n---" }
	volume := func(labels, more string) string {
		return "\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: v, labels: {" + labels +
			"}}, spec: {capacity: {storage: 1Gi}" + more + "}}\n---"
	}
	inX := node(zone + ": x1")
	named := claim("volumeName: v")
	check(t, []scenario{
		{"the retired label is read as its successor", inX, volume(oldZone+": x2", "") + named + pod(mount), conflict,
			""},
		{"and matches it", inX, volume(oldZone+": x2__x1", "") + named + pod(mount), "", ""},
		{"a node with no such label passes", node(""), volume(zone+": x2", "") + named + pod(mount), "", ""},
		{"labels count beside node affinity", inX, volume(zone+": x2", onA) + named + pod(mount), conflict, ""},
		{"a claim that binds at once is held to them", inX,
			volume(zone+": x2", "") + claim("storageClassName: ''") + pod(mount), conflict, ""},
		{
			"one that waits for its pod is not", inX + class("local", "kubernetes.io/no-provisioner", ""),
			volume(zone+": x2", ", storageClassName: local") + claim("storageClassName: local") + pod(mount), "", "",
		},
		{"nor is a pod that skips the scheduler", inX, volume(zone+": x2", "") + named + pod(mount, "nodeName: a"),
			"", ""},
	})
}

func TestPodsThatCanBePackedHaveNoShortage(t *testing.T) {
	generator := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // The seed keeps the test the same.
	var scenarios []scenario
	for round := range 60 {
		s := scenario{name: strconv.Itoa(round), nodes: "nodes:"}
		for node := range 1 + generator.IntN(4) {
			left := 1 + generator.IntN(9)
			s.nodes += fmt.Sprintf("\n  - {name: n%d, capacity: {cpu: %d}}", node, left)
			for left > 0 {
				size := 1 + generator.IntN(left)
				s.app += controller("StatefulSet", fmt.Sprintf("s%d-%d", node, left), "",
					requests("cpu: "+strconv.Itoa(size)))
				left -= size
			}
		}
		scenarios = append(scenarios, s)
	}
	check(t, scenarios)
}

func TestWorkloadsThatShareCapacity(t *testing.T) {
	const (
		oneNode  = "nodes: [{name: a, capacity: {cpu: 4}}]"
		uneven   = "nodes: [{name: a, capacity: {cpu: 2}}, {name: b, capacity: {cpu: 16}}]"
		deadlock = "warning rollout-deadlock app"
		surge    = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
	)
	sized := func(kind, name, cpu string) string { return controller(kind, name, "", requests("cpu: "+cpu)) }
	set := func(name, cpu string) string { return sized("StatefulSet", name, cpu) }
	agent := sized("DaemonSet", "agent", "1500m")
	check(t, []scenario{
		{
			"no pod spans two nodes", twoNodes,
			set("one", "2500m") + set("two", "2500m") + set("three", "2100m") + set("small", "100m"),
			"warning overcommitted one, warning overcommitted three, warning overcommitted two",
			"have 3 pods that ask for 2100m CPU or more",
		},
		{"pods that pack exactly fit", twoNodes,
			set("one", "2500m") + set("two", "2500m") + set("three", "1500m") + set("four", "1500m"), "", ""},
		{"a Job must fit beside the long-running pods", oneNode, set("db", "3") + job("app", requests("cpu: 1500m")),
			"warning overcommitted app", "need 4500m CPU in all"},
		{"and needs it on one node", twoNodes, set("one", "3") + set("two", "3") + job("app", requests("cpu: 2")),
			"warning overcommitted app", ""},
		{"a large pod leaves the other node free", twoNodes, set("one", "3") + set("two", "2") + set("three", "2"),
			"", ""},
		{"a Pod that completes gives its place up", oneNode,
			pod("restartPolicy: Never", requests("cpu: 3")) + job("one", requests("cpu: 3")), "", ""},
		{"Jobs take turns", oneNode, set("db", "1") + job("one", requests("cpu: 3")) + job("two", requests("cpu: 3")),
			"", ""},
		{
			"a DaemonSet closes a node to replicas that keep apart", uneven,
			agent + replicas("2", requests("cpu: 1"), apart(hostname+", "+ownPods)),
			"warning overcommitted app", "only 1 of a and b",
		},
		{"a DaemonSet takes what the surge pod needs", oneNode, agent + sized("Deployment", "app", "1500m"), deadlock,
			"beside DaemonSet default/agent"},
		{"so does a workload that stays", oneNode, set("db", "2") + sized("Deployment", "app", "1500m"), deadlock,
			"5 CPU in all during the update"},
		{"a surge pod that just fits is enough", oneNode, agent + sized("Deployment", "app", "1250m"), "", ""},
		{"an update that stops a pod first needs none", oneNode,
			agent + controller("Deployment", "app", "strategy: {type: Recreate}", requests("cpu: 2")), "", ""},
		{"a DaemonSet surges beside the others", oneNode,
			agent + controller("DaemonSet", "app", surge, requests("cpu: 1500m")), deadlock, "needs two pods on a"},
	})
}
