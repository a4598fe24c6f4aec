package trial

import (
	"slices"
	"testing"
)

func TestWorkThatIsTooLargeTakesNothing(t *testing.T) {
	budget := NewBudget(10)
	got := []bool{budget.Spend(7), budget.Spend(4), budget.Spend(3), budget.Spend(1)}
	if want := []bool{true, false, true, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAReservedHalfComesBack(t *testing.T) {
	budget := NewBudget(10)
	release := budget.Reserve()
	if budget.Spend(6) || !budget.Spend(4) {
		t.Error("the first half is not 5")
	}
	release()
	if !budget.Spend(6) || budget.Spend(1) {
		t.Error("what is left is not 6")
	}
}

func TestSharingServesTheFirstRunnersInFull(t *testing.T) {
	runners := make([]*Runner, 100)
	for i := range runners {
		runners[i] = &Runner{Size: func() Work { return 1 }}
	}
	NewBudget(150).Share(runners, func(runner *Runner) {
		for range 3 {
			if !runner.Budget.Spend(1) {
				runner.Refusals++
			}
		}
	})
	for i, runner := range runners {
		if isServed := runner.Refusals == 0; isServed != (i < 50) {
			t.Errorf("runner %d was refused %d times", i, runner.Refusals)
		}
	}
}
