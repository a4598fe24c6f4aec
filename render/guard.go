package render

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/model"
)

// guarded does the work on a target. If it panics or is abandoned, that is the target's unchecked entry.
func guarded[T any](r *run, target string, work func() T) (T, []model.Unchecked) {
	type outcome struct {
		value   T
		failure []model.Unchecked
	}
	// The work and the observer may both have their say, and neither may block.
	outcomes := make(chan outcome, 2)
	fail := func(code model.UncheckedCode, reason, cure string) {
		outcomes <- outcome{failure: []model.Unchecked{{Code: code, Reason: reason, Help: cure, Fatal: true}}}
	}
	finished := func() {}
	if r.Started != nil {
		finished = r.Started(target, func(cause error) { fail(model.LimitExceeded, cause.Error(), "correct the target, or exclude it") })
	}
	go func() {
		var value T
		defer func() {
			finished()
			if cause := recover(); cause != nil {
				fail(model.RenderFailure, "rendering "+target+" crashed: "+model.Shorten(fmt.Sprint(cause)),
					"see whether helm or kustomize can render it, and report this if so")
			} else {
				outcomes <- outcome{value: value}
			}
		}()
		value = work()
	}()
	first := <-outcomes
	return first.value, first.failure
}
