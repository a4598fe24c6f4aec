package admission

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An Amount is a quantity of a resource as the scheduler counts it: thousandths of a CPU, and whole
// units of anything else.
type Amount struct {
	Name  corev1.ResourceName
	Value int64
}

// NewAmount rounds a quantity up, and keeps an absurd one from overflowing.
func NewAmount(name corev1.ResourceName, quantity resource.Quantity) Amount {
	scale := resource.Scale(0)
	if name == corev1.ResourceCPU {
		scale = resource.Milli
	}
	if quantity.AsApproximateFloat64()*math.Pow10(-int(scale)) >= math.MaxInt64 {
		return Amount{name, math.MaxInt64}
	}
	return Amount{name, quantity.ScaledValue(scale)}
}

// Quantity writes the value as a manifest would: "500m", "2Gi".
func (a Amount) Quantity() string {
	switch {
	case a.Name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(a.Value, resource.DecimalSI).String()
	case a.Value%(1<<20) == 0, a.Value%1024 == 0 && a.Value%1000 != 0:
		return resource.NewQuantity(a.Value, resource.BinarySI).String()
	}
	return resource.NewQuantity(a.Value, resource.DecimalSI).String()
}

// String gives "cpu 500m".
func (a Amount) String() string { return string(a.Name) + " " + a.Quantity() }

// A ContainerIndex says where in a pod spec a container is.
type ContainerIndex struct {
	Init  bool
	Index int
}

// Path leads from the pod spec to the container, and on by the keys.
func (c ContainerIndex) Path(keys ...string) yamldoc.Path {
	list := "containers"
	if c.Init {
		list = "initContainers"
	}
	return yamldoc.Keys(list).Index(c.Index).Key(keys...)
}

// Containers yields the containers and then the init containers.
func Containers(spec *corev1.PodSpec) iter.Seq2[ContainerIndex, *corev1.Container] {
	return func(yield func(ContainerIndex, *corev1.Container) bool) {
		for i := range spec.Containers {
			if !yield(ContainerIndex{Index: i}, &spec.Containers[i]) {
				return
			}
		}
		for i := range spec.InitContainers {
			if !yield(ContainerIndex{Init: true, Index: i}, &spec.InitContainers[i]) {
				return
			}
		}
	}
}

func sortedNames(list corev1.ResourceList) []corev1.ResourceName {
	names := slices.AppendSeq(make([]corev1.ResourceName, 0, len(list)), maps.Keys(list))
	slices.Sort(names)
	return names
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func has(list corev1.ResourceList, name corev1.ResourceName) bool {
	_, found := list[name]
	return found
}

// withAmount returns a copy of the list that has one more entry.
func withAmount(list corev1.ResourceList, name corev1.ResourceName, quantity resource.Quantity) corev1.ResourceList {
	longer := make(corev1.ResourceList, len(list)+1)
	maps.Copy(longer, list)
	longer[name] = quantity
	return longer
}

// setDefault gives a container an amount, on a copy of the list that it shares with the template.
func (r *review) setDefault(source *Source, at ContainerIndex, field ResourceField, name corev1.ResourceName,
	quantity resource.Quantity) {
	list := &r.spec.Containers
	original := r.template.Spec.Containers
	if at.Init {
		list = &r.spec.InitContainers
		original = r.template.Spec.InitContainers
	}
	if &(*list)[0] == &original[0] {
		*list = slices.Clone(original)
	}
	c := &(*list)[at.Index]
	amounts := &c.Resources.Requests
	if field == Limit {
		amounts = &c.Resources.Limits
	}
	if !has(*amounts, name) {
		*amounts = withAmount(*amounts, name, quantity)
		r.noteResource(source, field, c.Name, name, quantity)
	}
}

func (r *review) noteResource(source *Source, field ResourceField, container string, name corev1.ResourceName,
	quantity resource.Quantity) {
	r.pod.Additions = append(r.pod.Additions,
		Addition{Source: source, Resource: &Resource{NewAmount(name, quantity), field, container}})
}

var byLimit = &Source{Kind: LimitsAsRequests}

// defaultRequests makes a limit with no request the request.
func (r *review) defaultRequests() {
	for at, c := range Containers(&r.template.Spec) {
		for _, name := range sortedNames(c.Resources.Limits) {
			if !has(c.Resources.Requests, name) {
				r.setDefault(byLimit, at, Request, name, c.Resources.Limits[name])
			}
		}
	}
	if own := r.spec.Resources; own != nil && len(own.Limits)+len(own.Requests) > 0 {
		r.defaultPodResources(*own)
	}
}

// defaultPodResources fills in pod-level requests from the containers' sum, else from the pod's limits.
func (r *review) defaultPodResources(own corev1.ResourceRequirements) {
	pod := &corev1.Pod{Spec: r.spec}
	for name, sum := range resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}) {
		if isHugePages(name) && !has(own.Limits, name) && !has(own.Requests, name) {
			own.Limits = withAmount(own.Limits, name, sum)
		}
	}
	for name, sum := range resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if len(own.Limits) > 0 && (name == corev1.ResourceCPU || name == corev1.ResourceMemory) &&
			!has(own.Requests, name) {
			own.Requests = withAmount(own.Requests, name, sum)
		}
	}
	for _, name := range sortedNames(own.Limits) {
		if resourcehelper.IsSupportedPodLevelResource(name) && !has(own.Requests, name) {
			own.Requests = withAmount(own.Requests, name, own.Limits[name])
			r.noteResource(byLimit, Request, "", name, own.Limits[name])
		}
	}
	r.spec.Resources = &own
}

func totalRequests(spec *corev1.PodSpec) []Amount {
	var total corev1.ResourceList
	// Most pods have one container and nothing to add up, and the sum is the slowest part of admission.
	if len(spec.Containers) == 1 && len(spec.InitContainers)+len(spec.Overhead) == 0 && spec.Resources == nil {
		total = spec.Containers[0].Resources.Requests
	} else {
		total = resourcehelper.PodRequests(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	}
	amounts := make([]Amount, 0, len(total))
	for name, quantity := range total {
		if amount := NewAmount(name, quantity); amount.Value > 0 {
			amounts = append(amounts, amount)
		}
	}
	slices.SortFunc(amounts, func(a, b Amount) int { return strings.Compare(string(a.Name), string(b.Name)) })
	return amounts
}

// IsBestEffort reports whether the pod is of the QoS class BestEffort.
func (p *Pod) IsBestEffort() bool { return isBestEffort(p.Spec) }

// isBestEffort reports whether the pod asks for neither CPU nor memory.
func isBestEffort(spec *corev1.PodSpec) bool {
	asks := func(r *corev1.ResourceRequirements) bool {
		return r.Requests.Cpu().Sign() > 0 || r.Requests.Memory().Sign() > 0 || r.Limits.Cpu().Sign() > 0 ||
			r.Limits.Memory().Sign() > 0
	}
	if spec.Resources != nil {
		return !asks(spec.Resources)
	}
	for _, c := range Containers(spec) {
		if asks(&c.Resources) {
			return false
		}
	}
	return true
}
