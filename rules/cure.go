package rules

import (
	"fmt"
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

// cheapest returns the group that the fewest tolerations would get past its taints, and before all
// others one that nothing else rules out.
func cheapest(p *placement.Placement, groups []placement.Group) placement.Group {
	best := groups[0]
	least := -1
	for _, g := range groups {
		cure, _ := cureFor(p, p.Outcome(g).Untolerated)
		cost := 2*len(cure.Add) + len(cure.Repair)
		if !g.FailsOnly(placement.Taints) {
			cost += 1 << 16
		}
		if least < 0 || cost < least {
			best = g
			least = cost
		}
	}
	return best
}

// cureFor returns the change that tolerates just these taints, and a note on each near miss.
func cureFor(p *placement.Placement, taints []model.Taint) (*model.TolerationFix, []string) {
	cure := &model.TolerationFix{}
	var nearMisses []string
	for _, taint := range taints {
		exact := exactToleration(taint.Taint)
		index, difference := nearMiss(p, taint.Taint, cure)
		if index >= 0 {
			nearMisses = append(nearMisses, fmt.Sprintf("the toleration %s comes close, but %s", admission.FormatToleration(p.Template.Spec.Tolerations[index]), difference))
		}
		// One that serves another node must stay as it is.
		if index < 0 || p.Cluster.HasTaintFor(p.Pod.Tolerations[index]) {
			cure.Add = append(cure.Add, exact)
			continue
		}
		if cure.Repair == nil {
			cure.Repair = map[int]corev1.Toleration{}
		}
		cure.Repair[index] = repaired(p.Template.Spec.Tolerations[index], taint.Taint)
	}
	return cure, nearMisses
}

func exactToleration(taint corev1.Taint) corev1.Toleration {
	if taint.Value == "" {
		return corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists, Effect: taint.Effect}
	}
	return corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect}
}

// repaired changes no more of a toleration than keeps it from matching.
func repaired(t corev1.Toleration, taint corev1.Taint) corev1.Toleration {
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

// nearMiss finds an own toleration that one slip keeps from matching the taint, or returns -1.
func nearMiss(p *placement.Placement, taint corev1.Taint, cure *model.TolerationFix) (index int, difference string) {
	for i, t := range p.Template.Spec.Tolerations {
		_, taken := cure.Repair[i]
		if difference := slip(t, taint); !taken && difference != "" && !strings.Contains(t.Key+t.Value+string(t.Effect), "$") {
			return i, difference
		}
	}
	return -1, ""
}

// slip says how a toleration differs from a taint, if that is in one field only.
func slip(t corev1.Toleration, taint corev1.Taint) string {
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

// similarKeys reports whether one key may have been meant for the other: misspelt, under another
// prefix or none, or by the control plane's other name.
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
