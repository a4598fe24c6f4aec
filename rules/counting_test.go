package rules_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/rules"
)

const (
	hostname = "kubernetes.io/hostname"
	ownPods  = "labelSelector: {matchLabels: {app: app}}"
	hostPort = "containers: [{name: c, image: app, ports: [{containerPort: 80, hostPort: 80}]}]"
	twoNodes = "nodes: [{name: a, capacity: {cpu: 4}}, {name: b, capacity: {cpu: 4}}]"
	tooMany  = "error too-many-replicas app"
)

func apart(term string) string {
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + term +
		"}]}}"
}

// spread takes each constraint's topology key, and any further fields after it.
func spread(constraints ...string) string {
	for i, c := range constraints {
		constraints[i] = "{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + ownPods + ", topologyKey: " + c + "}"
	}
	return "topologySpreadConstraints: [" + strings.Join(constraints, ", ") + "]"
}

func replicas(n string, lines ...string) string {
	return controller("StatefulSet", "app", "replicas: "+n, lines...)
}

func TestReplicas(t *testing.T) {
	const (
		lopsided = "nodes: [{name: a, labels: {zone: a}}, {name: b, labels: &b {zone: b}}, " +
			"{name: c, labels: *b}, {name: d, labels: *b}]"
		closedZone = "nodes: [{name: a, labels: {zone: a}}, {name: b, labels: {zone: b}, taints: [x:NoSchedule]}]"
	)
	check(t, []scenario{
		{"a Job's pods can run in waves", twoNodes,
			strings.Replace(controller("Job", "app", "parallelism: 3", hostPort), "apps/v1", "batch/v1", 1), "", ""},
		{"anti-affinity to another namespace sets no bound", twoNodes,
			replicas("3", apart(hostname+", namespaces: [other], "+ownPods)), "", ""},
		{"anti-affinity to every namespace does", twoNodes,
			replicas("3", apart(hostname+", namespaceSelector: {}, "+ownPods)), tooMany, "more than 2 of"},
		{"a key that differs from pod to pod sets no bound", twoNodes,
			replicas("3", apart(hostname+", matchLabelKeys: [apps.kubernetes.io/pod-index], "+ownPods)), "", ""},
		{"mismatchLabelKeys leaves the pod's own kind out", twoNodes,
			replicas("3", apart(hostname+", mismatchLabelKeys: [app], labelSelector: {}")), "", ""},
		{"a node's pods are a limit", "nodes: [{name: a, capacity: {pods: 2}}]", replicas("3"), tooMany, "1 pod slot"},
		{"nodeName still needs capacity", twoNodes, replicas("2", "nodeName: a", requests("cpu: 3")), tooMany, ""},
		{"too few domains hold each to maxSkew", twoNodes, replicas("3", spread(hostname+", minDomains: 3")), tooMany,
			"lower minDomains"},
		{"a pool can grow to minDomains", "pools: [{name: p}]", replicas("9", spread(hostname+", minDomains: 3")), "",
			""},
		{"a capped pool cannot", "pools: [{name: p, maxNodes: 2}]", replicas("3", spread(hostname+", minDomains: 3")),
			tooMany, ""},
		{"a tainted pool is a domain only while it has a node",
			"nodes: [{name: a}]\npools: [{name: p, taints: [x:NoSchedule]}]", replicas("3", spread(hostname)),
			"warning too-many-replicas app", "only while it has a node"},
		{"a pool can fill the zone of a tainted node", closedZone + "\npools: [{name: p, labels: {zone: [b]}}]",
			replicas("5", spread("zone")), "", ""},
		{"a pool in any zone can too", closedZone + "\npools: [{name: p, labels: {zone: '*'}}]",
			replicas("5", spread("zone")), "", ""},
		{"a node that may not match the selector is no sure domain", closedZone,
			replicas("3", spread("zone"), "nodeSelector: {kubernetes.io/arch: amd64}"), "", ""},
		{"nodeAffinityPolicy: Ignore counts unselected nodes", lopsided,
			replicas("2", spread("zone, nodeAffinityPolicy: Ignore"), "nodeSelector: {zone: a}"), tooMany,
			"nodeAffinityPolicy: Honor"},
		{"a full zone holds the others back", lopsided, replicas("4", spread("zone"), hostPort), tooMany,
			"more than 3 of"},
		{"spread over hosts and zones can contradict each other", lopsided, replicas("6", spread("zone", hostname)),
			tooMany, "more than 5 of"},
		{"five fit that way", lopsided, replicas("5", spread("zone", hostname)), "", ""},
		{
			"affinity keeps the replicas on one node", twoNodes,
			replicas("2", requests("cpu: 3"), strings.Replace(apart(hostname+", "+ownPods), "podAnti", "pod", 1)),
			tooMany, "keeps all pods in one",
		},
		{
			"another workload's pods may fill the empty domain", closedZone,
			replicas("3", spread("zone")) +
				strings.Replace(controller("Deployment", "app", "", "tolerations: [{operator: Exists}]"),
					"{name: app}", "{name: other}", 1),
			"warning too-many-replicas app", "another workload's pods",
		},
		{"pods that keep to one zone cannot spread over zones", lopsided, replicas("2", spread("zone"),
			strings.Replace(apart("zone, "+ownPods), "podAnti", "pod", 1)), tooMany, "more than 1 of"},
		{"a Deployment's pods have no index to tell them apart", twoNodes, controller("Deployment", "app",
			"replicas: 3", apart(hostname+", matchLabelKeys: [apps.kubernetes.io/pod-index], "+ownPods)), tooMany, ""},
		{
			"a spread whose selector ends up empty counts no pods", twoNodes,
			replicas("3", strings.Replace(spread(hostname+", minDomains: 3, matchLabelKeys: [absent]"), ownPods,
				"labelSelector: {}", 1)), "", "",
		},
		{"a huge number of replicas is counted at once", lopsided, replicas("2000000000", spread("zone", hostname)),
			tooMany, "more than 5 of"},
	})
}

