package workloads

import "slices"

// The fields of a pod spec that this package refers to.
const (
	affinity         = "affinity"
	containers       = "containers"
	initContainers   = "initContainers"
	nodeAffinity     = "nodeAffinity"
	nodeName         = "nodeName"
	nodeSelector     = "nodeSelector"
	podAffinity      = "podAffinity"
	podAntiAffinity  = "podAntiAffinity"
	resources        = "resources"
	runtimeClassName = "runtimeClassName"
	schedulerName    = "schedulerName"
	spread           = "topologySpreadConstraints"
	tolerations      = "tolerations"
	volumes          = "volumes"

	nodeSelectorTerms = "nodeSelectorTerms"
	required          = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred         = "preferredDuringSchedulingIgnoredDuringExecution"
)

var (
	// coreFields are the four fields that say where a pod may go.
	coreFields = []string{nodeSelector, affinity, tolerations, spread}
	// placementFields are the fields that a map under the table's `placement` key may hold.
	placementFields = []string{nodeSelector, affinity, tolerations, spread, schedulerName, runtimeClassName}
	// affinityFields are the members of affinity, which some operators keep as separate fields.
	affinityFields = []string{nodeAffinity, podAffinity, podAntiAffinity}
)

// keysInSpec gives the keys that lead to a field in a pod spec.
func keysInSpec(field string) []string {
	if slices.Contains(affinityFields, field) {
		return []string{affinity, field}
	}
	return []string{field}
}
