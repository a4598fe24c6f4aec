package workloads

import (
	"fmt"
	"runtime"
	"testing"
	"weak"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func deployment(fields string) string {
	return object("apps/v1 Deployment", "{selector: {}, template: {spec: {APP}}, "+fields+"}")
}

func TestBuiltInKinds(t *testing.T) {
	runTemplateCases(t, &Table{}, []templateCase{
		{"replicas are read", deployment("replicas: 3"), lines("# x3")},
		{"a template scaled to zero is kept", deployment("replicas: 0"), lines("# x0")},
		{"bad replicas count as unstated", deployment(`replicas: "${COUNT}"`), lines("#")},
		{"negative replicas count as unstated", deployment("replicas: -2"), lines("#")},
		{
			"a Job's parallelism is not counted", object("batch/v1 Job", "{parallelism: 5, template: {spec: {APP}}}"),
			lines("#"),
		},
		{
			"claim templates are kept",
			object(
				"apps/v1 StatefulSet",
				"{template: {spec: {}}, volumeClaimTemplates: [{metadata: {name: data}, "+
					"spec: {storageClassName: fast}}]}",
			),
			lines("# claims data:fast"),
		},
		{
			"a claim whose class cannot be read is not checked",
			object(
				"apps/v1 StatefulSet",
				"{template: {spec: {}}, volumeClaimTemplates: [{spec: {storageClassName: [a]}}]}",
			),
			lines("#"),
		},
		{"a null in a selector is an empty value", pod("{nodeSelector: {a: null}}"), lines("# selects a=")},
		{"a null member of affinity is absent", pod("{affinity: {nodeAffinity: null}, tolerations: null}"), lines("#")},
		{
			"a missing pod spec is unchecked", object("apps/v1 Deployment", "{replicas: 1}"),
			lines("unchecked: Deployment ns/x has no pod spec at spec.template.spec"),
		},
		{
			"a pod spec that is no map is unchecked", pod("[a]"),
			lines("unchecked: Pod ns/x has a list at spec, where a map belongs"),
		},
		{
			"a kind of the same name in another group is not taken for it",
			object("a.b/v1 Deployment", "{template: {spec: {nodeSelector: {a: b}}}}"),
			lines(unread("Deployment", "spec.template.spec.nodeSelector")),
		},
	})
}

func TestValuesOfAWrongType(t *testing.T) {
	runTemplateCases(t, &Table{}, []templateCase{
		{"a YAML 1.1 boolean is no label", pod("{nodeSelector: {fast: yes}}"), lines("# mismatch nodeSelector.fast")},
		{"a map is no list of tolerations", pod("{tolerations: {key: a}}"), lines("# mismatch tolerations")},
		{
			"a quantity must parse", pod("{containers: [{resources: {limits: {memory: 2GB}}}]}"),
			lines("# mismatch containers[0].resources.limits.memory"),
		},
		{
			"a host port is a scheduling field and a container port is not",
			pod(`{containers: [{ports: [{containerPort: "80", hostPort: "80"}]}]}`),
			lines("# mismatch containers[0].ports[0].hostPort"),
		},
		{
			"other fields are for other tools", pod("{volumes: 3, dnsPolicy: [], containers: [{name: 1, env: a}]}"),
			lines("#"),
		},
	})
}

func TestPlaceholders(t *testing.T) {
	for _, value := range []string{
		"${A}", "x-${A:=b}", "$(A)", "$A", "{{ a }}", "{% a %}", "#{A}", "<<A>>", "<path:a#b>", "ENC[AES256_GCM,data:a]",
	} {
		manifest := pod(
			fmt.Sprintf(
				"{nodeSelector: {a: %q}, tolerations: %[1]q, containers: [{name: %[1]q, "+
					"resources: {limits: {cpu: %[1]q}}}]}",
				value,
			),
		)
		want := "# selects a=" + value + " placeholder nodeSelector.a,tolerations,containers[0].resources.limits.cpu"
		expectLines(t, lines(summary(only(t, manifest))), lines(want))
	}
	runTemplateCases(t, &Table{}, []templateCase{
		{
			"a key can be one", pod(`{nodeSelector: {"${KEY}": a}}`),
			lines("# selects ${KEY}=a placeholder nodeSelector.${KEY}"),
		},
		{
			"a claim's name can be one",
			pod(`{volumes: [{configMap: {name: "${A}"}}, {persistentVolumeClaim: {claimName: "${A}"}}]}`),
			lines("# placeholder volumes[1].persistentVolumeClaim.claimName"),
		},
		{
			"a claim template's class can be one",
			object(
				"apps/v1 StatefulSet",
				`{template: {spec: {}}, volumeClaimTemplates: [{metadata: {name: d}, `+
					`spec: {storageClassName: "${A}"}}]}`,
			),
			lines("# claims d:${A} placeholder volumeClaimTemplates[0].spec.storageClassName"),
		},
		{
			"one in a command is none", pod(`{containers: [{command: ["$(A)"], ports: [{containerPort: "${A}"}]}]}`),
			lines("#"),
		},
	})
}

func TestRolloutDefaults(t *testing.T) {
	for _, c := range []struct{ name, manifest, want string }{
		{"a Deployment rolls by a quarter", deployment("replicas: 1"), "25% 25%"},
		{"a stated limit wins", deployment("strategy: {rollingUpdate: {maxSurge: 0}}"), "0 25%"},
		{"Recreate does not roll", deployment("strategy: {type: Recreate}"), ""},
		{"a limit that cannot be read proves nothing", deployment(`strategy: {rollingUpdate: {maxSurge: "${A}"}}`), ""},
		{"a retired Deployment rolls by one", object("extensions/v1beta1 Deployment", "{template: {spec: {}}}"), "1 1"},
		{"a DaemonSet does not surge", object("apps/v1 DaemonSet", "{template: {spec: {}}}"), "0 1"},
		{
			"a DaemonSet may surge",
			object(
				"apps/v1 DaemonSet",
				"{updateStrategy: {rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}}, template: {spec: {}}}",
			),
			"10% 0",
		},
		{
			"a retired DaemonSet waits for deletion", object("extensions/v1beta1 DaemonSet", "{template: {spec: {}}}"),
			"",
		},
		{
			"another group's DaemonSet has its own ways",
			object("apps.kruise.io/v1alpha1 DaemonSet", "{template: {spec: {}}}"), "",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := ""
			if rollout := only(t, c.manifest).Rollout; rollout != nil {
				got = rollout.MaxSurge.String() + " " + rollout.MaxUnavailable.String()
			}
			expectLines(t, lines(got), lines(c.want))
		})
	}
}

