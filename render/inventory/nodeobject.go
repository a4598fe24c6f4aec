package inventory

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// nodeObjectImporter reads Node objects, as `kubectl get nodes -o yaml` prints them.
var nodeObjectImporter = importer{
	kinds: objectReaders{{"", "Node"}: readNode},
}

// readNode takes a Node object as the scheduler does. No label is added, and conditions count only through the
// taints that they cause.
func readNode(l *loader, object *model.Object) {
	root := object.Root()
	metadata := l.Map(root, "metadata")
	spec := l.Map(root, "spec")
	status := l.Map(root, "status")
	node := &model.Node{
		Name:          l.objectName(object),
		Pos:           object.Pos,
		MaxNodes:      1,
		Dumped:        true,
		Labels:        map[string]string{},
		Taints:        l.taints(spec, "taints"),
		Unschedulable: l.Bool(spec, "unschedulable", false),
	}
	for key, value := range l.Map(metadata, "labels").Entries() {
		node.Labels[key.Text] = l.Scalar(value, "the value of a label")
	}
	kubelet := status.Get("nodeInfo", "kubeletVersion").Str()
	node.Capacity = allocatable(l.reader, status, kubelet != "")
	l.implied.addVersion(kubelet)
	l.implied.addProvider(providerOf(node, kubelet))
	// A Fargate node is made for one pod, so its taint and size say nothing of the next pod.
	if node.IsFargate() && kubelet != "" {
		l.fargateNode = cmp.Or(l.fargateNode, node)
		return
	}
	l.addNode(node, "node")
}

// allocatable returns what pods may use. If a kubelet wrote the status, a missing resource is zero, as it is for
// the scheduler. In a Node that a person typed or trimmed, a missing resource is only unstated.
func allocatable(r *reader, status *yamldoc.Node, fromKubelet bool) corev1.ResourceList {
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

// providerOf recognises a managed service by the kubelet's version or by a label of the node.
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
