package inventory

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func (l *loader) readKind(object *model.Object) {
	root := object.Root()
	entries := l.maps(root, "nodes")
	if len(entries) == 0 {
		entries = []*yamldoc.Node{{Pos: object.Pos, Kind: yamldoc.Map}}
	}
	count := map[string]int{}
	for _, entry := range entries {
		role := cmp.Or(l.oneOf(entry, "role", "control-plane", "worker"), "control-plane")
		node := newNode(cmp.Or(l.text(root, "name"), "kind")+"-"+role, entry.Pos)
		count[role]++
		if count[role] > 1 {
			node.Name += strconv.Itoa(count[role])
		}
		l.implyVersion(imageTag(l.text(entry, "image")))
		l.definedLabels(node, entry, "labels")
		// The first control plane starts the cluster, and every other node joins it.
		configuration := "JoinConfiguration"
		if role == "control-plane" && count[role] == 1 {
			configuration = "InitConfiguration"
		}
		statesTaints := l.kindPatches(node, configuration, slices.Concat(l.list(root, "kubeadmConfigPatches"), l.list(entry, "kubeadmConfigPatches")))
		if role == "control-plane" {
			labelControlPlane(node)
			if !statesTaints && len(entries) > 1 {
				addTaints(node, noSchedule(controlPlaneRole, "", entry.Pos))
			}
		}
		l.define(node, "kind")
	}
}

// kindPatches applies the patches to a node's kubeadm configuration, and reports whether they state its taints.
func (r *reader) kindPatches(node *model.Node, configuration string, patches []*yamldoc.Node) bool {
	var kubeadm, kubelet *yamldoc.Node
	for _, patch := range patches {
		r.expect(patch, yamldoc.String, "each entry of kubeadmConfigPatches")
		documents, err := patch.Embedded()
		r.failWith(err)
		for _, document := range documents {
			switch document.Get("kind").Str() {
			case configuration:
				kubeadm = yamldoc.Merge(kubeadm, document)
			case "KubeletConfiguration":
				kubelet = yamldoc.Merge(kubelet, document)
			}
		}
	}
	addTaints(node, r.taints(kubelet, "registerWithTaints")...)
	return r.nodeRegistration(node, kubeadm)
}