func TestVolumesKeepTheirIndexes(t *testing.T) {
	template := only(t, object("apps/v1 StatefulSet", `{
	  volumeClaimTemplates: [{metadata: {name: data}}], template: {spec: {volumes: [
	  {name: data, persistentVolumeClaim: {claimName: replaced}}, {name: a, emptyDir: {}},
	  {name: b, ephemeral: {volumeClaimTemplate: {}}}]}}}`))
	v := template.Spec.Volumes
	if len(v) != 3 || v[0].PersistentVolumeClaim != nil || v[1].EmptyDir != nil || v[2].Ephemeral == nil {
		t.Errorf("got %v, want two bare names and then the ephemeral volume", v)
	}
	if namespace := template.Claims[0].Value.Namespace; namespace != "ns" {
		t.Errorf("the claim is in %q, want the object's namespace", namespace)
	}
}

func TestTheAnnotationWaivesFromTheObjectAndFromItsPod(t *testing.T) {
	template := only(
		t,
		namedObject(
			"batch/v1 Job", `{name: x, annotations: {schedlint/ignore: "a, b"}}`,
			"{template: {metadata: {annotations: {schedlint/ignore: 'b,c'}}, spec: {}}}",
		),
	)
	expectLines(t, template.Waived, lines("a", "b", "c"))
}

