package instancetype

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
)

// Labels gives the values that a label of a node may have, and reports whether anything is known of it.
type Labels func(key string) (model.LabelChoice, bool)

// A namingLabel is a label whose value names machines, and the function that reads that value.
type namingLabel struct {
	key  string
	read func(value string) machine
}

// namingLabels go from the most exact to the least.
var namingLabels = []namingLabel{
	{corev1.LabelInstanceTypeStable, parse},
	{corev1.LabelInstanceType, parse},
	{azureLabelPrefix + "name", parseAzure},
	{awsLabelPrefixes[0] + "family", awsFamily},
	{awsLabelPrefixes[1] + "family", awsFamily},
	{googleFamilyLabel, googleFamily},
	{azureLabelPrefix + "family", azureFamily},
	{awsLabelPrefixes[0] + "category", awsCategory},
	{awsLabelPrefixes[1] + "category", awsCategory},
}

// autoscalerPrefixes start the keys under which an autoscaler states the vCPUs, MiB and GPUs of a machine.
var autoscalerPrefixes = []struct {
	prefix string
	cloud  *cloud
}{{awsLabelPrefixes[0], aws}, {awsLabelPrefixes[1], aws}, {azureLabelPrefix, azure}}

// gpuLabels are set only on a node that has a GPU.
var gpuLabels = []string{
	"nvidia.com/gpu.present", "nvidia.com/gpu.product", "nvidia.com/gpu.family", "nvidia.com/gpu.memory",
	"nvidia.com/gpu.count", googleAcceleratorLabel,
	awsLabelPrefixes[0] + "gpu-name", awsLabelPrefixes[0] + "gpu-manufacturer", awsLabelPrefixes[0] + "gpu-count",
	awsLabelPrefixes[1] + "gpu-name", awsLabelPrefixes[1] + "gpu-manufacturer", awsLabelPrefixes[1] + "gpu-count",
	azureLabelPrefix + "gpu-name", azureLabelPrefix + "gpu-manufacturer",
}

// Describes reports whether a label says something about a node's machine, so that its value can contradict
// that of another such label.
func Describes(key string) bool {
	for _, autoscaler := range autoscalerPrefixes {
		if strings.HasPrefix(key, autoscaler.prefix) {
			return true
		}
	}
	isNaming := slices.ContainsFunc(namingLabels, func(l namingLabel) bool { return l.key == key })
	return isNaming || key == corev1.LabelArchStable || slices.Contains(gpuLabels, key)
}

// Match returns the limits of all the machines that agree with every label. It reports false if there is none.
func Match(labels Labels) (Limits, bool) {
	var all Limits
	found := false
	for _, m := range candidates(labels) {
		m = m.narrowedBy(labels)
		switch {
		case !m.agreesWith(labels):
		case found:
			all = either(all, m.limits())
		default:
			all = m.limits()
			found = true
		}
	}
	return all, found
}

// candidates returns the machines that the most exact label lists. If no label lists any, it returns one machine
// of which nothing is known.
func candidates(labels Labels) []machine {
	for _, naming := range namingLabels {
		choice, _ := labels(naming.key)
		if !isList(choice) {
			continue
		}
		var machines []machine
		for _, value := range choice.Values {
			machines = append(machines, naming.read(value))
		}
		return machines
	}
	return []machine{{}}
}

// isList reports whether the label is sure to have one of a few listed values.
func isList(choice model.LabelChoice) bool {
	return !choice.Any && !choice.Optional && len(choice.Values) > 0
}

// narrowedBy applies the labels that state a size, or that rule out a GPU.
func (m machine) narrowedBy(labels Labels) machine {
	for _, autoscaler := range autoscalerPrefixes {
		cpus := largestValue(labels, autoscaler.prefix+"cpu")
		if sizes, _ := labels(autoscaler.prefix + "size"); isList(sizes) {
			cpus = smallerBound(cpus, mostCPUs(sizes.Values))
		}
		memoryMiB := largestValue(labels, autoscaler.prefix+"memory")
		if m.cloud == nil && cpus+memoryMiB > 0 {
			m.cloud = autoscaler.cloud
		}
		m.cpus = smallerBound(m.cpus, cpus)
		m.memoryGiB = smallerBound(m.memoryGiB, float64(memoryMiB)/1024)
		m.noGPU = m.noGPU || isAbsent(labels, autoscaler.prefix+"gpu-name") ||
			isAbsent(labels, autoscaler.prefix+"gpu-count")
	}
	m.noGPU = m.noGPU || m.attachesGPUs && isAbsent(labels, googleAcceleratorLabel)
	return m
}

func isAbsent(labels Labels, key string) bool {
	choice, known := labels(key)
	return known && !choice.Any && len(choice.Values) == 0
}

// largestValue returns the largest number that a label allows, or zero if there is no such bound.
func largestValue(labels Labels, key string) int64 {
	// Larger numbers bound nothing real, and would overflow as bytes.
	const ceiling = 1 << 32
	choice, _ := labels(key)
	if choice.Below != nil && *choice.Below < ceiling {
		return max(0, *choice.Below-1)
	}
	if !isList(choice) {
		return 0
	}
	var largest int64
	for _, value := range choice.Values {
		number, err := strconv.ParseInt(value, 10, 32)
		if err != nil {
			return 0
		}
		largest = max(largest, number)
	}
	return largest
}

// mostCPUs returns the most vCPUs that one of some AWS sizes has in any family, or zero if there is no such bound.
func mostCPUs(sizes []string) int64 {
	oversized := map[string]int64{"xlarge": 8, "8xlarge": 36}
	var most int64
	for _, size := range sizes {
		if awsCPUs(size) == 0 {
			return 0
		}
		most = max(most, awsCPUs(size), oversized[size])
	}
	return most
}

func (m machine) agreesWith(labels Labels) bool {
	contradicts := func(key, value string) bool {
		choice, known := labels(key)
		return known && !isAbsent(labels, key) && !choice.Allows(value)
	}
	if m.arch != "" && contradicts(corev1.LabelArchStable, m.arch) {
		return false
	}
	for key, value := range m.labels {
		if contradicts(key, value) {
			return false
		}
	}
	return !m.noGPU || !slices.ContainsFunc(gpuLabels, func(key string) bool { return showsGPU(labels, key) })
}

// showsGPU reports whether the node is sure to have the label, with a value that says that there is a GPU.
func showsGPU(labels Labels, key string) bool {
	choice, known := labels(key)
	return known && !choice.Optional && !choice.Allows("false") && !choice.Allows("0")
}
