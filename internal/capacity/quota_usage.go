package capacity

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

const (
	requestsPrefix = "requests."
	limitsPrefix   = "limits."
	classInfix     = ".storageclass.storage.k8s.io/"
	replicaSetsKey = "count/replicasets.apps"
)

// A QuotaKey is one of the keys under a ResourceQuota's hard.
type QuotaKey corev1.ResourceName

// Resource names what the key measures, without requests or limits in front.
func (k QuotaKey) Resource() corev1.ResourceName {
	name := string(k)
	if _, rest, isOfClass := strings.Cut(name, classInfix); isOfClass {
		name = rest
	}
	name = strings.TrimPrefix(name, requestsPrefix)
	return corev1.ResourceName(strings.TrimPrefix(name, limitsPrefix))
}

// IsLimit reports whether the key adds up limits, and not requests.
func (k QuotaKey) IsLimit() bool { return strings.HasPrefix(string(k), limitsPrefix) }

// CountsObjects reports whether the key limits a number of objects, and not an amount of a resource.
func (k QuotaKey) CountsObjects() bool {
	return k == "pods" || strings.HasPrefix(string(k), "count/") || strings.HasSuffix(string(k), "persistentvolumeclaims")
}

// CountsClaims reports whether the key is about PersistentVolumeClaims.
func (k QuotaKey) CountsClaims() bool {
	return k == "requests.storage" || strings.Contains(string(k), classInfix) ||
		strings.HasSuffix(string(k), "persistentvolumeclaims")
}

// ofPod returns what one pod counts towards the key.
func (k QuotaKey) ofPod(pod *admission.Pod) int64 {
	name := k.Resource()
	isBasic := name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
	isRequest := strings.HasPrefix(string(k), requestsPrefix) || strings.HasPrefix(string(k), "hugepages-")
	switch {
	case k == "pods", k == "count/pods":
		return 1
	case k.IsLimit() && isBasic:
		limits := resourcehelper.PodLimits(&corev1.Pod{Spec: *pod.Spec}, resourcehelper.PodResourcesOptions{})
		return admission.NewAmount(name, limits[name]).Value
	case isBasic, isRequest:
		if i := slices.IndexFunc(pod.Requests, func(a admission.Amount) bool { return a.Name == name }); i >= 0 {
			return pod.Requests[i].Value
		}
	}
	return 0
}

// ofClaim returns what one claim of a StorageClass counts towards the key.
func (k QuotaKey) ofClaim(claim *corev1.PersistentVolumeClaim, class string) int64 {
	switch strings.TrimPrefix(string(k), class+classInfix) {
	case "persistentvolumeclaims", "count/persistentvolumeclaims":
		return 1
	case "requests.storage":
		return admission.NewAmount(corev1.ResourceStorage, *claim.Spec.Resources.Requests.Storage()).Value
	}
	return 0
}

// ofObject returns what a workload's own object, and a Deployment's ReplicaSet, count towards the key.
func (k QuotaKey) ofObject(t *model.Template) int64 {
	if !strings.HasPrefix(string(k), "count/") || !admission.IsWholePod(t) {
		return 0
	}
	own := "count/" + strings.ToLower(t.Object.Kind) + "s." + t.Object.Group()
	if string(k) == own || k == replicaSetsKey && t.Controller == model.Deployment {
		return 1
	}
	return 0
}

// A usage is what a workload counts towards one key of a quota.
type usage struct {
	perPod, object int64
	// sharedClaims is the part of the declared claims that its pods mount. The namespace's sum has those just once.
	sharedClaims int64
}

func (u usage) total(pods int64) int64 { return add(multiply(u.perPod, pods), u.object) }

func usageOf(p *placement.Placement, quota *corev1.ResourceQuota, key QuotaKey) usage {
	var u usage
	if isInScope(quota, p) {
		u.perPod = key.ofPod(p.Pod)
	}
	if len(scopesOf(quota)) > 0 {
		return u // The scopes of pods match no other object.
	}
	u.object = key.ofObject(p.Template)
	if !key.CountsClaims() {
		return u
	}
	for _, claim := range claimsPerPod(p) {
		u.perPod = add(u.perPod, key.ofClaim(claim, p.ClassOf(claim)))
	}
	for _, binding := range p.SharedClaims() {
		u.sharedClaims = add(u.sharedClaims, key.ofClaim(binding.Claim.Value, p.ClassOf(binding.Claim.Value)))
	}
	return u
}

// claimsPerPod lists the claims that are made for each pod. It leaves out a claim template if a declared claim may
// stand in its place.
func claimsPerPod(p *placement.Placement) []*corev1.PersistentVolumeClaim {
	t := p.Template
	var claims []*corev1.PersistentVolumeClaim
	for _, template := range t.Claims {
		isDeclared := slices.ContainsFunc(p.Objects().Claims, func(c model.Claim) bool {
			isOwn := strings.HasPrefix(c.Value.Name, template.Value.Name+"-"+t.Object.Name+"-") ||
				!admission.IsWholePod(t) && strings.Contains(c.Value.Name, t.Object.Name)
			return c.Value.Namespace == t.Object.Namespace && isOwn
		})
		if !isDeclared {
			claims = append(claims, template.Value)
		}
	}
	for _, volume := range t.Spec.Volumes {
		if e := volume.Ephemeral; e != nil && e.VolumeClaimTemplate != nil {
			template := e.VolumeClaimTemplate
			claims = append(claims, &corev1.PersistentVolumeClaim{ObjectMeta: template.ObjectMeta, Spec: template.Spec})
		}
	}
	return claims
}

// podsAtOnce returns how many pods a workload must be able to have. A pool may have no node for a DaemonSet.
func podsAtOnce(p *placement.Placement) int64 {
	switch {
	case p.Count.Min == 0:
		return 0
	case p.Template.Controller == model.Job:
		return 1
	case !p.IsDaemonSet():
		return int64(p.Count.Min) // A Pending pod counts too.
	case !p.Schedulable():
		return 0
	}
	return int64(max(1, p.CertainNodes().WithoutPools().Len()))
}

// unstatedAmount returns the first container that leaves out the amount which a key demands.
func unstatedAmount(p *placement.Placement, key QuotaKey) (admission.ContainerIndex, bool) {
	spec := p.Pod.Spec
	hasPodResources := spec.Resources != nil && len(spec.Resources.Requests)+len(spec.Resources.Limits) > 0
	if !slices.Contains(computeKeys, corev1.ResourceName(key)) || hasPodResources || !admission.IsWholePod(p.Template) {
		return admission.ContainerIndex{}, false
	}
	for at, container := range admission.Containers(spec) {
		amounts := container.Resources.Requests
		if key.IsLimit() {
			amounts = container.Resources.Limits
		}
		if _, isStated := amounts[key.Resource()]; !isStated {
			return at, true
		}
	}
	return admission.ContainerIndex{}, false
}
