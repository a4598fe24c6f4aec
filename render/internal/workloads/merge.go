package workloads

import "github.com/schedlint/schedlint/internal/model"

// A merge is an operator's own way of putting a pod together. It takes the builder that the table's entry has
// filled in, and returns none, one or several builders.
type merge struct {
	apply func(*templateBuilder) []*templateBuilder
	// needsPeers says that apply reads other objects of the same target.
	needsPeers bool
}

// merges maps each value of the table's `merge` key to its code.
func merges() map[string]*merge {
	return map[string]*merge{
		"argo-rollout-ref":      {apply: mergeRolloutRef, needsPeers: true},
		"argo-template":         {apply: mergeArgoTemplate, needsPeers: true},
		"argo-workflow-ref":     {apply: mergeWorkflowRef, needsPeers: true},
		"eck-zones":             {apply: mergeZoneAwareness},
		"flink":                 {apply: mergeFlinkRole},
		"gitlab-runner":         {apply: mergeGitLabRunner},
		"gpu-operator":          {apply: mergeGPUOperator},
		"jenkins-agent":         {apply: mergeJenkinsAgent},
		"jupyterhub":            {apply: mergeJupyterHub},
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
		"tekton-trigger":        {apply: mergeTriggeredRun},
	}
}

// templatesFrom returns a copy of this builder for each template of the peer that a reference names. If the peer
// is nil or has no template, the object is listed as unchecked.
func (b *templateBuilder) templatesFrom(peer *model.Object, kind string, ref place) []*templateBuilder {
	var builders []*templateBuilder
	if peer != nil {
		// The peer is read without peers of its own, so that a cycle of references cannot cause a loop.
		table := b.reader.table
		for _, other := range table.newObjectReader(peer, table.lookUp(peer), nil).builders() {
			own := b.clone()
			own.copyPodOf(other)
			own.template.Name = other.template.Name
			builders = append(builders, own)
		}
	}
	if len(builders) == 0 {
		b.reader.reportMissingReference(kind, ref)
	}
	return builders
}

// fallbackBlock returns the least specific of the layout's placement maps. It is empty unless there are several.
func (b *templateBuilder) fallbackBlock() place {
	if blocks := b.layout.placement; len(blocks) > 1 {
		return b.scope.one(blocks[len(blocks)-1])
	}
	return place{}
}
