package trial

import (
	"reflect"
	"slices"
	"testing"
)

func TestBisectSplitsOnlyTheSpoiledHalves(t *testing.T) {
	var tried [][]int
	complete := Bisect([]int{1, 2, 3, 4}, func(group []int) bool {
		tried = append(tried, group)
		return slices.Contains(group, 4)
	})
	if want := [][]int{{1, 2, 3, 4}, {1, 2}, {3, 4}, {3}, {4}}; !complete || !reflect.DeepEqual(tried, want) {
		t.Errorf("complete is %v after %v, want %v", complete, tried, want)
	}
}

func TestBisectSaysWhenItGivesUp(t *testing.T) {
	tries := 0
	complete := Bisect(make([]int, 100), func([]int) bool {
		tries++
		return true
	})
	if complete || tries != maxBisections {
		t.Errorf("complete is %v after %d tries", complete, tries)
	}
}
