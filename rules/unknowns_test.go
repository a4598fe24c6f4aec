package rules_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/rules"
)

func job(name string, lines ...string) string {
	return strings.Replace(controller("Job", name, "", lines...), "apps/v1", "batch/v1", 1)
}

func TestAdmissionThatDependsOnUnknowns(t *testing.T) {
	const (
		tolerate  = "tolerations: [{key: dedicated, operator: Exists}]"
		uncertain = "warning untolerated-taint app"
		postgres  = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: app}, " +
			"spec: {affinity: {nodeSelector: {pool: db}}}}"
		role      = "selector: {matchLabels: {cnpg.io/podRole: instance}}, "
		annotated = `
admission: {podTolerationRestriction: true}
---
apiVersion: v1
kind: Namespace
metadata:
  name: data
  annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[{"key": "dedicated", "operator": "Exists"}]'}`
	)
	inject := func(fields string) string { return rules.WebAndDB + "admission: {inject: [{" + fields + "}]}" }
	expression := func(e string) string { return "selector: {matchExpressions: [{key: " + e + "}]}, " }
	described := func(fields string) string {
		return strings.Replace(pod(toDB), "{name: app}", "{name: app, "+fields+"}", 1)
	}
	check(t, []scenario{
		{"an operator may add the label", inject(role + tolerate), postgres, uncertain,
			"may add the label cnpg.io/podRole"},
		{"that is no excuse if the toleration would not do",
			inject(role + "tolerations: [{key: other, operator: Exists}]"), postgres, tainted, ""},
		{"nor in another namespace", inject("namespaces: [other], " + role + tolerate), postgres, tainted, ""},
		{"a bare pod gains no label", inject(role + tolerate), pod(toDB), tainted, ""},
		{"an opt-out that is not written is not taken", inject(expression("skip, operator: DoesNotExist") + tolerate),
			postgres, "", ""},
		{"but the selector that it would replace proves nothing",
			inject(expression("skip, operator: DoesNotExist") + "nodeSelector: {a: b}, " + tolerate), postgres,
			"warning no-matching-node app", ""},
		{"a Job's pods carry its name", inject("selector: {matchLabels: {job-name: app}}, " + tolerate),
			job("app", toDB), "", ""},
		{"and no other", inject("selector: {matchLabels: {job-name: other}}, " + tolerate), job("app", toDB), tainted,
			""},
		{"a Deployment's pods have a hash", inject(expression("pod-template-hash, operator: Exists") + tolerate),
			controller("Deployment", "app", "", toDB), "", ""},
		{"a label's value may be filled in later", inject("selector: {matchLabels: {team: data}}, " + tolerate),
			described("labels: {team: '${TEAM}'}"), uncertain, "${TEAM}"},
		{"so may the namespace", inject("namespaces: [data-*], " + tolerate), described("namespace: '${NS}'"),
			uncertain, "${NS}"},
		{"which may have default tolerations", rules.WebAndDB + annotated, described("namespace: '${NS}'"), uncertain,
			"Namespace data"},
		{"a namespace that decides nothing adds no uncertainty", rules.WebAndDB, described("namespace: '${NS}'"), tainted,
			""},
	})
}

// namespace declares the default namespace, with one of the scheduler's annotations if a name is given.
func namespace(annotation, value string) string {
	if annotation != "" {
		annotation = "scheduler.alpha.kubernetes.io/" + annotation + ": '" + value + "'"
	}
	return "\n{apiVersion: v1, kind: Namespace, metadata: {name: default, annotations: {" + annotation + "}}}\n---"
}

const withPlugins = rules.WebAndDB + "admission: {podNodeSelector: true, podTolerationRestriction: true}\n---"

func TestPlaceholdersBesideThePod(t *testing.T) {
	const (
		complete = "storageComplete: true" + rules.WebAndDB + "---"
		mount    = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"
		kata     = "runtimeClassName: kata"
	)
	runtime := func(scheduling string) string {
		return "\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, " +
			"handler: kata, scheduling: {" + scheduling + "}}\n---"
	}
	check(t, []scenario{
		{"in a RuntimeClass's selector", rules.WebAndDB, runtime("nodeSelector: {pool: '${P}'}") + pod(kata),
			"warning no-matching-node app", "${P}"},
		{"which may come to agree with the pod's", rules.WebAndDB,
			runtime("nodeSelector: {pool: '${P}'}") + pod(kata, "nodeSelector: {pool: web}"), "", ""},
		{"in its toleration", rules.WebAndDB, runtime("tolerations: [{key: '${K}', operator: Exists}]") +
			pod(kata, toDB), "warning untolerated-taint app", "${K}"},
		{"which no value can fix", rules.WebAndDB,
			runtime("tolerations: [{key: other, value: '${V}'}]") + pod(kata, toDB), tainted, ""},
		{"in a Namespace's selector", withPlugins, namespace("node-selector", "pool=${P}") + pod(),
			"warning no-matching-node app", "${P}"},
		{"for all its tolerations", withPlugins, namespace("defaultTolerations", "${ALL}") + pod(toDB),
			"warning untolerated-taint app", "${ALL}"},
		{"for its whitelist", withPlugins, namespace("tolerationsWhitelist", "${ALL}") + pod(), "", ""},
		{"for a class's name", complete, class("'${SC}'", "ebs", "") + claim("storageClassName: gp3") + pod(mount),
			"warning unbound-volume app", "${SC}"},
		{
			"for a volume's class", complete, strings.Replace(localVolume("v", "web-1", ""), "Name: local",
				"Name: '${SC}'", 1) + claim("storageClassName: local") + pod(mount),
			"warning unbound-volume app", "${SC}",
		},
	})
}

