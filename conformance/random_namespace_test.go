//go:build conformance

package conformance

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const workloadsPerNamespace = 5

// A namespace holds workloads that compete and depend on each other. They share a quota, a host port, a claim and
// one of the nodes' resources. No other namespace uses these, so one cluster can run several at once.
type namespace struct {
	name  string
	index int
	// policies must be in force before the workloads are made.
	policies  []object
	workloads []object
}

// slots names the namespace's own resource.
func (n *namespace) slots() string { return fmt.Sprint("example.com/slot", n.index) }

// workloadName is unique in the run, because a controller may make one more pod while its workload is deleted.
func (n *namespace) workloadName(i int) string { return fmt.Sprintf("%s-w%d", n.name, i) }

func (n *namespace) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: n.name}
}

// priorityClasses makes the classes low, patient and high. The patient one never preempts.
func (g *generator) priorityClasses() []object {
	class := func(name string, value int32) *schedulingv1.PriorityClass {
		return &schedulingv1.PriorityClass{
			TypeMeta:   typed("scheduling.k8s.io/v1", "PriorityClass"),
			ObjectMeta: metav1.ObjectMeta{Name: g.prefix + name}, Value: value,
		}
	}
	low := class("low", 10)
	low.GlobalDefault = g.chance(30)
	patient := class("patient", 500)
	patient.PreemptionPolicy = new(corev1.PreemptNever)
	return []object{low, patient, class("high", 1000)}
}

func (g *generator) namespace(index int) *namespace {
	n := &namespace{name: fmt.Sprint(g.prefix, "team", index), index: index}
	n.policies = append(n.policies, namespaceObject(n.name, nil))
	n.policies = append(n.policies, g.exclusiveClaim(n)...)
	for i := range pick(g, 0, 0, 1, 1, 2) {
		n.policies = append(n.policies, g.quota(n, i))
	}
	if g.chance(35) {
		n.policies = append(n.policies, &corev1.LimitRange{
			TypeMeta: typed("v1", "LimitRange"), ObjectMeta: n.meta("defaults"),
			Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{{
				Type: corev1.LimitTypeContainer, Default: amounts("cpu", "1", "memory", sometimes(g, 70, "1Gi")),
			}}},
		})
	}
	for i := range workloadsPerNamespace {
		g.addWorkload(n, n.workloadName(i))
	}
	return n
}

// exclusiveClaim makes a ReadWriteOncePod claim, and the volume that it is bound to.
func (g *generator) exclusiveClaim(n *namespace) []object {
	modes := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}
	volume := &corev1.PersistentVolume{
		TypeMeta: typed("v1", "PersistentVolume"), ObjectMeta: metav1.ObjectMeta{Name: n.name},
		Spec: corev1.PersistentVolumeSpec{
			AccessModes: modes, Capacity: amounts("storage", "1Gi"),
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "csi.example.com", VolumeHandle: n.name},
			},
		},
	}
	claim := &corev1.PersistentVolumeClaim{
		TypeMeta: typed("v1", "PersistentVolumeClaim"), ObjectMeta: n.meta("exclusive"),
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: modes, VolumeName: volume.Name, StorageClassName: new(""),
			Resources: corev1.VolumeResourceRequirements{Requests: amounts("storage", "1Gi")},
		},
	}
	return []object{volume, claim}
}

func (g *generator) quota(n *namespace, index int) object {
	spec := corev1.ResourceQuotaSpec{Hard: amounts(pick(g, "pods", "count/pods"), pick(g, "3", "8", "12", "20", "20"))}
	if g.chance(60) {
		spec.Hard = amounts(
			pick(g, "cpu", "requests.cpu", "limits.cpu"), sometimes(g, 70, "2", "6", "12", "20"),
			pick(g, "requests.memory", "limits.memory"), sometimes(g, 35, "4Gi", "16Gi"),
			"requests."+n.slots(), sometimes(g, 25, "2", "8"))
	}
	switch _, limitsOnlyPods := spec.Hard[corev1.ResourcePods]; {
	case g.chance(25):
		spec.ScopeSelector = &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{{
			ScopeName: corev1.ResourceQuotaScopePriorityClass,
			Operator:  pick(g, corev1.ScopeSelectorOpIn, corev1.ScopeSelectorOpNotIn),
			Values:    []string{g.prefix + pick(g, "low", "high")},
		}}}
	case limitsOnlyPods && g.chance(50):
		spec.Scopes = []corev1.ResourceQuotaScope{pick(g, corev1.ResourceQuotaScopeBestEffort,
			corev1.ResourceQuotaScopeNotBestEffort, corev1.ResourceQuotaScopeTerminating)}
	}
	meta := n.meta(fmt.Sprint("quota", index))
	return &corev1.ResourceQuota{TypeMeta: typed("v1", "ResourceQuota"), ObjectMeta: meta, Spec: spec}
}

