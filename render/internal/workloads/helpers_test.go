package workloads

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// shorthand keeps the manifests of the tests short.
var shorthand = strings.NewReplacer(
	"REQUIRED", required, "PREFERRED", preferred, "APP", "containers: [{name: app, image: app}]",
)

func parse(tb testing.TB, text string) *yamldoc.Node {
	tb.Helper()
	roots, err := yamldoc.ParseAll(&yamldoc.File{Name: "in.yaml", Text: shorthand.Replace(text)})
	if err != nil {
		tb.Fatal(err)
	}
	return roots[0]
}

func objectsIn(tb testing.TB, text string) []*model.Object {
	tb.Helper()
	var objects []*model.Object
	for _, document := range yamldoc.Split(&yamldoc.File{Name: "in.yaml", Text: shorthand.Replace(text)}) {
		root, err := document.Parse()
		if err != nil {
			tb.Fatal(err)
		}
		objects = append(objects, model.Objects(document, root, "ns")...)
	}
	return objects
}

// object writes a manifest named x. The type is as in "apps/v1 Deployment".
func object(typ, spec string) string { return namedObject(typ, "{name: x}", spec) }

func namedObject(typ, metadata, spec string) string {
	apiVersion, kind, _ := strings.Cut(typ, " ")
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: %s\nspec: %s\n", apiVersion, kind, metadata, spec)
}

func pod(spec string) string { return object("v1 Pod", spec) }

// in writes a node affinity with a term for each of the labels.
func in(labels ...string) string {
	var terms []string
	for _, label := range labels {
		terms = append(terms, "{matchExpressions: [{key: "+label+", operator: Exists}]}")
	}
	return "nodeAffinity: {REQUIRED: {nodeSelectorTerms: [" + strings.Join(terms, ", ") + "]}}"
}

// readFirst returns the templates of the first object. The others are its peers.
func readFirst(tb testing.TB, table *Table, text string) ([]*model.Template, []model.Unchecked) {
	tb.Helper()
	objects := objectsIn(tb, text)
	if !table.NeedsPeers(objects[0]) {
		return table.Templates(objects[0], nil)
	}
	return table.Templates(objects[0], objects)
}

func only(tb testing.TB, text string) *model.Template {
	tb.Helper()
	templates, unchecked := readFirst(tb, &Table{}, text)
	if len(templates) != 1 || len(unchecked) != 0 {
		tb.Fatalf("got %d templates and %v, want one template", len(templates), unchecked)
	}
	return templates[0]
}

// A templateCase gives what summary says of each template, then the reason of each unchecked entry.
type templateCase struct {
	name, manifest string
	want           []string
}

// unread is the line for an object named x whose fields no template reads.
func unread(kind, fields string) string {
	return "unchecked: " + kind + " ns/x has scheduling fields that no checked pod accounts for: " + fields
}

func lines(all ...string) []string { return all }

func runTemplateCases(t *testing.T, table *Table, cases []templateCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			templates, unchecked := readFirst(t, table, c.manifest)
			got := summaries(templates)
			for _, entry := range unchecked {
				got = append(got, "unchecked: "+entry.Reason)
			}
			expectLines(t, got, c.want)
		})
	}
}

func expectLines(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func summaries(templates []*model.Template) []string {
	var all []string
	for _, template := range templates {
		all = append(all, summary(template))
	}
	return all
}

// summary tells in one line what a template holds, leaving out what is empty or the default.
func summary(t *model.Template) string {
	parts := []string{"#" + t.Name}
	add := func(word string, values ...string) {
		if len(values) > 0 {
			parts = append(parts, word+strings.Join(values, ","))
		}
	}
	switch {
	case t.Controller == model.DaemonSet:
		add("", "daemons")
	case t.Replicas != 1:
		add("x", fmt.Sprint(t.Replicas))
	}
	add(
		"selects ",
		mapped(
			slices.Sorted(maps.Keys(t.Spec.NodeSelector)),
			func(k string) string { return k + "=" + t.Spec.NodeSelector[k] },
		)...,
	)
	if a := t.Spec.Affinity; a != nil && a.NodeAffinity != nil &&
		a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		add(
			"needs ",
			mapped(a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms, termSummary)...,
		)
	}
	if a := t.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		add(
			"apart by ",
			mapped(
				a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
				func(term corev1.PodAffinityTerm) string { return term.TopologyKey },
			)...,
		)
	}
	add(
		"spread by ",
		mapped(
			t.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) string { return c.TopologyKey },
		)...,
	)
	add(
		"tolerates ",
		mapped(t.Spec.Tolerations, func(toleration corev1.Toleration) string { return toleration.Key })...,
	)
	for _, c := range t.Spec.Containers {
		add(c.Name+" asks ", quantities(c.Resources.Requests)...)
		add(c.Name+" limits ", quantities(c.Resources.Limits)...)
	}
	add("claims ", mapped(t.Claims, claimSummary)...)
	add("mismatch ", mapped(t.Mismatches, func(m yamldoc.Mismatch) string { return m.Path.String() })...)
	add("placeholder ", mapped(t.Placeholders, func(p model.Placeholder) string { return p.Path.String() })...)
	add(
		"misplaced ",
		mapped(t.Misplaced, func(m model.Misplaced) string { return m.Path.String() + ">" + m.Want.String() })...,
	)
	if len(t.Uncertainties) > 0 {
		add("", "uncertain")
	}
	return strings.Join(parts, " ")
}

func termSummary(term corev1.NodeSelectorTerm) string {
	return strings.Join(mapped(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) string {
		return strings.Join(append([]string{r.Key}, r.Values...), ":")
	}), "&")
}

func claimSummary(c model.Claim) string {
	if class := c.Value.Spec.StorageClassName; class != nil {
		return c.Value.Name + ":" + *class
	}
	return c.Value.Name
}

func quantities(list corev1.ResourceList) []string {
	return mapped(slices.Sorted(maps.Keys(list)), func(name corev1.ResourceName) string {
		quantity := list[name]
		return string(name) + "=" + quantity.String()
	})
}

func mapped[T any](items []T, describe func(T) string) []string {
	var texts []string
	for _, item := range items {
		texts = append(texts, describe(item))
	}
	return texts
}
