package admission

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const (
	rollingUpdate = "RollingUpdate"
	recreate      = "Recreate"
	onDelete      = "OnDelete"
)

// strategyTypes are the valid ones for each controller. A StatefulSet's Recreate needs a feature gate.
var strategyTypes = map[model.Controller][]string{
	model.Deployment:  {rollingUpdate, recreate},
	model.DaemonSet:   {rollingUpdate, onDelete},
	model.StatefulSet: {rollingUpdate, onDelete, recreate},
}

// validateStrategy follows the API server's checks of the update strategy of a Deployment, DaemonSet or StatefulSet.
func (r *review) validateStrategy() {
	t := r.template
	strategyType := t.Strategy.Get("type").Str()
	rolling := t.Strategy.Get("rollingUpdate")
	valid := strategyTypes[t.Controller]
	switch {
	case t.Strategy == nil, model.Unfilled(strategyType):
	case strategyType == "" || strategyType == rollingUpdate:
		if t.Controller != model.StatefulSet {
			r.validateRollingUpdate(rolling)
		}
	case !slices.Contains(valid, strategyType):
		r.refuseStrategy(fmt.Sprintf("is %q, which is not one of %s", strategyType, strings.Join(valid[:2], ", ")),
			"use one of those", "type")
	case rolling.Is(yamldoc.Map) && t.Controller != model.DaemonSet:
		r.refuseStrategy("cannot be set beside type: "+strategyType, "remove it, or set it to null in a chart's values",
			"rollingUpdate")
	}
}

func (r *review) validateRollingUpdate(rolling *yamldoc.Node) {
	isDaemonSet := r.template.Controller == model.DaemonSet
	defaultSurge := 25
	if isDaemonSet {
		defaultSurge = 0
	}
	surge, surgeIsValid := r.rollingLimit(rolling, "maxSurge", defaultSurge, isDaemonSet)
	unavailable, unavailableIsValid := r.rollingLimit(rolling, "maxUnavailable", 1, true)
	switch {
	case !surgeIsValid || !unavailableIsValid:
	case surge == 0 && unavailable == 0:
		problem := "cannot be 0 when maxSurge is 0"
		if rolling.Get("maxSurge").IsNull() {
			problem += ", which is a DaemonSet's default"
		}
		r.refuseStrategy(problem, "set maxSurge or maxUnavailable to 1", "rollingUpdate", "maxUnavailable")
	case isDaemonSet && surge > 0 && unavailable > 0:
		problem := "must be 0 when maxUnavailable is not"
		if rolling.Get("maxUnavailable").IsNull() {
			problem += ", and the default of that is 1"
		}
		r.refuseStrategy(problem, "set maxUnavailable: 0, or remove maxSurge", "rollingUpdate", "maxSurge")
	}
}

// rollingLimit reads a number or a percentage. It reports false for one that is refused or not yet filled in.
func (r *review) rollingLimit(rolling *yamldoc.Node, field string, fallback int, atMostAll bool) (int, bool) {
	n := rolling.Get(field)
	whole, isWhole := n.Integer()
	switch {
	case n.IsNull():
		return fallback, true
	case isWhole && whole >= 0:
		return int(whole), true
	case model.Unfilled(n.Str()), strings.HasPrefix(n.Str(), "ENC["):
		return 0, false
	case len(validation.IsValidPercent(n.Str())) > 0:
		r.refuseStrategy("must be a number of pods without quotes, or a percentage", "write it as 1 or 25%",
			"rollingUpdate", field)
		return 0, false
	}
	percent, _ := strconv.Atoi(strings.TrimSuffix(n.Text, "%")) // Only a huge number fails, and gives the largest.
	if atMostAll && percent > 100 {
		r.refuseStrategy("is above 100%", "use at most 100%", "rollingUpdate", field)
		return 0, false
	}
	return percent, true
}

func (r *review) refuseStrategy(problem, help string, keys ...string) {
	r.pod.Refusals = append(r.pod.Refusals, Refusal{
		Path: yamldoc.Keys(model.StrategyField(r.template.Controller)).Key(keys...),
		At:   r.template.Strategy.Nearest(yamldoc.Keys(keys...)), Problem: problem, Help: help,
	})
}
