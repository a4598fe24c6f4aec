package rules_test

import "testing"

func TestWhatMayChangeAPodBeforeItIsScheduled(t *testing.T) {
	const proof, uncertain = "error untolerated-taint app", "warning untolerated-taint app"
	kyverno := func(resources, patch string) string {
		return object("kyverno.io/v1", "ClusterPolicy", "p", "spec: {rules: [{match: {any: [{resources: {"+resources+
			"}}]}, mutate: {patchStrategicMerge: {spec: {"+patch+"}}}}]}")
	}
	assign := object("mutations.gatekeeper.sh/v1", "Assign", "p",
		"spec: {applyTo: [{kinds: [Pod]}], location: spec.tolerations}")
	const api = "admissionregistration.k8s.io/v1beta1"
	policy := object(api, "MutatingAdmissionPolicy", "p", "spec: {matchConstraints: {resourceRules: "+
		"[{resources: [pods]}]}, mutations: [{jsonPatch: {expression: /spec/tolerations/-}}]}")
	binding := object(api, "MutatingAdmissionPolicyBinding", "p", "spec: {policyName: p}")
	inject := func(changes string) string {
		return oneTainted + "\nadmission: {inject: [{changes: " + changes + ", " + tolerant + "}]}"
	}
	stranded := pod(onTainted)
	agent := controller("DaemonSet", "app", "", onTainted)
	check(t, []scenario{
		{"a policy may add the toleration", oneTainted, kyverno("kinds: [Pod]", tolerant) + stranded, uncertain,
			"ClusterPolicy p"},
		{"one for another field cannot", oneTainted, kyverno("kinds: [Pod]", "dnsPolicy: None") + stranded, proof, ""},
		{"nor one for another namespace", oneTainted, kyverno("kinds: [Pod], namespaces: [x]", tolerant) + stranded,
			proof, ""},
		{"Gatekeeper's may", oneTainted, assign + stranded, uncertain, "Assign p"},
		{"a change to pods is too late for a DaemonSet", oneTainted, assign + agent, proof, ""},
		{"Kubernetes' own needs a binding", oneTainted, policy + stranded, proof, ""},
		{"with one it may", oneTainted, policy + binding + stranded, uncertain, "MutatingAdmissionPolicy p"},
		{"a webhook on pods does not help a DaemonSet", inject("pod"), agent, proof, ""},
		{"one on the workload does", inject("workload"), agent, "", ""},
		{"whatever resumes a Job may change it", oneTainted, object("batch/v1", "Job", "app",
			"spec: {suspend: true, template: {spec: {"+onTainted+", containers: [{name: c, image: app}]}}}"), uncertain,
			"suspended"},
	})
}

func TestWhatTheAPIServerAndSchedulerMakeOfAPod(t *testing.T) {
	const small = "nodes: [{name: a, capacity: {cpu: 2}}]"
	const reserved = "nodes: [{name: a, capacity: {cpu: 2}, reserved: {cpu: 1}}]"
	const refused = "error invalid-pod-spec app"
	wholePod := pod("resources: {requests: {cpu: 4}}")
	check(t, []scenario{
		{"a pod may preempt what is reserved", reserved,
			priorityClass("high", 10) + pod("priorityClassName: high", requests("cpu: 2")),
			"warning insufficient-capacity app", "may preempt"},
		{"with no priority it cannot", reserved, pod(requests("cpu: 2")), "error insufficient-capacity app", ""},
		{"a null selector depends on the tool", small, pod("nodeSelector: {pool: null}"), "warning no-matching-node app",
			"client-side apply"},
		{"a pod's own resources count", small, wholePod, "error insufficient-capacity app", ""},
		{"an older version drops them", "kubernetesVersion: '1.33'\n" + small, wholePod, "", ""},
		{"no surge and none unavailable is refused", small,
			controller("Deployment", "app", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}"), refused, ""},
		{"so is a DaemonSet's surge beside its default", small,
			controller("DaemonSet", "app", "updateStrategy: {rollingUpdate: {maxSurge: 1}}"), refused, "default of that is 1"},
		{"so is rollingUpdate beside Recreate", small,
			controller("Deployment", "app", "strategy: {type: Recreate, rollingUpdate: {}}"), refused, ""},
	})
}
