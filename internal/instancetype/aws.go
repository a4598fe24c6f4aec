package instancetype

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// awsLabelPrefixes start the keys under which Karpenter and EKS Auto Mode describe a machine.
var awsLabelPrefixes = []string{"karpenter.k8s.aws/instance-", "eks.amazonaws.com/instance-"}

// newestAWSGeneration is the last one that the rules were checked for.
const newestAWSGeneration = 8

// awsGiBPerCPU lists the known categories, each with the most memory for one vCPU in any of its types. Zero means
// that the amount varies too much to be of use.
var awsGiBPerCPU = map[string]float64{
	"a": 2, "c": 2.67, "d": 8, "dl": 8, "f": 15.25, "g": 10.67, "gr": 8, "h": 4, "hpc": 0, "i": 8, "im": 4, "inf": 4,
	"is": 6, "m": 4.3, "p": 16, "r": 8, "t": 4, "trn": 0, "u": 0, "vt": 2, "x": 32, "z": 8,
}

var (
	awsGPUCategories = []string{"dl", "g", "gr", "p"}
	// awsOversizedFamilies have a type with more vCPUs than its size says.
	awsOversizedFamilies = []string{"c1", "c4", "d2"}
	// awsSmallSizes gives the GiB of the sizes below medium.
	awsSmallSizes = map[string]float64{"nano": 0.5, "micro": 1, "small": 2}

	awsFamilyName   = regexp.MustCompile(`^([a-z]+)(\d+)([a-z0-9-]*)$`)
	awsMultipleSize = regexp.MustCompile(`^(?:(\d{1,3})xlarge|metal-(\d{1,3})xl)$`)
)

// parseAWS reads a name such as m7g.2xlarge.
func parseAWS(name string) machine {
	family, size, found := strings.Cut(name, ".")
	m := awsFamily(family)
	if !found || m.cloud == nil {
		return machine{}
	}
	m.setAWSLabel("size", size)
	if slices.Contains(awsOversizedFamilies, family) {
		return m
	}
	m.cpus = awsCPUs(size)
	m.memoryGiB = awsSmallSizes[size]
	if size == "medium" && strings.HasPrefix(family, "t") {
		m.memoryGiB = 4
	} else if size == "medium" {
		m.cpus = 1
	}
	return m
}

// awsFamily reads a name such as m7g.
func awsFamily(family string) machine {
	match := awsFamilyName.FindStringSubmatch(family)
	if match == nil {
		return machine{}
	}
	category := match[1]
	generation, err := strconv.Atoi(match[2])
	m := awsCategory(category)
	if err != nil || generation > newestAWSGeneration || m.cloud == nil {
		return machine{}
	}
	m.setAWSLabel("family", family)
	m.setAWSLabel("generation", match[2])
	// The p6e types join NVIDIA's own Arm processor to their GPUs.
	m.arch = archOf(category == "a" || strings.HasPrefix(match[3], "g") || strings.Contains(match[3], "-gb"))
	switch {
	case category == "c" && family != "c5n":
		m.gibPerCPU = 2
	case category == "m" && generation >= 3, category == "g" && generation >= 4 && generation <= 6 && family != "g6e":
		m.gibPerCPU = 4
	}
	return m
}

func awsCategory(category string) machine {
	gibPerCPU, known := awsGiBPerCPU[category]
	if !known {
		return machine{}
	}
	m := machine{
		cloud: aws, noGPU: !slices.Contains(awsGPUCategories, category), gibPerCPU: gibPerCPU,
		labels: map[string]string{},
	}
	m.setAWSLabel("category", category)
	return m
}

func (m *machine) setAWSLabel(name, value string) {
	for _, prefix := range awsLabelPrefixes {
		m.labels[prefix+name] = value
	}
}

// awsCPUs returns the most vCPUs that a size has, or zero for a size such as metal.
func awsCPUs(size string) int64 {
	switch size {
	case "nano", "micro", "small", "medium", "large":
		return 2
	case "xlarge":
		return 4
	}
	match := awsMultipleSize.FindStringSubmatch(size)
	if match == nil {
		return 0
	}
	multiple, _ := strconv.ParseInt(match[1]+match[2], 10, 64) // The pattern allows only digits.
	return 4 * multiple
}
