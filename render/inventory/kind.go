package inventory

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const kindGroup = "kind.x-k8s.io"

// kindImporter reads the configuration of kind, the tool that runs a cluster in containers.
var kindImporter = importer{
	kinds: objectReaders{{kindGroup, "Cluster"}: readKindCluster},
}

func readKindCluster(l *loader, object *model.Object) {
	root := object.Root()
	entries := l.Maps(root, "nodes")
	if len(entries) == 0 {
		// The default cluster is one control plane.
		entries = []*yamldoc.Node{{Pos: object.Pos, Kind: yamldoc.Map}}
	}
	count := map[string]int{}
	for _, entry := range entries {
		role := cmp.Or(l.OneOf(entry, "role", "control-plane", "worker"), "control-plane")
		node := newNode(cmp.Or(l.Text(root, "name"), "kind")+"-"+role, entry.Pos)
		count[role]++
		if count[role] > 1 {
			node.Name += strconv.Itoa(count[role])
		}
		l.implied.addVersion(imageTag(l.Text(entry, "image")))
		l.readLabels(node, entry, "labels")
		// The first control plane starts the cluster, and every other node joins it.
		configuration := "JoinConfiguration"
		if role == "control-plane" && count[role] == 1 {
			configuration = "InitConfiguration"
		}
		patches := slices.Concat(l.List(root, "kubeadmConfigPatches"), l.List(entry, "kubeadmConfigPatches"))
		statesTaints := readKindPatches(l.reader, node, configuration, patches)
		if role == "control-plane" {
			labelControlPlane(node)
			if !statesTaints && len(entries) > 1 {
				addTaints(node, noSchedule(controlPlaneRole, "", entry.Pos))
			}
		}
		l.addDefinition(node, "kind")
	}
}

// readKindPatches applies the patches to a node's kubeadm configuration, and reports whether they state its taints.
func readKindPatches(r *reader, node *model.Node, configuration string, patches []*yamldoc.Node) bool {
	var kubeadm, kubelet *yamldoc.Node
	for _, patch := range patches {
		r.Expect(patch, yamldoc.String, "each entry of kubeadmConfigPatches")
		documents, err := patch.Embedded()
		r.FailWith(err)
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
	return r.readNodeRegistration(node, kubeadm)
}