func (g *generator) addWorkload(n *namespace, name string) {
	labels := map[string]string{"app": name, "tier": pick(g, "front", "back")}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: g.interactingSpec(n)}
	replicas := pick[int32](g, 1, 1, 2, 2, 3, 4)
	var workload object
	switch {
	case g.chance(10):
		n.workloads = append(n.workloads, &appsv1.DaemonSet{
			TypeMeta: typed("apps/v1", "DaemonSet"), ObjectMeta: n.meta(name),
			Spec: appsv1.DaemonSetSpec{Selector: ownPods(name), Template: template},
		})
		return
	case g.chance(70):
		workload = &appsv1.Deployment{
			TypeMeta: typed("apps/v1", "Deployment"), ObjectMeta: n.meta(name),
			Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: ownPods(name), Template: template},
		}
	default:
		workload = &appsv1.StatefulSet{
			TypeMeta: typed("apps/v1", "StatefulSet"), ObjectMeta: n.meta(name),
			Spec: appsv1.StatefulSetSpec{
				Replicas: &replicas, Selector: ownPods(name), Template: template,
				PodManagementPolicy: appsv1.ParallelPodManagement,
			},
		}
	}
	n.workloads = append(n.workloads, workload)
	if g.chance(25) {
		n.policies = append(n.policies, g.autoscaler(n, workload))
	}
}

func (g *generator) autoscaler(n *namespace, workload object) object {
	least := pick[int32](g, 1, 1, 2, 3, 5)
	return &autoscalingv2.HorizontalPodAutoscaler{
		TypeMeta: typed("autoscaling/v2", "HorizontalPodAutoscaler"), ObjectMeta: n.meta(workload.GetName()),
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			MinReplicas: &least, MaxReplicas: least + pick[int32](g, 0, 1, 3),
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{
				APIVersion: "apps/v1", Kind: workload.GetObjectKind().GroupVersionKind().Kind, Name: workload.GetName(),
			},
		},
	}
}

func (g *generator) interactingSpec(n *namespace) corev1.PodSpec {
	c := corev1.Container{Name: "c", Image: "app"}
	c.Resources.Requests = amounts("cpu", sometimes(g, 60, "250m", "1"), "memory", sometimes(g, 50, "512Mi", "1Gi"))
	c.Resources.Limits = amounts("cpu", sometimes(g, 60, "1", "2"), "memory", sometimes(g, 60, "1Gi"),
		n.slots(), sometimes(g, 35, "1", "1", "2"))
	c.Ports = sometimes(g, 15, []corev1.ContainerPort{{ContainerPort: 80, HostPort: int32(9000 + n.index)}})
	spec := corev1.PodSpec{
		Containers: []corev1.Container{c}, Tolerations: upTo(g, 1, g.toleration), Affinity: &corev1.Affinity{},
		// No kubelet would ever confirm that a preempted pod has ended.
		TerminationGracePeriodSeconds: new(int64(0)),
	}
	if class := sometimes(g, 40, "low", "low", "low", "patient", "high", "high", "high", "absent"); class != "" {
		spec.PriorityClassName = g.prefix + class
	}
	if key, value := g.label(); g.chance(15) {
		spec.NodeSelector = map[string]string{key: value}
	}
	if g.chance(7) {
		spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "exclusive"},
		}}}
	}
	if g.chance(20) {
		spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: g.terms(n)}
	}
	if g.chance(20) {
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: g.terms(n),
		}
	}
	return spec
}

// terms select a tier, or one workload by its name. That may be the workload itself, or one that does not exist.
func (g *generator) terms(n *namespace) []corev1.PodAffinityTerm {
	terms := make([]corev1.PodAffinityTerm, pick(g, 1, 1, 1, 1, 2))
	for i := range terms {
		terms[i].TopologyKey = pick(g, host, host, zone)
		terms[i].LabelSelector = ownPods(n.workloadName(g.IntN(workloadsPerNamespace + 1)))
		if g.chance(25) {
			terms[i].LabelSelector.MatchLabels = map[string]string{"tier": pick(g, "front", "back")}
		}
	}
	return terms
}
