package rules_test

import (
	"fmt"
	"testing"
)

// object writes a manifest in flow style. The fields follow its metadata.
func object(apiVersion, kind, name, fields string) string {
	return fmt.Sprintf("\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n---", apiVersion, kind, name, fields)
}

func statefulSet(name string, count int, lines ...string) string {
	return controller("StatefulSet", name, fmt.Sprint("replicas: ", count), lines...)
}

func priorityClass(name string, value int) string {
	return object("scheduling.k8s.io/v1", "PriorityClass", name, fmt.Sprint("value: ", value))
}

func quota(spec string) string { return object("v1", "ResourceQuota", "team", "spec: {"+spec+"}") }

func autoscaler(kind, fields string) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", "app",
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: "+kind+", name: app}, "+fields+"}")
}

func namedClaim(name, mode string) string {
	return object("v1", "PersistentVolumeClaim", name,
		"spec: {accessModes: ["+mode+"], resources: {requests: {storage: 1Gi}}}")
}

func mounts(claim string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + claim + "}}]"
}

func podTerm(kind, key, app string) string {
	return "affinity: {" + kind + ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + key +
		", labelSelector: {matchLabels: {app: " + app + "}}}]}}"
}

func beside(app string) string { return podTerm("podAffinity", hostname, app) }

func avoiding(app string) string { return podTerm("podAntiAffinity", hostname, app) }

const (
	oneTainted = "nodes: [{name: a, labels: {zone: x}}, {name: b, labels: {zone: x, db: 'yes'}, taints: [db:NoSchedule]}]"
	onTainted  = "nodeSelector: {db: 'yes'}"
	tolerant   = "tolerations: [{key: db, effect: NoSchedule}]"
)

func TestPriorityClasses(t *testing.T) {
	const missing = "missing-priority-class app"
	urgent := pod("priorityClassName: urgent")
	check(t, []scenario{
		{"a class may be made elsewhere", twoNodes, urgent, "", ""},
		{"other classes suggest that it is missing", twoNodes, urgent + priorityClass("low", 1), "warning " + missing,
			"the declared ones are low"},
		{"a complete inventory proves it", complete + twoNodes, urgent, "error " + missing, "no PriorityClass urgent"},
		{"a near miss is named", complete + twoNodes, urgent + priorityClass("urgnet", 1), "error " + missing,
			"write urgnet"},
		{"a declared class serves", complete + twoNodes, urgent + priorityClass("urgent", 1), "", ""},
		{"a system class needs no declaration", complete + twoNodes, pod("priorityClassName: system-node-critical"), "", ""},
		{"no other class starts with system-", twoNodes, pod("priorityClassName: system-critical"), "error " + missing,
			"own two classes"},
		{"a placeholder may name any class", complete + twoNodes, pod("priorityClassName: ${CLASS}"), "", ""},
	})
}

func TestQuotas(t *testing.T) {
	const refused = "error exceeds-quota app"
	oneCPU := requests("cpu: 1")
	check(t, []scenario{
		{"equal passes", twoNodes, quota("hard: {cpu: 2}") + statefulSet("app", 2, oneCPU), "", ""},
		{"the replicas are too many", twoNodes, quota("hard: {cpu: 2}") + statefulSet("app", 3, oneCPU), refused,
			"more than 2 of its 3 pods"},
		{"pods are counted", twoNodes, quota("hard: {pods: 1}") + statefulSet("app", 2), refused, "limits pods to 1"},
		{"an amount must be stated", twoNodes, quota("hard: {limits.memory: 1Gi}") + pod(oneCPU), refused,
			"every container must state it"},
		{"a placeholder may state it", twoNodes, quota("hard: {cpu: 1}") + pod(requests("cpu: '${CPU}'")),
			"warning exceeds-quota app", "filled in later"},
		{"a policy may generate the default", twoNodes, quota("hard: {cpu: 1}") + pod() +
			object("kyverno.io/v1", "ClusterPolicy", "p", "spec: {rules: [{generate: {kind: LimitRange}}]}"),
			"warning exceeds-quota app", "may make a LimitRange"},
		{"a placeholder may be the deadline", twoNodes,
			quota("hard: {pods: 0}, scopes: [NotTerminating]") + pod("activeDeadlineSeconds: ${T}"), "", ""},
		{"a pod out of scope is free", twoNodes, quota("hard: {pods: 0}, scopes: [BestEffort]") + pod(oneCPU), "", ""},
		{"a sum warns each workload", twoNodes,
			quota("hard: {cpu: 3}") + statefulSet("app", 2, oneCPU) + statefulSet("db", 2, oneCPU),
			"warning exceeds-quota app, warning exceeds-quota db", "together with StatefulSet default/db"},
		{"a full quota stalls an update", twoNodes, quota("hard: {cpu: 1}") + controller("Deployment", "app", "", oneCPU),
			"warning rollout-deadlock app", "cannot fit an update"},
		{"a full count of ReplicaSets does too, whatever the strategy", twoNodes,
			quota("hard: {count/replicasets.apps: 1}") + controller("Deployment", "app", "strategy: {type: Recreate}"),
			"warning rollout-deadlock app", "a further ReplicaSet"},
		{"GKE wants a quota for a system class", "provider: gke\n" + twoNodes,
			pod("priorityClassName: system-node-critical"), "warning exceeds-quota app", "scopeName: PriorityClass"},
	})
}

