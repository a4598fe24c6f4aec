package process

import "testing"

func TestASmallHeapMayGrowToTheLeastGoalAndALargeOneByAShare(t *testing.T) {
	for live, want := range map[uint64]int{0: 650, 10 << 20: 200, 28 << 20: smallGrowth, 400 << 20: largeGrowth} {
		if got := growthPercent(live); got != want {
			t.Errorf("%d MiB may grow by %d%%, not %d%%", live>>20, got, want)
		}
	}
}
