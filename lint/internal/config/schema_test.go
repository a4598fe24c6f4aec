package config

import (
	"os"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/rules"
)

const schemaPath = "../../../schemas/config.schema.json"

func document(t *testing.T, text string) *yamldoc.Node {
	t.Helper()
	roots, err := yamldoc.ParseAll(&yamldoc.File{Name: t.Name(), Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return roots[0]
}

func TestSchemaListsWhatTheCodeAccepts(t *testing.T) {
	text, err := os.ReadFile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	schema := document(t, string(text))
	keysOf := func(n *yamldoc.Node) (keys []string) {
		for key := range n.Get("properties").Entries() {
			keys = append(keys, key.Text)
		}
		return keys
	}
	var ruleNames []string
	for _, rule := range rules.All() {
		ruleNames = append(ruleNames, rule.Name)
	}
	for name, lists := range map[string][2][]string{
		"top keys":         {keysOf(schema), topKeys},
		"cluster keys":     {keysOf(schema.Get("$defs", "cluster")), clusterKeys},
		"target keys":      {keysOf(schema.Get("$defs", "target")), targetKeys},
		"node source keys": {keysOf(schema.Get("$defs", "nodeSource")), nodeSourceKeys},
		"ignore keys":      {keysOf(schema.Get("$defs", "ignore")), ignoreKeys},
		"severities":       {schema.Get("properties", "rules", "additionalProperties", "enum").Strings(), severities},
		"unchecked codes": {
			schema.Get("$defs", "ignore", "properties", "unchecked", "enum").Strings(), uncheckedCodes(),
		},
		"rules": {schema.Get("$defs", "rule", "enum").Strings(), ruleNames},
	} {
		if !slices.Equal(slices.Sorted(slices.Values(lists[0])), slices.Sorted(slices.Values(lists[1]))) {
			t.Errorf("%s: the schema has %v, the code %v", name, lists[0], lists[1])
		}
	}
}

func TestSchemaAcceptsAndRefusesWhatTheCodeDoes(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	// Editors read YAML 1.2, in which off is a word.
	valid := document(t, everyKey)
	key, _ := valid.Entry("rules")
	if err := schema.Validate(valid.With(key, document(t, `{mixed-os: "off"}`)).Value()); err != nil {
		t.Errorf("a file with every key is refused: %v", err)
	}
	for _, test := range refusals {
		if !test.beyondSchema && schema.Validate(document(t, test.text).Value()) == nil {
			t.Errorf("%s: the schema accepts it", test.name)
		}
	}
}
