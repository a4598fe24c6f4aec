package trial

import (
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/parallel"
)

// A Budget limits trials. It counts work and not time, so that a report depends neither on the machine nor on
// the cache. It is not safe for concurrent use: Share divides it among jobs that run at once.
type Budget struct {
	left      Work
	unlimited bool
}

// Unlimited returns a budget that is never spent.
func Unlimited() *Budget { return &Budget{unlimited: true} }

// NewBudget returns a budget for this much work.
func NewBudget(work Work) *Budget { return &Budget{left: work} }

const (
	// baseWork is in every budget, so that a small run is explained in full.
	baseWork Work = 1500 << 10
	// minTrials is enough to trace one target's findings and to try their fix.
	minTrials = 8
)

// BudgetFor returns the budget for explaining the findings of the runners' targets. It is about the work of
// rendering them once more, and never too little for the smallest of them.
func BudgetFor(runners []*Runner) *Budget {
	if len(runners) == 0 {
		return NewBudget(baseWork)
	}
	smallest := Work(math.MaxInt)
	for _, runner := range runners {
		smallest = min(smallest, runner.Size())
	}
	return NewBudget(baseWork + max(workOfAll(runners), minTrials*smallest))
}

// Spend takes work from the budget, and reports whether there was enough. If not, it takes nothing.
func (b *Budget) Spend(work Work) bool {
	if b.unlimited {
		return true
	}
	if work > b.left {
		return false
	}
	b.left -= work
	return true
}

// Reserve keeps half of the budget from being spent until release is called.
func (b *Budget) Reserve() (release func()) {
	reserved := b.left / 2
	b.left -= reserved
	return func() { b.left += reserved }
}

const (
	// maxAtOnce is the number of jobs that Share runs together. It is fixed, because it decides what each job gets.
	maxAtOnce = 16
	// ampleTrials is more than nearly any job needs.
	ampleTrials = 12
)

// Share calls the job for each runner, several at once, and lets the runners spend the budget. The earlier runners
// are served first. What each gets does not depend on timing or on the number of cores.
func (b *Budget) Share(runners []*Runner, job func(*Runner)) {
	for len(runners) > 0 {
		group := runners[:b.groupSize(runners)]
		runners = runners[len(group):]
		part := b.left / Work(len(group))
		for _, runner := range group {
			runner.Budget = &Budget{left: part, unlimited: b.unlimited}
		}
		parallel.Map(group, func(runner *Runner) struct{} {
			job(runner)
			return struct{}{}
		})
		for _, runner := range group {
			b.left -= part - runner.Budget.left
			runner.Budget = b
		}
	}
}

// groupSize returns how many of the first runners can each have an ample part of the budget, and at least 1.
func (b *Budget) groupSize(runners []*Runner) int {
	if b.unlimited {
		return len(runners)
	}
	size := 1
	for size < min(len(runners), maxAtOnce) {
		part := b.left / Work(size+1)
		needsMore := func(runner *Runner) bool { return ampleTrials*runner.Size() > part }
		if slices.ContainsFunc(runners[:size+1], needsMore) {
			break
		}
		size++
	}
	return size
}
