package admission

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var standardResources = []string{string(corev1.ResourceCPU), string(corev1.ResourceMemory),
	string(corev1.ResourceEphemeralStorage)}

// A resourceBlock is the requests and limits of a container, or of the whole pod.
type resourceBlock struct {
	corev1.ResourceRequirements
	// container is nil for the pod's.
	container *corev1.Container
	at        ContainerIndex
}

func (b resourceBlock) path(keys ...string) yamldoc.Path {
	if b.container == nil {
		return yamldoc.Keys("resources").Key(keys...)
	}
	return b.at.Path("resources").Key(keys...)
}

func (r *review) validateResources() {
	// A controller's template must be valid before a LimitRange has completed it.
	getsDefaults := r.limits[r.template.Object.Namespace] != nil || r.spec.Resources != nil
	if !r.isPod() && IsWholePod(r.template) && getsDefaults {
		before := len(r.pod.Refusals)
		r.validateResourcesOf(&r.template.Spec)
		if len(r.pod.Refusals) > before {
			return
		}
	}
	r.validateResourcesOf(&r.spec)
}

func (r *review) validateResourcesOf(spec *corev1.PodSpec) {
	for at, c := range Containers(spec) {
		r.validateBlock(resourceBlock{c.Resources, c, at})
	}
	if spec.Resources != nil {
		r.validateBlock(resourceBlock{ResourceRequirements: *spec.Resources})
		r.validatePodResources(spec)
	}
}

func (r *review) validateBlock(b resourceBlock) {
	var hugePages corev1.ResourceName
	for _, name := range sortedNames(b.Limits) {
		r.validateAmount(b, "limits", name, b.Limits[name])
		if isHugePages(name) {
			hugePages = name
		}
	}
	for _, name := range sortedNames(b.Requests) {
		if limit, limited := b.Limits[name]; !limited || !limit.Equal(b.Requests[name]) {
			r.validateAmount(b, "requests", name, b.Requests[name])
			r.validateAgainstLimit(b, name)
		}
	}
	stated := func(name corev1.ResourceName) bool { return has(b.Limits, name) || has(b.Requests, name) }
	if hugePages != "" && !stated(corev1.ResourceCPU) && !stated(corev1.ResourceMemory) && IsWholePod(r.template) {
		r.refuse(b.path("limits", string(hugePages)), "needs cpu or memory beside it",
			"add a request for cpu or memory")
	}
}

func (r *review) validateAmount(b resourceBlock, field string, name corev1.ResourceName, quantity resource.Quantity) {
	problem, help := nameProblem(name)
	switch {
	case b.container == nil && !resourcehelper.IsSupportedPodLevelResource(name):
		problem = "cannot be set for the whole pod"
		help = "move it to a container: only cpu, memory and hugepages go here"
	case problem != "":
	case quantity.Sign() < 0:
		problem = "is negative"
		help = "use zero or more"
	case isExtended(name) && quantity.MilliValue()%1000 != 0:
		problem = "must be a whole number"
		help = "ask for whole devices"
	case isHugePages(name) && !wholePages(name, quantity):
		problem = "must be a whole number of pages"
		help = "use a multiple of the page size in the name"
	default:
		return
	}
	r.refuse(b.path(field, string(name)), problem, help)
}

func nameProblem(name corev1.ResourceName) (problem, help string) {
	switch text := string(name); {
	case name == corev1.ResourceCPU, name == corev1.ResourceMemory, name == corev1.ResourceEphemeralStorage:
	case len(labelKey.problems(text)) > 0,
		isExtended(name) && strings.HasPrefix(text, corev1.DefaultResourceRequestsPrefix):
		return "is not a valid resource name", labelKey.help
	case !strings.Contains(text, "/") && !isHugePages(name):
		if nearest := spelling.Nearest(text, standardResources); spelling.Close(text, nearest) {
			return "is not a resource", "write " + nearest
		}
		return "is not a resource",
			"use cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain such as nvidia.com/gpu"
	}
	return "", ""
}

func wholePages(name corev1.ResourceName, quantity resource.Quantity) bool {
	size, err := resource.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	return err == nil && size.Value() > 0 && size.MilliValue()%1000 == 0 && quantity.Value()%size.Value() == 0
}

func (r *review) validateAgainstLimit(b resourceBlock, name corev1.ResourceName) {
	request := b.Requests[name]
	limit, limited := b.Limits[name]
	exact := isExtended(name) || isHugePages(name)
	var problem, help string
	switch {
	case exact && !limited:
		problem = "has no limit, which this resource needs"
		help = "set the same amount under limits"
	case exact:
		problem = fmt.Sprintf("is %s, and must equal its limit of %s", &request, &limit)
		help = "set the same amount in both"
	case limited && exceeds(request, limit):
		problem = fmt.Sprintf("is %s, above its limit of %s", &request, &limit)
		help = "set a limit that is at least the request"
	default:
		return
	}
	source := r.limitRangeBehind(b.container, name)
	if source != nil {
		problem += ", with the default from " + source.String()
	}
	r.refuseFor(source, b.path("requests", string(name)), problem, help)
}

// limitRangeBehind returns the LimitRange that gave a container an amount of the resource, or nil.
func (r *review) limitRangeBehind(c *corev1.Container, name corev1.ResourceName) *Source {
	for _, a := range r.pod.Additions {
		if a.Source.Kind == LimitRange && c != nil && a.Resource.Container == c.Name && a.Resource.Name == name {
			return a.Source
		}
	}
	return nil
}

// validatePodResources checks that the containers stay within what is set for the whole pod.
func (r *review) validatePodResources(spec *corev1.PodSpec) {
	whole := resourceBlock{ResourceRequirements: *spec.Resources}
	if spec.OS != nil && spec.OS.Name == corev1.Windows {
		r.refuse(whole.path(), "cannot be set for a Windows pod", "set resources on the containers")
	}
	pod := &corev1.Pod{Spec: *spec}
	atLeast := func(field string, own, containers corev1.ResourceList, name corev1.ResourceName) {
		amount := own[name]
		needed := containers[name]
		if exceeds(needed, amount) && amount.Sign() >= 0 {
			r.refuse(whole.path(field, string(name)),
				fmt.Sprintf("is %s, below the containers' %s", &amount, &needed), "raise it, or lower theirs")
		}
	}
	requests := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
	for _, name := range sortedNames(whole.Requests) {
		atLeast("requests", whole.Requests, requests, name)
	}
	for _, name := range sortedNames(whole.Limits) {
		if isHugePages(name) {
			atLeast("limits", whole.Limits,
				resourcehelper.AggregateContainerLimits(pod, resourcehelper.PodResourcesOptions{}), name)
			continue
		}
		for _, c := range spec.Containers {
			atLeast("limits", whole.Limits, c.Resources.Limits, name)
		}
	}
}
