package admission

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// limits are the LimitRanges of one namespace.
type limits struct {
	items    []limitItem
	defaults []limitDefault
	// ambiguous are the resources for which two ranges give different defaults. The API server takes
	// either, so neither proves anything.
	ambiguous map[corev1.ResourceName]bool
}

type limitItem struct {
	corev1.LimitRangeItem
	source *Source
}

type limitDefault struct {
	field    ResourceField
	name     corev1.ResourceName
	quantity resource.Quantity
	source   *Source
}

func limitsByNamespace(ranges []model.Declared[corev1.LimitRange]) map[string]*limits {
	latest := map[string]model.Declared[corev1.LimitRange]{}
	for _, declared := range ranges {
		latest[declared.Value.Namespace+"/"+declared.Value.Name] = declared
	}
	byNamespace := map[string]*limits{}
	for _, key := range slices.Sorted(maps.Keys(latest)) {
		declared := latest[key]
		l := byNamespace[declared.Value.Namespace]
		if l == nil {
			l = &limits{ambiguous: map[corev1.ResourceName]bool{}}
			byNamespace[declared.Value.Namespace] = l
		}
		for i, item := range declared.Value.Spec.Limits {
			at := declared.Tree.At(yamldoc.Keys("spec", "limits").Index(i))
			l.add(item, &Source{Kind: LimitRange, Name: declared.Value.Name, Pos: at.Position()})
		}
	}
	return byNamespace
}

// add keeps an item with the defaults that it implies: max stands in for default, and default or min
// for defaultRequest.
func (l *limits) add(item corev1.LimitRangeItem, source *Source) {
	l.items = append(l.items, limitItem{item, source})
	if item.Type == corev1.LimitTypeContainer {
		l.addDefaults(source, Limit, item.Max, item.Default)
		l.addDefaults(source, Request, item.Min, item.Max, item.Default, item.DefaultRequest)
	}
}

func (l *limits) addDefaults(source *Source, field ResourceField, weakestFirst ...corev1.ResourceList) {
	defaults := corev1.ResourceList{}
	for _, list := range weakestFirst {
		maps.Copy(defaults, list)
	}
	for _, name := range sortedNames(defaults) {
		if slices.ContainsFunc(l.defaults, func(d limitDefault) bool {
			return d.field == field && d.name == name && !d.quantity.Equal(defaults[name])
		}) {
			l.ambiguous[name] = true
		}
		l.defaults = append(l.defaults, limitDefault{field, name, defaults[name], source})
	}
}

// resourcesAreFinal reports whether the container's resources are as written. An operator fills in those of a
// container that states none.
func (r *review) resourcesAreFinal(c *corev1.Container) bool {
	return IsWholePod(r.template) || len(c.Resources.Requests)+len(c.Resources.Limits) > 0
}

func (r *review) applyLimitDefaults() {
	l := r.limits[r.template.Object.Namespace]
	if l == nil {
		return
	}
	for at, c := range Containers(&r.template.Spec) {
		for _, d := range l.defaults {
			if r.resourcesAreFinal(c) && !l.ambiguous[d.name] {
				r.setDefault(d.source, at, d.field, d.name, d.quantity)
			}
		}
	}
}

func (r *review) checkLimits() {
	l := r.limits[r.template.Object.Namespace]
	if l == nil {
		return
	}
	for _, item := range l.items {
		switch {
		case item.Type == corev1.LimitTypeContainer:
			for at, c := range Containers(&r.spec) {
				if r.resourcesAreFinal(c) {
					r.checkRange(l, item, c.Resources, at.Path("resources"))
				}
			}
		case item.Type == corev1.LimitTypePod && IsWholePod(r.template):
			pod := &corev1.Pod{Spec: r.spec}
			options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
			sums := corev1.ResourceRequirements{Requests: resourcehelper.PodRequests(pod, options),
				Limits: resourcehelper.PodLimits(pod, options)}
			r.checkRange(l, item, sums, yamldoc.Keys("containers"))
		}
	}
}

// A rangeCheck says how amounts break one bound of a LimitRange, or gives "". A nil amount is unstated.
type rangeCheck func(request, limit *resource.Quantity, bound resource.Quantity) string

func (r *review) checkRange(l *limits, item limitItem, stated corev1.ResourceRequirements, path yamldoc.Path) {
	amount := func(list corev1.ResourceList, name corev1.ResourceName) *resource.Quantity {
		if quantity, found := list[name]; found {
			return &quantity
		}
		return nil
	}
	each := func(field string, bounds corev1.ResourceList, check rangeCheck) {
		for _, name := range sortedNames(bounds) {
			request := amount(stated.Requests, name)
			limit := amount(stated.Limits, name)
			bound := bounds[name]
			if l.ambiguous[name] && (request == nil || limit == nil || item.Type == corev1.LimitTypePod) {
				continue
			}
			if breach := check(request, limit, bound); breach != "" {
				r.refuseFor(item.source, path,
					fmt.Sprintf("has %s for %s, and %s sets a %s of %s per %s", breach, name, item.source, field,
						&bound, item.Type),
					fmt.Sprintf("state a request and a limit for %s within that range, or change the LimitRange", name))
			}
		}
	}
	each("min", item.Min, belowMinimum)
	each("max", item.Max, aboveMaximum)
	each("maxLimitRequestRatio", item.MaxLimitRequestRatio, aboveRatio)
}

func belowMinimum(request, limit *resource.Quantity, least resource.Quantity) string {
	switch {
	case request == nil:
		return "no request"
	case exceeds(least, *request):
		return "a request of " + request.String()
	case limit != nil && exceeds(least, *limit):
		return "a limit of " + limit.String()
	}
	return ""
}

func aboveMaximum(request, limit *resource.Quantity, most resource.Quantity) string {
	switch {
	case limit == nil:
		return "no limit"
	case exceeds(*limit, most):
		return "a limit of " + limit.String()
	case request != nil && exceeds(*request, most):
		return "a request of " + request.String()
	}
	return ""
}

func aboveRatio(request, limit *resource.Quantity, ratio resource.Quantity) string {
	switch {
	case request == nil || request.IsZero():
		return "no request"
	case limit == nil || limit.IsZero():
		return "no limit"
	case float64(limit.MilliValue())/float64(request.MilliValue())*1000 > float64(ratio.MilliValue()):
		return "a limit of " + limit.String() + " over a request of " + request.String()
	}
	return ""
}

// exceeds compares quantities as they are stored, rounded up to thousandths.
func exceeds(a, b resource.Quantity) bool {
	a.RoundUp(resource.Milli)
	b.RoundUp(resource.Milli)
	return a.Cmp(b) > 0
}
