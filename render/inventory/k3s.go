package inventory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// k3sKeys mark the configuration of k3s or RKE2, which has no kind.
var k3sKeys = []string{"node-label", "node-taint", "node-name", "token", "token-file", "server", "cluster-init", "tls-san", "write-kubeconfig-mode"}

func isK3sConfig(root *yamldoc.Node) bool {
	has := func(key string) bool { return root.Get(key) != nil || root.Get(key+"+") != nil }
	return slices.ContainsFunc(k3sKeys, has) && !slices.ContainsFunc(inventoryKeys, has)
}

// readK3s reads config.yaml together with those of the given files that lie in config.yaml.d beside it.
func (l *loader) readK3s(root *yamldoc.Node) {
	layers := l.k3sLayers(root)
	if layers[0] != root {
		return
	}
	// The position names no line, since a report might quote it and the first is often the token.
	node := newPool(l.nameAfterFile(root.File), yamldoc.Pos{File: root.File}, model.Unbounded)
	if names := k3sValues(layers, "node-name"); len(names) > 0 && names[0].Str() != "" && l.checkValue(names[0].Text) == nil {
		node = newNode(names[0].Text, names[0].Pos)
	}
	for _, label := range k3sValues(layers, "node-label") {
		l.labelText(node, label)
	}
	for _, taint := range k3sValues(layers, "node-taint") {
		l.taintsText(node, taint)
	}
	// The file need not say whether it is a server's, and servers are not tainted.
	node.LateLabels = append(node.LateLabels, controlPlaneRole, rolePrefix+"etcd", rolePrefix+"master",
		corev1.LabelInstanceTypeStable, "*.k3s.cattle.io/*", "*.k3s.io/*", "*.rke2.io/*")
	l.define(node, "k3s")
}

// k3sLayers returns the documents that configure the same node as this one, in the order that they apply.
func (l *loader) k3sLayers(root *yamldoc.Node) []*yamldoc.Node {
	mainFile := func(n *yamldoc.Node) string {
		if main, isDropIn := strings.CutSuffix(path.Dir(n.File.Name), ".d"); isDropIn {
			return main
		}
		return n.File.Name
	}
	var layers []*yamldoc.Node
	for _, d := range l.documents {
		if d.root == root || d.root.File != root.File && isK3sConfig(d.root) && mainFile(d.root) == mainFile(root) {
			layers = append(layers, d.root)
		}
	}
	slices.SortStableFunc(layers, func(a, b *yamldoc.Node) int { return cmp.Compare(a.File.Name, b.File.Name) })
	return layers
}

// k3sValues lets a later key replace the values so far, or add to them if it ends in +.
func k3sValues(layers []*yamldoc.Node, name string) []*yamldoc.Node {
	var values []*yamldoc.Node
	for _, layer := range layers {
		if n := layer.Get(name); n != nil {
			values = oneOrMany(n)
		}
		values = slices.Concat(values, oneOrMany(layer.Get(name+"+")))
	}
	return values
}
