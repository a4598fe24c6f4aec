package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
)

// shortNames maps the short names of kinds, as kubectl and the Elastic operator define them, to the full names.
var shortNames = map[string]string{
	"po": "pod", "rc": "replicationcontroller", "rs": "replicaset", "deploy": "deployment",
	"sts": "statefulset", "ds": "daemonset", "cj": "cronjob", "es": "elasticsearch", "kb": "kibana",
}

// A Workload is a name as the user types it: [[NAMESPACE/]KIND/]NAME[#TEMPLATE]. A part left out matches all.
type Workload struct{ text, namespace, kind, name, template string }

// ParseWorkload reads the kind as kubectl does: in upper or lower case, short or plural, with or without a group.
func ParseWorkload(text string) (Workload, error) {
	object, template, _ := strings.Cut(text, "#")
	parts := strings.Split(object, "/")
	if len(parts) > 3 || slices.Contains(parts, "") {
		return Workload{}, fmt.Errorf("a workload is named as [NAMESPACE/]KIND/NAME, such as deploy/web, not %q", text)
	}
	parts = append(make([]string, 3-len(parts)), parts...) // The parts that were left out are the first ones.
	kind, _, _ := strings.Cut(strings.ToLower(parts[1]), ".")
	kind = cmp.Or(shortNames[kind], kind)
	return Workload{text: text, namespace: parts[0], kind: kind, name: parts[2], template: template}, nil
}

// Matches reports whether the name refers to the pod template.
func (w Workload) Matches(t *model.Template) bool {
	inNamespace := w.namespace == "" || w.namespace == t.Object.Namespace
	isTemplate := w.template == "" || w.template == t.Name
	return w.name == t.Object.Name && w.matchesKind(t.Object.Kind) && inNamespace && isTemplate
}

func (w Workload) matchesKind(kind string) bool {
	kind = strings.ToLower(kind)
	plurals := []string{kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
	return w.kind == "" || w.kind == kind || slices.Contains(plurals, w.kind)
}

// NotFound returns the error for a name that matches none of the templates. It suggests similar names.
func (w Workload) NotFound(templates []*model.Template) error {
	var all, near []string
	for _, t := range templates {
		name := nameWorkload(t)
		all = append(all, name)
		// A part of the name is enough, because charts usually put the release's name before a workload's own.
		if strings.Contains(t.Object.Name, w.name) || spelling.Close(t.Object.Name, w.name) {
			near = append(near, name)
		}
	}
	slices.Sort(all)
	slices.Sort(near)
	switch {
	case len(near) > 0:
		return fmt.Errorf("there is no workload %s; the nearest: %s", w.text,
			spelling.ShortList(slices.Compact(near), maxWorkloadNames))
	case len(all) > 0:
		return fmt.Errorf("there is no workload %s; the input has %s", w.text,
			spelling.ShortList(slices.Compact(all), maxWorkloadNames))
	}
	return fmt.Errorf("there is no workload %s, nor any other in the input", w.text)
}
