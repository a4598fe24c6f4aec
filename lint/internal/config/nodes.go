package config

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

var nodeSourceKeys = []string{"path", "values", "varFiles", "vars", "workspace", "cluster"}

// nodeSources reads the key "nodes", whose entries are paths, or paths with inputs.
func (r *reader) nodeSources(parent *yamldoc.Node) []model.NodeSource {
	var sources []model.NodeSource
	for _, n := range r.entries(parent, "nodes") {
		sources = append(sources, r.nodeSource(n))
	}
	return sources
}

func (r *reader) nodeSource(n *yamldoc.Node) model.NodeSource {
	if !n.Is(yamldoc.Map) {
		return model.NodeSource{Path: r.path(n, "an entry of nodes"), Pos: n.Pos}
	}
	if n.Get("path").IsNull() {
		r.Fail(n, "nodes lists the inventory's files, such as [nodes.yaml] or [{path: infra, varFiles: [prod.tfvars]}]; "+
			"the nodes themselves go in those files")
	}
	r.CheckKeys(n, "an entry of nodes", nodeSourceKeys)
	return model.NodeSource{
		Path:      r.path(n.Get("path"), "path"),
		Pos:       n.Pos,
		Values:    r.each(n, "values", r.path),
		VarFiles:  r.each(n, "varFiles", r.path),
		Vars:      r.Map(n, "vars"),
		Workspace: r.Text(n, "workspace"),
		Cluster:   r.Text(n, "cluster"),
	}
}
