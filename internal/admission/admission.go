// Package admission turns a pod template into the pod that the API server would store, or says why
// it would refuse it.
package admission

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Pod is what decides where an admitted pod can go. It shares maps and lists with its template.
type Pod struct {
	NodeName     string
	NodeSelector map[string]string
	// TemplateSelector is the node selector as the controller sees it, before the pod is admitted.
	TemplateSelector map[string]string
	Affinity         *corev1.Affinity
	Spread           []corev1.TopologySpreadConstraint
	// Tolerations start with the template's own, in order. A DaemonSet's lack those that admission
	// adds, since its controller has picked the nodes by then.
	Tolerations []corev1.Toleration
	// Requests are what the scheduler counts, overhead included, sorted by name. None is zero.
	Requests  []Amount
	HostPorts []HostPort
	Priority  Priority
	// Spec is the template's, with the defaults of its resources and the overhead filled in.
	Spec *corev1.PodSpec

	// Additions are what admission gave the pod.
	Additions []Addition
	// PossibleChanges are what admission may also do, depending on something unknown.
	PossibleChanges []PossibleChange
	// Refusals are the reasons for which the pod is never made.
	Refusals []Refusal
	// UndeclaredRuntimeClass names a RuntimeClass that the pod uses and nothing declares.
	UndeclaredRuntimeClass string
}

// A Refusal is one reason for which the API server rejects a pod.
type Refusal struct {
	// Path leads from the pod spec to the value, or from the controller's spec for its update strategy.
	Path yamldoc.Path
	// At is set where the value is not in the decoded spec.
	At *yamldoc.Node
	// Problem completes a sentence that starts with the path.
	Problem string
	// Help says what to change.
	Help string
	// WrongType says that the object cannot even be decoded.
	WrongType bool
	// Source is the object that has a part in the refusal, or nil.
	Source *Source
}

// A Chain is the admission plugins of one cluster, with the objects that they read.
// It is safe for concurrent use.
type Chain struct {
	plugins         model.Admission
	provider        model.Provider
	runtimeClasses  map[string]model.Declared[nodev1.RuntimeClass]
	priorityClasses priorityClasses
	namespaces      map[string]*namespace
	limits          map[string]*limits
	// withDefaultTolerations names the namespaces that have default tolerations, in order.
	withDefaultTolerations []string
	// complete says that all objects of the cluster are declared.
	complete bool
	version  kubernetesVersion
	// mutatingRules reads the policies on its first call, since a pod that passes has no use for them.
	mutatingRules func() []*mutatingRule
}

// NewChain returns the inventory's plugins, which see the declared objects.
func NewChain(inv *model.Inventory, declared *model.Resources) *Chain {
	c := &Chain{
		plugins:         inv.Admission,
		provider:        inv.Provider,
		runtimeClasses:  map[string]model.Declared[nodev1.RuntimeClass]{},
		priorityClasses: newPriorityClasses(declared.PriorityClasses),
		complete:        inv.Complete,
		namespaces:      map[string]*namespace{},
		limits:          limitsByNamespace(declared.LimitRanges),
		version:         parseVersion(inv.KubernetesVersion),
		mutatingRules:   sync.OnceValue(func() []*mutatingRule { return readMutatingRules(declared.Policies) }),
	}
	for _, class := range declared.RuntimeClasses {
		c.runtimeClasses[class.Value.Name] = class
	}
	for _, ns := range declared.Namespaces {
		if c.namespaces[ns.Value.Name] == nil {
			c.namespaces[ns.Value.Name] = &namespace{}
		}
		c.namespaces[ns.Value.Name].apply(ns)
	}
	for name, ns := range c.namespaces {
		if len(ns.tolerations.value) > 0 {
			c.withDefaultTolerations = append(c.withDefaultTolerations, name)
		}
	}
	slices.Sort(c.withDefaultTolerations)
	return c
}

