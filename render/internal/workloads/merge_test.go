package workloads

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	ceph          = "ceph.rook.io/v1 CephCluster"
	cnpg          = "postgresql.cnpg.io/v1 Cluster"
	elasticsearch = "elasticsearch.k8s.elastic.co/v1 Elasticsearch"
	prometheus    = "monitoring.coreos.com/v1 Prometheus"
	rabbit        = "rabbitmq.com/v1beta1 RabbitmqCluster"
	rollout       = "argoproj.io/v1alpha1 Rollout"
	workflow      = "argoproj.io/v1alpha1 Workflow"
	byHost        = "apart by kubernetes.io/hostname"
)

func TestDataOperators(t *testing.T) {
	const noDisk = "podTemplate: {spec: {volumes: [{name: elasticsearch-data, emptyDir: {}}]}}"
	runTemplateCases(t, &Table{}, []templateCase{
		{
			"a node set claims the default class unless it has a volume",
			object(elasticsearch, "{nodeSets: [{name: a, count: 3}, {name: b, "+noDisk+"}]}"),
			lines("#a x3 claims elasticsearch-data", "#b"),
		},
		{
			"a node set's resources lie over its container's",
			object(
				elasticsearch,
				"{nodeSets: [{name: a, resources: {requests: {cpu: 2}}, "+
					"podTemplate: {spec: {containers: [{name: elasticsearch, resources: {requests: {cpu: 1, "+
					"memory: 1Gi}}}]}}}]}",
			),
			lines("#a elasticsearch asks cpu=2,memory=1Gi claims elasticsearch-data"),
		},
		{
			"zone awareness binds the siblings too",
			object(
				elasticsearch,
				"{nodeSets: [{name: a, "+noDisk+", zoneAwareness: {topologyKey: z, zones: [p, q]}}, {name: b, "+noDisk+
					"}]}",
			),
			lines("#a needs z:p:q spread by z", "#b needs z"),
		},
		{
			"a spread of the user's own on the zone wins",
			object(
				elasticsearch,
				"{nodeSets: [{name: a, zoneAwareness: {topologyKey: z}, podTemplate: {spec: {affinity: {"+in("a", "b")+
					"}, topologySpreadConstraints: [{topologyKey: z}]}}}]}",
			),
			lines("#a needs a&z,b&z spread by z claims elasticsearch-data"),
		},
		{
			"an Elasticsearch with no node sets is unchecked", object(elasticsearch, "{}"),
			lines("unchecked: Elasticsearch ns/x has no pod spec at spec.nodeSets[]"),
		},
		{"shards multiply replicas", object(prometheus, "{replicas: 2, shards: 3}"), lines("# x6")},
		{
			"shards that are spread apart are counted apart",
			object(
				prometheus,
				"{replicas: 2, shards: 3, topologySpreadConstraints: [{topologyKey: z, "+
					"additionalLabelSelectors: OnShard}]}",
			),
			lines("# x2 spread by z"),
		},
		{
			"topology sharding gives each shard a zone",
			object(prometheus, "{shards: 2, shardingStrategy: {mode: Topology, topology: {values: [a, b, c]}}}"),
			lines("#a selects topology.kubernetes.io/zone=a", "#b selects topology.kubernetes.io/zone=b"),
		},
		{
			"a container patch is not counted twice",
			object(
				prometheus,
				"{resources: {requests: {cpu: 1}}, containers: [{name: prometheus, resources: {requests: {cpu: 2}}}]}",
			),
			lines("# prometheus asks cpu=2"),
		},
		{
			"a null is pruned from a custom resource", object(prometheus, "{nodeSelector: {a: null, b: c}}"),
			lines("# selects b=c"),
		},
		{
			"a mode makes a DaemonSet",
			object("monitoring.coreos.com/v1alpha1 PrometheusAgent", "{mode: DaemonSet, replicas: 2}"),
			lines("# daemons"),
		},
		{
			"a limit is no request where the operator writes one",
			object("monitoring.coreos.com/v1 Alertmanager", "{resources: {limits: {cpu: 1, memory: 9Gi}}}"),
			lines("# alertmanager limits cpu=1"),
		},
		{
			"CloudNativePG's own anti-affinity is soft",
			object(cnpg, "{instances: 3, storage: {size: 1Gi}, walStorage: {storageClass: fast}}"),
			lines("# x3 claims spec.storage,spec.walStorage:fast"),
		},
		{
			"it can be made hard", object(cnpg, "{affinity: {podAntiAffinityType: required, topologyKey: z}}"),
			lines("# apart by z"),
		},
		{
			"and switched off",
			object(cnpg, "{affinity: {podAntiAffinityType: required, enablePodAntiAffinity: false}}"), lines("#"),
		},
		{
			"Zalando has no node selector", object("acid.zalan.do/v1 postgresql", "{nodeSelector: {a: b}}"),
			lines("#", unread("postgresql", "spec.nodeSelector")),
		},
		{
			"MariaDB's anti-affinity yields to the user's",
			object(
				"k8s.mariadb.com/v1alpha1 MariaDB",
				"{affinity: {antiAffinityEnabled: true, podAntiAffinity: {PREFERRED: []}}}",
			),
			lines("#"),
		},
		{
			"RabbitMQ's override replaces lists and merges containers",
			object(
				rabbit,
				"{tolerations: [{key: a}], resources: {requests: {cpu: 1}}, "+
					"override: {statefulSet: {spec: {template: {spec: {tolerations: [{key: b}], "+
					"containers: [{name: rabbitmq, resources: {requests: {memory: 1Gi}}}]}}}}}}",
			),
			lines("# tolerates b rabbitmq asks cpu=1,memory=1Gi"),
		},
		{
			"RabbitMQ with no storage claims nothing",
			object(rabbit, `{persistence: {storageClassName: a, storage: "0"}}`), lines("#"),
		},
	})
}

