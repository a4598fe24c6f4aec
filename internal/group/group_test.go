package group_test

import (
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/group"
)

func TestByKeepsTheOrder(t *testing.T) {
	initial := func(name string) byte { return name[0] }
	got := group.By([]string{"web", "db", "worker", "api", "dns"}, initial)
	want := [][]string{{"web", "worker"}, {"db", "dns"}, {"api"}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}
