package inventory

import (
	"cmp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// talosAPIVersion is the whole apiVersion of the documents that accompany a machine configuration.
const talosAPIVersion = "v1alpha1"

// talosImporter reads Talos's machine configurations.
var talosImporter = importer{
	recognises:   func(root *yamldoc.Node) bool { return root.Get("machine").Is(yamldoc.Map) },
	readDocument: readTalos,
	allows: func(_ *input, object *model.Object) bool {
		return object.APIVersion == talosAPIVersion || object.Group() == "kubescheduler.config.k8s.io"
	},
}

func readTalos(l *loader, root *yamldoc.Node) {
	machine := l.Map(root, "machine")
	cluster := l.Map(root, "cluster")
	role := l.OneOf(machine, "type", "controlplane", "worker", "init", "join")
	if role == "" {
		l.Fail(root, "this Talos configuration has no machine.type, so it is only a patch; "+
			"give the file that results from it")
		return
	}
	node := talosNode(l, root)
	kubelet := l.Map(machine, "kubelet")
	l.implied.addVersion(imageTag(l.Text(kubelet, "image")))
	l.readLabels(node, machine, "nodeLabels")
	l.readTaintListOrMap(node, machine, "nodeTaints")
	l.readKubeletArgs(node, kubelet.Get("extraArgs"))
	addTaints(node, l.taints(l.Map(kubelet, "extraConfig"), "registerWithTaints")...)
	// Newer versions of Talos use this document. It lists the control plane's taint itself, if that is wanted.
	nodeConfig := talosDocument(l.input, root, "KubeNodeConfig")
	l.readLabels(node, nodeConfig, "labels")
	l.readTaintListOrMap(node, nodeConfig, "taints")
	if role == "controlplane" || role == "init" {
		labelControlPlane(node)
		if nodeConfig == nil && !talosAllowsPodsOnControlPlane(l.reader, cluster) {
			addTaints(node, noSchedule(controlPlaneRole, "", machine.Get("type").Pos))
		}
	}
	node.LateLabels = append(node.LateLabels, "extensions.talos.dev/*")
	if cluster.Get("externalCloudProvider", "enabled").IsTrue() {
		node.LateLabels = append(node.LateLabels, unknownCloudLabels...)
	}
	l.addDefinition(node, "talos")
}

func talosAllowsPodsOnControlPlane(r *reader, cluster *yamldoc.Node) bool {
	underOldName := r.Bool(cluster, "allowSchedulingOnMasters", false)
	return r.Bool(cluster, "allowSchedulingOnControlPlanes", underOldName)
}

// talosNode returns one node if the configuration names its host. Otherwise the configuration can serve any number
// of machines, and it returns a pool.
func talosNode(l *loader, root *yamldoc.Node) *model.Node {
	hostnameConfig := talosDocument(l.input, root, "HostnameConfig")
	hostname := cmp.Or(hostnameConfig.Get("hostname").Str(), root.Get("machine", "network", "hostname").Str())
	if !root.Get("machine", "kubelet", "registerWithFQDN").IsTrue() {
		hostname, _, _ = strings.Cut(hostname, ".")
	}
	if hostname == "" || l.isInvalidValue(hostname) {
		return newPool(l.nodes.nameAfterFile(root.File), root.Pos, model.Unbounded)
	}
	return newNode(strings.ToLower(hostname), root.Pos)
}

// talosDocument finds the document of a kind that belongs to a machine. In a file with several machines, a
// document belongs to the machine before it. Documents before the first machine belong to the first.
func talosDocument(in *input, machine *yamldoc.Node, kind string) *yamldoc.Node {
	var owner, found *yamldoc.Node
	for _, d := range in.documents {
		switch {
		case d.root.File != machine.File:
		case d.root.Get("machine") != nil:
			if owner == machine {
				return found
			}
			if owner != nil {
				found = nil
			}
			owner = d.root
		case d.root.Get("kind").Str() == kind:
			found = d.root
		}
	}
	return found
}
