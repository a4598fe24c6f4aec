package rules

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// pointAtSelection points the finding at the field that restricts the pod to the groups. It adds a note for each
// restriction that comes from elsewhere: admission, a volume or a device.
func (finding *findingBuilder) pointAtSelection(groups []placement.Group) {
	p := finding.placement
	requirements := p.Requirements()
	for _, r := range requirements {
		if r.Source != nil {
			finding.note("%s adds the selector %s", finding.citeSource(r.Source), r)
		}
	}
	written := slices.DeleteFunc(requirements, func(r placement.Requirement) bool {
		return r.Path == nil || !shareGroup(r.Matches, groups)
	})
	own, found := narrowestRequirement(written)
	volumeOrDevice := finding.noteVolumesAndDevices()
	ownExplainsAll := placement.CountNodes(own.Matches) == placement.CountNodes(groups)
	switch {
	case found && (volumeOrDevice == nil || ownExplainsAll):
		finding.At = p.Locate(own.Path)
		finding.Label = selectionLabel(p, p.Reaching(placement.Claims))
	case volumeOrDevice != nil:
		finding.At = volumeOrDevice
		finding.Label = selectionLabel(p, groups)
	case slices.ContainsFunc(p.Groups, func(g placement.Group) bool { return g.Fails(placement.Selection) }):
		finding.At = p.Locate(yamldoc.Keys("runtimeClassName"))
		finding.Label = selectionLabel(p, groups)
	default:
		finding.Label = "may use any node"
	}
}

// noteVolumesAndDevices notes the volumes and devices that rule out selected nodes. It returns the field of the
// last one, or nil.
func (finding *findingBuilder) noteVolumesAndDevices() *yamldoc.Node {
	p := finding.placement
	var at *yamldoc.Node
	if lost := p.RuledOutAt(placement.Volumes); len(lost) > 0 {
		for _, binding := range p.Outcome(lost[0]).UnreachableClaims {
			finding.note("the claim %s confines the pod to the nodes of %s", binding.Name,
				finding.citeVolumes(binding.Candidates))
			at = claimNode(p, binding)
		}
	}
	if lost := p.RuledOutAt(placement.Devices); len(lost) > 0 {
		device := p.Outcome(lost[0]).MissingDevices[0]
		finding.note("the request for %s confines the pod to %s", device,
			nameNodes(p.Cluster.Set(p.Reaching(placement.Taints)...)))
		at = p.Locate(p.RequestPath(device))
	}
	return at
}

// claimNode returns the place where the workload names a claim.
func claimNode(p *placement.Placement, binding placement.ClaimBinding) *yamldoc.Node {
	if binding.Path != nil {
		return p.Locate(binding.Path)
	}
	return claimTemplateField(p, binding, "metadata", "name")
}

// claimTemplateField returns the nearest place to a field of the claim template behind a binding.
func claimTemplateField(p *placement.Placement, binding placement.ClaimBinding, keys ...string) *yamldoc.Node {
	for _, claim := range p.Template.Claims {
		if claim.Value.Name == binding.Name {
			return claim.Tree.Nearest(yamldoc.Keys(keys...))
		}
	}
	return nil
}

// narrowestRequirement returns the requirement that the fewest nodes match. In a tie it prefers one that asks
// for particular nodes.
func narrowestRequirement(requirements []placement.Requirement) (placement.Requirement, bool) {
	if len(requirements) == 0 {
		return placement.Requirement{}, false
	}
	rank := func(r placement.Requirement) int {
		if asksForParticularNodes(r) {
			return 2 * placement.CountNodes(r.Matches)
		}
		return 2*placement.CountNodes(r.Matches) + 1
	}
	return slices.MinFunc(requirements, func(a, b placement.Requirement) int {
		return cmp.Compare(rank(a), rank(b))
	}), true
}

// asksForParticularNodes reports whether a requirement picks out nodes on purpose. One that only avoids some
// nodes does not. Nor does one for Linux or amd64, which nearly every chart has.
func asksForParticularNodes(r placement.Requirement) bool {
	switch r.Key {
	case corev1.LabelOSStable, "beta.kubernetes.io/os", corev1.LabelArchStable, "beta.kubernetes.io/arch":
		return r.Operator == corev1.NodeSelectorOpIn && !slices.Contains(r.Values, "linux") &&
			!slices.Contains(r.Values, "amd64")
	case corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyRegion:
		return r.Operator == corev1.NodeSelectorOpIn
	}
	return r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist
}

// asksForGroup reports whether the pod's own fields ask for a group's nodes in particular.
func asksForGroup(p *placement.Placement, g placement.Group) bool {
	requirements := p.Requirements()
	passes := func(r placement.Requirement) bool { return slices.Contains(r.Matches, g) }
	return slices.ContainsFunc(requirements, func(r placement.Requirement) bool {
		termFails := slices.ContainsFunc(requirements, func(other placement.Requirement) bool {
			return other.Term == r.Term && !passes(other)
		})
		return r.Path != nil && asksForParticularNodes(r) && !termFails
	})
}

// shareGroup reports whether some group is in both lists.
func shareGroup(a, b []placement.Group) bool {
	in := make(map[placement.Group]bool, len(b))
	for _, g := range b {
		in[g] = true
	}
	return slices.ContainsFunc(a, func(g placement.Group) bool { return in[g] })
}
