package workloads

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/schemas"
)

var update = flag.Bool("update", false, "rewrite the lists in docs/kinds.md")

const (
	docPath    = "../../../docs/kinds.md"
	schemaPath = "../../../schemas/kinds.schema.json"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// objectKinds leaves out the names that stand for documents and values.
func objectKinds(e *entry) []string {
	if !e.describesObjects() {
		return nil
	}
	return e.kinds
}

func TestEveryKindOfTheTableIsFound(t *testing.T) {
	if _, err := NewTable(parse(t, schemas.Kinds)); err != nil {
		t.Fatal(err)
	}
	for _, e := range parseBuiltIn(builtInItems()) {
		for _, kind := range objectKinds(e) {
			found := new(Table).lookUp(&model.Object{APIVersion: strings.TrimPrefix(e.group+"/v1", "/"), Kind: kind})
			if found == nil || len(found.layouts) != len(e.layouts) {
				t.Errorf("%s of %q is not found by its group", kind, e.group)
			}
		}
	}
}

// The end-to-end tests check the findings of these cases. This test checks that no kind lacks a case.
func TestEachKindHasAFailingAndAPassingFixture(t *testing.T) {
	paths, err := filepath.Glob("../../../fixtures/cases/kinds/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	failing := map[string]bool{}
	passing := map[string]bool{}
	for _, path := range paths {
		archive := txtar.Parse([]byte(readFile(t, path)))
		for _, file := range archive.Files {
			for _, o := range objectsIn(t, string(file.Data)) {
				finding := regexp.MustCompile(`(?m)^find: \S+ \S+ ` + regexp.QuoteMeta(o.Kind+"/"+o.Name) + `([# ]|$)`)
				if key := o.Group() + " " + o.Kind; finding.Match(archive.Comment) {
					failing[key] = true
				} else {
					passing[key] = true
				}
			}
		}
	}
	for _, e := range parseBuiltIn(builtInItems()) {
		for _, kind := range objectKinds(e) {
			if key := e.group + " " + kind; len(e.layouts) > 0 && (!failing[key] || !passing[key]) {
				t.Errorf(
					"%s of %q needs an object that fails and one that passes in fixtures/cases/kinds", kind, e.group,
				)
			}
		}
	}
}

func TestKindsWithoutTemplatesAreNotSearched(t *testing.T) {
	for _, e := range parseBuiltIn(builtInItems()) {
		for _, kind := range e.kinds {
			typ := strings.TrimPrefix(e.group+"/v1 ", "/") + strings.ReplaceAll(kind, anyKind, "Any")
			templates, unchecked := readFirst(
				t, &Table{}, object(typ, "{pattern: {spec: {nodeSelector: {a: b}, APP}}}"),
			)
			if len(e.layouts) == 0 && len(templates)+len(unchecked) > 0 {
				t.Errorf("%s gives %v and %v", typ, templates, unchecked)
			}
		}
	}
}

func TestTheSchemaHasTheKeysAndChoicesOfTheCode(t *testing.T) {
	definitions := parse(t, readFile(t, schemaPath)).Get("$defs")
	for name, inCode := range map[string][]string{
		"kind": entryKeys, "template": layoutKeys, "claim": claimKeys, "onePerNode": onePerNodeKeys,
	} {
		inSchema := definitions.Get(name, "properties").StringMap()
		expectLines(t, slices.Sorted(maps.Keys(inSchema)), slices.Sorted(slices.Values(inCode)))
	}
	keys := definitions.Get("template", "properties")
	expectLines(t, keys.Get("merge", "enum").Strings(), slices.Sorted(maps.Keys(merges())))
	expectLines(t, keys.Get("controller", "enum").Strings(), slices.Sorted(maps.Keys(controllers)))
	expectLines(t, keys.Get("lacks", "anyOf").Items()[0].Get("enum").Strings(), placementFields)
}

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestTheTableAndTheManualsExampleFitTheSchema(t *testing.T) {
	_, example, _ := strings.Cut(readFile(t, docPath), "```yaml\nkinds:\n")
	example, _, _ = strings.Cut(example, "```")
	for _, text := range []string{schemas.Kinds, example} {
		if err := compileSchema(t).Validate(parse(t, text).Value()); err != nil {
			t.Error(err)
		}
		if _, err := NewTable(parse(t, text)); err != nil {
			t.Error(err)
		}
	}
}

func TestABadDeclarationIsRefusedWithItsLine(t *testing.T) {
	const head = "- group: example.com\n  kind: Queue\n  templates:\n    - "
	schema := compileSchema(t)
	for _, c := range []struct {
		name, text, want string
		// onlyCode marks what a JSON Schema cannot say.
		onlyCode bool
	}{
		{"a map in place of the list", "group: a", "in.yaml:1: kinds must be a list, not a map", false},
		{
			"a misspelt key", head + "{toleration: spec.a}",
			`in.yaml:4: unknown key "toleration" in a template; did you mean "tolerations"?`, false,
		},
		{"a key with no value", head + "podTemplate:", "in.yaml:4: podTemplate has no value", false},
		{"no group", "- {kind: Queue, templates: []}", "in.yaml:1: a kind needs a `group`", false},
		{
			"a group with its version", "- {group: example.com/v1, kind: Queue, templates: []}", `write "example.com"`,
			false,
		},
		{"no kind", "- {group: a.b, templates: []}", "`kind` is missing", false},
		{"no templates", "- {group: a.b, kind: Queue}", "a kind needs `templates`", false},
		{"an index in a path", head + "podTemplate: spec.a[0].b", `in.yaml:4: "spec.a[0].b" is not a path`, false},
		{"a JSONPath", head + "podTemplate: $.spec.a", "is not a path", false},
		{"a selector in place of its path", head + "nodeSelector: {pool: db}", "in.yaml:4: a path such as", false},
		{
			"an unknown controller", head + "{podSpec: spec, controller: Cron}",
			"controller must be one of DaemonSet, Deployment", false,
		},
		{"an empty template", head + "{}", "in.yaml:4: a template needs the path of", false},
		{"a null template", head, "in.yaml:4: each entry of templates must be a map, not null", false},
		{"a null among the paths", head + "{placement: [spec, null]}", "in.yaml:4: a path such as", false},
		{"a condition with no value", head + "{podSpec: spec, when: {spec.a: }}", "needs a value to compare", false},
		{"a field that no placement has", head + "{placement: spec, lacks: volumes}", "lacks must be one of", false},
		{
			"paths through two lists", head + `{podSpec: "spec.a[]", replicas: "spec.b[].n"}`,
			`"spec.b[].n" leads to several values`, true,
		},
		{"a format with nothing to decode", head + "{placement: spec, format: toml}", "format needs `decode`", true},
		{"a text beside its place", head + "{at: a, decode: b, placement: .}", "start one of them with a dot", true},
		{"a group for a file", "- {group: a.b, kind: Q, documentKeys: a, templates: []}", "has no `group`", false},
		{"two whole pods", head + "{podSpec: spec.a, podTemplate: spec.b}", "not both", true},
		{"anti-affinity with no labels", head + "{podSpec: spec, onePerNode: {}}", "onePerNode needs `labels`", true},
		{
			"a kind declared twice", head + "podSpec: spec\n" + head + "podSpec: spec",
			"in.yaml:5: the kind Queue of \"example.com\" is declared twice", true,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := NewTable(parse(t, c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
			if err := schema.Validate(parse(t, c.text).Value()); err == nil && !c.onlyCode {
				t.Error("the schema accepts it")
			}
		})
	}
}

func TestDeclaredKinds(t *testing.T) {
	table, err := NewTable(parse(t, `
- {group: a.b, kind: Queue, templates: [{nodeSelector: spec.placement.nodes, tolerations: spec.placement.tolerate}]}
- {group: a.b, kind: Farm, templates: [{podTemplate: "spec.pools[].template", replicas: "spec.pools[].size"}]}
- {group: a.b, kind: Pair, templates: [{podSpec: spec.left}, {podSpec: spec.right}]}
- {group: a.b, kind: "*", templates: []}
- {group: monitoring.coreos.com, kind: Prometheus, templates: [{placement: spec.elsewhere}]}`))
	if err != nil {
		t.Fatal(err)
	}
	runTemplateCases(t, table, []templateCase{
		{
			"fields are read from their own paths",
			object("a.b/v1 Queue", "{placement: {nodes: {a: b}, tolerate: [{key: k}]}}"),
			lines("# selects a=b tolerates k"),
		},
		{
			"a field higher up may be the kind's own", object("a.b/v1 Queue", "{tolerations: [{key: k}]}"),
			lines("#", unread("Queue", "spec.tolerations")),
		},
		{
			"paths through one list speak of one item",
			object(
				"a.b/v1 Farm", "{pools: [{name: a, size: 2, template: {spec: {}}}, {size: 3, template: {spec: {}}}]}",
			),
			lines("#a x2", "#spec.pools[1] x3"),
		},
		{
			"a lone template has no name", object("a.b/v1 Farm", "{pools: [{name: a, template: {spec: {}}}]}"),
			lines("#"),
		},
		{
			"templates without names go by their paths", object("a.b/v1 Pair", "{left: {}, right: {}}"),
			lines("#spec.left", "#spec.right"),
		},
		{
			"a path that leads nowhere is no silent pass", object("a.b/v1 Farm", "{pool: []}"),
			lines("unchecked: Farm ns/x has no pod spec at spec.pools[].template"),
		},
		{"a wildcard matches the rest of the group", object("a.b/v1 Other", "{template: {spec: {APP}}}"), nil},
		{
			"a declaration wins over the table",
			object("monitoring.coreos.com/v1 Prometheus", "{nodeSelector: {a: b}, elsewhere: {nodeSelector: {c: d}}}"),
			lines("# selects c=d", unread("Prometheus", "spec.nodeSelector")),
		},
	})
}

func TestTheOlderNamesOfTheUncertaintyKeysStillWork(t *testing.T) {
	for _, keys := range []string{
		"uncertainty: always, uncertainties: {spec.patch: patched, spec.other: unset}",
		"doubt: always, doubts: {spec.patch: patched, spec.other: unset}",
	} {
		table, err := NewTable(parse(t, "[{group: a.b, kind: Queue, templates: [{placement: spec, "+keys+"}]}]"))
		if err != nil {
			t.Fatal(err)
		}
		templates, _ := readFirst(t, table, object("a.b/v1 Queue", "{patch: a}"))
		expectLines(t, templates[0].Uncertainties, lines("always", "patched"))
	}
}

func TestTheManualListsTheTable(t *testing.T) {
	doc := readFile(t, docPath)
	for _, key := range slices.Concat(entryKeys, layoutKeys) {
		if !strings.Contains(doc, "`"+key+"`") {
			t.Errorf("docs/kinds.md does not explain the key %s", key)
		}
	}
	want := doc
	for marker, hasPods := range map[string]bool{"kinds": true, "unsearched": false} {
		begin := "<!-- begin " + marker + " -->\n"
		end := "<!-- end " + marker + " -->"
		before, rest, _ := strings.Cut(want, begin)
		_, after, _ := strings.Cut(rest, end)
		want = before + begin + kindsByGroup(hasPods) + end + after
	}
	if *update {
		if err := os.WriteFile(docPath, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if doc != want {
		t.Error("docs/kinds.md is stale; run go test ./render/internal/workloads -update")
	}
}

func kindsByGroup(hasPods bool) string {
	var groups []string
	kinds := map[string][]string{}
	for _, e := range parseBuiltIn(builtInItems()) {
		if len(e.layouts) > 0 != hasPods || !e.describesObjects() {
			continue
		}
		if kinds[e.group] == nil {
			groups = append(groups, e.group)
		}
		kinds[e.group] = append(kinds[e.group], e.kinds...)
	}
	var table strings.Builder
	table.WriteString("| Group | Kinds |\n|---|---|\n")
	for _, group := range groups {
		name := strings.Replace("`"+group+"`", "``", "core", 1)
		fmt.Fprintf(&table, "| %s | %s |\n", name, strings.ReplaceAll(strings.Join(kinds[group], ", "), anyKind, "All"))
	}
	return table.String()
}

func BenchmarkParseBuiltIn(b *testing.B) {
	for b.Loop() {
		parseBuiltIn(builtInItems())
	}
}
