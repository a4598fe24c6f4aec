package workloads

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
)

func TestMisplacedFields(t *testing.T) {
	const tolerate = "tolerations: [{key: a}]"
	for _, c := range []struct{ name, manifest, want string }{
		{"a misspelt key", pod("{toleration: [{key: a}]}"), "spec.toleration > spec.tolerations"},
		{"the wrong case", pod("{nodeselector: {a: b}}"), "spec.nodeselector > spec.nodeSelector"},
		{"snake case", pod("{node_selector: {a: b}}"), "spec.node_selector > spec.nodeSelector"},
		{
			"under a container", pod("{containers: [{" + tolerate + "}]}"),
			"spec.containers[0].tolerations > spec.tolerations",
		},
		{
			"under a volume", pod("{volumes: [{name: a, " + tolerate + "}]}"),
			"spec.volumes[0].tolerations > spec.tolerations",
		},
		{
			"under the security context", pod("{securityContext: {" + tolerate + "}}"),
			"spec.securityContext.tolerations > spec.tolerations",
		},
		{"under affinity", pod("{affinity: {" + tolerate + "}}"), "spec.affinity.tolerations > spec.tolerations"},
		{"a level too high", deployment("nodeName: a"), "spec.nodeName > spec.template.spec.nodeName"},
		{"at the root", pod("{}\n" + tolerate), "tolerations > spec.tolerations"},
		{
			"in the pod's metadata", object("batch/v1 Job", "{template: {metadata: {"+tolerate+"}, spec: {}}}"),
			"spec.template.metadata.tolerations > spec.template.spec.tolerations",
		},
		{
			"in a CronJob's job",
			object("batch/v1 CronJob", "{jobTemplate: {spec: {"+tolerate+", template: {spec: {}}}}}"),
			"spec.jobTemplate.spec.tolerations > spec.jobTemplate.spec.template.spec.tolerations",
		},
		{
			"node affinity without its wrapper", pod("{" + in("a") + "}"),
			"spec.nodeAffinity > spec.affinity.nodeAffinity",
		},
		{
			"affinity inside affinity", pod("{affinity: {affinity: {" + in("a") + "}}}"),
			"spec.affinity.affinity > spec.affinity",
		},
		{
			"pod anti-affinity inside node affinity", pod("{affinity: {nodeAffinity: {podAntiAffinity: {a: b}}}}"),
			"spec.affinity.nodeAffinity.podAntiAffinity > spec.affinity.podAntiAffinity",
		},
		{
			"a name that Kubernetes never built",
			pod("{affinity: {nodeAffinity: {requiredDuringSchedulingRequiredDuringExecution: {a: b}}}}"),
			"spec.affinity.nodeAffinity.requiredDuringSchedulingRequiredDuringExecution > " +
				"spec.affinity.nodeAffinity.REQUIRED",
		},
		{
			"terms a level too high", pod("{affinity: {nodeAffinity: {nodeSelectorTerms: [{}]}}}"),
			"spec.affinity.nodeAffinity.nodeSelectorTerms > spec.affinity.nodeAffinity.REQUIRED.nodeSelectorTerms",
		},
		{
			"a preferred term without its wrapper", pod("{affinity: {podAffinity: {PREFERRED: [{topologyKey: a}]}}}"),
			"spec.affinity.podAffinity.PREFERRED[0].topologyKey > " +
				"spec.affinity.podAffinity.PREFERRED[0].podAffinityTerm.topologyKey",
		},
		{
			"a topology key inside the selector",
			pod("{topologySpreadConstraints: [{}, {labelSelector: {topologyKey: a}}]}"),
			"spec.topologySpreadConstraints[1].labelSelector.topologyKey > " +
				"spec.topologySpreadConstraints[1].topologyKey",
		},
		{
			"values in a toleration", pod("{tolerations: [{key: a, values: [b]}]}"),
			"spec.tolerations[0].values > spec.tolerations[0].value",
		},
		{
			"limits beside resources", pod("{containers: [{limits: {cpu: 1}}]}"),
			"spec.containers[0].limits > spec.containers[0].resources.limits",
		},
		{
			"a misspelt requests", pod("{containers: [{resources: {request: {cpu: 1}}}]}"),
			"spec.containers[0].resources.request > spec.containers[0].resources.requests",
		},
		{
			"a device outside limits", pod("{containers: [{resources: {a.b/gpu: 1}}]}"),
			"spec.containers[0].resources.a.b/gpu > spec.containers[0].resources.limits.a.b/gpu",
		},
		{
			"a host port in the wrong case", pod("{containers: [{ports: [{hostport: 80}]}]}"),
			"spec.containers[0].ports[0].hostport > spec.containers[0].ports[0].hostPort",
		},
		{
			"above all node sets, told once", object(elasticsearch, "{"+tolerate+", nodeSets: [{name: a}, {name: b}]}"),
			"spec.tolerations > spec.nodeSets[0].podTemplate.spec.tolerations",
		},
		{
			"where other operators have it", object(cnpg, "{nodeSelector: {a: b}}"),
			"spec.nodeSelector > spec.affinity.nodeSelector",
		},
		{
			"a flat block with a spec around it",
			object("tekton.dev/v1 TaskRun", "{podTemplate: {spec: {"+tolerate+"}}}"),
			"spec.podTemplate.spec.tolerations > spec.podTemplate.tolerations",
		},
		{
			"a wrapper that Rook does not have", object(ceph, "{placement: {mon: {affinity: {"+in("a")+"}}}}"),
			"spec.placement.mon.affinity.nodeAffinity > spec.placement.mon.nodeAffinity",
		},
		{
			"misspelt in a block that is inherited", object(ceph, "{placement: {all: {toleration: [{key: a}]}}}"),
			"spec.placement.all.toleration > spec.placement.all.tolerations",
		},
		{
			"inside an inherited list",
			object(ceph, "{placement: {all: {tolerations: [{Key: a}]}, mon: {"+tolerate+"}}}"),
			"spec.placement.all.tolerations[0].Key > spec.placement.all.tolerations[0].key",
		},
		{
			"resources beside replicas", deployment("resources: {requests: {cpu: 1}}"),
			"spec.resources > spec.template.spec.containers[0].resources",
		},
		{
			"misspelt resources in a pod spec", pod("{resource: {limits: {cpu: 1}}}"),
			"spec.resource > spec.containers[0].resources",
		},
		{
			"requests in a pod spec", pod("{requests: {cpu: 1}}"),
			"spec.requests > spec.containers[0].resources.requests",
		},
		{"a runtime class without its Name", pod("{runtimeClass: kata}"), "spec.runtimeClass > spec.runtimeClassName"},
		{
			"a scheduler without its Name", deployment("scheduler: volcano"),
			"spec.scheduler > spec.template.spec.schedulerName",
		},
		{"taints for tolerations", pod("{taints: [{key: a}]}"), "spec.taints > spec.tolerations"},
		{"the host's network in the wrong case", pod("{hostnetwork: true}"), "spec.hostnetwork > spec.hostNetwork"},
		{
			"the host's network under a container", pod("{containers: [{hostNetwork: true}]}"),
			"spec.containers[0].hostNetwork > spec.hostNetwork",
		},

		{"a pod may have resources of its own", pod("{resources: {limits: {cpu: 1}}, hostNetwork: true}"), ""},
		{"a switch that is off changes nothing", pod("{hostnetwork: false}"), ""},
		{
			"a CronJob's schedule is no scheduler",
			object("batch/v1 CronJob", "{schedule: '@daily', jobTemplate: {spec: {template: {spec: {}}}}}"), "",
		},
		{"an empty value changes nothing", pod("{containers: [{tolerations: [], nodeSelector: {}}]}"), ""},
		{
			"an unrelated key is for other tools",
			pod("{podSelector: {a: b}, operations: [a], containers: [{resourceVersion: a}]}"), "",
		},
		{"a Deployment's selector is its own", typicalDeployment, ""},
		{
			"an operator may extend affinity",
			object("k8s.mariadb.com/v1alpha1 MariaDB", "{affinity: {antiAffinityEnabled: true}}"), "",
		},
		{
			"another template's field is not misplaced",
			object(
				"opentelemetry.io/v1beta1 OpenTelemetryCollector",
				"{mode: sidecar, "+tolerate+", targetAllocator: {enabled: true}}",
			),
			"",
		},
		{
			"nor is one that is inherited",
			object("sparkoperator.k8s.io/v1beta2 SparkApplication", "{nodeSelector: {a: b}, driver: {"+tolerate+"}}"),
			"",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			templates, _ := readFirst(t, &Table{}, c.manifest)
			var got []string
			for _, template := range templates {
				got = append(
					got,
					mapped(
						template.Misplaced,
						func(m model.Misplaced) string { return m.Path.String() + " > " + m.Want.String() },
					)...,
				)
			}
			expectLines(t, lines(strings.Join(got, "; ")), lines(shorthand.Replace(c.want)))
		})
	}
}
