package placement

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

// placeWithNulls places a template that has null values in both ways that tools read them. A failure is a proof
// only if both fail.
func (s *Scope) placeWithNulls(t *model.Template, count Count) *Placement {
	zeroed := s.placeSpec(t, count)
	withoutNulls := new(*t)
	withoutNulls.Spec = t.Nulls.SpecWithout
	dropped := s.placeSpec(withoutNulls, count)
	dropped.Template = t
	if dropped.AsWritten != nil {
		dropped.AsWritten.Template = t
	}
	failed := zeroed
	switch {
	case !zeroed.Schedulable() && !dropped.Schedulable():
		if len(dropped.Uncertainties) > 0 || dropped.FailsAt > zeroed.FailsAt && len(zeroed.Uncertainties) == 0 {
			return dropped
		}
		return zeroed
	case zeroed.Schedulable() && dropped.Schedulable():
		return zeroed
	case zeroed.Schedulable():
		failed = dropped
	}
	failed.Uncertainties = append(slices.Clip(failed.Uncertainties), fmt.Sprintf(
		"%s is null: client-side apply drops it, while create and server-side apply read it as zero or empty",
		t.Nulls.First))
	return failed
}
