package config

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const version = 1

var (
	topKeys = []string{
		"version", "nodes", "clusters", "exclude", "chartDirs", "sources", "rules", "ignore", "kinds", "baseline",
	}
	severities = []string{string(model.Error), string(model.Warning), string(model.Off)}
)

func parse(file *yamldoc.File, path string) (*Config, error) {
	root, err := onlyDocument(file)
	if err != nil {
		return nil, err
	}
	r := &reader{file: path, dir: filepath.Dir(path)}
	// The version is checked first, because a newer format may have keys that this release does not know.
	if stated := root.Get("version"); !stated.IsNull() && stated.Str() != "1" {
		r.Fail(stated, "this schedlint reads version %d of the configuration, not %q", version, stated.Str())
	}
	r.CheckKeys(root, "the configuration", topKeys)
	config := &Config{
		Path:      path,
		Dir:       r.dir,
		Nodes:     r.nodeSources(root),
		Exclude:   r.each(root, "exclude", r.pattern),
		ChartDirs: r.each(root, "chartDirs", r.path),
		Baseline:  r.path(root.Get("baseline"), "baseline"),
		Kinds:     root.Get("kinds"),
		Rules:     map[string]model.Severity{},
	}
	for name, cluster := range r.Map(root, "clusters").Entries() {
		config.Clusters = append(config.Clusters, r.cluster(name, cluster, config.Nodes))
	}
	for url, dir := range r.Map(root, "sources").Entries() {
		config.Sources = append(config.Sources, r.standIn(url, dir))
	}
	for name, severity := range r.Map(root, "rules").Entries() {
		config.Rules[name.Text] = r.severity(name, severity)
		config.ruleNames = append(config.ruleNames, name)
	}
	for _, entry := range r.entries(root, "ignore") {
		config.Ignore = append(config.Ignore, r.ignore(entry))
		config.ruleNames = append(config.ruleNames, entry.Get("rule"))
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return config, nil
}

// onlyDocument returns the one document of the file, or nil if the file is empty.
func onlyDocument(file *yamldoc.File) (*yamldoc.Node, error) {
	var only *yamldoc.Node
	for _, document := range yamldoc.Split(file) {
		root, err := document.ParseStrict()
		switch {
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

func (r *reader) standIn(url, dir *yamldoc.Node) remote.StandIn {
	if remote.Address(url.Text) == "" {
		r.Fail(url, "a key of sources must be a URL, such as https://git.example/team/app, not %q", redact.URL(url.Text))
	}
	if dir.IsNull() {
		r.Fail(url, "sources gives no folder for %s", redact.URL(url.Text))
	}
	return remote.StandIn{URL: url.Text, Dir: r.path(dir, "a folder in sources")}
}

func (r *reader) severity(rule, n *yamldoc.Node) model.Severity {
	if !slices.Contains(severities, n.Str()) {
		r.Fail(rule, "the severity of %s must be error, warning or off, not %q", rule.Text, n.Str())
	}
	return model.Severity(n.Str())
}
