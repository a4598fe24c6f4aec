package workloads

import (
	"strings"
	"testing"
)

func TestUnknownKinds(t *testing.T) {
	const mystery = "example.com/v1 Mystery"
	runTemplateCases(t, &Table{}, []templateCase{
		{
			"a lone pod template has no name", object(mystery, "{runner: {spec: {nodeSelector: {a: b}, APP}}}"),
			lines("# selects a=b uncertain"),
		},
		{
			"several go by their item's name or their path",
			object(mystery, "{head: {spec: {APP}}, groups: [{name: g, template: {spec: {APP}}}]}"),
			lines("#spec.head uncertain", "#g uncertain"),
		},
		{
			"names that clash give way to paths",
			object(mystery, "{groups: [{name: g, a: {spec: {APP}}, b: {spec: {APP}}}]}"),
			lines("#spec.groups[0].a.spec uncertain", "#spec.groups[0].b.spec uncertain"),
		},
		{
			"the spec itself may be a pod's", object(mystery, "{size: 1, tolerations: [{key: a}], APP}"),
			lines("# tolerates a uncertain"),
		},
		{
			"a podTemplate may leave out the containers",
			object(mystery, "{podTemplate: {spec: {nodeSelector: {a: b}}}}"), lines("# selects a=b uncertain"),
		},
		{
			"a selector of the kind's own shape is not a pod's fault",
			object(mystery, "{nodeSelector: {matchLabels: {a: b}}, APP}"),
			lines("# uncertain", unread("Mystery", "spec.nodeSelector")),
		},
		{"containers to inject are no pod", object(mystery, "{selector: {}, APP}"), nil},
		{"a list of names is no list of containers", object(mystery, "{target: {spec: {containers: [a]}}}"), nil},
		{"the status is not searched", object(mystery, "{}\nstatus: {last: {spec: {APP}}}"), nil},
	})
	uncertainty := only(t, object(mystery, "{a: {spec: {APP}}}")).Uncertainties[0]
	if !strings.Contains(uncertainty, "Mystery (example.com/v1)") {
		t.Errorf("the uncertainty does not name the kind: %s", uncertainty)
	}
}

func TestLookAlikesPlaceNoPod(t *testing.T) {
	const selector, tolerate = "nodeSelector: {pool: db}", "tolerations: [{key: a, operator: Exists}]"
	for typ, spec := range map[string]string{
		"metallb.io/v1beta1 L2Advertisement": "{nodeSelectors: [{matchLabels: {a: b}}]}",
		"cilium.io/v2 CiliumEgressGatewayPolicy": "{egressGateway: {nodeSelector: {matchLabels: {a: " +
			"b}}}}",
		"projectcalico.org/v3 IPPool":                  "{nodeSelector: all()}",
		"kueue.x-k8s.io/v1beta1 ResourceFlavor":        "{" + tolerate + "}",
		"policy.karmada.io/v1alpha1 PropagationPolicy": "{placement: {clusterTolerations: [{key: a}]}}",
		"work.karmada.io/v1alpha2 ResourceBinding": "{replicaRequirements: {nodeClaim: {" + selector +
			"}}}",
		"cluster.open-cluster-management.io/v1beta1 Placement": "{" + tolerate + "}",
		"longhorn.io/v1beta2 Volume":                           "{nodeSelector: [ssd]}",
		"capsule.clastix.io/v1beta2 Tenant":                    "{" + selector + "}",
		"readiness.node.x-k8s.io/v1alpha1 NodeReadinessRule":   "{nodeSelector: {matchLabels: {a: b}}}",
		"v1 PersistentVolume":                                  "{nodeAffinity: {required: {}}}",
		"node.k8s.io/v1 RuntimeClass":                          "{}\nscheduling: {" + selector + "}",
	} {
		runTemplateCases(t, &Table{}, []templateCase{{typ, object(typ, spec), nil}})
	}
}