func TestPodAffinityToOtherWorkloads(t *testing.T) {
	const unmet = "unmet-pod-affinity app"
	db := statefulSet("db", 1, onTainted, tolerant)
	check(t, []scenario{
		{"a target in reach serves", complete + oneTainted, db + pod(beside("db"), tolerant), "", ""},
		{"a target on a tainted node does not", complete + oneTainted, db + pod(beside("db")), "error " + unmet,
			"has the taint db:NoSchedule"},
		{"its zone does", complete + oneTainted, db + pod(podTerm("podAffinity", "zone", "db")), "", ""},
		{"an absent target may exist", oneTainted, pod(beside("db")), "warning " + unmet, "does not say complete"},
		{"a target with no replica never runs", complete + twoNodes, statefulSet("db", 0) + pod(beside("db")),
			"error " + unmet, "never has one"},
		{"two workloads wait for each other", complete + twoNodes,
			statefulSet("app", 1, beside("db")) + statefulSet("db", 1, beside("app")),
			"error " + unmet + ", error unmet-pod-affinity db", ""},
		{"an operator may make the target", complete + twoNodes,
			object("example.com/v1", "Cache", "main", "spec: {}") + pod(beside("db")), "warning " + unmet,
			"the operator of Cache main"},
		{"a policy may add the label", complete + twoNodes, pod(beside("db")) +
			object("mutations.gatekeeper.sh/v1", "Assign", "p", "spec: {location: spec.template.metadata.labels.app}"),
			"warning " + unmet, "may add the label app"},
		{"anti-affinity binds both ways", "nodes: [{name: a}]", statefulSet("app", 1, avoiding("db")) + statefulSet("db", 1),
			"warning " + unmet + ", warning unmet-pod-affinity db", "order of arrival"},
		{"replicas spread over every node", twoNodes, statefulSet("app", 1, avoiding("db")) + statefulSet("db", 2),
			"warning " + unmet, "the same places on a and b"},
		{"a DaemonSet needs a target on each node", complete + twoNodes,
			controller("DaemonSet", "app", "", beside("db")) + statefulSet("db", 1), "error " + unmet, "1 of its 2 pods"},
		{"a second node settles it", twoNodes, statefulSet("app", 1, avoiding("db")) + statefulSet("db", 1), "", ""},
	})
}

