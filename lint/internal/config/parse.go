package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const version = 1

var (
	topKeys     = []string{"version", "nodes", "clusters", "exclude", "chartDirs", "rules", "ignore", "kinds", "baseline"}
	clusterKeys = []string{"nodes", "targets", "labels", "server"}
	targetKeys  = []string{"path", "values", "set", "release", "namespace"}
	ignoreKeys  = []string{"rule", "workload", "namespace", "cluster", "path", "unchecked", "reason"}
	severities  = []string{string(model.Error), string(model.Warning), string(model.Off)}
)

func parse(file *yamldoc.File, path string) (*Config, error) {
	root, err := onlyDocument(file)
	if err != nil {
		return nil, err
	}
	r := &reader{dir: filepath.Dir(path)}
	// The version comes first, since a newer file may have keys that this one lacks.
	if stated := root.Get("version"); !stated.IsNull() && stated.Str() != "1" {
		r.refuse(stated, "this schedlint reads version %d of the configuration, not %q", version, stated.Str())
	}
	r.fields(root, "the configuration", topKeys)
	config := &Config{
		Path: path, Dir: r.dir,
		Nodes:     r.each(root.Get("nodes"), "nodes", r.nodesPath),
		Exclude:   r.each(root.Get("exclude"), "exclude", r.pattern),
		ChartDirs: r.each(root.Get("chartDirs"), "chartDirs", r.path),
		Baseline:  r.path(root.Get("baseline"), "baseline"),
		Kinds:     root.Get("kinds"),
		Rules:     map[string]model.Severity{},
	}
	for name, cluster := range r.expect(root.Get("clusters"), "clusters", yamldoc.Map).Entries() {
		config.Clusters = append(config.Clusters, r.cluster(name, cluster, config.Nodes))
	}
	for name, severity := range r.expect(root.Get("rules"), "rules", yamldoc.Map).Entries() {
		config.Rules[name.Text] = r.severity(name, severity)
		config.ruleNames = append(config.ruleNames, name)
	}
	for _, entry := range r.list(root.Get("ignore"), "ignore") {
		config.Ignore = append(config.Ignore, r.ignore(entry))
		config.ruleNames = append(config.ruleNames, entry.Get("rule"))
	}
	if r.err != nil {
		return nil, r.err
	}
	return config, nil
}

func onlyDocument(file *yamldoc.File) (*yamldoc.Node, error) {
	var only *yamldoc.Node
	for _, document := range yamldoc.Split(file) {
		switch root, err := document.ParseStrict(); {
		case err != nil:
			return nil, err
		case root.IsNull():
		case only != nil:
			return nil, root.Errorf("a second document begins here, but the configuration must be one")
		default:
			only = root
		}
	}
	return only, nil
}

func (r *reader) nodesPath(n *yamldoc.Node, what string) string {
	if n.Is(yamldoc.Map) {
		r.refuse(n, "nodes lists the inventory's files, such as [nodes.yaml]; the nodes themselves go in that file")
	}
	return r.path(n, what)
}

func (r *reader) severity(rule, n *yamldoc.Node) model.Severity {
	if !slices.Contains(severities, n.Str()) {
		r.refuse(rule, "the severity of %s must be error, warning or off, not %q", rule.Text, n.Str())
	}
	return model.Severity(n.Str())
}

func (r *reader) cluster(name, n *yamldoc.Node, defaultNodes []string) Cluster {
	if name.Str() == "" {
		r.refuse(name, "a cluster needs a name")
	}
	r.fields(n, "the cluster "+name.Text, clusterKeys)
	labels := r.expect(n.Get("labels"), "labels", yamldoc.Map)
	for key, value := range labels.Entries() {
		r.text(value, "the label "+key.Text)
	}
	cluster := Cluster{
		Cluster: model.Cluster{Name: name.Text, Server: r.text(n.Get("server"), "server"), Labels: labels.StringMap()},
		Nodes:   r.each(n.Get("nodes"), "nodes", r.nodesPath),
	}
	if len(cluster.Nodes) == 0 {
		cluster.Nodes = defaultNodes
	}
	for _, target := range r.list(n.Get("targets"), "targets") {
		cluster.Targets = append(cluster.Targets, r.target(target))
	}
	return cluster
}

func (r *reader) target(n *yamldoc.Node) Target {
	if n.IsScalar() {
		return Target{Path: r.path(n, "a target"), Pos: n.Pos}
	}
	r.fields(n, "a target", targetKeys)
	if n.Get("path").IsNull() {
		r.refuse(n, "a target needs a path")
	}
	return Target{
		Path:      r.path(n.Get("path"), "path"),
		Values:    r.each(n.Get("values"), "values", r.path),
		Set:       r.each(n.Get("set"), "set", r.text),
		Release:   r.text(n.Get("release"), "release"),
		Namespace: r.text(n.Get("namespace"), "namespace"),
		Pos:       n.Pos,
	}
}

func (r *reader) ignore(n *yamldoc.Node) Ignore {
	r.fields(n, "an ignore entry", ignoreKeys)
	for key, value := range n.Entries() {
		// A field that was left blank would match everything.
		if value.IsEmpty() && key.Text != "reason" {
			r.refuse(key, "%s is empty", key.Text)
		}
	}
	entry := Ignore{
		Rule:      r.text(n.Get("rule"), "rule"),
		Namespace: r.text(n.Get("namespace"), "namespace"),
		Cluster:   r.text(n.Get("cluster"), "cluster"),
		Path:      r.pattern(n.Get("path"), "path"),
		Unchecked: model.UncheckedCode(r.oneOf(n.Get("unchecked"), "unchecked code", uncheckedCodes())),
		Reason:    strings.TrimSpace(r.text(n.Get("reason"), "reason")),
		Pos:       n.Pos,
	}
	r.workload(n.Get("workload"), &entry)
	namesFindings := entry.Rule != "" || entry.Workload != "" || entry.Namespace != ""
	switch {
	case entry.Reason == "":
		r.refuse(n, "an ignore entry needs a reason")
	case entry.Unchecked != "" && namesFindings:
		r.refuse(n, "unchecked goes with cluster and path only, not with rule, workload or namespace")
	case entry.Unchecked == "" && !namesFindings && entry.Cluster == "" && entry.Path == "":
		r.refuse(n, "an ignore entry needs a rule, workload, namespace, cluster, path or unchecked")
	}
	return entry
}

// workload takes [[NAMESPACE/]KIND/]NAME[#TEMPLATE] apart.
func (r *reader) workload(n *yamldoc.Node, entry *Ignore) {
	entry.Workload = r.text(n, "workload")
	if entry.Workload == "" {
		return
	}
	object, template, _ := strings.Cut(entry.Workload, "#")
	parts := strings.Split(object, "/")
	if len(parts) > 3 || slices.Contains(parts, "") || strings.Contains(object, " ") {
		r.refuse(n, "workload must be KIND/NAME, such as Job/vendor-*, not %q", entry.Workload)
		return
	}
	if len(parts) == 3 {
		if entry.Namespace != "" {
			r.refuse(n, "the namespace is given twice, in workload and in namespace")
		}
		entry.Namespace = parts[0]
		parts = parts[1:]
	}
	if len(parts) == 2 {
		entry.Kind = parts[0]
		parts = parts[1:]
	}
	entry.Name = parts[0]
	entry.Template = template
}

func uncheckedCodes() []string {
	codes := make([]string, len(model.UncheckedCodes))
	for i, code := range model.UncheckedCodes {
		codes[i] = string(code)
	}
	return codes
}
