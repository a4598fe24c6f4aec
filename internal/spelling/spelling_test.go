package spelling

import "testing"

func TestNearest(t *testing.T) {
	if got := Nearest("taint", []string{"name", "labels", "taints"}); got != "taints" {
		t.Errorf("got %q", got)
	}
}

func TestClose(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"ssd", "SSD"}: true, {"dedicate", "dedicated"}: true, {"tolreations", "tolerations"}: true,
		{"a", "b"}: false, {"ssd", "hdd"}: false, {"pool", "spot"}: false,
	} {
		if Close(pair[0], pair[1]) != want {
			t.Errorf("Close(%q, %q) is not %v", pair[0], pair[1], want)
		}
	}
}
