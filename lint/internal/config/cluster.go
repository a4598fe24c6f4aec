package config

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Cluster is an inventory and what is deployed to it.
type Cluster struct {
	model.Cluster
	// Nodes are the inventory's sources. A cluster that names none gets the top-level ones.
	Nodes   []model.NodeSource
	Targets []Target
}

var clusterKeys = []string{"nodes", "targets", "labels", "server"}

func (r *reader) cluster(name, n *yamldoc.Node, defaultNodes []model.NodeSource) Cluster {
	if name.Str() == "" {
		r.Fail(name, "a cluster needs a name")
	}
	r.CheckKeys(n, "the cluster "+name.Text, clusterKeys)
	labels := r.Map(n, "labels")
	for key, value := range labels.Entries() {
		r.Scalar(value, "the label "+key.Text)
	}
	cluster := Cluster{
		Cluster: model.Cluster{Name: name.Text, Server: r.Text(n, "server"), Labels: labels.StringMap()},
		Nodes:   r.nodeSources(n),
	}
	if len(cluster.Nodes) == 0 {
		cluster.Nodes = defaultNodes
	}
	for i, target := range r.entries(n, "targets") {
		cluster.Targets = append(cluster.Targets, r.target(target, yamldoc.Keys("clusters", name.Text, "targets").Index(i)))
	}
	return cluster
}
