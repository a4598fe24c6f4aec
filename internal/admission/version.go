package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/schedlint/schedlint/internal/model"
)

// A kubernetesVersion is the inventory's. One that is unstated counts as the newest.
type kubernetesVersion struct{ parsed *version.Version }

func parseVersion(text string) kubernetesVersion {
	parsed, _ := version.ParseGeneric(text) // It is nil if the text is no version.
	return kubernetesVersion{parsed}
}

// before reports whether the version is older than Kubernetes 1.minor.
func (v kubernetesVersion) before(minor uint) bool {
	return v.parsed != nil && v.parsed.LessThan(version.MajorMinor(1, minor))
}

// gatedFields are the fields that an older API server drops, with the minor version from which it keeps them
// by default. The newest come first. Each function gets a deep copy of the pod spec.
var gatedFields = []struct {
	since uint
	drop  func(*corev1.PodSpec)
}{
	{34, func(spec *corev1.PodSpec) { spec.Resources = nil }},
	{34, dropResourceClaims},
	{31, dropAffinityLabelKeys},
	{29, dropSidecars},
	{27, func(spec *corev1.PodSpec) { spec.SchedulingGates = nil }},
	{27, inEachSpread(func(c *corev1.TopologySpreadConstraint) { c.MinDomains = nil })},
	{27, inEachSpread(func(c *corev1.TopologySpreadConstraint) { c.MatchLabelKeys = nil })},
	{26, inEachSpread(func(c *corev1.TopologySpreadConstraint) { c.NodeAffinityPolicy = nil })},
	{26, inEachSpread(func(c *corev1.TopologySpreadConstraint) { c.NodeTaintsPolicy = nil })},
}

// withoutGatedFields returns the template as an API server of this version stores it.
func (v kubernetesVersion) withoutGatedFields(t *model.Template) *model.Template {
	if !v.before(gatedFields[0].since) || !mayHaveGatedFields(&t.Spec) {
		return t
	}
	stored := new(*t)
	stored.Spec = *t.Spec.DeepCopy()
	for _, field := range gatedFields {
		if v.before(field.since) {
			field.drop(&stored.Spec)
		}
	}
	return stored
}

// mayHaveGatedFields spares most pods the deep copy.
func mayHaveGatedFields(spec *corev1.PodSpec) bool {
	hasClaims := func(c corev1.Container) bool { return len(c.Resources.Claims) > 0 }
	lists := len(spec.ResourceClaims) + len(spec.InitContainers) + len(spec.SchedulingGates) +
		len(spec.TopologySpreadConstraints)
	return lists > 0 || spec.Resources != nil || spec.Affinity != nil || slices.ContainsFunc(spec.Containers, hasClaims)
}

func dropResourceClaims(spec *corev1.PodSpec) {
	spec.ResourceClaims = nil
	for _, c := range Containers(spec) {
		c.Resources.Claims = nil
	}
}

func dropSidecars(spec *corev1.PodSpec) {
	for i := range spec.InitContainers {
		spec.InitContainers[i].RestartPolicy = nil
	}
}

func dropAffinityLabelKeys(spec *corev1.PodSpec) {
	pod := Pod{Affinity: spec.Affinity}
	for _, terms := range [][]corev1.PodAffinityTerm{pod.AffinityTerms(), pod.AntiAffinityTerms()} {
		for i := range terms {
			terms[i].MatchLabelKeys = nil
			terms[i].MismatchLabelKeys = nil
		}
	}
}

func inEachSpread(drop func(*corev1.TopologySpreadConstraint)) func(*corev1.PodSpec) {
	return func(spec *corev1.PodSpec) {
		for i := range spec.TopologySpreadConstraints {
			drop(&spec.TopologySpreadConstraints[i])
		}
	}
}

// IgnoresSidecarPorts reports whether the scheduler is too old to count the host ports of sidecars.
func (c *Chain) IgnoresSidecarPorts() bool { return c.version.before(34) }