func TestObjectsThatAreDeclaredTwice(t *testing.T) {
	tolerant := withPlugins + namespace("defaultTolerations", `[{"operator": "Exists"}]`)
	large := controller("StatefulSet", "app", "", requests("cpu: 3"))
	check(t, []scenario{
		{"a bare Namespace keeps the cluster's annotations", tolerant, namespace("", "") + pod(toDB), "", ""},
		{"one that it writes wins", tolerant, namespace("defaultTolerations", "[]") + pod(toDB), tainted, ""},
		{
			"a class stays the default", "storageComplete: true" + rules.WebAndDB + "---" +
				class("gp3", "ebs", "storageclass.kubernetes.io/is-default-class: 'true'"),
			class("gp3", "ebs", "") + claim("") +
				pod("volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"), "", "",
		},
		{"a workload does not compete with itself", "nodes: [{name: a, capacity: {cpu: 4}}]", large + large, "", ""},
	})
}

func TestADaemonSetsPendingPods(t *testing.T) {
	const (
		gap      = "warning daemonset-gap app"
		selector = "\nadmission: {podNodeSelector: true}\n---"
	)
	onA := namespace("node-selector", hostname+"=a")
	check(t, []scenario{
		{"a selector from admission comes too late", twoNodes + selector + onA, controller("DaemonSet", "app", ""),
			gap, "its pods for b stay Pending"},
		{"its own selector does not", twoNodes + selector + onA,
			controller("DaemonSet", "app", "", "nodeSelector: {"+hostname+": a}"), "", ""},
		{
			"a local volume serves one node", twoNodes, localVolume("v", "a", "") + claim("storageClassName: local") +
				controller("DaemonSet", "app", "",
					"volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"), gap, "which b cannot use",
		},
	})
}

func TestReplicasThatAreFilledInLater(t *testing.T) {
	const oneNode = "nodes: [{name: a}]"
	deployment := func(lines ...string) string { return controller("Deployment", "app", "replicas: ${R}", lines...) }
	check(t, []scenario{
		{"a place for just one is a warning", oneNode, deployment(hostPort), "warning too-many-replicas app", "${R}"},
		{"also with no rollout", oneNode, replicas("${R}", hostPort), "warning too-many-replicas app",
			"only 1 replica"},
		{"a place for more raises nothing", twoNodes, deployment(hostPort), "", ""},
		{"a taint is an error for any number", rules.WebAndDB, deployment(toDB), tainted, ""},
	})
}

func TestAnOperatorsOwnAntiAffinity(t *testing.T) {
	object := func(kind, spec string) string {
		apiVersion, kind, _ := strings.Cut(kind, " ")
		return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: app}, spec: {" + spec + "}}"
	}
	const rook = "ceph.rook.io/v1 CephCluster"
	check(t, []scenario{
		{"Rook has a switch", twoNodes, object(rook, "mon: {count: 3}"), tooMany,
			"or set spec.mon.allowMultiplePerNode: true\n"},
		{"which is not enough on the host's network", twoNodes,
			object(rook, "mon: {count: 3}, network: {provider: host}"), tooMany, "true and leave the host's network"},
		{
			"CloudNativePG prefers by default", twoNodes,
			object("postgresql.cnpg.io/v1 Cluster", "instances: 3, affinity: {podAntiAffinityType: required}"),
			tooMany, "remove spec.affinity.podAntiAffinityType",
		},
		{
			"MariaDB has a switch", twoNodes,
			object("k8s.mariadb.com/v1alpha1 MariaDB", "replicas: 3, affinity: {antiAffinityEnabled: true}"),
			tooMany, "set spec.affinity.antiAffinityEnabled: false",
		},
	})
}
