package inventory

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// addFargateSelector reads one selector of a Fargate profile. The pods that it selects need no node group. That is
// modelled as a tainted pool, and an injected toleration that only those pods get.
func addFargateSelector(l *loader, namespace string, podLabels map[string]string, pos yamldoc.Pos) {
	taint := noSchedule(eksComputeType, "fargate", pos)
	isFargate := func(node *model.Node) bool { return node.Labels[eksComputeType] == "fargate" }
	if !slices.ContainsFunc(l.nodes.defined, isFargate) {
		pool := newPool("fargate", pos, model.Unbounded)
		setLabel(pool, eksComputeType, "fargate")
		addTaints(pool, taint)
		addCloudLabels(pool)
		l.addDefinition(pool, "fargate")
	}
	injection := model.Injection{Pos: pos, Tolerations: []corev1.Toleration{
		{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect},
	}}
	if namespace != "" && !strings.Contains(namespace, "$") {
		injection.Namespaces = []string{strings.ReplaceAll(namespace, "?", "*")}
	}
	// A profile's labels may hold wildcards, which a selector cannot express. Every pod is then taken to match.
	if selector, err := labels.ValidatedSelectorFromSet(podLabels); err == nil && !selector.Empty() {
		injection.Selector = selector
	}
	l.injections = append(l.injections, injection)
}
