package inventory

import (
	"cmp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// talosVersion is the whole apiVersion of the documents that accompany a machine configuration.
const talosVersion = "v1alpha1"

func (l *loader) readTalos(root *yamldoc.Node) {
	machine := l.section(root, "machine")
	cluster := l.section(root, "cluster")
	role := l.oneOf(machine, "type", "controlplane", "worker", "init", "join")
	if role == "" {
		l.fail(root, "this Talos configuration has no machine.type, so it is only a patch; give the file that results from it")
		return
	}
	node := l.talosNode(root)
	kubelet := l.section(machine, "kubelet")
	l.implyVersion(imageTag(l.text(kubelet, "image")))
	l.definedLabels(node, machine, "nodeLabels")
	l.taintsOrMap(node, machine, "nodeTaints")
	l.kubeletArgs(node, kubelet.Get("extraArgs"))
	addTaints(node, l.taints(l.section(kubelet, "extraConfig"), "registerWithTaints")...)
	// This newer document lists the control plane's taint where it is wanted.
	nodeConfig := l.talosDocument(root, "KubeNodeConfig")
	l.definedLabels(node, nodeConfig, "labels")
	l.taintsOrMap(node, nodeConfig, "taints")
	if role == "controlplane" || role == "init" {
		labelControlPlane(node)
		if nodeConfig == nil && !l.flag(cluster, "allowSchedulingOnControlPlanes", l.flag(cluster, "allowSchedulingOnMasters", false)) {
			addTaints(node, noSchedule(controlPlaneRole, "", machine.Get("type").Pos))
		}
	}
	node.LateLabels = append(node.LateLabels, "extensions.talos.dev/*")
	if cluster.Get("externalCloudProvider", "enabled").IsTrue() {
		node.LateLabels = append(node.LateLabels, unknownCloudLabels...)
	}
	l.define(node, "talos")
}

// talosNode is one node if the configuration names its host, and otherwise serves any number of them.
func (l *loader) talosNode(root *yamldoc.Node) *model.Node {
	hostname := cmp.Or(l.talosDocument(root, "HostnameConfig").Get("hostname").Str(), root.Get("machine", "network", "hostname").Str())
	if !root.Get("machine", "kubelet", "registerWithFQDN").IsTrue() {
		hostname, _, _ = strings.Cut(hostname, ".")
	}
	if hostname == "" || l.checkValue(hostname) != nil {
		return newPool(l.nameAfterFile(root.File), root.Pos, model.Unbounded)
	}
	return newNode(strings.ToLower(hostname), root.Pos)
}

// talosDocument finds the document of a kind that belongs to a machine. In a file of several machines,
// that is one between its configuration and the next.
func (l *loader) talosDocument(machine *yamldoc.Node, kind string) *yamldoc.Node {
	var owner, found *yamldoc.Node
	for _, d := range l.documents {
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