func TestStrimzi(t *testing.T) {
	kafka := namedObject(
		"kafka.strimzi.io/v1 Kafka", "{name: k}",
		"{kafka: {rack: {topologyKey: z}, template: {pod: {affinity: {"+in("a")+"}, tolerations: [{key: a}]}}}}",
	)
	pool := func(spec string) string {
		return namedObject("kafka.strimzi.io/v1 KafkaNodePool", "{name: x, labels: {strimzi.io/cluster: k}}", spec)
	}
	runTemplateCases(t, &Table{}, []templateCase{
		{
			"a pool inherits the pod and the rack", pool("{replicas: 3, roles: [broker]}") + kafka,
			lines("# x3 needs a&z tolerates a"),
		},
		{"controllers need no rack", pool("{roles: [controller]}") + kafka, lines("# needs a tolerates a")},
		{
			"a pool's pod replaces the whole", pool("{template: {pod: {tolerations: [{key: b}]}}}") + kafka,
			lines("# tolerates b"),
		},
		{
			"another template of its own leaves it to the version", pool("{template: {podSet: {}}}") + kafka,
			lines("# needs a tolerates a uncertain"),
		},
		{"a pool that inherits from a missing Kafka is uncertain", pool("{}"), lines("# uncertain")},
		{
			"a pool with its own pod needs no Kafka",
			pool("{template: {pod: {}}, storage: {volumes: [{class: fast}]}}"),
			lines("# claims spec.storage.volumes[0]:fast"),
		},
		{"brokers are checked as their pools", kafka + pool("{}"), nil},
		{"or as uncertain if the pools are missing", kafka, lines("#kafka needs a&z tolerates a uncertain")},
	})
}

func TestRook(t *testing.T) {
	all := "all: {" + in("a", "b") + ", tolerations: [{key: a}]}"
	own := "{" + in("c", "d") + ", tolerations: [{key: c}]}"
	const shared = "mon: {count: 1, allowMultiplePerNode: true}, mgr: {allowMultiplePerNode: true}"
	mon := "#mon needs a,b tolerates a"
	mgr := "#mgr needs a,b tolerates a"
	runTemplateCases(t, &Table{}, []templateCase{
		{"three monitors need three hosts", object(ceph, "{}"), lines("#mon x3 "+byHost, "#mgr "+byHost)},
		{
			"on the host's network they cannot share", object(ceph, "{"+shared+", network: {provider: host}}"),
			lines("#mon "+byHost, "#mgr"),
		},
		{
			"tolerations are joined and affinity is replaced",
			object(ceph, "{"+shared+", placement: {"+all+", mon: "+own+"}}"),
			lines("#mon needs c,d tolerates c,a", mgr),
		},
		{
			"an empty affinity replaces too",
			object(ceph, "{"+shared+", placement: {"+all+", mon: {nodeAffinity: {}}}}"), lines("#mon tolerates a", mgr),
		},
		{
			"an OSD needs both affinities",
			object(ceph, "{"+shared+", storage: {useAllNodes: true}, placement: {"+all+", osd: "+own+"}}"),
			lines(mon, mgr, "#osd needs c&a,d tolerates c,a", "#prepareosd needs a,b tolerates a"),
		},
		{
			"a device set can be cut off from all",
			object(
				ceph,
				"{"+shared+", storage: {onlyApplyOSDPlacement: true, storageClassDeviceSets: [{name: s, count: 2, "+
					"placement: {"+in("c")+"}}]}, placement: {"+all+"}}",
			),
			lines(mon, mgr, "#s x2 needs c"),
		},
		{
			"the arbiter takes nothing from all",
			object(ceph, "{mon: {count: 5, stretchCluster: {zones: []}}, placement: {"+all+", arbiter: "+own+"}}"),
			lines(
				"#mon x4 needs a,b "+byHost+" tolerates a", "#arbiter needs c,d tolerates c",
				"#mgr needs a,b "+byHost+" tolerates a",
			),
		},
		{"an external cluster runs no daemons", object(ceph, "{external: {enable: true}}"), nil},
	})
}

