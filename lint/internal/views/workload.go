package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
)

// shortNames are kubectl's, with those that ECK's definitions declare.
var shortNames = map[string]string{
	"po": "pod", "rc": "replicationcontroller", "rs": "replicaset", "deploy": "deployment",
	"sts": "statefulset", "ds": "daemonset", "cj": "cronjob", "es": "elasticsearch", "kb": "kibana",
}

// A Workload is how a user names one: [[NAMESPACE/]KIND/]NAME[#TEMPLATE]. What is left out may be anything.
type Workload struct{ text, namespace, kind, name, template string }

// ParseWorkload takes a kind as kubectl does: in any case, short or plural, with or without its group.
func ParseWorkload(text string) (Workload, error) {
	object, template, _ := strings.Cut(text, "#")
	parts := strings.Split(object, "/")
	if len(parts) > 3 || slices.Contains(parts, "") {
		return Workload{}, fmt.Errorf("a workload is named as [NAMESPACE/]KIND/NAME, such as deploy/web, not %q", text)
	}
	parts = append(make([]string, 3-len(parts)), parts...)
	kind, _, _ := strings.Cut(strings.ToLower(parts[1]), ".")
	return Workload{text, parts[0], cmp.Or(shortNames[kind], kind), parts[2], template}, nil
}

// Matches reports whether the template is meant.
func (w Workload) Matches(t *model.Template) bool {
	return w.name == t.Object.Name && w.matchesKind(t.Object.Kind) &&
		(w.namespace == "" || w.namespace == t.Object.Namespace) && (w.template == "" || w.template == t.Name)
}

func (w Workload) matchesKind(kind string) bool {
	kind = strings.ToLower(kind)
	return slices.Contains([]string{"", kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}, w.kind)
}

// NotFound is the error for a workload that is none of the templates. It lists those most like it.
func (w Workload) NotFound(templates []*model.Template) error {
	var all, near []string
	for _, t := range templates {
		name := nameWorkload(t)
		all = append(all, name)
		// A chart's workloads mostly have the release's name before their own.
		if strings.Contains(t.Object.Name, w.name) || spelling.Close(t.Object.Name, w.name) {
			near = append(near, name)
		}
	}
	slices.Sort(all)
	slices.Sort(near)
	switch {
	case len(near) > 0:
		return fmt.Errorf("there is no workload %s; the nearest: %s", w.text, Some(slices.Compact(near), mostWorkloads))
	case len(all) > 0:
		return fmt.Errorf("there is no workload %s; the input has %s", w.text, Some(slices.Compact(all), mostWorkloads))
	}
	return fmt.Errorf("there is no workload %s, nor any other in the input", w.text)
}