func TestRollouts(t *testing.T) {
	const deadlock = "warning rollout-deadlock app"
	deployment := func(own string, lines ...string) string {
		return controller("Deployment", "app", "replicas: 2\n"+own, lines...)
	}
	const surge = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"
	check(t, []scenario{
		{"a host port leaves no node for the surge pod", twoNodes, deployment("", hostPort), deadlock, "host port 80/TCP"},
		{"one pod may be unavailable", twoNodes,
			deployment("strategy: {rollingUpdate: {maxUnavailable: 1}}", hostPort), "", ""},
		{"with no surge an old pod goes first", twoNodes,
			deployment("strategy: {rollingUpdate: {maxSurge: 0}}", hostPort), "", ""},
		{"revisions that ignore each other can share a node", twoNodes,
			deployment("", apart(hostname+", matchLabelKeys: [pod-template-hash], "+ownPods)), "", ""},
		{"a DaemonSet cannot surge past its host port", twoNodes, controller("DaemonSet", "app", surge, hostPort),
			deadlock, "maxSurge"},
		{"a small DaemonSet can surge", twoNodes, controller("DaemonSet", "app", surge, requests("cpu: 2")), "", ""},
	})
}

func TestWorkloadsThatShareNodes(t *testing.T) {
	const onA, onB = "nodeSelector: {kubernetes.io/hostname: a}", "nodeSelector: {kubernetes.io/hostname: b}"
	daemon := func(name string, lines ...string) string { return controller("DaemonSet", name, "", lines...) }
	set := func(name string, lines ...string) string { return controller("StatefulSet", name, "", lines...) }
	check(t, []scenario{
		{"a port that is free on one node is enough", twoNodes, daemon("agent", hostPort, onA) + pod(hostPort), "", ""},
		{"two DaemonSets can hold the port between them", twoNodes, daemon("one", hostPort, onA) +
			daemon("two", hostPort, onB) + pod(hostPort),
			"warning host-port-conflict app, warning host-port-conflict one, warning host-port-conflict two", ""},
		{"two DaemonSets conflict on one shared node", twoNodes,
			daemon("two", hostPort) + daemon("one", hostPort, onA),
			"warning host-port-conflict one, warning host-port-conflict two", "taken on a"},
		{
			"DaemonSets for different architectures do not meet", twoNodes,
			daemon("amd", hostPort, "nodeSelector: {kubernetes.io/arch: amd64}") +
				daemon("arm", hostPort, "nodeSelector: {kubernetes.io/arch: arm64}"), "", "",
		},
		{
			"workloads on one node must fit together", twoNodes,
			set("one", onA, requests("cpu: 3")) + set("two", onA, requests("cpu: 2")),
			"warning overcommitted one, warning overcommitted two", "need 5 CPU in all",
		},
		{"a workload that can go elsewhere competes with nobody", twoNodes,
			set("one", onA, requests("cpu: 3")) + set("two", requests("cpu: 2")), "", ""},
		{
			"pinned workloads leave too little for one that can go anywhere", twoNodes,
			set("one", onA, requests("cpu: 3")) + set("two", onB, requests("cpu: 3")) +
				set("free", requests("cpu: 3")),
			"warning overcommitted free, warning overcommitted one, warning overcommitted two", "",
		},
		{"each scarce resource has its own competitors", "nodes: [{name: a, capacity: {cpu: 1, memory: 1Gi}}]",
			set("a", requests("cpu: 1")) + set("b", requests("cpu: 1")) +
				set("c", requests("memory: 1Gi")) + set("d", requests("memory: 1Gi")),
			"warning overcommitted a, warning overcommitted b, warning overcommitted c, warning overcommitted d", ""},
		{"a DaemonSet takes a replica's place", twoNodes, daemon("agent", requests("cpu: 1")) +
			replicas("4", requests("cpu: 2")), "warning overcommitted agent, warning overcommitted app",
			"enough for 2 of its 4"},
		{
			"DaemonSets can compete with each other", twoNodes,
			daemon("one", requests("cpu: 3")) + daemon("two", requests("cpu: 2")),
			"warning overcommitted one, warning overcommitted two", "",
		},
		{
			"in a dump of a cluster, a DaemonSet's own pod is no competitor", twoNodes,
			daemon("agent", hostPort) + strings.Replace(pod(hostPort, "nodeName: a"), "{name: app}",
				"{name: app, ownerReferences: [{kind: DaemonSet}]}", 1), "", "",
		},
		{"a pool with no limit never runs out", "pools: [{name: p, capacity: {cpu: 4}}]",
			set("one", requests("cpu: 3")) + set("two", requests("cpu: 3")), "", ""},
	})
}

