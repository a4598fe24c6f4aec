package inventory

import (
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

const schemaFile = "../../schemas/inventory.schema.json"

func firstDocument(t *testing.T, file *yamldoc.File) *yamldoc.Node {
	t.Helper()
	roots, err := yamldoc.ParseAll(file)
	if err != nil {
		t.Fatal(err)
	}
	return roots[0]
}

func TestSchemaHasTheKeysThatTheCodeReads(t *testing.T) {
	schema := firstDocument(t, fixture(t, schemaFile)[0])
	for name, want := range map[string][]string{
		"": inventoryKeys, "node": nodeKeys, "pool": poolKeys, "choice": choiceKeys, "taintFields": taintKeys,
		"admission": admissionKeys,
		"injection": injectionKeys, "toleration": tolerationKeys, "selector": selectorKeys,
		"expression": expressionKeys,
	} {
		definition := schema
		if name != "" {
			definition = schema.Get("$defs", name)
		}
		var got []string
		for key := range definition.Get("properties").Entries() {
			got = append(got, key.Text)
		}
		if !slices.Equal(distinct(got), distinct(want)) {
			t.Errorf("%q has %v in the schema and %v in the code", name, got, want)
		}
	}
}

func TestSchemaAndCodeAgree(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	valid := map[string]bool{
		fixture(t, "native.yaml")[0].Text:                       true,
		"kubernetesVersion: 1.30\nnodes: [{name: 7, taints: }]": true,
		"version: 2\nnodes: [{name: a}]":                        false,
		"provider: aws\nnodes: [{name: a}]":                     false,
		"nodes: [{labels: {}}]":                                 false,
		"nodes: [{name: a, maxNodes: 1}]":                       false,
		"nodes: [{name: a, ready: maybe}]":                      false,
		"nodes: [{name: a, labels: {zone: [a]}}]":               false,
		"nodes: [{name: a, taints: [a=b]}]":                     false,
		"nodes: [{name: a, taints: [{key: a}]}]":                false,
		"nodes: [{name: a, capacity: {gpu: 1}}]":                false,
		"pools: [{name: a, maxNodes: -1}]":                      false,
		"pools: [{name: a, labels: {zone: []}}]":                false,
	}
	for _, c := range definitions {
		text, _ := mustImport(t, fixture(t, strings.Fields(c.files)...))
		valid[text] = true
	}
	for text, want := range valid {
		_, loadErr := Load(typed(text))
		schemaErr := schema.Validate(firstDocument(t, typed(text)[0]).Value())
		if (loadErr == nil) != want || (schemaErr == nil) != want {
			t.Errorf("%s\nthe code says %v\nthe schema says %v", text, loadErr, schemaErr)
		}
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	blocks := strings.Split(fixture(t, "../../docs/inventory.md")[0].Text, "```yaml\n")[1:]
	if len(blocks) == 0 {
		t.Fatal("the manual has no example")
	}
	for _, block := range blocks {
		example, _, _ := strings.Cut(block, "```")
		mustLoad(t, typed(example))
	}
}
