package inventory

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// fargateImporter deals with the Fargate nodes of a dump, once all profiles are known.
var fargateImporter = importer{finish: assumeFargateProfile}

// addFargateSelector reads one selector of a Fargate profile. The pods that it selects run on Fargate and nowhere
// else. That is modelled as a tainted pool, and an injection that gives those pods its toleration and its label.
func addFargateSelector(l *loader, namespace string, podLabels map[string]string, pos yamldoc.Pos) {
	taint := noSchedule(eksComputeType, model.Fargate, pos)
	if !slices.ContainsFunc(l.nodes.defined, (*model.Node).IsFargate) {
		pool := newPool(model.Fargate, pos, model.Unbounded)
		setLabels(pool, map[string]string{eksComputeType: model.Fargate, corev1.LabelArchStable: "amd64"})
		addTaints(pool, taint)
		addCloudLabels(pool)
		l.addDefinition(pool, model.Fargate)
	}
	injection := model.Injection{Pos: pos, Tolerations: []corev1.Toleration{
		{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect},
	}}
	knowsNamespace := namespace != "" && !model.Unfilled(namespace)
	if knowsNamespace {
		injection.Namespaces = []string{strings.ReplaceAll(namespace, "?", "*")}
	}
	// A profile's labels may hold wildcards, which a selector cannot express. Every pod is then taken to match.
	selector, err := labels.ValidatedSelectorFromSet(podLabels)
	if err == nil && !selector.Empty() {
		injection.Selector = selector
	}
	// If the injection matches more pods than the profile does, they may use Fargate but are not held to it.
	if isExact := knowsNamespace && !strings.Contains(namespace, "?") && err == nil; isExact {
		injection.NodeSelector = map[string]string{eksComputeType: model.Fargate}
	}
	l.injections = append(l.injections, injection)
}

// assumeFargateProfile lets every pod use Fargate if a dump shows that it is in use, but no profile is given.
func assumeFargateProfile(l *loader) {
	if l.fargateNode == nil || slices.ContainsFunc(l.nodes.all, (*model.Node).IsFargate) {
		return
	}
	l.notes.addToReports("a dump does not show which pods Fargate takes, so it is taken to accept any; " +
		"give the profiles too, as eksctl or Terraform defines them")
	addFargateSelector(l, "", nil, l.fargateNode.Pos)
}