func TestArgo(t *testing.T) {
	const work = "{name: work, container: {}}"
	const library = "argoproj.io/v1alpha1 WorkflowTemplate"
	const ref = "{replicas: 4, workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}}"
	runTemplateCases(t, &Table{}, []templateCase{
		{
			"each field comes whole from the nearest place",
			object(
				workflow,
				"{nodeSelector: {a: b}, tolerations: [{key: a}], templates: [{name: work, script: {}, "+
					"nodeSelector: {}, tolerations: [{key: b}]}]}",
			),
			lines("#work selects a=b tolerates b"),
		},
		{
			"the caller comes before the workflow",
			object(
				workflow,
				"{tolerations: [{key: a}], templates: [{name: main, tolerations: [{key: b}], "+
					"dag: {tasks: [{template: work}]}}, "+work+"]}",
			),
			lines("#work tolerates b"),
		},
		{
			"the defaults come before the caller",
			object(
				workflow,
				"{templateDefaults: {tolerations: [{key: a}]}, templates: [{name: main, tolerations: [{key: b}], "+
					"steps: [[{template: work}]]}, "+work+"]}",
			),
			lines("#work tolerates a"),
		},
		{
			"callers that differ each give a template",
			object(
				workflow,
				"{templates: [{name: p, steps: [[{template: work}]]}, {name: q, steps: [[{template: work}]]}, "+
					"{name: r, nodeSelector: {a: b}, steps: [[{template: work}]]}, "+work+"]}",
			),
			lines("#work", "#work from r selects a=b"),
		},
		{
			"an inline step inherits from its template",
			object(
				workflow,
				"{templates: [{name: main, nodeSelector: {a: b}, steps: [[{name: s, inline: {container: {}}}]]}]}",
			),
			lines("#main.s selects a=b"),
		},
		{"a pause makes no pod", object(workflow, "{templates: [{name: wait, suspend: {}}]}"), nil},
		{
			"a set's containers add up",
			object(
				workflow,
				"{templates: [{name: w, containerSet: {containers: [{name: a, resources: {requests: {cpu: 1}}}, "+
					"{name: b, resources: {requests: {cpu: 2}}}]}}]}",
			),
			lines("#w a asks cpu=1 b asks cpu=2"),
		},
		{
			"only a mounted claim counts",
			object(
				workflow,
				"{volumeClaimTemplates: [{metadata: {name: d}}], templates: ["+work+", {name: m, container: "+
					"{volumeMounts: [{name: d}]}}]}",
			),
			lines("#work", "#m claims d"),
		},
		{
			"a parameter is a placeholder",
			object(workflow, `{templates: [{name: w, container: {}, nodeSelector: {a: "{{inputs.parameters.a}}"}}]}`),
			lines("#w selects a={{inputs.parameters.a}} placeholder nodeSelector.a"),
		},
		{
			"a step from a missing template is unchecked",
			object(
				workflow,
				"{templates: [{name: main, steps: [[{templateRef: {name: lib}}, {templateRef: {name: lib}}]]}]}",
			),
			lines(
				"unchecked: Workflow ns/x takes its pods from WorkflowTemplate lib, " +
					"which is not among the same manifests or holds no pod spec",
			),
		},
		{
			"one that is present is checked where it stands",
			object(workflow, "{workflowTemplateRef: {name: x}}") + object(library, "{}"), nil,
		},
		{"a library's templates are uncertain", object(library, "{templates: ["+work+"]}"), lines("#work uncertain")},
		{
			"so are those that a workflow places anew",
			object(library, "{entrypoint: work, templates: ["+work+"]}") + object(
				workflow, "{workflowTemplateRef: {name: x}, tolerations: [{key: a}]}",
			),
			lines("#work uncertain"),
		},
		{
			"a Rollout counts the pods of its workload", object(rollout, ref) + typicalDeploymentDocument,
			lines("# x4 selects pool=web tolerates dedicated app asks cpu=100m,memory=128Mi app limits memory=256Mi"),
		},
		{
			"a Rollout without its workload is unchecked", object(rollout, ref),
			lines(
				"unchecked: Rollout ns/x takes its pods from Deployment web, " +
					"which is not among the same manifests or holds no pod spec",
			),
		},
		{
			"references that go round end",
			object(rollout, "{workloadRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: y}}") + namedObject(
				rollout, "{name: y}", "{workloadRef: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: x}}",
			),
			lines(
				"unchecked: Rollout ns/x takes its pods from Rollout y, " +
					"which is not among the same manifests or holds no pod spec",
			),
		},
	})
}

