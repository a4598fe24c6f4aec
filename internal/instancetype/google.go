package instancetype

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	googleFamilyLabel      = "cloud.google.com/machine-family"
	googleAcceleratorLabel = "cloud.google.com/gke-accelerator"
)

var (
	googleArmFamilies = []string{"a4x", "c4a", "e4a", "n4a", "t2a"}
	googleX86Families = []string{
		"a2", "a3", "a4", "c2", "c2d", "c3", "c3d", "c4", "c4d", "c4n", "e2", "e4", "g2", "g4", "h3", "h4d", "m1", "m2",
		"m3", "m4", "m4n", "n1", "n2", "n2d", "n4", "n4d", "t2d", "x4", "z3", "z4d",
	}
	googleGPUFamilies = []string{"a2", "a3", "a4", "a4x", "g2", "g4"}
	// googleSharedCore gives the GiB of the types that show two vCPUs but get only a share of them.
	googleSharedCore = map[string]float64{"e2-micro": 1, "e2-small": 2, "e2-medium": 4}

	googlePredefined = regexp.MustCompile(`^\w+-(standard|highmem|highcpu)-(\d{1,4})(-\w*lssd)?$`)
	googleCustom     = regexp.MustCompile(`^\w+-custom-(\d{1,4})-(\d{1,8})(-ext)?$`)
)

// parseGoogle reads a name such as n2-standard-8 or n2-custom-8-32768.
func parseGoogle(name string) machine {
	if strings.HasPrefix(name, "custom-") {
		name = "n1-" + name
	}
	family, _, found := strings.Cut(name, "-")
	m := googleFamily(family)
	if !found || m.cloud == nil {
		return machine{}
	}
	// The patterns allow only digits in the numbers.
	if memoryGiB, isShared := googleSharedCore[name]; isShared {
		m.cloud = googleWithSharedCore
		m.cpus = 2
		m.memoryGiB = memoryGiB
	} else if match := googlePredefined.FindStringSubmatch(name); match != nil {
		m.cpus, _ = strconv.ParseInt(match[2], 10, 64)
		m.gibPerCPU = googleGiBPerCPU(family, match[1])
	} else if match := googleCustom.FindStringSubmatch(name); match != nil {
		m.cpus, _ = strconv.ParseInt(match[1], 10, 64)
		memoryMiB, _ := strconv.ParseFloat(match[2], 64)
		m.memoryGiB = memoryMiB / 1024
	}
	return m
}

func googleFamily(family string) machine {
	isArm := slices.Contains(googleArmFamilies, family)
	if !isArm && !slices.Contains(googleX86Families, family) {
		return machine{}
	}
	return machine{
		cloud:        google,
		arch:         archOf(isArm),
		noGPU:        family != "n1" && !slices.Contains(googleGPUFamilies, family),
		attachesGPUs: family == "n1",
		labels:       map[string]string{googleFamilyLabel: family},
	}
}

func googleGiBPerCPU(family, class string) float64 {
	switch {
	case class == "highmem" && family == "n2d":
		return 8.2 // GKE's autoscaler gives n2d-highmem-96 more than 8 GiB for each vCPU.
	case class == "highmem":
		return 8
	case class == "standard":
		return 4
	case slices.Contains([]string{"e2", "e4", "n1", "n2", "n2d"}, family):
		return 1
	}
	return 2
}
