package inventory

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// readNode takes a Node object as the scheduler does: conditions count only through their taints, and
// no label is added.
func (l *loader) readNode(object *model.Object) {
	root := object.Root()
	metadata := l.section(root, "metadata")
	spec := l.section(root, "spec")
	status := l.section(root, "status")
	node := &model.Node{
		Name: l.objectName(object), Pos: object.Pos, MaxNodes: 1, Dumped: true, Labels: map[string]string{},
		Taints: l.taints(spec, "taints"), Unschedulable: l.flag(spec, "unschedulable", false),
	}
	for key, value := range l.section(metadata, "labels").Entries() {
		node.Labels[key.Text] = l.scalar(value, "the value of a label")
	}
	kubelet := status.Get("nodeInfo", "kubeletVersion").Str()
	node.Capacity = l.allocatable(status, kubelet != "")
	l.implyVersion(kubelet)
	l.implyProvider(providerOf(node, kubelet))
	l.add(node, "node")
}

func (r *reader) objectName(object *model.Object) string {
	if object.Name == "" {
		r.failAt(object.Pos, "a %s needs a metadata.name", object.Kind)
	}
	return object.Name
}

// allocatable returns what pods may use. The scheduler counts a missing entry as zero, and so does this
// where a kubelet wrote the status. In a Node that was typed or trimmed, a missing entry is just unstated.
func (r *reader) allocatable(status *yamldoc.Node, fromKubelet bool) corev1.ResourceList {
	allocatable := r.resourceList(status, "allocatable")
	if len(allocatable) == 0 {
		allocatable = r.resourceList(status, "capacity")
		if len(allocatable) == 0 {
			return nil
		}
	}
	for _, basic := range basicResources {
		name := corev1.ResourceName(basic)
		if _, stated := allocatable[name]; stated {
			continue
		}
		if total, ok := r.resourceList(status, "capacity")[name]; ok {
			allocatable[name] = total
		} else if fromKubelet {
			allocatable[name] = resource.Quantity{}
		}
	}
	return allocatable
}

// providerOf recognises a managed service by the marks that it leaves on a real node.
func providerOf(node *model.Node, kubeletVersion string) model.Provider {
	switch {
	case strings.Contains(kubeletVersion, "-eks-"):
		return model.EKS
	case strings.Contains(kubeletVersion, "-gke."):
		return model.GKE
	case kubeletVersion != "" && node.Labels["kubernetes.azure.com/cluster"] != "":
		return model.AKS
	}
	return ""
}