const typicalDeploymentDocument = "---\n" + typicalDeployment

func TestBatchOperators(t *testing.T) {
	const (
		spark   = "sparkoperator.k8s.io/v1beta2 SparkApplication"
		groups  = "leaderworkerset.x-k8s.io/v1 LeaderWorkerSet"
		workers = "workerGroupSpecs: [{groupName: w, replicas: 5, minReplicas: 1, maxReplicas: 4, " +
			"template: {spec: {}}}]"
	)
	runtime := object(
		"trainer.kubeflow.org/v1alpha1 ClusterTrainingRuntime",
		"{template: {spec: {replicatedJobs: [{name: node, "+
			"template: {spec: {template: {spec: {containers: [{name: node}]}}}}}]}}}",
	)
	runTemplateCases(t, &Table{}, []templateCase{
		{
			"Spark's sizes are the JVM's",
			object(
				spark,
				"{driver: {cores: 2, coreRequest: 500m, memory: 512m, memoryOverhead: 1g, gpu: {name: a.b/gpu, "+
					"quantity: 1}}}",
			),
			lines("#driver main asks cpu=500m,memory=1536Mi main limits a.b/gpu=1"),
		},
		{
			"they replace those of its own container only",
			object(
				spark,
				"{driver: {memory: 2g, template: {spec: {containers: [{name: log, resources: {limits: {cpu: 1}}}, "+
					"{name: spark-kubernetes-driver, resources: {limits: {memory: 1Gi}}}]}}}}",
			),
			lines("#driver log limits cpu=1 spark-kubernetes-driver asks memory=2Gi"),
		},
		{"a size that overflows is left out", object(spark, "{driver: {memory: 99999999999p}}"), lines("#driver")},
		{
			"a Spark role adds to its template",
			object(
				spark,
				"{nodeSelector: {a: b}, driver: {tolerations: [{key: a}], template: {spec: {nodeSelector: {c: d}, "+
					"tolerations: [{key: b}]}}}}",
			),
			lines("#driver selects a=b,c=d tolerates a,b"),
		},
		{
			"a task's steps add up",
			object(
				"tekton.dev/v1 TaskRun",
				"{taskSpec: {steps: [{name: a, computeResources: {requests: {cpu: 1}}}, {name: b, "+
					"computeResources: {requests: {cpu: 2}}}]}}",
			),
			lines("# a asks cpu=1 b asks cpu=2"),
		},
		{"Ray's replicas are capped", object("ray.io/v1 RayCluster", "{"+workers+"}"), lines("#w x4")},
		{
			"an autoscaler is sure of its minimum only",
			object("ray.io/v1 RayCluster", "{enableInTreeAutoscaling: true, "+workers+"}"), lines("#w"),
		},
		{
			"a leader without a template is a worker",
			object(groups, "{replicas: 2, leaderWorkerTemplate: {size: 3, workerTemplate: {spec: {}}}}"),
			lines("#worker x6"),
		},
		{
			"a leader with one is not",
			object(
				groups,
				"{replicas: 2, leaderWorkerTemplate: {size: 3, leaderTemplate: {spec: {}}, "+
					"workerTemplate: {spec: {}}}}",
			),
			lines("#leader x2", "#worker x4"),
		},
		{
			"a TrainJob sizes its runtime's trainer",
			object(
				"trainer.kubeflow.org/v1alpha1 TrainJob",
				"{runtimeRef: {name: x}, trainer: {resourcesPerNode: {requests: {cpu: 4}}}, runtimePatches: [{}]}",
			) + runtime,
			lines("#node node asks cpu=4 uncertain"),
		},
		{
			"a subset adds to the template",
			object(
				"apps.kruise.io/v1alpha1 UnitedDeployment",
				"{template: {cloneSetTemplate: {spec: {template: {spec: {affinity: {"+in("a", "b")+
					"}, tolerations: [{key: a}]}}}}}, topology: {subsets: [{name: s, replicas: 2, "+
					"nodeSelectorTerm: {matchExpressions: [{key: c}]}, tolerations: [{key: c}]}, {name: p, "+
					"replicas: 50%, patch: {a: b}}]}}",
			),
			lines("#s x2 needs a&c,b&c tolerates c,a", "#p needs a,b tolerates a uncertain"),
		},
		{
			"a virtual machine needs its guest's memory",
			object("kubevirt.io/v1 VirtualMachineInstance", "{architecture: arm64, domain: {memory: {guest: 8Gi}}}"),
			lines("# selects kubernetes.io/arch=arm64 main asks memory=8Gi"),
		},
		{
			"unless it requests less",
			object(
				"kubevirt.io/v1 VirtualMachineInstance",
				"{domain: {memory: {guest: 8Gi}, resources: {requests: {memory: 1Gi}}}}",
			),
			lines("# main asks memory=1Gi"),
		},
	})
}

