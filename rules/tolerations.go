package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

const (
	masterRole       = "node-role.kubernetes.io/master"
	controlPlaneRole = "node-role.kubernetes.io/control-plane"
)

// easiestToTolerate returns the group that needs the smallest change of tolerations. A group that only its
// taints rule out comes before all others.
func easiestToTolerate(p *placement.Placement, groups []placement.Group) placement.Group {
	const otherFailureCost = 1 << 16 // This is more than any change of tolerations costs.
	best := groups[0]
	least := -1
	for _, g := range groups {
		fix, _ := tolerationFix(p, p.Outcome(g).Untolerated)
		cost := 2*len(fix.Add) + len(fix.Repair)
		if !g.FailsOnly(placement.Taints) {
			cost += otherFailureCost
		}
		if least < 0 || cost < least {
			best = g
			least = cost
		}
	}
	return best
}

// TolerationsFor returns the change that lets a pod back on some nodes that only their taints rule out. It returns nil
// if there is no such node among them.
func TolerationsFor(p *placement.Placement, nodes []string) *model.TolerationFix {
	isWanted := func(node *model.Node) bool {
		_, found := slices.BinarySearch(nodes, node.Name)
		return found
	}
	groups := p.Where(func(g placement.Group) bool {
		return g.FailsOnly(placement.Taints) && slices.ContainsFunc(g.Nodes(), isWanted)
	})
	if len(groups) == 0 {
		return nil
	}
	target := easiestToTolerate(p, groups)
	fix, _ := tolerationFix(p, p.Outcome(target).Untolerated)
	fix.Sufficient = true
	fix.Chosen = asksForGroup(p, target)
	return fix
}

// tolerationFix returns the change that tolerates exactly these taints, and a note on each toleration that
// nearly matches one.
func tolerationFix(p *placement.Placement, taints []model.Taint) (*model.TolerationFix, []string) {
	fix := &model.TolerationFix{}
	var nearMatches []string
	for _, taint := range taints {
		exact := exactToleration(taint.Taint)
		index, difference := findNearMatch(p, taint.Taint, fix)
		if index >= 0 {
			written := admission.FormatToleration(p.Template.Spec.Tolerations[index])
			nearMatches = append(nearMatches, fmt.Sprintf("the toleration %s comes close, but %s", written, difference))
		}
		// A toleration that matches the taint of another node must stay as it is.
		if index < 0 || p.Cluster.HasTaintFor(p.Pod.Tolerations[index]) {
			fix.Add = append(fix.Add, exact)
			continue
		}
		if fix.Repair == nil {
			fix.Repair = map[int]corev1.Toleration{}
		}
		fix.Repair[index] = repairToleration(p.Template.Spec.Tolerations[index], taint.Taint)
	}
	return fix, nearMatches
}

func exactToleration(taint corev1.Taint) corev1.Toleration {
	if taint.Value == "" || model.Unfilled(taint.Value) {
		return corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists, Effect: taint.Effect}
	}
	return corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value,
		Effect: taint.Effect}
}

// repairToleration makes a toleration match a taint, and changes as few fields as possible.
func repairToleration(t corev1.Toleration, taint corev1.Taint) corev1.Toleration {
	t.Key = taint.Key
	if t.Operator != corev1.TolerationOpExists {
		t.Value = taint.Value
	}
	if t.Effect != "" && t.Effect != taint.Effect {
		t.Effect = taint.Effect
		t.TolerationSeconds = nil
	}
	return t
}

// findNearMatch finds a toleration of the template that differs from the taint in one field, and that the fix
// does not repair yet. The index is -1 if there is none.
func findNearMatch(p *placement.Placement, taint corev1.Taint, fix *model.TolerationFix) (index int,
	difference string) {
	for i, t := range p.Template.Spec.Tolerations {
		_, taken := fix.Repair[i]
		hasPlaceholder := strings.Contains(t.Key+t.Value+string(t.Effect), "$")
		if difference := singleDifference(t, taint); difference != "" && !taken && !hasPlaceholder {
			return i, difference
		}
	}
	return -1, ""
}

// singleDifference says how a toleration differs from a taint, if that is in one field only.
func singleDifference(t corev1.Toleration, taint corev1.Taint) string {
	sameKey := t.Key == taint.Key
	sameValue := t.Operator == corev1.TolerationOpExists || t.Value == taint.Value
	sameEffect := t.Effect == "" || t.Effect == taint.Effect
	switch {
	case t.Operator == corev1.TolerationOpGt || t.Operator == corev1.TolerationOpLt:
	case sameKey && sameValue && !sameEffect:
		return fmt.Sprintf("its effect is %s and the taint's is %s", t.Effect, taint.Effect)
	case sameKey && sameEffect && t.Value == "":
		return fmt.Sprintf("it has no value, and Equal needs the taint's, %q", taint.Value)
	case sameKey && sameEffect:
		return fmt.Sprintf("its value is %q and the taint's is %q", t.Value, taint.Value)
	case sameValue && sameEffect && t.Key != "" && similarKeys(t.Key, taint.Key):
		return fmt.Sprintf("its key is %s and the taint's is %s", t.Key, taint.Key)
	}
	return ""
}

// similarKeys reports whether one key may be a mistake for the other. It may be misspelt, have another prefix,
// or use the other name of the control plane's role.
func similarKeys(a, b string) bool {
	if a == masterRole && b == controlPlaneRole || a == controlPlaneRole && b == masterRole {
		return true
	}
	prefixA, nameA := splitKey(a)
	prefixB, nameB := splitKey(b)
	return strings.EqualFold(nameA, nameB) || prefixA == prefixB && spelling.Close(nameA, nameB)
}

func splitKey(key string) (prefix, name string) {
	slash := strings.LastIndex(key, "/")
	return key[:slash+1], key[slash+1:]
}

// toleratedDedicatedTaints returns the dedicated taints of the open nodes that a toleration matches, one for
// each key and value.
func toleratedDedicatedTaints(p *placement.Placement, t corev1.Toleration) []model.Taint {
	var taints []model.Taint
	for _, g := range p.Open() {
		for _, taint := range g.First().Taints {
			known := slices.ContainsFunc(taints, func(other model.Taint) bool {
				return other.Key == taint.Key && other.Value == taint.Value
			})
			if !known && placement.Tolerates(t, taint.Taint) && isDedicatedTaint(taint) {
				taints = append(taints, taint)
			}
		}
	}
	return taints
}

// isDedicatedTaint reports whether a taint keeps other pods off a node permanently.
func isDedicatedTaint(taint model.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule && !taint.Transient()
}

// openGroupsWithTaint returns the open groups that have a taint.
func openGroupsWithTaint(p *placement.Placement, taint model.Taint) []placement.Group {
	return p.Where(func(g placement.Group) bool {
		return g.RuledOutAt() == placement.None && slices.ContainsFunc(g.First().Taints, func(t model.Taint) bool {
			return t.MatchTaint(&taint.Taint) && t.Value == taint.Value
		})
	})
}

// suggestTolerations makes tolerating the taints the finding's help.
func (finding *findingBuilder) suggestTolerations(taints []model.Taint) {
	fix, nearMatches := tolerationFix(finding.placement, taints)
	finding.Tolerations = fix
	finding.Notes = append(finding.Notes, nearMatches...)
}
