package parallel

import (
	"slices"
	"testing"
)

func TestResultsKeepTheItemsOrder(t *testing.T) {
	if got := Map([]int{1, 2, 3, 4, 5}, func(n int) int { return n * n }); !slices.Equal(got, []int{1, 4, 9, 16, 25}) {
		t.Errorf("got %v", got)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	Map([]int{1, 2, 3}, func(int) int { panic("broken") })
}
