package instancetype

import (
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Limits holds what is true of all the machines that a node can be. The zero value limits nothing.
type Limits struct {
	// Arch is their architecture, or "" if it is unknown or they differ.
	Arch        string
	NoGPU       bool
	CPU, Memory Size
}

// A Size is an upper bound in millicores or bytes. The zero value means that there is none.
type Size struct {
	// Whole is the size of the machine. Pods can never use all of it.
	Whole int64
	// Usual is an estimate of what the provider leaves to pods by default.
	Usual int64
}

// SizeOf returns the bound on CPU or memory, and no bound for any other resource.
func (l Limits) SizeOf(name corev1.ResourceName) Size {
	switch name {
	case corev1.ResourceCPU:
		return l.CPU
	case corev1.ResourceMemory:
		return l.Memory
	}
	return Size{}
}

// Lacks reports whether the resource is a GPU, or a share of one, which the machines cannot have.
func (l Limits) Lacks(name corev1.ResourceName) bool {
	for _, prefix := range []string{"nvidia.com/gpu", "nvidia.com/mig-", "amd.com/gpu"} {
		if strings.HasPrefix(string(name), prefix) {
			return l.NoGPU
		}
	}
	return false
}

func (m machine) limits() Limits {
	const mebibyte = 1 << 20
	memoryMiB := math.Ceil(1024 * smallerBound(m.memoryGiB, float64(m.cpus)*m.gibPerCPU))
	l := Limits{Arch: m.arch, NoGPU: m.noGPU}
	l.CPU.Whole = 1000 * m.cpus
	l.Memory.Whole = int64(memoryMiB) * mebibyte
	if m.cpus > 0 {
		l.CPU.Usual = l.CPU.Whole - m.cloud.reservedMilliCPU(m.cpus)
	}
	if memoryMiB > 0 {
		reserved := kernelShare*memoryMiB + evictionThresholdMiB + m.cloud.reservedMemoryMiB(m.cpus, memoryMiB)
		l.Memory.Usual = int64(max(1, memoryMiB-reserved)) * mebibyte
	}
	return l
}

// either returns the limits that hold whichever of the two applies.
func either(a, b Limits) Limits {
	l := Limits{NoGPU: a.NoGPU && b.NoGPU, CPU: largerSize(a.CPU, b.CPU), Memory: largerSize(a.Memory, b.Memory)}
	if a.Arch == b.Arch {
		l.Arch = a.Arch
	}
	return l
}

func largerSize(a, b Size) Size {
	if a.Whole == 0 || b.Whole == 0 {
		return Size{}
	}
	return Size{Whole: max(a.Whole, b.Whole), Usual: max(a.Usual, b.Usual)}
}