// A review is one pod on its way through the chain.
type review struct {
	*Chain
	template *model.Template
	pod      *Pod
	// spec is a shallow copy of the template's, in which resources get their defaults.
	spec corev1.PodSpec
	// tolerations are all that the stored pod has.
	tolerations []corev1.Toleration
	// merged says that a plugin has merged the tolerations, which drops those that another one includes.
	merged bool
	// nodesArePicked says that a DaemonSet's controller has chosen its nodes, so that no further toleration helps.
	nodesArePicked bool
}

// Admit runs the plugins in the API server's order, and then its validation.
func (c *Chain) Admit(t *model.Template) *Pod {
	t = c.version.withoutGatedFields(t)
	own := slices.Clip(t.Spec.Tolerations)
	r := &review{Chain: c, template: t, spec: t.Spec, tolerations: own, pod: &Pod{
		NodeName:     t.Spec.NodeName,
		NodeSelector: t.Spec.NodeSelector,
		Affinity:     t.Spec.Affinity,
		Spread:       t.Spec.TopologySpreadConstraints,
		HostPorts:    hostPorts(&t.Spec),
	}}
	r.applyInjections(onWorkload)
	r.pod.TemplateSelector = r.pod.NodeSelector
	r.addControllerTolerations()
	r.addGKETolerations()
	beforeAdmission := len(r.tolerations)
	r.nodesArePicked = t.Controller == model.DaemonSet

	r.defaultRequests()
	r.applyLimitDefaults()
	r.applyNamespaceSelector()
	r.applyPriority()
	r.addDefaultTolerations()
	r.addNamespaceTolerations()
	r.addDeviceTolerations()
	r.applyRuntimeClass()
	r.applyInjections(onPod)

	r.validate()
	r.checkLimits()
	r.checkWhitelist()

	r.pod.Spec = &r.spec
	r.pod.Requests = totalRequests(&r.spec)
	r.pod.Tolerations = slices.Clip(r.tolerations)
	if r.nodesArePicked {
		r.pod.Tolerations = r.tolerations[:beforeAdmission:beforeAdmission]
	}
	return r.pod
}

// IsWholePod reports whether the template is the whole pod. An operator adds containers, labels and
// resources of its own, so what its templates lack proves nothing.
func IsWholePod(t *model.Template) bool {
	group := t.Object.Group()
	return group == "" || group == "apps" || group == "batch"
}

// isPod reports whether the object is the pod itself. A controller's template is validated as written,
// and a pod only after admission.
func (r *review) isPod() bool { return r.template.Object.Is("", "Pod") }

func (r *review) refuse(path yamldoc.Path, problem, help string) {
	r.refuseFor(nil, path, problem, help)
}

func (r *review) refuseFor(source *Source, path yamldoc.Path, problem, help string) {
	if !r.nearUnknownValue(path) {
		r.pod.Refusals = append(r.pod.Refusals, Refusal{Path: path, Problem: problem, Help: help, Source: source})
	}
}

// nearUnknownValue reports whether the list item or field around a path holds a placeholder, or a value that was
// dropped for its wrong type. Any other fault there may only be a result of that.
func (r *review) nearUnknownValue(path yamldoc.Path) bool {
	item := path[:min(len(path), 1)]
	if path.HasPrefix(nodeSelectorPath) {
		item = path
	}
	for i, step := range path {
		if step.IsIndex && i > 0 && path[i-1].Key != "values" {
			item = path[:i+1]
		}
	}
	touches := func(other yamldoc.Path) bool { return other.HasPrefix(item) || item.HasPrefix(other) }
	return slices.ContainsFunc(r.template.Placeholders, func(p model.Placeholder) bool { return touches(p.Path) }) ||
		slices.ContainsFunc(r.template.Mismatches, func(m yamldoc.Mismatch) bool { return touches(m.Path) })
}

var nodeSelectorPath = yamldoc.Keys("nodeSelector")
