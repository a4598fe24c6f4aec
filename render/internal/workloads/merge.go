package workloads

// A merge is an operator's own way of putting a pod together. It gets the draft that the table's
// entry describes, and returns the templates that come of it.
type merge struct {
	apply      func(*draft) []*draft
	needsPeers bool
}

// merges lists the values of the table's `merge` key.
func merges() map[string]*merge {
	return map[string]*merge{}
}
