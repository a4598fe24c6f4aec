package placement

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

// placeHook places a hook that may run before some objects of its own installation exist.
func (s *Scope) placeHook(t *model.Template, count Count) *Placement {
	hook := t.Object
	later := s.objects.Find(hook.Precedes)
	if later == nil {
		return s.place(t, count)
	}
	if hook.NeverMeets(later) {
		return s.before(hook).place(t, count)
	}
	p := s.place(t, count)
	if !p.Schedulable() && s.before(hook).place(t, count).Schedulable() {
		p.Uncertainties = append(slices.Clip(p.Uncertainties),
			"the hook first runs before the other objects of its release exist, so only a later run fails")
	}
	return p
}

// before returns the scope without the objects that a hook precedes.
func (s *Scope) before(hook *model.Object) *Scope {
	return s.hookScopes.get(fmt.Sprint(hook.Order), func() *Scope {
		return s.newScope(s.objects.Without(hook.Precedes))
	})
}
