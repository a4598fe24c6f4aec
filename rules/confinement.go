package rules

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// pointAtConfinement points the finding at what sends the pod to the groups, and notes whatever does
// so from outside its spec.
func (d *draft) pointAtConfinement(groups []placement.Group) {
	p := d.p
	requirements := p.Requirements()
	for _, r := range requirements {
		if r.Source != nil {
			d.note("%s adds the selector %s", d.source(r.Source), r)
		}
	}
	own, found := narrowest(slices.DeleteFunc(requirements, func(r placement.Requirement) bool { return r.Path == nil || !overlap(r.Matches, groups) }))
	byOthers := d.noteOtherConfinement()
	switch {
	case found && (byOthers == nil || size(own.Matches) == size(groups)):
		d.At = locate(p, own.Path)
		d.Label = selects(p, p.Reaching(placement.Claims))
	case byOthers != nil:
		d.At = byOthers
		d.Label = selects(p, groups)
	case slices.ContainsFunc(p.Groups, func(g placement.Group) bool { return g.Fails(placement.Selection) }):
		d.At = locate(p, yamldoc.Keys("runtimeClassName"))
		d.Label = selects(p, groups)
	default:
		d.Label = "may use any node"
	}
}

// noteOtherConfinement notes the volumes and devices that rule out selected nodes, and returns the last.
func (d *draft) noteOtherConfinement() *yamldoc.Node {
	p := d.p
	var at *yamldoc.Node
	if lost := ruledOutAt(p, placement.Volumes); len(lost) > 0 {
		for _, need := range p.Outcome(lost[0]).UnreachableClaims {
			d.note("the claim %s confines the pod to the nodes of %s", need.Name, d.offers(need.Candidates))
			at = claimNode(p, need)
		}
	}
	if lost := ruledOutAt(p, placement.Devices); len(lost) > 0 {
		device := p.Outcome(lost[0]).MissingDevices[0]
		d.note("the request for %s confines the pod to %s", device, named(p.Cluster.Set(p.Reaching(placement.Taints)...)))
		at = locate(p, p.RequestPath(device))
	}
	return at
}

func (d *draft) offers(offers []placement.CandidateVolume) string {
	var cited []string
	for _, offer := range offers[:min(len(offers), mostNames-1)] {
		cited = append(cited, d.relate(offer.String(), offer.Pos))
	}
	if len(offers) == mostNames {
		cited = append(cited, d.relate(offers[mostNames-1].String(), offers[mostNames-1].Pos))
	}
	return fewOf(cited, len(offers))
}

// claimNode returns the claim's name where the workload gives it.
func claimNode(p *placement.Placement, need placement.ClaimBinding) *yamldoc.Node {
	if need.Path != nil {
		return locate(p, need.Path)
	}
	return claimTemplateField(p, need, "metadata", "name")
}

// claimTemplateField returns the nearest node to a field of the template that a need comes from.
func claimTemplateField(p *placement.Placement, need placement.ClaimBinding, keys ...string) *yamldoc.Node {
	for _, claim := range p.Template.Claims {
		if claim.Value.Name == need.Name {
			return claim.Tree.Nearest(yamldoc.Keys(keys...))
		}
	}
	return nil
}

// narrowest returns the requirement that the fewest nodes pass, and of equals one that is a choice.
func narrowest(requirements []placement.Requirement) (placement.Requirement, bool) {
	if len(requirements) == 0 {
		return placement.Requirement{}, false
	}
	rank := func(r placement.Requirement) int {
		if isChoice(r) {
			return 2 * size(r.Matches)
		}
		return 2*size(r.Matches) + 1
	}
	return slices.MinFunc(requirements, func(a, b placement.Requirement) int { return cmp.Compare(rank(a), rank(b)) }), true
}

// isChoice reports whether a requirement asks for particular nodes. Keeping away from some does not,
// and neither does the platform that nearly every chart selects.
func isChoice(r placement.Requirement) bool {
	switch r.Key {
	case corev1.LabelOSStable, "beta.kubernetes.io/os", corev1.LabelArchStable, "beta.kubernetes.io/arch":
		return r.Operator == corev1.NodeSelectorOpIn && !slices.Contains(r.Values, "linux") && !slices.Contains(r.Values, "amd64")
	case corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyRegion:
		return r.Operator == corev1.NodeSelectorOpIn
	}
	return r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist
}

// chooses reports whether the pod's own fields ask for a group's nodes.
func chooses(p *placement.Placement, g placement.Group) bool {
	requirements := p.Requirements()
	passes := func(r placement.Requirement) bool { return slices.Contains(r.Matches, g) }
	return slices.ContainsFunc(requirements, func(r placement.Requirement) bool {
		termFails := slices.ContainsFunc(requirements, func(other placement.Requirement) bool { return other.Term == r.Term && !passes(other) })
		return r.Path != nil && isChoice(r) && !termFails
	})
}

func overlap(a, b []placement.Group) bool {
	in := make(map[placement.Group]bool, len(b))
	for _, g := range b {
		in[g] = true
	}
	return slices.ContainsFunc(a, func(g placement.Group) bool { return in[g] })
}
