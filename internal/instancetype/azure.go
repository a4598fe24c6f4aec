package instancetype

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// azureLabelPrefix starts the keys under which Karpenter describes an Azure machine.
const azureLabelPrefix = "karpenter.azure.com/sku-"

// newestAzureVersion is the last one that the rules were checked for.
const newestAzureVersion = 7

var (
	azureFamilies = []string{"A", "B", "D", "E", "F", "G", "H", "L", "M", "N"}
	// azureName matches the series, the number, the letters for features, and the version, in lower case.
	azureName = regexp.MustCompile(`^standard_([a-z]+)(\d{1,4})(?:-\d+)?([a-z]*)(?:_\w+?)??(?:_v(\d+))?(?:_promo)?$`)
)

// parseAzure reads a name such as Standard_D4ps_v5.
func parseAzure(name string) machine {
	match := azureName.FindStringSubmatch(strings.ToLower(name))
	if match == nil {
		return machine{}
	}
	series := match[1]
	number, _ := strconv.ParseInt(match[2], 10, 64) // The pattern allows only digits.
	features := match[3]
	version, _ := strconv.Atoi(match[4]) // The first version is not written, and gives zero.
	m := azureFamily(strings.ToUpper(series[:1]))
	if version > newestAzureVersion || m.cloud == nil {
		return machine{}
	}
	if m.noGPU {
		// Some GPU types have NVIDIA's own Arm processor, and their names lack the p.
		m.arch = archOf(strings.Contains(features, "p"))
	}
	m.gibPerCPU = azureGiBPerCPU(series, features, version)
	// In the older series the number is a model, and not the count of vCPUs.
	if m.gibPerCPU > 0 || version >= 3 && series != "f" {
		m.cpus = number
	}
	return m
}

func azureFamily(family string) machine {
	if !slices.Contains(azureFamilies, family) {
		return machine{}
	}
	return machine{cloud: azure, noGPU: family != "N", labels: map[string]string{azureLabelPrefix + "family": family}}
}

// azureGiBPerCPU returns the most memory for one vCPU in the common series, and zero for the others. The feature
// l means less memory than the series has otherwise, and m means more.
func azureGiBPerCPU(series, features string, version int) float64 {
	switch {
	case series == "a" && version == 2 && features == "", series == "f" && version <= 2:
		return 2
	case series == "f" && strings.Contains(features, "m"):
		return 0
	case series == "b", series == "f", series == "d" && version >= 3:
		if strings.Contains(features, "l") {
			return 2
		}
		return 4
	case series == "e" && version == 6:
		return 9.6
	case series == "e", series == "l":
		return 8
	}
	return 0
}
