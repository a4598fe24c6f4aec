package workloads

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const rollingUpdate = "RollingUpdate"

// rolloutOf reads the update strategy of a Deployment or DaemonSet. It is nil for any other kind, for
// a strategy that does not roll, and for one that cannot be read.
func rolloutOf(o *model.Object, spec *yamldoc.Node) *model.Rollout {
	field, strategyType, rollout := strategyDefaults(o)
	if rollout == nil {
		return nil
	}
	key, strategy := spec.Entry(field)
	if strategy.IsEmpty() {
		key = nil
	} else if !strategy.Is(yamldoc.Map) {
		return nil
	}
	if written := strategy.Get("type"); !written.IsEmpty() {
		strategyType = written.Str()
	}
	rolling := strategy.Get("rollingUpdate")
	surgeIsValid := readLimit(rolling.Get("maxSurge"), &rollout.MaxSurge)
	unavailableIsValid := readLimit(rolling.Get("maxUnavailable"), &rollout.MaxUnavailable)
	if strategyType != rollingUpdate || !surgeIsValid || !unavailableIsValid {
		return nil
	}
	rollout.At = key
	return rollout
}

// strategyOf returns the update strategy as it is written, or nil. The retired group had other checks.
func strategyOf(o *model.Object, controller model.Controller) *yamldoc.Node {
	strategy := o.Root().Get("spec", model.StrategyField(controller))
	if o.Group() != "apps" || controller == model.Replicated || !strategy.Is(yamldoc.Map) {
		return nil
	}
	return strategy
}

func strategyDefaults(o *model.Object) (field, strategyType string, rollout *model.Rollout) {
	one := intstr.FromInt32(1)
	quarter := intstr.FromString("25%")
	// The retired group had other defaults.
	retired := o.Group() == "extensions"
	switch {
	case o.Kind == "Deployment" && retired:
		return "strategy", rollingUpdate, &model.Rollout{MaxSurge: one, MaxUnavailable: one}
	case o.Kind == "Deployment":
		return "strategy", rollingUpdate, &model.Rollout{MaxSurge: quarter, MaxUnavailable: quarter}
	case o.Kind == "DaemonSet" && retired:
		return "updateStrategy", "OnDelete", &model.Rollout{MaxUnavailable: one}
	case o.Kind == "DaemonSet":
		return "updateStrategy", rollingUpdate, &model.Rollout{MaxUnavailable: one}
	}
	return "", "", nil
}

// readLimit takes a number or a percentage, if one is written, and reports false for anything else.
func readLimit(n *yamldoc.Node, into *intstr.IntOrString) bool {
	if n.IsNull() {
		return true
	}
	if n.Decode(into) != nil {
		return false
	}
	scaled, err := intstr.GetScaledValueFromIntOrPercent(into, 100, false)
	return err == nil && scaled >= 0
}
