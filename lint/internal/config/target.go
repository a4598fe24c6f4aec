package config

import (
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Target is a path to lint or a remote chart, with the values that apply if it is a chart.
type Target struct {
	// Path is that of the configuration itself if the target is a remote Chart.
	Path  string
	Chart model.NamedChart
	// Name is the absolute path that the target is reported under, if that is not its Path.
	Name                   string
	Values, Set, SetString []string
	InlineValues           []model.InlineValues
	Release, Namespace     string
	// Environment and Env apply to helmfiles: the one environment to check, and the variables that templates see.
	Environment string
	Env         map[string]string
	Pos         yamldoc.Pos

	// pattern is the path as written, if it has wildcards, and each is the pattern of values files. Load replaces a
	// target that has either with one for each match.
	pattern, each string
}

// HasValues reports whether the target gives a chart any values.
func (t Target) HasValues() bool {
	return len(t.Values)+len(t.InlineValues)+len(t.Set)+len(t.SetString) > 0
}

var targetKeys = []string{
	"path", "chart", "repo", "version", "values", "each", "set", "setString", "release", "namespace",
	"environment", "env",
}

// target reads the target that stands at a path of the document.
func (r *reader) target(n *yamldoc.Node, at yamldoc.Path) Target {
	if n.IsScalar() {
		return Target{Path: r.path(n, "a target"), pattern: r.wildcardPath(n, "a target"), Pos: n.Pos}
	}
	r.CheckKeys(n, "a target", targetKeys)
	target := Target{
		Path:        r.path(n.Get("path"), "path"),
		pattern:     r.wildcardPath(n.Get("path"), "path"),
		Chart:       r.namedChart(n),
		Set:         r.each(n, "set", r.Scalar),
		SetString:   r.each(n, "setString", r.Scalar),
		Release:     r.Text(n, "release"),
		Namespace:   r.Text(n, "namespace"),
		Environment: r.Text(n, "environment"),
		Env:         r.variables(n),
		Pos:         n.Pos,
	}
	if r.path(n.Get("each"), "each") != "" {
		target.each = r.Text(n, "each")
	}
	r.values(n, at, &target)
	switch isRemote := target.Chart.Name != ""; {
	case isRemote && target.Path != "":
		r.Fail(n, "a target has a path or a chart, not both")
	case isRemote:
		target.Path = r.file
	case target.Path == "":
		r.Fail(n, "a target needs a path, or a chart with its repo")
	}
	return target
}

// wildcardPath returns a path as it is written if it has wildcards, and otherwise "".
func (r *reader) wildcardPath(value *yamldoc.Node, what string) string {
	if text := r.Scalar(value, what); strings.ContainsAny(text, "*?[{") {
		return text
	}
	return ""
}

// values reads a target's values, each of which is a file or a map.
func (r *reader) values(n *yamldoc.Node, at yamldoc.Path, target *Target) {
	at = at.Key("values")
	if n.Get("values").Is(yamldoc.Map) {
		target.InlineValues = []model.InlineValues{{File: r.file, Path: at}}
		return
	}
	for i, entry := range r.entries(n, "values") {
		if entry.Is(yamldoc.Map) {
			inline := model.InlineValues{File: r.file, Path: at.Index(i), FilesBefore: len(target.Values)}
			target.InlineValues = append(target.InlineValues, inline)
		} else {
			target.Values = append(target.Values, r.path(entry, "an entry of values"))
		}
	}
}

func (r *reader) namedChart(n *yamldoc.Node) model.NamedChart {
	chart := model.NamedChart{Name: r.Text(n, "chart"), Repository: r.Text(n, "repo"), Version: r.Text(n, "version")}
	if chart.Name == "" {
		if chart.Repository+chart.Version != "" {
			r.Fail(n, "repo and version go with chart, the name of a remote chart")
		}
		return model.NamedChart{}
	}
	chart.Pos = n.Get("chart").Pos
	isOCI := strings.HasPrefix(chart.Name, "oci://")
	hasAlias := strings.Count(chart.Name, "/") == 1 && !strings.ContainsAny(chart.Name[:1], "./")
	switch {
	case chart.Repository == "" && !isOCI && !hasAlias:
		r.Fail(n.Get("chart"), "the chart %s needs a repo; a chart on disk is given as path", redact.URL(chart.Name))
	case chart.Repository != "" && isOCI:
		r.Fail(n.Get("repo"), "a chart that is given as an oci URL takes no repo")
	case chart.Repository != "" && !strings.Contains(chart.Repository, "://") && chart.Repository[0] != '@':
		r.Fail(n.Get("repo"), "repo must be a URL, such as https://charts.example.com or oci://registry.example/charts")
	}
	return chart
}

func (r *reader) variables(target *yamldoc.Node) map[string]string {
	variables := r.Map(target, "env")
	for name, value := range variables.Entries() {
		r.Scalar(value, "the variable "+name.Text)
	}
	return variables.StringMap()
}
