package trial

import (
	"math"

	"github.com/schedlint/schedlint/internal/model"
)

// A Budget limits the number of trials. It counts work and not time, so that a report does not depend on
// the machine. It is not safe for concurrent use.
type Budget struct{ renders int }

// Unlimited returns a budget that is never spent.
func Unlimited() *Budget { return &Budget{renders: math.MaxInt} }

// BudgetFor returns the budget for explaining a target's findings. A large target gets fewer trials.
// Plain manifests need no limit, because a trial parses only the edited file.
func BudgetFor(target *model.Target) *Budget {
	const (
		objectsInAllTrials = 4000
		minRenders         = 8
	)
	if len(target.Charts) == 0 && target.OverlayDir == "" {
		return Unlimited()
	}
	return &Budget{renders: max(minRenders, objectsInAllTrials/max(1, target.ObjectCount))}
}

// IsSpent reports whether no further trial can be made.
func (b *Budget) IsSpent() bool { return b.renders <= 0 }

// spend takes one render from the budget, and reports whether there was one.
func (b *Budget) spend() bool {
	if b.IsSpent() {
		return false
	}
	b.renders--
	return true
}

// maxBisections is the number of times that one call of Bisect may call its function.
const maxBisections = 16

// Bisect tries all the candidates at once. If try reports that some of them spoiled the trial, it tries
// each half in the same way. It reports whether it ended below its limit of tries.
func Bisect[T any](candidates []T, try func([]T) (spoiled bool)) (complete bool) {
	triesLeft := maxBisections
	var visit func([]T)
	visit = func(group []T) {
		if len(group) == 0 || triesLeft == 0 {
			return
		}
		triesLeft--
		spoiled := try(group)
		if spoiled && len(group) > 1 {
			half := len(group) / 2
			visit(group[:half])
			visit(group[half:])
		}
	}
	visit(candidates)
	return triesLeft > 0
}
