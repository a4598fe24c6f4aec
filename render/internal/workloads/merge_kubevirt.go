package workloads

import corev1 "k8s.io/api/core/v1"

// mergeVirtualMachine adds a virtual machine's architecture, and its guest memory where it requests
// none. The labels and devices that KubeVirt itself puts on nodes are left out: an inventory need not
// list them.
func mergeVirtualMachine(b *templateBuilder) []*templateBuilder {
	machine := b.scope.base
	if architecture := machine.value.Get("architecture"); !architecture.IsEmpty() {
		b.spec.selectLabel(corev1.LabelArchStable, architecture)
	}
	guest := machine.child("domain", "memory", "guest")
	if !guest.value.IsEmpty() && machine.value.Get("domain", resources, "requests", "memory").IsNull() {
		b.spec.setResources("", place{key: guest.key, value: put(nil, guest.key, guest.value, "requests", "memory")})
	}
	return []*templateBuilder{b}
}
