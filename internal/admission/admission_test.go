package admission_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/inventory"
)

// A request is a pod spec in flow style on its way into a cluster.
type request struct {
	// cluster follows the one node of the inventory.
	cluster, spec string
	// kind is Deployment unless it is Pod, DaemonSet or an operator's Queue.
	kind string
}

func (r request) admit(t *testing.T) *admission.Pod {
	t.Helper()
	inv, err := inventory.Load([]*yamldoc.File{{Name: "nodes.yaml", Text: "nodes: [{name: a}]\n" + r.cluster}})
	if err != nil {
		t.Fatal(err)
	}
	tree, err := yamldoc.Split(&yamldoc.File{Text: "{" + r.spec + "}"})[0].Parse()
	if err != nil {
		t.Fatal(err)
	}
	template := &model.Template{Object: &model.Object{APIVersion: "apps/v1", Kind: r.kind, Namespace: "ns"},
		Labels: map[string]string{"app": "x"}}
	switch r.kind {
	case "Pod":
		template.Object.APIVersion = "v1"
	case "Queue":
		template.Object.APIVersion = "example.com/v1"
	case "DaemonSet":
		template.Controller = model.DaemonSet
	}
	if err := tree.Decode(&template.Spec); err != nil {
		t.Fatal(err)
	}
	written := template.Spec.DeepCopy()
	pod := admission.NewChain(inv, &inv.Resources).Admit(template)
	if !equality.Semantic.DeepEqual(written, &template.Spec) {
		t.Error("admission changed the template")
	}
	return pod
}

func limitRange(name, item string) string {
	return "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: " + name +
		", namespace: ns}, spec: {limits: [{" + item + "}]}}\n"
}

func namespace(plugin, annotation, value string) string {
	return "admission: {" + plugin +
		": true}\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: ns, " +
		"annotations: {scheduler.alpha.kubernetes.io/" + annotation + ": '" + value + "'}}}\n"
}

func resources(fields string) string { return "containers: [{name: c, resources: {" + fields + "}}]" }

func expression(fields string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
		"[{matchExpressions: [{" + fields + "}]}]}}}"
}

func spread(fields string) string {
	return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, " + fields +
		"}]"
}

const kata = "---\n{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, " +
	"handler: kata, overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {kata: 'yes'}}}\n"

