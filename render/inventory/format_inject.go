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
	injectionKeys  = []string{"namespaces", "selector", "tolerations", "nodeSelector", "changes"}
	tolerationKeys = []string{"key", "operator", "value", "effect", "tolerationSeconds"}
	selectorKeys   = []string{"matchLabels", "matchExpressions"}
	expressionKeys = []string{"key", "operator", "values"}
)

func (r *reader) injection(entry *yamldoc.Node) model.Injection {
	r.CheckKeys(entry, "an entry of inject", injectionKeys)
	injection := model.Injection{
		Namespaces:      r.Texts(entry, "namespaces"),
		Selector:        r.selector(entry),
		NodeSelector:    r.labelMap(entry, "nodeSelector"),
		ChangesWorkload: r.OneOf(entry, "changes", "pod", "workload") == "workload",
		Pos:             entry.Pos,
	}
	for _, item := range r.Maps(entry, "tolerations") {
		injection.Tolerations = append(injection.Tolerations, r.toleration(item))
	}
	return injection
}

func (r *reader) toleration(n *yamldoc.Node) corev1.Toleration {
	r.CheckKeys(n, "a toleration", tolerationKeys)
	toleration := corev1.Toleration{
		Key:               r.Text(n, "key"),
		Value:             r.Text(n, "value"),
		TolerationSeconds: r.Integer(n, "tolerationSeconds"),
		Operator:          corev1.TolerationOperator(r.OneOf(n, "operator", "Equal", "Exists", "Gt", "Lt")),
	}
	if effect := r.Text(n, "effect"); effect != "" {
		var err error
		toleration.Effect, err = parseEffect(effect)
		if err != nil {
			r.Fail(n.Get("effect"), "%v", err)
		}
	}
	exists := toleration.Operator == corev1.TolerationOpExists
	switch {
	case toleration.Key == "" && !exists:
		r.Fail(n, "a toleration with no key needs operator: Exists")
	case toleration.Value != "" && exists:
		r.Fail(n, "a toleration with operator: Exists cannot have a value")
	}
	return toleration
}

// selector accepts the three forms of label selector that Kubernetes has: the text of kubectl -l, a plain map as
// in a Service, and matchLabels with matchExpressions as in a Deployment.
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
		r.Fail(entry.Get("selector"), "invalid selector: %v", err)
	}
	return selector
}

func (r *reader) labelSelector(n *yamldoc.Node) *metav1.LabelSelector {
	r.CheckKeys(n, "a selector", selectorKeys)
	selector := &metav1.LabelSelector{MatchLabels: r.labelMap(n, "matchLabels")}
	for _, item := range r.Maps(n, "matchExpressions") {
		r.CheckKeys(item, "an entry of matchExpressions", expressionKeys)
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{
			Key:      r.Text(item, "key"),
			Operator: metav1.LabelSelectorOperator(r.Text(item, "operator")),
			Values:   r.Texts(item, "values"),
		})
	}
	return selector
}
