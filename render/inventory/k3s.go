package inventory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamlfield"
)

// k3sKeys are the keys by which the configuration of k3s or RKE2 is recognised, since it has no kind.
var k3sKeys = []string{
	"node-label", "node-taint", "node-name", "token", "token-file", "server", "cluster-init", "tls-san",
	"write-kubeconfig-mode", "kubelet-arg",
}

// k3sImporter reads the config.yaml of k3s or RKE2.
var k3sImporter = importer{recognises: isK3sConfig, readDocument: readK3s}

func isK3sConfig(root *yamldoc.Node) bool {
	has := func(key string) bool { return root.Get(key) != nil || root.Get(key+"+") != nil }
	return slices.ContainsFunc(k3sKeys, has) && !slices.ContainsFunc(inventoryKeys, has)
}

// readK3s reads a config.yaml, together with the given files that lie in the config.yaml.d beside it.
func readK3s(l *loader, root *yamldoc.Node) {
	layers := k3sLayers(l.input, root)
	if layers[0] != root {
		// The node is read once, from its first layer.
		return
	}
	// The position has no line, because a report would quote that line and it may hold the cluster's token.
	node := newPool(l.nodes.nameAfterFile(root.File), yamldoc.Pos{File: root.File}, model.Unbounded)
	names := k3sValues(layers, "node-name")
	if len(names) > 0 && names[0].Str() != "" && !l.isInvalidValue(names[0].Text) {
		node = newNode(names[0].Text, names[0].Pos)
	}
	for _, label := range k3sValues(layers, "node-label") {
		l.readLabelText(node, label)
	}
	for _, taint := range k3sValues(layers, "node-taint") {
		l.readTaintText(node, taint)
	}
	for _, argument := range k3sValues(layers, "kubelet-arg") {
		name, value, _ := strings.Cut(strings.TrimLeft(argument.Str(), "-"), "=")
		l.readKubeletFlag(node, name, yamldoc.FromValue(value, argument.Pos))
	}
	// The file does not always show whether the node is a server, so it may have a server's role labels.
	// Servers have no taint of their own.
	node.LateLabels = append(node.LateLabels, controlPlaneRole, rolePrefix+"etcd", rolePrefix+"master",
		corev1.LabelInstanceTypeStable, "*.k3s.cattle.io/*", "*.k3s.io/*", "*.rke2.io/*")
	l.addDefinition(node, "k3s")
}

// k3sLayers returns the documents that configure the same node as this one, in the order that they apply.
func k3sLayers(in *input, root *yamldoc.Node) []*yamldoc.Node {
	mainFile := func(n *yamldoc.Node) string {
		if main, isDropIn := strings.CutSuffix(path.Dir(n.File.Name), ".d"); isDropIn {
			return main
		}
		return n.File.Name
	}
	var layers []*yamldoc.Node
	for _, d := range in.documents {
		inOtherFile := d.root.File != root.File
		sameNode := inOtherFile && isK3sConfig(d.root) && mainFile(d.root) == mainFile(root)
		if d.root == root || sameNode {
			layers = append(layers, d.root)
		}
	}
	slices.SortStableFunc(layers, func(a, b *yamldoc.Node) int { return cmp.Compare(a.File.Name, b.File.Name) })
	return layers
}

// k3sValues returns the values of a key across the layers. A later layer replaces the values, or adds to them if
// its key ends in +.
func k3sValues(layers []*yamldoc.Node, name string) []*yamldoc.Node {
	var values []*yamldoc.Node
	for _, layer := range layers {
		if n := layer.Get(name); n != nil {
			values = yamlfield.OneOrMany(n)
		}
		values = slices.Concat(values, yamlfield.OneOrMany(layer.Get(name+"+")))
	}
	return values
}
