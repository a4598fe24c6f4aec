package workloads

// The names of the pod spec's fields that are handled by name.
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

	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

var (
	// coreFields are the four fields that say where a pod may go.
	coreFields = []string{nodeSelector, affinity, tolerations, spread}
	// placementFields are those that a block of the table's `placement` may hold.
	placementFields = []string{nodeSelector, affinity, tolerations, spread, schedulerName, runtimeClassName}
	// affinityFields are the members of affinity, which some operators keep apart.
	affinityFields = []string{nodeAffinity, podAffinity, podAntiAffinity}
)

// inSpec gives the keys that lead to a field in a pod spec.
func inSpec(field string) []string {
	if field == nodeAffinity || field == podAffinity || field == podAntiAffinity {
		return []string{affinity, field}
	}
	return []string{field}
}