func TestAKueueQueueIsADoubt(t *testing.T) {
	template := only(
		t, namedObject("batch/v1 Job", "{name: x, labels: {kueue.x-k8s.io/queue-name: q}}", "{template: {spec: {}}}"),
	)
	expectLines(t, lines(summary(template)), lines("# uncertain"))
}

const typicalDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, tier: front}
    spec:
      nodeSelector:
        pool: web
      tolerations:
        - {key: dedicated, value: web, effect: NoSchedule}
      containers:
        - name: app
          image: registry.example/web:1.2.3
          ports:
            - {name: http, containerPort: 8080}
          env:
            - {name: MODE, value: production}
            - {name: LEVEL, value: info}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 256Mi}
`

func TestATemplateLetsGoOfTheTreeAndFindsItAgain(t *testing.T) {
	o := objectsIn(t, typicalDeployment)[0]
	templates, _ := new(Table).Templates(o, nil)
	spec := weak.Make(o.Root().Get("spec", "template", "spec"))
	o.DropTree()
	runtime.GC()
	if spec.Value() != nil {
		t.Error("the pod spec's tree is still held")
	}
	template := templates[0]
	got := fmt.Sprint(
		template.Locate(yamldoc.Keys(nodeSelector, "pool")).Line, template.At.Line, template.ReplicasAt.Line,
		template.TolerationsPath, template.Labels,
	)
	expectLines(t, lines(got), lines("15 13 7 spec.template.spec.tolerations map[app:web tier:front]"))
}

func TestSharedValuesStayApartWhereTheyDiffer(t *testing.T) {
	const limits = "resources: {limits: {cpu: 1, memory: 1Gi}}"
	table := &Table{}
	var templates []*model.Template
	for _, o := range objectsIn(t, pod(`{nodeSelector: {a: "1"}, containers: [{name: c, `+limits+"}]}")+
		pod("{nodeSelector: {a: 1}}")+pod(`{nodeSelector: {a1: ""}}`)+
		object("monitoring.coreos.com/v1 Alertmanager", "{"+limits+"}")) {
		found, _ := table.Templates(o, nil)
		templates = append(templates, found...)
	}
	expectLines(
		t, summaries(templates),
		lines(
			"# selects a=1 c limits cpu=1,memory=1Gi", "# mismatch nodeSelector.a", "# selects a1=",
			"# alertmanager limits cpu=1",
		),
	)
}

func TestFragments(t *testing.T) {
	for _, c := range []struct {
		name, manifest string
		want           bool
	}{
		{"a whole Deployment is none", typicalDeployment, false},
		{"a Deployment needs a selector", object("apps/v1 Deployment", "{template: {spec: {APP}}}"), true},
		{"a retired Deployment does not", object("extensions/v1beta1 Deployment", "{template: {spec: {APP}}}"), false},
		{"nor does a Job", object("batch/v1 Job", "{template: {spec: {APP}}}"), false},
		{"a pod needs containers", pod("{nodeSelector: {a: b}}"), true},
		{"each container needs an image", pod("{APP, initContainers: [{name: a}]}"), true},
		{"a directive marks a patch", pod("{APP, volumes: [{name: a, $patch: delete}]}"), true},
		{"a custom resource may be partial", object("kibana.k8s.elastic.co/v1 Kibana", "{}"), false},
		{"a Service is no workload", object("v1 Service", "{}"), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := IsFragment(objectsIn(t, c.manifest)[0], true); got != c.want {
				t.Errorf("got %v", got)
			}
		})
	}
}

func BenchmarkDeployment(b *testing.B) {
	o := objectsIn(b, typicalDeployment)[0]
	b.Run("parse", func(b *testing.B) {
		for b.Loop() {
			root, _ := o.Document.Parse()
			model.Objects(o.Document, root, "ns")
		}
	})
	b.Run("extract", func(b *testing.B) {
		b.ReportAllocs()
		for table := new(Table); b.Loop(); {
			table.Templates(o, nil)
		}
	})
}
