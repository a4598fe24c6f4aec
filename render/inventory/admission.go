package inventory

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var (
	admissionKeys  = []string{"extendedResourceToleration", "podNodeSelector", "podTolerationRestriction", "inject"}
	injectionKeys  = []string{"namespaces", "selector", "tolerations", "nodeSelector"}
	tolerationKeys = []string{"key", "operator", "value", "effect", "tolerationSeconds"}
	selectorKeys   = []string{"matchLabels", "matchExpressions"}
	expressionKeys = []string{"key", "operator", "values"}
)

func (l *loader) readAdmission(root *yamldoc.Node) {
	section := l.section(root, "admission")
	admission := &l.inventory.Admission
	l.only(section, "admission", admissionKeys)
	plugin := func(key string, enabled *bool) {
		if l.states(root, "admission", key) {
			*enabled = l.flag(section, key, false)
		}
	}
	plugin("extendedResourceToleration", &admission.ExtendedResourceToleration)
	plugin("podNodeSelector", &admission.PodNodeSelector)
	plugin("podTolerationRestriction", &admission.PodTolerationRestriction)
	for _, entry := range l.maps(section, "inject") {
		admission.Inject = append(admission.Inject, l.injection(entry))
	}
}

func (r *reader) injection(entry *yamldoc.Node) model.Injection {
	r.only(entry, "an entry of inject", injectionKeys)
	injection := model.Injection{
		Namespaces: r.texts(entry, "namespaces"), Selector: r.selector(entry), NodeSelector: r.labelMap(entry, "nodeSelector"), Pos: entry.Pos,
	}
	for _, item := range r.maps(entry, "tolerations") {
		injection.Tolerations = append(injection.Tolerations, r.toleration(item))
	}
	return injection
}

func (r *reader) toleration(n *yamldoc.Node) corev1.Toleration {
	r.only(n, "a toleration", tolerationKeys)
	toleration := corev1.Toleration{
		Key: r.text(n, "key"), Value: r.text(n, "value"), TolerationSeconds: r.bound(n, "tolerationSeconds"),
		Operator: corev1.TolerationOperator(r.oneOf(n, "operator", "Equal", "Exists", "Gt", "Lt")),
	}
	if effect := r.text(n, "effect"); effect != "" {
		var err error
		toleration.Effect, err = parseEffect(effect)
		if err != nil {
			r.fail(n.Get("effect"), "%v", err)
		}
	}
	switch exists := toleration.Operator == corev1.TolerationOpExists; {
	case toleration.Key == "" && !exists:
		r.fail(n, "a toleration with no key needs operator: Exists")
	case toleration.Value != "" && exists:
		r.fail(n, "a toleration with operator: Exists cannot have a value")
	}
	return toleration
}

// selector takes the three forms that Kubernetes has: kubectl's -l, a Service's and a Deployment's.
func (r *reader) selector(entry *yamldoc.Node) labels.Selector {
	var (
		selector labels.Selector
		err      error
	)
	switch n := entry.Get("selector"); {
	case n.IsNull():
	case n.IsScalar():
		selector, err = labels.Parse(n.Text)
	case n.Get("matchLabels") == nil && n.Get("matchExpressions") == nil:
		selector = labels.SelectorFromSet(r.labelMap(entry, "selector"))
	default:
		selector, err = metav1.LabelSelectorAsSelector(r.labelSelector(n))
	}
	if err != nil {
		r.fail(entry.Get("selector"), "invalid selector: %v", err)
	}
	return selector
}

func (r *reader) labelSelector(n *yamldoc.Node) *metav1.LabelSelector {
	r.only(n, "a selector", selectorKeys)
	selector := &metav1.LabelSelector{MatchLabels: r.labelMap(n, "matchLabels")}
	for _, item := range r.maps(n, "matchExpressions") {
		r.only(item, "an entry of matchExpressions", expressionKeys)
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: r.text(item, "key"), Operator: metav1.LabelSelectorOperator(r.text(item, "operator")), Values: r.texts(item, "values"),
		})
	}
	return selector
}