func TestRefusals(t *testing.T) {
	const hidden = "runtimeClassName: kata, tolerations: [{operator: Exists}, {key: a, effect: Never}]"
	const merged = "matchLabelKeys: [app], labelSelector: {matchExpressions: [{key: app, operator: In, values: [x]}]}"
	whitelist := namespace("podTolerationRestriction", "tolerationsWhitelist",
		`[{"operator": "Exists", "effect": "NoExecute"}]`)
	for _, test := range []struct {
		name string
		request
		// want is in the first refusal, or "" if there must be none.
		want string
	}{
		{"an operator in lower case gets its spelling", request{spec: "tolerations: [{key: a, operator: exists}]"},
			"write Exists"},
		{"Gt needs a number", request{spec: "tolerations: [{key: a, operator: Gt, value: high}]"},
			"tolerations[0].value"},
		{"a merge drops a pod's invalid toleration before validation", request{kata, hidden, "Pod"}, ""},
		{"a controller's template is validated as written", request{kata, hidden, ""}, "tolerations[1].effect"},
		{"an affinity value must be a label value",
			request{spec: expression("key: a, operator: In, values: ['a b']")}, "values[0]"},
		{"before 1.33 it need not be", request{cluster: "kubernetesVersion: '1.32'",
			spec: expression("key: a, operator: In, values: ['a b']")}, ""},
		{"minDomains must be positive", request{spec: spread("minDomains: 0")}, "minDomains"},
		{"matchLabelKeys may not repeat the selector", request{spec: spread(merged)}, "in the labelSelector too"},
		{"a pod read from a cluster shows them merged", request{spec: spread(merged), kind: "Pod"}, ""},
		{"a misspelt resource gets its spelling", request{spec: resources("requests: {memroy: 1Gi}")}, "write memory"},
		{"a device's request must equal its limit",
			request{spec: resources("requests: {a.io/b: 1}, limits: {a.io/b: 2}")}, "must equal"},
		{"huge pages come whole", request{spec: resources("limits: {cpu: 1, hugepages-2Mi: 3Mi}")},
			"whole number of pages"},
		{"huge pages need CPU or memory", request{spec: resources("limits: {hugepages-2Mi: 2Mi}")}, "beside it"},
		{"an operator may add the memory", request{spec: resources("limits: {hugepages-2Mi: 2Mi}"), kind: "Queue"}, ""},
		{"the pod's request must cover its containers'",
			request{spec: "resources: {requests: {cpu: 1}}, " + resources("requests: {cpu: 2}")},
			"below the containers'"},
		{"a host port is taken once",
			request{spec: "hostNetwork: true, containers: [{ports: [{containerPort: 80}]}, " +
				"{ports: [{containerPort: 80}]}]"}, "a second time"},
		{"a selector may not contradict the RuntimeClass",
			request{cluster: kata, spec: "runtimeClassName: kata, nodeSelector: {kata: 'no'}"}, "RuntimeClass kata"},
		{"an empty runtimeClassName is not the same as none", request{spec: "runtimeClassName: ''"},
			"runtimeClassName"},
		{"only a RuntimeClass sets overhead", request{spec: "overhead: {cpu: 1}"}, "without a RuntimeClass"},
		{"a pod read from a cluster has that overhead",
			request{kata, "runtimeClassName: kata, overhead: {cpu: 250m}", "Pod"}, ""},
		{"a selector may not contradict the Namespace",
			request{cluster: namespace("podNodeSelector", "node-selector", "a=b"), spec: "nodeSelector: {a: c}"},
			"Namespace ns"},
		{"a broken annotation refuses every pod",
			request{cluster: namespace("podTolerationRestriction", "defaultTolerations", "[")}, "does not parse"},
		{"a toleration must be on the whitelist",
			request{cluster: whitelist, spec: "tolerations: [{key: a, operator: Exists}]"}, "whitelist"},
		{"so must the one that comes with requests",
			request{cluster: whitelist, spec: resources("requests: {cpu: 1}")}, "memory-pressure"},
		{"a LimitRange bounds the limit", request{cluster: limitRange("r", "type: Container, max: {cpu: 1}"),
			spec: resources("limits: {cpu: 2}")}, "a limit of 2"},
		{"a LimitRange bounds the ratio",
			request{cluster: limitRange("r", "type: Container, maxLimitRequestRatio: {cpu: 2}"),
				spec: resources("limits: {cpu: 3}, requests: {cpu: 1}")}, "over a request"},
		{"a bound on the pod needs a limit",
			request{cluster: limitRange("r", "type: Pod, max: {cpu: 1}"), spec: resources("")}, "no limit"},
		{"an operator may state that limit",
			request{limitRange("r", "type: Pod, max: {cpu: 1}"), resources(""), "Queue"}, ""},
		{
			"ranges that disagree on a default prove nothing",
			request{cluster: limitRange("a", "type: Container, default: {cpu: 1}") +
				limitRange("b", "type: Container, default: {cpu: 4}"), spec: resources("requests: {cpu: 2}")}, "",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := ""
			if refusals := test.admit(t).Refusals; len(refusals) > 0 {
				got = refusals[0].Path.String() + " " + refusals[0].Problem + "; " + refusals[0].Help
			}
			if !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestRequests(t *testing.T) {
	const one, two = "resources: {requests: {cpu: 1}}", "resources: {requests: {cpu: 2}}"
	for _, test := range []struct {
		name string
		request
		want string
	}{
		{"a limit is the request", request{spec: resources("limits: {cpu: 2, memory: 1Gi}, requests: {cpu: 500m}")},
			"cpu 500m, memory 1Gi"},
		{"an init container runs beside the sidecars before it",
			request{spec: "containers: [{" + one + "}], initContainers: [{restartPolicy: Always, " + one + "}, {" +
				two + "}]"}, "cpu 3"},
		{"the pod's request replaces the containers'", request{spec: two + ", containers: [{" + one + "}]"}, "cpu 2"},
		{"the pod's limit stands in only where no container asks",
			request{spec: "resources: {limits: {cpu: 4, memory: 1G}}, containers: [{" + one + "}]"},
			"cpu 1, memory 1G"},
		{"overhead comes on top", request{cluster: kata, spec: "runtimeClassName: kata, containers: [{" + one + "}]"},
			"cpu 1250m"},
		{"a LimitRange's max is its default",
			request{cluster: limitRange("r", "type: Container, max: {cpu: 3}"), spec: resources("")}, "cpu 3"},
		{"an operator fills in a container that states nothing",
			request{limitRange("r", "type: Container, max: {cpu: 3}"), resources(""), "Queue"}, ""},
		{"an absurd amount does not overflow", request{spec: resources("requests: {cpu: '1e30'}")},
			"cpu 9223372036854775807m"},
	} {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, amount := range test.admit(t).Requests {
				got = append(got, amount.String())
			}
			if strings.Join(got, ", ") != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAdditions(t *testing.T) {
	const notReady = "DefaultTolerationSeconds: toleration {key: node.kubernetes.io/not-ready, " +
		"operator: Exists, effect: NoExecute, tolerationSeconds: 300}"
	const injected = "admission.inject: nodeSelector pool=db"
	inject := func(selector string) string {
		return "admission: {inject: [{selector: {matchLabels: {" + selector + "}}, nodeSelector: {pool: db}}]}"
	}
	for _, test := range []struct {
		name string
		request
		addition string
		want     bool
	}{
		{"every pod may stay a while on a node that is not ready", request{}, notReady, true},
		{"a pod's own toleration displaces that",
			request{spec: "tolerations: [{key: node.kubernetes.io/not-ready, value: x}]"}, notReady, false},
		{
			"a DaemonSet on the host's network needs no other", request{spec: "hostNetwork: true", kind: "DaemonSet"},
			"the DaemonSet controller: toleration {key: node.kubernetes.io/network-unavailable, " +
				"operator: Exists, effect: NoSchedule}", true,
		},
		{
			"a provider turns on the toleration for devices",
			request{cluster: "provider: eks", spec: resources("limits: {a.io/b: 1}")},
			"ExtendedResourceToleration: toleration {key: a.io/b, operator: Exists, effect: NoSchedule}", true,
		},
		{
			"GKE sees arm64 in node affinity", request{cluster: "provider: gke",
				spec: expression("key: kubernetes.io/arch, operator: In, values: [arm64]")},
			"provider gke: toleration {key: kubernetes.io/arch, operator: Equal, value: arm64, effect: NoSchedule}",
			true,
		},
		{"a webhook replaces the pod's value", request{cluster: inject("app: x"), spec: "nodeSelector: {pool: web}"},
			injected, true},
		{"a webhook leaves other pods alone", request{cluster: inject("app: other")}, injected, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, addition := range test.admit(t).Additions {
				got = append(got, addition.Source.String()+": "+addition.String())
			}
			if slices.Contains(got, test.addition) != test.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestQuoteKeepsTextAString(t *testing.T) {
	for text, want := range map[string]string{"db": "db", "a.io/b": "a.io/b", "true": `"true"`, "no": `"no"`,
		"1.5": `"1.5"`, "": `""`, "null": `"null"`, "a, b": `"a, b"`} {
		if got := admission.Quote(text); got != want {
			t.Errorf("Quote(%q) = %s, want %s", text, got, want)
		}
	}
}