func TestOtherWarnings(t *testing.T) {
	const (
		evicting = "nodes: [{name: a, taints: [k:NoExecute]}"
		briefly  = "tolerations: [{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]"
	)
	prefer := func(pools ...string) string {
		for i, pool := range pools {
			pools[i] = "{weight: 1, preference: {matchExpressions: [{key: pool, operator: In, values: [" + pool +
				"]}]}}"
		}
		return "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [" +
			strings.Join(pools, ", ") + "]}}"
	}
	check(t, []scenario{
		{"a DaemonSet can be too large for some nodes", "nodes: [{name: a}, {name: b, capacity: {cpu: 1}}]",
			controller("DaemonSet", "app", "", requests("cpu: 2")), "warning daemonset-gap app", "b has only 1 CPU"},
		{"a node that is not ready is no gap", "nodes: [{name: a}, {name: b, ready: false}]",
			controller("DaemonSet", "app", ""), "", ""},
		{
			"a control-plane node is known by its label too",
			"nodes: [{name: a}, {name: b, labels: {node-role.kubernetes.io/control-plane: 'true'}, " +
				"taints: [CriticalAddonsOnly=true:NoExecute]}]",
			controller("DaemonSet", "app", ""), "", "",
		},
		{"a time limit is harmless beside an untainted node", evicting + ", {name: b}]", pod(briefly), "", ""},
		{"a time limit on a transient taint is what it is for",
			"nodes: [{name: a, taints: [node.kubernetes.io/unreachable:NoExecute]}]",
			pod(strings.Replace(briefly, "key: k", "key: node.kubernetes.io/unreachable", 1)), "", ""},
		{"one reachable preference is enough", rules.WebAndDB, pod(prefer("db", "web")), "", ""},
		{"a preference for no node at all is not about taints", rules.WebAndDB, pod(prefer("gone")), "", ""},
		{"a pool can hold two systems", "pools: [{name: p, labels: {kubernetes.io/os: [linux, windows]}}]", pod(),
			"warning mixed-os app", "pool p runs windows"},
		{"a selector settles the pool's system", "pools: [{name: p, labels: {kubernetes.io/os: [linux, windows]}}]",
			pod("nodeSelector: {kubernetes.io/os: linux}"), "", ""},
	})
	const pools = rules.WebAndDB + "  - {name: gpu-1, taints: [dedicated=gpu:NoSchedule]}"
	check(t, []scenario{
		{"a selector makes a broad toleration harmless", pools,
			pod(toDB, "tolerations: [{key: dedicated, operator: Exists}]"), "", ""},
		{"a blanket toleration is broad", pools, pod("tolerations: [{operator: Exists}]"),
			"warning broad-toleration app", ""},
		{"a DaemonSet may tolerate everything", pools,
			controller("DaemonSet", "app", "", "tolerations: [{operator: Exists}]"), "", ""},
		{"a preference sends the pod to its pool", pools,
			pod("tolerations: [{key: dedicated, value: db}]", prefer("db")), "", ""},
	}, "broad-toleration", "tolerates-without-selecting")
}
