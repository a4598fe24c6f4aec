package rules_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/rules"
)

func job(name string, lines ...string) string {
	return strings.Replace(controller("Job", name, "", lines...), "apps/v1", "batch/v1", 1)
}

func TestAdmissionThatHangsOnUnknowns(t *testing.T) {
	const (
		tolerate  = "tolerations: [{key: dedicated, operator: Exists}]"
		doubted   = "warning untolerated-taint app"
		postgres  = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: app}, spec: {affinity: {nodeSelector: {pool: db}}}}"
		role      = "selector: {matchLabels: {cnpg.io/podRole: instance}}, "
		namespace = `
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
		{"an operator may add the label", inject(role + tolerate), postgres, doubted, "may add the label cnpg.io/podRole"},
		{"that is no excuse if the toleration would not do", inject(role + "tolerations: [{key: other, operator: Exists}]"), postgres, tainted, ""},
		{"nor in another namespace", inject("namespaces: [other], " + role + tolerate), postgres, tainted, ""},
		{"a bare pod gains no label", inject(role + tolerate), pod(toDB), tainted, ""},
		{"an opt-out that is not written is not taken", inject(expression("skip, operator: DoesNotExist") + tolerate), postgres, "", ""},
		{"but the selector that it would spare proves nothing", inject(expression("skip, operator: DoesNotExist") + "nodeSelector: {a: b}, " + tolerate), postgres, "warning no-matching-node app", ""},
		{"a Job's pods carry its name", inject("selector: {matchLabels: {job-name: app}}, " + tolerate), job("app", toDB), "", ""},
		{"and no other", inject("selector: {matchLabels: {job-name: other}}, " + tolerate), job("app", toDB), tainted, ""},
		{"a Deployment's pods have a hash", inject(expression("pod-template-hash, operator: Exists") + tolerate), controller("Deployment", "app", "", toDB), "", ""},
		{"a label's value may be filled in later", inject("selector: {matchLabels: {team: data}}, " + tolerate), described("labels: {team: '${TEAM}'}"), doubted, "${TEAM}"},
		{"so may the namespace", inject("namespaces: [data-*], " + tolerate), described("namespace: '${NS}'"), doubted, "${NS}"},
		{"which may have default tolerations", rules.WebAndDB + namespace, described("namespace: '${NS}'"), doubted, "Namespace data"},
		{"a namespace that decides nothing casts no doubt", rules.WebAndDB, described("namespace: '${NS}'"), tainted, ""},
	})
}

func TestReplicasThatAreFilledInLater(t *testing.T) {
	const oneNode = "nodes: [{name: a}]"
	deployment := func(lines ...string) string { return controller("Deployment", "app", "replicas: ${R}", lines...) }
	check(t, []scenario{
		{"a place for just one is a warning", oneNode, deployment(hostPort), "warning too-many-replicas app", "${R}"},
		{"also with no rollout", oneNode, replicas("${R}", hostPort), "warning too-many-replicas app", "only 1 replica"},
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
		{"Rook has a switch", twoNodes, object(rook, "mon: {count: 3}"), tooMany, "or set spec.mon.allowMultiplePerNode: true\n"},
		{"which is not enough on the host's network", twoNodes, object(rook, "mon: {count: 3}, network: {provider: host}"), tooMany, "true and leave the host's network"},
		{
			"CloudNativePG prefers by default", twoNodes, object("postgresql.cnpg.io/v1 Cluster", "instances: 3, affinity: {podAntiAffinityType: required}"),
			tooMany, "remove spec.affinity.podAntiAffinityType",
		},
		{
			"MariaDB has a switch", twoNodes, object("k8s.mariadb.com/v1alpha1 MariaDB", "replicas: 3, affinity: {antiAffinityEnabled: true}"),
			tooMany, "set spec.affinity.antiAffinityEnabled: false",
		},
	})
}
