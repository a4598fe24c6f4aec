package rules_test

import (
	"testing"

	"github.com/schedlint/schedlint/rules"
)

const (
	toDB     = "nodeSelector: {pool: db}"
	tainted  = "error untolerated-taint app"
	unplaced = "error no-matching-node app"
)

func TestSelection(t *testing.T) {
	const (
		openPool = "pools: [{name: p, labels: {gen: '*', zone: [a, b]}}]"
		mixed    = "nodes: [{name: store, taints: [d=s:NoSchedule]}]\npools: [{name: p}]"
	)
	check(t, []scenario{
		{"a misspelt key is named", rules.WebAndDB, pod("nodeSelector: {pol: web}"), unplaced,
			"did you mean pool=web?"},
		{
			"master is taken for control-plane",
			"nodes: [{name: a, labels: {node-role.kubernetes.io/control-plane: ''}}]",
			pod("nodeSelector: {node-role.kubernetes.io/master: ''}"), unplaced,
			"did you mean node-role.kubernetes.io/control-plane",
		},
		{"the finding points at the entry that matches nothing", rules.WebAndDB,
			pod("nodeSelector: {pool: web, zone: x}"), unplaced, "at x:"},
		{"an empty term matches nothing", rules.WebAndDB, pod(required("{}")), unplaced, "an empty term"},
		{"a pool that may have no nodes takes no pod", "pools: [{name: p, maxNodes: 0}]", pod(), unplaced,
			"limit of zero"},
		{"a late label may be anything", "lateLabels: [gpu/*]\nnodes: [{name: a}]",
			pod("nodeSelector: {gpu/model: x}"), "", ""},
		{"an open label can be a number between two bounds", openPool,
			pod(required("{matchExpressions: [{key: gen, operator: Gt, values: ['3']}, " +
				"{key: gen, operator: Lt, values: ['6']}, {key: gen, operator: NotIn, values: ['4']}]}")), "", ""},
		{"no number lies between consecutive ones", openPool,
			pod(required("{matchExpressions: [{key: gen, operator: Gt, values: ['3']}, " +
				"{key: gen, operator: Lt, values: ['4']}]}")), unplaced, ""},
		{"a label with a list of values is never absent", openPool,
			pod(required("{matchExpressions: [{key: zone, operator: DoesNotExist}]}")), unplaced, ""},
		{"a pool may make a node of any unknown name", openPool, pod("nodeName: ip-10-0-0-1"), "", ""},
		{"a pool does not take a declared node's hostname", mixed,
			pod("nodeSelector: {kubernetes.io/hostname: store}"), tainted, "scheduler: \n"},
		{"a pool does not take a declared node's name", mixed,
			pod(required("{matchFields: [{key: metadata.name, operator: In, values: [store]}]}")), tainted, ""},
		{
			"the scheduler sets aside the nodes that no term names", rules.WebAndDB,
			pod(required("{matchFields: [{key: metadata.name, operator: In, values: [db-1]}]}")),
			tainted, "1 node(s) didn't satisfy plugin(s) [NodeAffinity], 1 node(s) had untolerated taint(s).",
		},
		{
			"the scheduler's message is left out where it depends on an unstated architecture",
			"nodes: [{name: a, capacity: {cpu: 1}}]",
			pod("nodeSelector: {kubernetes.io/arch: arm64}", requests("cpu: 2")), "error insufficient-capacity app",
			"scheduler: \n",
		},
	})
}