func TestSharedClaims(t *testing.T) {
	const conflict = "shared-volume-conflict app"
	exclusive := namedClaim("data", "ReadWriteOncePod")
	withDriver := func(name string) string {
		return class("fast", name, `storageclass.kubernetes.io/is-default-class: "true"`) +
			namedClaim("data", "ReadWriteOnce")
	}
	data := mounts("data")
	check(t, []scenario{
		{"a DaemonSet cannot share an exclusive claim", twoNodes, exclusive + controller("DaemonSet", "app", "", data),
			"error " + conflict, "more than 1 of its nodes"},
		{"two workloads take turns", twoNodes, exclusive + statefulSet("app", 1, data) + statefulSet("db", 1, data),
			"warning " + conflict + ", warning shared-volume-conflict db", "also used by"},
		{"replicas may get two nodes for one disk", twoNodes, withDriver("ebs.csi.aws.com") + statefulSet("app", 2, data),
			"warning " + conflict, "nothing keeps them on one node"},
		{"an unknown driver may allow that", twoNodes, withDriver("example.com") + statefulSet("app", 2, data), "", ""},
		{"a share is never attached", twoNodes, withDriver("nfs.csi.k8s.io") + statefulSet("app", 2, data, avoiding("app")),
			"", ""},
		{"an update may leave the disk behind", twoNodes,
			withDriver("ebs.csi.aws.com") + controller("Deployment", "app", "", data), "warning rollout-deadlock app",
			"attaches to one node"},
		{"on one node it cannot", "nodes: [{name: a}]",
			withDriver("ebs.csi.aws.com") + controller("Deployment", "app", "", data), "", ""},
		{"a policy may give a claim its class", complete + twoNodes, namedClaim("data", "ReadWriteOnce") + pod(data) +
			object("kyverno.io/v1", "ClusterPolicy", "p",
				"spec: {rules: [{mutate: {patchStrategicMerge: {spec: {storageClassName: fast}}}}]}"),
			"warning unbound-volume app", "another class"},
		{"a claim may be made by hand", twoNodes, namedClaim("logs", "ReadWriteOnce") + pod(data), "", ""},
		{"an unused claim of nearly that name is a sign", twoNodes, namedClaim("data-v2", "ReadWriteOnce") + pod(data),
			"warning unbound-volume app", "write data-v2"},
		{"a complete inventory proves its absence", complete + twoNodes, pod(data), "error unbound-volume app", ""},
		{"unless an operator may make it", complete + twoNodes,
			object("example.com/v1", "Restore", "main", "spec: {}") + pod(data), "", ""},
	})
}

func TestResourceClaims(t *testing.T) {
	const api = "resource.k8s.io/v1"
	user := pod("resourceClaims: [{name: gpu, resourceClaimName: gpu}]")
	claim := object(api, "ResourceClaim", "gpu",
		"spec: {devices: {requests: [{name: gpu, firstAvailable: [{deviceClassName: big}, {deviceClassName: small}]}]}}")
	big := object(api, "DeviceClass", "big", "spec: {}")
	check(t, []scenario{
		{"the claim may be made elsewhere", twoNodes, user, "", ""},
		{"the claim is absent", complete + twoNodes, user, "error unmet-resource-claim app", "no ResourceClaim gpu"},
		{"a last choice needs its class too", complete + twoNodes, user + claim + big, "error unmet-resource-claim app",
			"no DeviceClass small"},
		{"all are declared", complete + twoNodes, user + claim + big + object(api, "DeviceClass", "small", "spec: {}"),
			"", ""},
		{"a container uses a claim that the pod lacks", twoNodes,
			pod("containers: [{name: c, image: app, resources: {claims: [{name: gpu}]}}]"), "error invalid-pod-spec app",
			"do not list"},
	})
}

func TestAutoscalersAndHostPorts(t *testing.T) {
	check(t, []scenario{
		{"the maximum does not fit", twoNodes, autoscaler("StatefulSet", "maxReplicas: 3") + statefulSet("app", 1, hostPort),
			"warning autoscaler-headroom app", "lower the maximum to 2"},
		{"a quota limits it too", twoNodes,
			autoscaler("StatefulSet", "maxReplicas: 3") + quota("hard: {pods: 2}") + statefulSet("app", 1),
			"warning autoscaler-headroom app", "raise the quota"},
		{"the range replaces the replicas", twoNodes,
			autoscaler("StatefulSet", "maxReplicas: 2") + statefulSet("app", 5, hostPort), "", ""},
		{"workloads outnumber the nodes", twoNodes, statefulSet("app", 2, hostPort) + statefulSet("db", 1, hostPort),
			"warning host-port-conflict app, warning host-port-conflict db", "also needed by StatefulSet default/db"},
		{"the replicas that fit hold the port, though others never run", twoNodes,
			statefulSet("app", 1, hostPort) + statefulSet("db", 3, hostPort),
			"error too-many-replicas db, warning host-port-conflict app", ""},
		{"an exact fit stalls an update", twoNodes,
			controller("Deployment", "app", "", hostPort) + statefulSet("db", 1, hostPort), "warning rollout-deadlock app",
			"also needed by StatefulSet default/db"},
	})
}
