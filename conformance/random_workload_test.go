//go:build conformance

package conformance

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A workload is a controller with the storage that it uses. The workloads of a cluster run at the same
// time, so each has its own labels, host port, resource and storage class.
type workload struct {
	object
	// replicas is 0 for a DaemonSet.
	replicas int
	storage  []object
}

// resourceOf names the one resource that a workload asks for.
func resourceOf(index int) string {
	if basic := []string{"cpu", "memory", "ephemeral-storage"}; index < len(basic) {
		return basic[index]
	}
	return fmt.Sprint("example.com/slot", index)
}

func (g *generator) workload(index int, namespace string) workload {
	name := fmt.Sprint("w", index)
	meta := metav1.ObjectMeta{Name: name, Namespace: namespace}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": name}},
		Spec: g.replicaSpec(index, name)}
	replicas := 2 + g.IntN(6)
	switch {
	case g.chance(10):
		template.Spec.Affinity = nil
		template.Spec.TopologySpreadConstraints = nil
		return workload{object: &appsv1.DaemonSet{TypeMeta: typed("apps/v1", "DaemonSet"), ObjectMeta: meta,
			Spec: appsv1.DaemonSetSpec{Selector: ownPods(name), Template: template}}}
	case g.chance(60):
		return workload{replicas: replicas, object: &appsv1.Deployment{TypeMeta: typed("apps/v1", "Deployment"),
			ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
				Replicas: new(int32(replicas)), Selector: ownPods(name), Template: template,
			}}}
	}
	set := &appsv1.StatefulSet{TypeMeta: typed("apps/v1", "StatefulSet"), ObjectMeta: meta,
		Spec: appsv1.StatefulSetSpec{
			Replicas: new(int32(replicas)), Selector: ownPods(name), Template: template,
			PodManagementPolicy: appsv1.ParallelPodManagement,
		}}
	w := workload{object: set, replicas: replicas}
	if class := g.prefix + name; g.chance(50) {
		w.storage = g.storage(class, replicas)
		set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"},
			Spec: corev1.PersistentVolumeClaimSpec{
				StorageClassName: &class, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Resources: corev1.VolumeResourceRequirements{Requests: amounts("storage", "5Gi")},
			}}}
	}
	return w
}

func (g *generator) replicaSpec(index int, name string) corev1.PodSpec {
	c := corev1.Container{Name: "c", Image: "app"}
	c.Resources.Limits = amounts(resourceOf(index), sometimes(g, 35, "1", "2", "3"))
	c.Ports = sometimes(g, 12, []corev1.ContainerPort{{ContainerPort: 80, HostPort: int32(9000 + index)}})
	spec := corev1.PodSpec{Containers: []corev1.Container{c}, Tolerations: upTo(g, 2, g.toleration),
		Affinity: &corev1.Affinity{}}
	if key, value := g.label(); g.chance(20) {
		spec.NodeSelector = map[string]string{key: value}
	}
	term := func(key string) corev1.PodAffinityTerm {
		return corev1.PodAffinityTerm{TopologyKey: key, LabelSelector: ownPods(name),
			MatchLabelKeys: g.controllerLabels()}
	}
	if g.chance(35) {
		terms := append([]corev1.PodAffinityTerm{term(pick(g, host, host, zone, "rack"))},
			sometimes(g, 15, []corev1.PodAffinityTerm{term(pick(g, zone, "rack"))})...)
		terms[0].LabelSelector = ownPods(pick(g, name, name, name, name, "nothing"))
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	}
	if g.chance(5) {
		spec.Affinity.PodAffinity = &corev1.PodAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term(pick(g, host, zone))},
		}
	}
	for _, key := range sometimes(g, 50, []string{host}, []string{zone}, []string{zone}, []string{"rack"},
		[]string{zone, host}, []string{zone, "rack"}) {
		constraint := g.spread(name, key)
		constraint.MatchLabelKeys = g.controllerLabels()
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, constraint)
	}
	return spec
}

func (g *generator) controllerLabels() []string {
	return sometimes(g, 20, []string{appsv1.DefaultDeploymentUniqueLabelKey},
		[]string{appsv1.ControllerRevisionHashLabelKey}, []string{appsv1.PodIndexLabel})
}

func (g *generator) spread(name, key string) corev1.TopologySpreadConstraint {
	policy := func() *corev1.NodeInclusionPolicy {
		return sometimes(g, 35, new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore))
	}
	return corev1.TopologySpreadConstraint{
		TopologyKey: key, MaxSkew: pick[int32](g, 1, 1, 2), WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector: ownPods(name),
		MinDomains:    sometimes(g, 15, new(int32(2)), new(int32(3)), new(int32(5))), NodeAffinityPolicy: policy(),
		NodeTaintsPolicy: policy(),
	}
}

// storage makes a class that provisions in some zones, or one of local volumes, or none.
func (g *generator) storage(name string, replicas int) []object {
	class := &storagev1.StorageClass{
		TypeMeta: typed("storage.k8s.io/v1", "StorageClass"), ObjectMeta: metav1.ObjectMeta{Name: name},
		Provisioner:       "kubernetes.io/no-provisioner",
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
	objects := []object{class}
	switch {
	case g.chance(8):
		return nil
	case g.chance(40):
		class.Provisioner = "csi.example.com"
		class.AllowedTopologies = []corev1.TopologySelectorTerm{{
			MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{
				{Key: zone, Values: pick(g, []string{"a"}, []string{"a", "b"}, []string{"b", "c"})},
			}}}
		return objects
	}
	for i := range replicas - 1 + g.IntN(5) {
		objects = append(objects, &corev1.PersistentVolume{
			TypeMeta: typed("v1", "PersistentVolume"), ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(name, "-", i)},
			Spec: corev1.PersistentVolumeSpec{
				StorageClassName: name, AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				Capacity:               amounts("storage", pick(g, "1Gi", "5Gi", "5Gi", "10Gi", "10Gi", "10Gi")),
				PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/data"}},
				NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
					NodeSelectorTerms: []corev1.NodeSelectorTerm{{
						MatchExpressions: []corev1.NodeSelectorRequirement{{Key: host, Operator: corev1.NodeSelectorOpIn,
							Values: []string{pick(g, g.nodes...)}}},
					}}}},
			},
		})
	}
	return objects
}
