package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// relaxField gives the field at a path whichever value would suit the pod best.
func (p *Placement) relaxField(path yamldoc.Path) {
	if len(path) == 0 {
		*p.Pod = admission.Pod{Additions: p.Pod.Additions, Spec: p.Pod.Spec, Priority: p.Pod.Priority}
		p.tolerateAll()
		return
	}
	switch path[0].Key {
	case "nodeName":
		p.Pod.NodeName = ""
		p.Pod.Spread = nil
		p.Pod.Affinity = nil
		p.tolerateAll()
	case "nodeSelector":
		p.assumed.ignoreSpread = true
		if len(path) > 1 {
			delete(p.Pod.NodeSelector, path[1].Key)
		}
	case "affinity":
		p.relaxAffinity(path)
	case "tolerations":
		p.relaxToleration(path)
	case "topologySpreadConstraints":
		if len(path) > 1 && path[1].Index < len(p.Pod.Spread) {
			p.Pod.Spread[path[1].Index].WhenUnsatisfiable = corev1.ScheduleAnyway
		}
	case "containers", "initContainers", "resources", "overhead":
		p.relaxResources(path)
	case "hostNetwork":
		p.Pod.Tolerations = append(p.Pod.Tolerations,
			corev1.Toleration{Key: corev1.TaintNodeNetworkUnavailable, Operator: corev1.TolerationOpExists})
	case "volumes":
		p.Bindings = filtered(p.Bindings, func(n ClaimBinding) bool {
			return len(path) < 2 || !n.Path.HasPrefix(path[:2])
		})
	}
}

func (p *Placement) relaxAffinity(path yamldoc.Path) {
	affinity := p.Pod.Affinity
	switch {
	case affinity == nil, path.HasPrefix(admission.PreferredTermsPath):
	case path.HasPrefix(admission.AffinityPath):
		affinity.PodAffinity = nil
	case path.HasPrefix(admission.AntiAffinityPath):
		affinity.PodAntiAffinity = nil
	case path.HasPrefix(admission.RequiredTermsPath[:3]):
		p.assumed.ignoreSpread = true
		if !passExpression(p.Pod.RequiredTerms(), path[min(len(path), len(admission.RequiredTermsPath)):]) {
			affinity.NodeAffinity = nil
		}
	}
}

// passExpression makes the expression that a path leads into hold on every node, and reports whether
// there is one. It is replaced and not removed, so that the others keep their places.
func passExpression(terms []corev1.NodeSelectorTerm, path yamldoc.Path) bool {
	if len(path) < 3 || path[0].Index >= len(terms) || path[1].Key != "matchExpressions" {
		return false
	}
	expressions := terms[path[0].Index].MatchExpressions
	if path[2].Index >= len(expressions) {
		return false
	}
	expressions[path[2].Index] = corev1.NodeSelectorRequirement{Key: "schedlint/placeholder",
		Operator: corev1.NodeSelectorOpDoesNotExist}
	return true
}

func (p *Placement) relaxToleration(path yamldoc.Path) {
	if len(path) < 3 || path[1].Index >= len(p.Template.Spec.Tolerations) {
		p.tolerateAll()
		return
	}
	p.assumed.ignoreSpread = true
	t := &p.Pod.Tolerations[path[1].Index]
	switch path[2].Key {
	case "key":
		t.Key = ""
	case "effect":
		t.Effect = ""
	case "value", "operator":
		t.Operator = corev1.TolerationOpExists
		t.Value = ""
	}
}

func (p *Placement) relaxResources(path yamldoc.Path) {
	field := func(names ...string) int {
		return slices.IndexFunc(path, func(s yamldoc.Step) bool { return slices.Contains(names, s.Key) })
	}
	switch list := field("requests", "limits", "overhead"); {
	case field("ports") >= 0:
		p.Pod.HostPorts = nil
	case list >= 0 && list+1 < len(path):
		p.dropRequests(func(a admission.Amount) bool { return string(a.Name) == path[list+1].Key })
	case field("resources", "restartPolicy") >= 0:
		p.Pod.Requests = nil
	}
}
