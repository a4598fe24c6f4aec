package config

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An Ignore waives the findings that match all of its fields. An empty field matches anything.
type Ignore struct {
	Rule string
	// Workload is the pattern as it was written, and Kind, Name and Template are its parts.
	Workload, Kind, Name, Template string
	Namespace, Cluster             string
	// Path is a doublestar pattern, relative to the configuration's folder.
	Path string
	// Unchecked is set if the entry waives unchecked entries with this code. It then waives no finding.
	Unchecked model.UncheckedCode
	Reason    string
	Pos       yamldoc.Pos
}

var ignoreKeys = []string{"rule", "workload", "namespace", "cluster", "path", "unchecked", "reason"}

func (r *reader) ignore(n *yamldoc.Node) Ignore {
	r.CheckKeys(n, "an ignore entry", ignoreKeys)
	for key, value := range n.Entries() {
		// A blank field would match every finding, which is never what was meant.
		if value.IsEmpty() && key.Text != "reason" {
			r.Fail(key, "%s is empty", key.Text)
		}
	}
	entry := Ignore{
		Rule:      r.Text(n, "rule"),
		Namespace: r.Text(n, "namespace"),
		Cluster:   r.Text(n, "cluster"),
		Path:      r.pattern(n.Get("path"), "path"),
		Unchecked: model.UncheckedCode(r.KnownName(n.Get("unchecked"), "unchecked code", uncheckedCodes())),
		Reason:    strings.TrimSpace(r.Text(n, "reason")),
		Pos:       n.Pos,
	}
	r.workload(n.Get("workload"), &entry)
	namesFindings := entry.Rule != "" || entry.Workload != "" || entry.Namespace != ""
	namesPlace := entry.Cluster != "" || entry.Path != ""
	switch {
	case entry.Reason == "":
		r.Fail(n, "an ignore entry needs a reason")
	case entry.Unchecked != "" && namesFindings:
		r.Fail(n, "unchecked goes with cluster and path only, not with rule, workload or namespace")
	case entry.Unchecked == "" && !namesFindings && !namesPlace:
		r.Fail(n, "an ignore entry needs a rule, workload, namespace, cluster, path or unchecked")
	}
	return entry
}

// workload splits a pattern of the form [[NAMESPACE/]KIND/]NAME[#TEMPLATE] into the fields of the entry.
func (r *reader) workload(n *yamldoc.Node, entry *Ignore) {
	entry.Workload = r.Scalar(n, "workload")
	if entry.Workload == "" {
		return
	}
	object, template, _ := strings.Cut(entry.Workload, "#")
	parts := strings.Split(object, "/")
	if len(parts) > 3 || slices.Contains(parts, "") || strings.Contains(object, " ") {
		r.Fail(n, "workload must be KIND/NAME, such as Job/vendor-*, not %q", entry.Workload)
		return
	}
	if len(parts) == 3 {
		if entry.Namespace != "" {
			r.Fail(n, "the namespace is given twice, in workload and in namespace")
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
