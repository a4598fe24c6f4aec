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

// A Target is a path to lint, with the values that apply if it is a chart.
type Target struct {
	Path               string
	Values, Set        []string
	Release, Namespace string
	// Environment and Env apply to helmfiles: the one environment to check, and the variables that templates see.
	Environment string
	Env         map[string]string
	Pos         yamldoc.Pos
}

var (
	clusterKeys = []string{"nodes", "targets", "labels", "server"}
	targetKeys  = []string{"path", "values", "set", "release", "namespace", "environment", "env"}
)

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
	for _, target := range r.entries(n, "targets") {
		cluster.Targets = append(cluster.Targets, r.target(target))
	}
	return cluster
}

func (r *reader) target(n *yamldoc.Node) Target {
	if n.IsScalar() {
		return Target{Path: r.path(n, "a target"), Pos: n.Pos}
	}
	r.CheckKeys(n, "a target", targetKeys)
	if n.Get("path").IsNull() {
		r.Fail(n, "a target needs a path")
	}
	return Target{
		Path:        r.path(n.Get("path"), "path"),
		Values:      r.each(n, "values", r.path),
		Set:         r.each(n, "set", r.Scalar),
		Release:     r.Text(n, "release"),
		Namespace:   r.Text(n, "namespace"),
		Environment: r.Text(n, "environment"),
		Env:         r.variables(n),
		Pos:         n.Pos,
	}
}

func (r *reader) variables(target *yamldoc.Node) map[string]string {
	variables := r.Map(target, "env")
	for name, value := range variables.Entries() {
		r.Scalar(value, "the variable "+name.Text)
	}
	return variables.StringMap()
}
