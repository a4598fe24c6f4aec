package workloads

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A merge is an operator's own way of putting a pod together. It gets the draft that the table's
// entry describes, and returns the templates that come of it.
type merge struct {
	apply      func(*draft) []*draft
	needsPeers bool
}

// merges lists the values of the table's `merge` key.
func merges() map[string]*merge {
	return map[string]*merge{
		"argo-rollout-ref":      {apply: mergeRolloutRef, needsPeers: true},
		"argo-template":         {apply: mergeArgoTemplate, needsPeers: true},
		"argo-workflow-ref":     {apply: mergeWorkflowRef, needsPeers: true},
		"eck-zones":             {apply: mergeZoneAwareness},
		"kruise-spread":         {apply: mergeWorkloadSpread, needsPeers: true},
		"kruise-subsets":        {apply: mergeSubsets},
		"kubeflow-runtime":      {apply: mergeTrainingRuntime, needsPeers: true},
		"kubevirt":              {apply: mergeVirtualMachine},
		"leader-worker-workers": {apply: mergeWorkers},
		"prometheus-shards":     {apply: mergeShards},
		"rook-daemon":           {apply: mergeCephDaemon},
		"rook-mon":              {apply: mergeCephMonitors},
		"rook-osd":              {apply: mergeCephOSD},
		"spark":                 {apply: mergeSparkRole},
		"strimzi-brokers":       {apply: mergeBrokers, needsPeers: true},
		"strimzi-pool":          {apply: mergeNodePool, needsPeers: true},
	}
}

// peer finds another object of the target. The namespace is "" for a kind that has none.
func (r *reading) peer(group, kind, namespace, name string) *model.Object {
	for _, o := range slices.Backward(r.peers) {
		if o != r.object && o.Name == name && o.Is(group, kind) && (namespace == "" || o.Namespace == namespace) {
			return o
		}
	}
	return nil
}

// referent finds the object that a map of apiVersion, kind and name refers to in this namespace.
func (r *reading) referent(ref *yamldoc.Node) *model.Object {
	group := (&model.Object{APIVersion: ref.Get("apiVersion").Str()}).Group()
	return r.peer(group, ref.Get("kind").Str(), r.object.Namespace, ref.Get("name").Str())
}

// borrow returns the templates of the peer that a reference names, each as a template of the
// draft's own object. If there are none, the object is listed as unchecked.
func (d *draft) borrow(peer *model.Object, kind string, ref place) []*draft {
	var drafts []*draft
	if peer != nil {
		// The peer gets no peers of its own, so that references cannot go round in a circle.
		for _, other := range d.table.newReading(peer, d.table.lookUp(peer), nil).drafts() {
			own := d.clone()
			own.adopt(other)
			own.Name = other.Name
			drafts = append(drafts, own)
		}
	}
	if len(drafts) == 0 {
		d.skipReference(kind, ref)
	}
	return drafts
}

func (r *reading) skipReference(kind string, ref place) {
	reason := fmt.Sprintf("takes its pods from %s %s, which is not among the same manifests or holds no pod spec", kind, ref.value.Get("name").Str())
	if !slices.ContainsFunc(r.unchecked, func(u model.Unchecked) bool { return u.Reason == r.about(reason) }) {
		r.skip(ref.key, reason, "lint the two objects as one target")
	}
}

// fallbackBlock returns the least specific of the layout's placement blocks, if it has several.
func (d *draft) fallbackBlock() place {
	if blocks := d.layout.placement; len(blocks) > 1 {
		return d.one(blocks[len(blocks)-1])
	}
	return place{}
}
