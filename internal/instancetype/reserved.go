package instancetype

// A cloud says how much of a machine its managed Kubernetes keeps from pods by default. Users can change these
// amounts, so they are only estimates.
type cloud struct {
	reservedMilliCPU  func(cpus int64) int64
	reservedMemoryMiB func(cpus int64, memoryMiB float64) float64
}

var (
	aws                  = &cloud{tieredMilliCPU, eksMemoryMiB}
	azure                = &cloud{aksMilliCPU, aksMemoryMiB}
	google               = &cloud{tieredMilliCPU, gkeMemoryMiB}
	googleWithSharedCore = &cloud{func(int64) int64 { return 1060 }, gkeMemoryMiB}
)

const (
	evictionThresholdMiB = 100
	// kernelShare is about the least share of a machine's memory that its kubelet never sees.
	kernelShare = 0.02
)

// tieredMilliCPU is the rule of EKS and GKE: 6% of the first vCPU, 1% of the second, 0.5% of the next two, and
// 0.25% of the rest.
func tieredMilliCPU(cpus int64) int64 {
	return int64(tiered(float64(cpus), []tier{{1, 60}, {1, 10}, {2, 5}}, 2.5))
}

func aksMilliCPU(cpus int64) int64 {
	return int64(tiered(float64(cpus), []tier{{1, 60}, {1, 40}, {2, 20}}, 10))
}

// eksMemoryMiB grows with the most pods that a node takes, and that grows with the machine.
func eksMemoryMiB(cpus int64, memoryMiB float64) float64 {
	maxPods := 110.0
	switch {
	case memoryMiB <= 2048:
		maxPods = 4
	case cpus <= 2 && memoryMiB <= 4096:
		maxPods = 8
	case cpus <= 2:
		maxPods = 29
	case cpus <= 8:
		maxPods = 58
	}
	return 255 + 11*maxPods
}

func aksMemoryMiB(_ int64, memoryMiB float64) float64 {
	const fewestDefaultPods = 30
	return min(50+20*fewestDefaultPods, memoryMiB/4)
}

func gkeMemoryMiB(_ int64, memoryMiB float64) float64 {
	const gib = 1024
	return tiered(memoryMiB, []tier{{4 * gib, 0.25}, {4 * gib, 0.2}, {8 * gib, 0.1}, {112 * gib, 0.06}}, 0.02)
}

// A tier is a part of an amount, and the rate at which that part is reserved.
type tier struct{ size, rate float64 }

func tiered(amount float64, tiers []tier, rateOfRest float64) float64 {
	reserved := 0.0
	for _, t := range tiers {
		part := min(amount, t.size)
		reserved += part * t.rate
		amount -= part
	}
	return reserved + amount*rateOfRest
}
