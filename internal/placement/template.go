package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// IsDaemonSet reports whether the template's controller runs one pod on each node.
func (p *Placement) IsDaemonSet() bool { return p.Template.Controller == model.DaemonSet }

// HasOwner reports whether the object is a Pod or ReplicaSet that a controller made, as in a dump of a cluster.
// Its pods must not be counted, because the controller's template counts them already.
func (p *Placement) HasOwner() bool {
	o := p.Template.Object
	if !o.Is("", "Pod") && !o.Is("apps", "ReplicaSet") {
		return false
	}
	// An item of a List keeps its tree. Any other object would have to be parsed again, which is slow.
	mayHaveOwner := len(o.Within) > 0 || strings.Contains(o.Document.Text, "ownerReferences")
	return mayHaveOwner && !o.Root().Get("metadata", "ownerReferences").IsEmpty()
}

// Locate returns the YAML node to point at for a path in the pod spec. It returns nil for an empty path.
func (p *Placement) Locate(path yamldoc.Path) *yamldoc.Node {
	if len(path) == 0 {
		return nil
	}
	return p.Template.Locate(path)
}

// Demand returns what one pod takes of a node: its requests, and one pod slot.
func (p *Placement) Demand() []admission.Amount {
	return append(slices.Clip(p.Pod.Requests), admission.Amount{Name: corev1.ResourcePods, Value: 1})
}

// DemandFor returns how much of one resource a pod takes.
func (p *Placement) DemandFor(name corev1.ResourceName) int64 {
	for _, amount := range p.Demand() {
		if amount.Name == name {
			return amount.Value
		}
	}
	return 0
}

// RequestPath leads from the pod spec to its largest amount of a resource, or is nil if it states none.
func (p *Placement) RequestPath(name corev1.ResourceName) yamldoc.Path {
	var path yamldoc.Path
	largest := int64(-1)
	consider := func(r *corev1.ResourceRequirements, at yamldoc.Path) {
		field := "requests"
		quantity, found := r.Requests[name]
		if !found {
			field = "limits"
			quantity, found = r.Limits[name]
		}
		if amount := admission.NewAmount(name, quantity); found && amount.Value > largest {
			path = at.Key(field, string(name))
			largest = amount.Value
		}
	}
	if whole := p.Template.Spec.Resources; whole != nil && p.Pod.Spec.Resources != nil {
		consider(whole, yamldoc.Keys("resources"))
	}
	for at, c := range admission.Containers(&p.Template.Spec) {
		consider(&c.Resources, at.Path("resources"))
	}
	return path
}