func TestTaints(t *testing.T) {
	const (
		two = "nodes: [{name: a, labels: {pool: db}, taints: [x:NoSchedule, y:NoSchedule]}, " +
			"{name: b, labels: {pool: db}, taints: [z=1:NoSchedule]}]"
		many = "nodes: [{name: a, taints: &t [x:NoSchedule]}, {name: b, taints: *t}, {name: c, taints: *t}, " +
			"{name: d, taints: *t}]"
	)
	check(t, []scenario{
		{"the help opens the node that needs the fewest tolerations, and quotes a number", two, pod(toDB), tainted,
			`tolerations:` + "\n" + `  - {key: z, operator: Equal, value: "1", effect: NoSchedule}`},
		{"like nodes are named together", many, pod(), tainted,
			"a, b and 2 more have the taint x:NoSchedule (nodes.yaml:1)"},
		{"the finding points at the entry that narrows most", rules.WebAndDB,
			pod("nodeSelector: {kubernetes.io/os: linux, pool: db}"), tainted, "at db: selects 1 of 2 nodes"},
		{"a wrong value is a near miss", rules.WebAndDB, pod(toDB, "tolerations: [{key: dedicated, value: DB}]"),
			tainted, "correct the toleration"},
		{
			"a near miss that serves another node stays",
			rules.WebAndDB + "  - {name: gpu-1, taints: [dedicated=gpu:NoSchedule]}",
			pod(toDB, "tolerations: [{key: dedicated, value: gpu}]"), tainted, "if it belongs there, add",
		},
		{
			"master is a near miss for control-plane",
			"nodes: [{name: a, taints: [node-role.kubernetes.io/control-plane:NoSchedule]}]",
			pod("tolerations: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]"), tainted,
			"its key is node-role.kubernetes.io/master",
		},
		{"it says when a toleration would not be enough",
			"nodes: [{name: a, taints: [x:NoSchedule], capacity: {cpu: 1}}]", pod(requests("cpu: 2")), tainted,
			"too small as well"},
		{"Gt compares numbers", "nodes: [{name: a, taints: [sla=950:NoSchedule]}]",
			pod("tolerations: [{key: sla, operator: Gt, value: '900'}]"), "", ""},
		{"Lt compares numbers", "nodes: [{name: a, taints: [sla=950:NoSchedule]}]",
			pod("tolerations: [{key: sla, operator: Lt, value: '900'}]"), tainted, ""},
		{"a DaemonSet with nodeName still minds NoSchedule", rules.WebAndDB,
			controller("DaemonSet", "app", "", "nodeName: db-1"), tainted, ""},
		{"a start-up taint is a transient state",
			"nodes: [{name: a, taints: [node.cilium.io/agent-not-ready=true:NoExecute]}]", pod(),
			"error nodes-unavailable app", "in a transient state"},
		{
			"for a node dump the help points to nodes import",
			"{apiVersion: v1, kind: Node, metadata: {name: a}, spec: {unschedulable: true}}",
			pod(), "error nodes-unavailable app", "nodes import",
		},
	})
}

func TestUncertainties(t *testing.T) {
	const small = "nodes: [{name: db-1, labels: {pool: db}, " +
		"taints: [dedicated=db:NoSchedule], capacity: {cpu: 1, memory: 1Gi}}]"
	const tolerant = "tolerations: [{operator: Exists}]"
	check(t, []scenario{
		{"a placeholder in the selector gives a warning that names it", rules.WebAndDB,
			pod("nodeSelector: {pool: '${POOL}'}"), "warning no-matching-node app", "${POOL}"},
		{"a placeholder in an expression gives a warning", rules.WebAndDB,
			pod(required("{matchExpressions: [{key: pool, operator: In, values: ['${POOL}']}]}")),
			"warning no-matching-node app", "${POOL}"},
		{"a placeholder in the toleration gives a warning", rules.WebAndDB, pod(toDB,
			"tolerations: [{key: dedicated, value: '${TEAM}'}]"), "warning untolerated-taint app", "${TEAM}"},
		{"a placeholder for all tolerations gives a warning", rules.WebAndDB, pod(toDB, "tolerations: ${ALL}"),
			"warning untolerated-taint app", "${ALL}"},
		{"a placeholder in another key's toleration changes nothing", rules.WebAndDB,
			pod(toDB, "tolerations: [{key: spot, value: '${SPOT}'}]"), tainted, ""},
		{"a placeholder in the selector does not hide a sure taint", rules.WebAndDB,
			pod("nodeSelector: {pool: db, zone: '${ZONE}'}"), tainted + ", warning no-matching-node app", ""},
		{"a placeholder for memory does not excuse the CPU", small,
			pod(tolerant, requests("cpu: 2, memory: '${MEM}'")), "error insufficient-capacity app", ""},
		{
			"a placeholder for the request excuses the limit", small, pod(tolerant,
				"containers: [{name: c, image: app, resources: {limits: {cpu: 2}, requests: {cpu: '${CPU}'}}}]"),
			"warning insufficient-capacity app", "${CPU}",
		},
		{"an undeclared RuntimeClass cannot widen a selector", rules.WebAndDB,
			pod("nodeSelector: {pool: x}", "runtimeClassName: kata"), unplaced, ""},
		{"an undeclared RuntimeClass does not hide the pod's size", small, pod("runtimeClassName: kata",
			requests("cpu: 2")), "error insufficient-capacity app, warning untolerated-taint app", "kata"},
		{"a resource that nobody states does not hide a sure taint", small, pod(requests("example.com/fpga: 1")),
			tainted + ", warning missing-extended-resource app", ""},
		{"a gate's controller may add tolerations", rules.WebAndDB, pod(toDB,
			"schedulingGates: [{name: kueue.x-k8s.io/admission}]"), "warning untolerated-taint app", "kueue"},
		{"another scheduler does not excuse an invalid pod", rules.WebAndDB,
			pod("schedulerName: volcano", "tolerations: [{value: x}]"), "error invalid-pod-spec app", ""},
		{"another scheduler never sees a pod with nodeName", rules.WebAndDB,
			pod("schedulerName: volcano", "nodeName: gone"), unplaced, ""},
	})
}
