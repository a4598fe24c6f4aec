// Package instancetype says what the name of a cloud's instance type implies: the architecture, whether there can
// be a GPU, and upper bounds on CPU and memory. It follows each cloud's naming rules and has no catalogue, so an
// unknown family implies nothing. docs/inventory.md says how the rules were checked.
package instancetype

// The values of the label kubernetes.io/arch.
const (
	amd64 = "amd64"
	arm64 = "arm64"
)

// A machine is what is known of an instance type, or of all the types of a family. The zero value knows nothing.
type machine struct {
	cloud *cloud
	arch  string
	noGPU bool
	// attachesGPUs says that the type has a GPU only if its pool asks for one.
	attachesGPUs bool
	// cpus, memoryGiB and gibPerCPU are upper bounds. Zero means that there is none.
	cpus                 int64
	memoryGiB, gibPerCPU float64
	// labels are the parts of the name, under the keys that autoscalers give them.
	labels map[string]string
}

// parse reads the name of an instance type of any cloud.
func parse(name string) machine {
	for _, read := range []func(string) machine{parseAWS, parseAzure, parseGoogle} {
		if m := read(name); m.cloud != nil {
			return m
		}
	}
	return machine{}
}

// smallerBound returns the smaller of two upper bounds, where zero stands for none.
func smallerBound[T int64 | float64](a, b T) T {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

func archOf(isArm bool) string {
	if isArm {
		return arm64
	}
	return amd64
}
