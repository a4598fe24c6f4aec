package admission

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Field is a part of a workload that a mutating policy may change.
type Field uint8

// The fields.
const (
	NoField Field = iota
	Tolerations
	NodeSelector
	NodeName
	NodeAffinity
	PodAffinity
	Spread
	Resources
	HostPorts
	Claims
	ResourceClaims
	RuntimeClassName
	PriorityClassName
	SchedulerName
	Replicas
	Strategy
)

// fieldsByKey has the keys by which a patch or an expression names each field.
var fieldsByKey = map[string]Field{
	"tolerations": Tolerations, "nodeSelector": NodeSelector, "nodeName": NodeName,
	"nodeAffinity": NodeAffinity, "podAffinity": PodAffinity, "podAntiAffinity": PodAffinity,
	"topologySpreadConstraints": Spread, "resources": Resources, "overhead": Resources,
	"hostPort": HostPorts, "hostNetwork": HostPorts,
	"persistentVolumeClaim": Claims, "volumeClaimTemplates": Claims, "volumeClaimTemplate": Claims,
	"resourceClaims": ResourceClaims, "runtimeClassName": RuntimeClassName, "schedulerName": SchedulerName,
	"priorityClassName": PriorityClassName, "priority": PriorityClassName, "preemptionPolicy": PriorityClassName,
	"replicas": Replicas, "strategy": Strategy, "updateStrategy": Strategy,
}

// A Mutation is a policy among the declared objects that may match a pod. Policies are not evaluated, so only the
// fields that it names are known.
type Mutation struct {
	Source *Source
	Fields sets.Set[Field]
	// ChangesWorkload says that it may change the controller's template, and not only the pods made from that.
	ChangesWorkload bool
}

// Uncertainty is a clause that names the policy.
func (m Mutation) Uncertainty() string {
	return fmt.Sprintf("%s (%s) may change the pod, and schedlint does not run policies", m.Source, m.Source.Pos)
}

// MayMend reports whether the policy may change the value that a refusal is about. A controller's template is
// validated before any policy on pods sees it.
func (m Mutation) MayMend(refusal Refusal) bool {
	comesInTime := !refusal.WrongType && (m.ChangesWorkload || refusal.Source != nil)
	return comesInTime && slices.ContainsFunc(refusal.Path, func(step yamldoc.Step) bool {
		isWholePodRange := len(refusal.Path) == 1 && step.Key == "containers"
		return m.Fields.Has(fieldsByKey[step.Key]) || isWholePodRange && m.Fields.Has(Resources)
	})
}

// Mutations returns the policies that may change a scheduling field of the template's pods.
func (c *Chain) Mutations(t *model.Template) []Mutation {
	var mutations []Mutation
	r := &review{Chain: c, template: t}
	for _, rule := range c.mutatingRules() {
		changesPod, changesWorkload := r.matchedBy(rule)
		if !changesPod && !changesWorkload {
			continue
		}
		fields := rule.fields
		if !changesWorkload {
			fields = fields.Difference(sets.New(Replicas, Strategy))
		}
		if !changesWorkload && t.Controller == model.DaemonSet {
			// The controller has picked the nodes by then.
			fields = fields.Intersection(sets.New(Resources, HostPorts, Claims, ResourceClaims, PriorityClassName))
		}
		mutations = append(mutations, Mutation{Source: rule.source, Fields: fields, ChangesWorkload: changesWorkload})
	}
	return mutations
}

// fieldsNamedIn finds the fields whose keys are words of some trees. That serves for patches, JSON pointers, CEL
// and Gatekeeper's locations alike.
func fieldsNamedIn(trees ...*yamldoc.Node) sets.Set[Field] {
	words := sets.New[string]()
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) }
	for _, tree := range trees {
		tree.Walk(func(_ yamldoc.Path, key, value *yamldoc.Node) bool {
			words.Insert(strings.FieldsFunc(key.Str()+" "+value.Str(), isSeparator)...)
			// Names such as dev/resources in these are no fields.
			return !slices.Contains([]string{"metadata", "env", "args", "command", "volumeMounts"}, key.Str())
		})
	}
	fields := sets.New[Field]()
	for key, field := range fieldsByKey {
		if words.Has(key) {
			fields.Insert(field)
		}
	}
	if words.Has("affinity") && !fields.HasAny(NodeAffinity, PodAffinity) {
		fields.Insert(NodeAffinity, PodAffinity)
	}
	return fields
}
