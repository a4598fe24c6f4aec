package render

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/model"
)

// An observer is a Request's Started.
type observer func(target string, abandon func(cause error)) (finished func())

// guarded does the work on a target. If the work panics or is abandoned, it returns an unchecked entry instead.
func guarded[T any](started observer, target string, work func() T) (T, []model.Unchecked) {
	type outcome struct {
		value   T
		failure []model.Unchecked
	}
	// The work and the observer may each send an outcome, and neither may block.
	outcomes := make(chan outcome, 2)
	fail := func(code model.UncheckedCode, reason, help string) {
		outcomes <- outcome{failure: []model.Unchecked{{Code: code, Reason: reason, Help: help, Fatal: true}}}
	}
	finished := func() {}
	if started != nil {
		finished = started(target, func(cause error) {
			fail(model.LimitExceeded, cause.Error(), "correct the target, or exclude it")
		})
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
