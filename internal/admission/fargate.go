package admission

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// FargateRefusal names what the pod has and EKS Fargate does not support, or returns "". It may parse the object
// again, so call it only for a cluster that has Fargate.
func FargateRefusal(t *model.Template) string {
	spec := t.Tree()
	containers := slices.Concat(spec.Get("initContainers").Items(), spec.Get("containers").Items())
	isPrivileged := func(c *yamldoc.Node) bool { return c.Get("securityContext", "privileged").IsTrue() }
	isHostPath := func(volume *yamldoc.Node) bool { return !volume.Get("hostPath").IsNull() }
	switch {
	case t.Controller == model.DaemonSet:
		return "a DaemonSet"
	case t.Spec.HostNetwork:
		return "hostNetwork"
	case len(hostPorts(&t.Spec)) > 0:
		return "a host port"
	case slices.ContainsFunc(spec.Get("volumes").Items(), isHostPath):
		return "a hostPath volume"
	case slices.ContainsFunc(containers, isPrivileged):
		return "a privileged container"
	}
	return ""
}

// escapesFargate reports whether an injection stands for a Fargate profile that leaves this pod alone. EKS does
// so for a DaemonSet, and for a pod whose annotation asks for EC2.
func (r *review) escapesFargate(injection *model.Injection) bool {
	if injection.NodeSelector[model.ComputeTypeLabel] != model.Fargate {
		return false
	}
	asksForEC2 := false
	r.template.Object.Root().Walk(func(_ yamldoc.Path, key, value *yamldoc.Node) bool {
		asksForEC2 = asksForEC2 || key.Str() == "annotations" && value.Get(model.ComputeTypeLabel).Str() == "ec2"
		return !asksForEC2
	})
	return asksForEC2 || r.template.Controller == model.DaemonSet
}
