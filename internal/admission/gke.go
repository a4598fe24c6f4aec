package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

var byGKE = &Source{Kind: Provider, Name: string(model.GKE)}

// defaultComputeClassLabels are those by which a Namespace gives its pods a ComputeClass.
var defaultComputeClassLabels = []string{
	"cloud.google.com/default-compute-class", "cloud.google.com/default-compute-class-non-daemonset",
}

// addGKETolerations opens GKE's Arm, Windows and ComputeClass nodes to the pods that ask for them.
func (r *review) addGKETolerations() {
	if r.provider != model.GKE {
		return
	}
	tolerate := func(key, value string) {
		r.addTolerations(byGKE, corev1.Toleration{
			Key: key, Operator: corev1.TolerationOpEqual, Value: value, Effect: corev1.TaintEffectNoSchedule,
		})
	}
	if slices.Contains(r.selectedValues(corev1.LabelArchStable), "arm64") {
		tolerate(corev1.LabelArchStable, "arm64")
	}
	if slices.Contains(r.selectedValues(corev1.LabelOSStable), "windows") {
		tolerate("node.kubernetes.io/os", "windows")
	}
	classes := r.selectedValues(model.ComputeClassLabel)
	for _, key := range defaultComputeClassLabels {
		if class := r.NamespaceLabels(r.template.Object.Namespace)[key]; class != "" && len(classes) == 0 {
			classes = []string{class}
		}
	}
	for _, class := range classes {
		tolerate(model.ComputeClassLabel, class)
	}
}

// selectedValues lists the values that the pod's selector or node affinity asks for under a key.
func (r *review) selectedValues(key string) []string {
	var values []string
	if value, selected := r.spec.NodeSelector[key]; selected {
		values = append(values, value)
	}
	terms := slices.Clone(r.pod.RequiredTerms())
	for _, preferred := range r.pod.PreferredTerms() {
		terms = append(terms, preferred.Preference)
	}
	for _, term := range terms {
		for _, e := range term.MatchExpressions {
			if e.Key == key && e.Operator == corev1.NodeSelectorOpIn {
				values = append(values, e.Values...)
			}
		}
	}
	return values
}
