package admission

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

var (
	byController       = &Source{Kind: DaemonSetController}
	byDefault          = &Source{Kind: DefaultTolerationSeconds}
	byExtendedResource = &Source{Kind: ExtendedResourceToleration}
	byRestriction      = &Source{Kind: PodTolerationRestriction}

	daemonTolerations = []corev1.Toleration{
		existsToleration(corev1.TaintNodeNotReady, corev1.TaintEffectNoExecute),
		existsToleration(corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute),
		existsToleration(corev1.TaintNodeDiskPressure, corev1.TaintEffectNoSchedule),
		existsToleration(corev1.TaintNodeMemoryPressure, corev1.TaintEffectNoSchedule),
		existsToleration(corev1.TaintNodePIDPressure, corev1.TaintEffectNoSchedule),
		existsToleration(corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule),
	}
	defaultTolerations = []corev1.Toleration{
		{Key: corev1.TaintNodeNotReady, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute,
			TolerationSeconds: new(int64(300))},
		{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute,
			TolerationSeconds: new(int64(300))},
	}
)

func existsToleration(key string, effect corev1.TaintEffect) corev1.Toleration {
	return corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
}

// addTolerations adds the tolerations that the pod does not have yet.
func (r *review) addTolerations(source *Source, tolerations ...corev1.Toleration) {
	for i := range tolerations {
		added := &tolerations[i]
		if !slices.ContainsFunc(r.tolerations, func(t corev1.Toleration) bool { return identical(t, *added) }) {
			r.tolerations = append(r.tolerations, *added)
			r.pod.Additions = append(r.pod.Additions, Addition{Source: source, Toleration: added})
		}
		if _, placeholder := widestToleration(*added); placeholder != "" {
			r.addPossibleChange(describePlaceholder("a toleration of "+source.String(), placeholder),
				tolerations[i:i+1])
		}
	}
}

func (r *review) addControllerTolerations() {
	if r.template.Controller != model.DaemonSet {
		return
	}
	r.addTolerations(byController, daemonTolerations...)
	if r.spec.HostNetwork {
		r.addTolerations(byController,
			existsToleration(corev1.TaintNodeNetworkUnavailable, corev1.TaintEffectNoSchedule))
	}
}

func (r *review) addDefaultTolerations() {
	// Every pod is kept until the run ends, so its list gets no more capacity than it needs.
	r.tolerations = append(make([]corev1.Toleration, 0, len(r.tolerations)+len(defaultTolerations)), r.tolerations...)
	for i, standard := range defaultTolerations {
		hasOwn := slices.ContainsFunc(r.tolerations, func(t corev1.Toleration) bool {
			return (t.Key == standard.Key || t.Key == "") && (t.Effect == standard.Effect || t.Effect == "")
		})
		if !hasOwn {
			r.addTolerations(byDefault, defaultTolerations[i:i+1]...)
		}
	}
}

func (r *review) addDeviceTolerations() {
	if !r.plugins.ExtendedResourceToleration {
		return
	}
	for _, c := range Containers(&r.spec) {
		for _, name := range sortedNames(c.Resources.Requests) {
			if isExtended(name) {
				r.addTolerations(byExtendedResource, existsToleration(string(name), corev1.TaintEffectNoSchedule))
			}
		}
	}
}

// redundant reports whether a plugin that merges tolerations drops the one at an index, because
// another includes it. It is then never validated.
func (r *review) redundant(index int) bool {
	t := r.tolerations[index]
	return r.merged && slices.ContainsFunc(r.tolerations, func(other corev1.Toleration) bool {
		return !identical(other, t) && includesToleration(other, t)
	})
}

func identical(a, b corev1.Toleration) bool {
	return a.MatchToleration(&b) && reflect.DeepEqual(a.TolerationSeconds, b.TolerationSeconds)
}

// includesToleration reports whether the API server treats one toleration as including another. Like the API
// server, it does not read a missing operator in the narrower one as Equal.
func includesToleration(wide, narrow corev1.Toleration) bool {
	anyKey := wide.Key == "" && wide.Operator == corev1.TolerationOpExists
	endsSooner := wide.Effect == corev1.TaintEffectNoExecute && wide.TolerationSeconds != nil &&
		(narrow.TolerationSeconds == nil || *narrow.TolerationSeconds > *wide.TolerationSeconds)
	switch {
	case identical(wide, narrow):
		return true
	case wide.Key != narrow.Key && !anyKey, wide.Effect != narrow.Effect && wide.Effect != "", endsSooner:
		return false
	case wide.Operator == "" || wide.Operator == corev1.TolerationOpEqual:
		return narrow.Operator == corev1.TolerationOpEqual && narrow.Value == wide.Value
	}
	return wide.Operator == corev1.TolerationOpExists
}