func TestAWorkloadSpreadCastsDoubtOnItsTargetOnly(t *testing.T) {
	objects := objectsIn(
		t,
		typicalDeployment+deployment("replicas: 1")+object(
			"apps.kruise.io/v1alpha1 WorkloadSpread", "{targetRef: {apiVersion: apps/v1, kind: Deployment, name: x}}",
		),
	)
	templates := []*model.Template{{Object: objects[0], Replicas: 1}, {Object: objects[1], Replicas: 1}}
	NoteWorkloadSpreads(templates, objects)
	expectLines(t, summaries(templates), lines("#", "# uncertain"))
}

func TestAnOperatorsAntiAffinitySelectsItsOwnPods(t *testing.T) {
	template := only(t, object(cnpg, "{affinity: {podAntiAffinityType: required}}"))
	selector, err := metav1.LabelSelectorAsSelector(
		template.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].LabelSelector,
	)
	if err != nil || selector.Empty() || !selector.Matches(labels.Set(template.Labels)) {
		t.Errorf("%v does not select just %v: %v", selector, template.Labels, err)
	}
}

func TestWhereTolerationsGo(t *testing.T) {
	const override = "override: {statefulSet: {spec: {template: {spec: {tolerations: [{key: a}]}}}}}"
	for _, c := range []struct{ name, manifest, want string }{
		{
			"in a pod template that is yet to be written", object(elasticsearch, "{nodeSets: [{name: a}]}"),
			"spec.nodeSets[0].podTemplate.spec.tolerations",
		},
		{"where the operator keeps them", object(cnpg, "{}"), "spec.affinity.tolerations"},
		{
			"in the narrowest place when they are inherited",
			object(workflow, "{tolerations: [{key: a}], templates: [{name: w, container: {}}]}"),
			"spec.templates[0].tolerations",
		},
		{"in the spec", object(rabbit, "{}"), "spec.tolerations"},
		{
			"in the override once it replaces them", object(rabbit, "{"+override+"}"),
			"spec.override.statefulSet.spec.template.spec.tolerations",
		},
		{
			"nowhere when the pod is another object's",
			object(
				rollout, "{workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
			) + typicalDeploymentDocument,
			"",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			expectLines(t, lines(only(t, c.manifest).TolerationsPath.String()), lines(c.want))
		})
	}
}

func TestJoinedValuesKeepTheirLines(t *testing.T) {
	templates, _ := readFirst(t, &Table{}, `apiVersion: ceph.rook.io/v1
kind: CephCluster
spec:
  placement:
    all:
      tolerations:
        - key: shared
      `+in("a")+`
    mon:
      tolerations:
        - key: own
`)
	mon := templates[0]
	line := func(path yamldoc.Path) int32 { return mon.Locate(path).Line }
	got := fmt.Sprint(
		line(yamldoc.Keys(tolerations).Index(0)), line(yamldoc.Keys(tolerations).Index(1)),
		line(yamldoc.Keys(affinity, nodeAffinity)), mon.At.Line,
	)
	expectLines(t, lines(got), lines("11 7 8 9"))
}
