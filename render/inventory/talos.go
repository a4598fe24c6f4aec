package inventory

import (
	"cmp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// talosAPIVersion is the whole apiVersion of the documents that accompany a machine configuration.
const talosAPIVersion = "v1alpha1"

// talosImporter reads Talos's machine configurations. Each is a node or pool of its own.
var talosImporter = importer{
	recognises:   func(root *yamldoc.Node) bool { return root.Get("machine").Is(yamldoc.Map) },
	readDocument: readTalos,
	allows: func(_ *input, object *model.Object) bool {
		return object.APIVersion == talosAPIVersion || object.Group() == "kubescheduler.config.k8s.io"
	},
}

// A talosMachine is the configuration of one machine.
type talosMachine struct {
	// main is the document with the keys machine and cluster.
	main *yamldoc.Node
	// byKind holds the further documents of Talos's multi-document form.
	byKind map[string]*yamldoc.Node
	// incomplete says that a patch could not be read, so labels may be missing and the role's taint may be lifted.
	incomplete bool
}

func readTalos(l *loader, root *yamldoc.Node) {
	addTalosMachine(l, talosMachine{main: root, byKind: talosDocuments(l.input, root)})
}

func addTalosMachine(l *loader, m talosMachine) {
	machine := l.Map(m.main, "machine")
	role := l.OneOf(machine, "type", "controlplane", "worker", "init", "join")
	if role == "" {
		l.Fail(m.main, "this Talos configuration has no machine.type, so it is only a patch; "+
			"give the file that results from it")
		return
	}
	node := m.newNode(l)
	m.readKubelet(l, node)
	l.readLabels(node, machine, "nodeLabels")
	l.readTaintListOrMap(node, machine, "nodeTaints")
	l.readLabels(node, m.byKind["KubeNodeConfig"], "labels")
	l.readTaintListOrMap(node, m.byKind["KubeNodeConfig"], "taints")
	if role == "controlplane" || role == "init" {
		labelControlPlane(node)
		if m.taintsControlPlane(l.reader) {
			addTaints(node, noSchedule(controlPlaneRole, "", machine.Get("type").Pos))
		}
	}
	node.LateLabels = append(node.LateLabels, "extensions.talos.dev/*")
	if m.main.Get("cluster", "externalCloudProvider", "enabled").IsTrue() {
		node.LateLabels = append(node.LateLabels, unknownCloudLabels...)
	}
	if m.incomplete {
		node.LateLabels = append(node.LateLabels, "*")
	}
	l.addDefinition(node, "talos")
}

// readKubelet reads the kubelet's settings, from the main document or from one of their own.
func (m talosMachine) readKubelet(l *loader, node *model.Node) {
	for _, kubelet := range []*yamldoc.Node{l.Map(m.main, "machine", "kubelet"), m.byKind["KubeletConfig"]} {
		l.implied.addVersion(imageTag(l.Text(kubelet, "image")))
		l.readKubeletArgs(node, kubelet.Get("extraArgs"))
		settings := cmp.Or(l.Map(kubelet, "extraConfig"), l.Map(kubelet, "config"))
		addTaints(node, l.taints(settings, "registerWithTaints")...)
	}
}

func (m talosMachine) taintsControlPlane(r *reader) bool {
	cluster := r.Map(m.main, "cluster")
	underOldName := r.Bool(cluster, "allowSchedulingOnMasters", false)
	allowsPods := r.Bool(cluster, "allowSchedulingOnControlPlanes", underOldName)
	// A KubeNodeConfig lists the taint itself, if it is wanted.
	return !allowsPods && !m.incomplete && m.byKind["KubeNodeConfig"] == nil
}

// newNode returns one node if the configuration names its host. Otherwise the configuration can serve any number
// of machines, and it returns a pool.
func (m talosMachine) newNode(l *loader) *model.Node {
	machine := m.main.Get("machine")
	hostname := cmp.Or(m.byKind["HostnameConfig"].Get("hostname").Str(), machine.Get("network", "hostname").Str())
	fullName := cmp.Or(m.byKind["KubeNodeConfig"].Get("registerWithFQDN"), machine.Get("kubelet", "registerWithFQDN"))
	if !fullName.IsTrue() {
		hostname, _, _ = strings.Cut(hostname, ".")
	}
	if hostname == "" || l.isInvalidValue(hostname) {
		return newPool(l.nodes.nameAfterFile(m.main.File), m.main.Pos, model.Unbounded)
	}
	return newNode(strings.ToLower(hostname), m.main.Pos)
}

// talosDocuments returns the documents that belong to a machine, by their kind. In a file with several machines,
// a document belongs to the machine before it. Documents before the first machine belong to the first.
func talosDocuments(in *input, machine *yamldoc.Node) map[string]*yamldoc.Node {
	var owner *yamldoc.Node
	byKind := map[string]*yamldoc.Node{}
	for _, d := range in.documents {
		switch {
		case d.root.Position().File != machine.File:
		case d.root.Get("machine") == nil:
			byKind[d.root.Get("kind").Str()] = d.root
		case owner == machine:
			return byKind
		case owner != nil:
			clear(byKind)
			owner = d.root
		default:
			owner = d.root
		}
	}
	return byKind
}
