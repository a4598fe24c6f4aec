package process

import "testing"

func TestASmallHeapMayGrowToTheLeastGoalAndALargeOneByAShare(t *testing.T) {
	for live, want := range map[uint64]int{0: 1100, 12 << 20: 300, 24 << 20: 100, 400 << 20: leastGrowth} {
		if got := growthPercent(live); got != want {
			t.Errorf("%d MiB may grow by %d%%, not %d%%", live>>20, got, want)
		}
	}
}
