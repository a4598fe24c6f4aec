package admission

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/schedlint/schedlint/internal/model"
)

// A stage is the object that a webhook changes. A controller's template is changed before any pod is made.
type stage bool

const (
	onWorkload stage = true
	onPod      stage = false
)

// applyInjections does what the declared webhooks of one stage do. A webhook patches, so its value replaces
// the pod's.
func (r *review) applyInjections(now stage) {
	for i := range r.plugins.Inject {
		injection := &r.plugins.Inject[i]
		if stage(injection.ChangesWorkload) != now {
			continue
		}
		applies, unknown := r.targetedBy(injection)
		if !applies && unknown == "" || r.escapesFargate(injection) {
			continue
		}
		source := &Source{Kind: Injection, Pos: injection.Pos}
		changed := slices.DeleteFunc(slices.Sorted(maps.Keys(injection.NodeSelector)), func(key string) bool {
			own, has := r.pod.NodeSelector[key]
			return has && own == injection.NodeSelector[key]
		})
		if unknown != "" {
			r.addPossibleChange(describeDependency(unknown, source), injection.Tolerations, changed...)
		}
		if applies {
			r.addTolerations(source, injection.Tolerations...)
			for _, key := range changed {
				r.selectLabel(source, key, injection.NodeSelector[key])
			}
		}
	}
}

// targetedBy reports whether an injection applies to the pod as written, and names anything unknown that
// could change the answer.
func (r *review) targetedBy(injection *model.Injection) (applies bool, unknown string) {
	namespace := r.template.Object.Namespace
	applies = len(injection.Namespaces) == 0 || slices.ContainsFunc(injection.Namespaces, func(pattern string) bool {
		return model.MatchPattern(pattern, namespace)
	})
	if !applies {
		if !model.Unfilled(namespace) {
			return false, ""
		}
		unknown = describePlaceholder("metadata.namespace", namespace)
	}
	if injection.Selector == nil {
		return applies, unknown
	}
	requirements, selectsAny := injection.Selector.Requirements()
	for i := range requirements {
		holds, open := r.matchesRequirement(&requirements[i])
		if !holds && open == "" {
			return false, ""
		}
		applies = applies && holds
		unknown = cmp.Or(unknown, open)
	}
	return applies && selectsAny, unknown
}

// matchesRequirement is targetedBy for one requirement on the labels that the pod has when it is made.
func (r *review) matchesRequirement(requirement *labels.Requirement) (holds bool, unknown string) {
	t := r.template
	key := requirement.Key()
	value, has := t.Labels[key]
	switch {
	case has:
		if model.Unfilled(value) {
			unknown = describePlaceholder("the label "+key, value)
		}
	case t.Object.Is("batch", "Job") && slices.Contains(jobNameLabels, key) && !model.Unfilled(t.Object.Name):
		value = t.Object.Name
		has = true
	case !IsWholePod(t), t.Controller == model.Job && key == batchv1.JobCompletionIndexAnnotation:
		return requirement.Matches(labels.Set{}), "its controller may add the label " + key
	case slices.Contains(controllerLabels[t.Controller], key):
		has = true
		unknown = "its controller picks the value of the label " + key
	default:
		for _, other := range slices.Sorted(maps.Keys(t.Labels)) {
			if model.Unfilled(other) {
				unknown = describePlaceholder("a label's key", other)
			}
		}
	}
	if !has {
		return requirement.Matches(labels.Set{}), unknown
	}
	if operator := requirement.Operator(); operator == selection.Exists || operator == selection.DoesNotExist {
		unknown = ""
	}
	return requirement.Matches(labels.Set{key: value}), unknown
}

var (
	jobNameLabels = []string{batchv1.JobNameLabel, "job-name"}
	// controllerLabels are those that each built-in controller puts on its pods.
	controllerLabels = map[model.Controller][]string{
		model.Deployment:  {appsv1.DefaultDeploymentUniqueLabelKey},
		model.StatefulSet: {appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel},
		model.DaemonSet:   {appsv1.ControllerRevisionHashLabelKey, "pod-template-generation"},
		model.Job:         append([]string{batchv1.ControllerUidLabel, "controller-uid"}, jobNameLabels...),
	}
)
