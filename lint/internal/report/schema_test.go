package report

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/schedlint/schedlint/internal/model"
)

func reportSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../../schemas/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestTheSchemaAcceptsOnlyValidReports(t *testing.T) {
	schema := reportSchema(t)
	nullList := clean()
	nullList.Findings = nil
	for _, test := range []struct {
		name   string
		report Report
		fits   bool
	}{
		{"a full report fits", sample(), true},
		{"a clean report fits", clean(), true},
		{"a null list does not", nullList, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			document, err := jsonschema.UnmarshalJSON(strings.NewReader(written(t, JSON, test.report, Settings{})))
			if err != nil {
				t.Fatal(err)
			}
			if err := schema.Validate(document); (err == nil) != test.fits {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestTheSchemaHasTheFieldsOfTheCode(t *testing.T) {
	compareFields(t, reflect.TypeFor[Report](), reportSchema(t))
}

func compareFields(t *testing.T, code reflect.Type, schema *jsonschema.Schema) {
	t.Helper()
	for schema.Ref != nil {
		schema = schema.Ref
	}
	switch code.Kind() {
	case reflect.Pointer:
		compareFields(t, code.Elem(), schema)
	case reflect.Slice:
		compareFields(t, code.Elem(), schema.Items2020)
	case reflect.Struct:
		undescribed := maps.Clone(schema.Properties)
		for _, field := range reflect.VisibleFields(code) {
			name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "-" || !field.IsExported() {
				continue
			}
			if schema.Properties[name] == nil {
				t.Errorf("the schema lacks %s.%s", code, field.Name)
				continue
			}
			if slices.Contains(schema.Required, name) != (option == "") {
				t.Errorf("the schema is wrong on whether %s.%s is always there", code, field.Name)
			}
			compareFields(t, field.Type, schema.Properties[name])
			delete(undescribed, name)
		}
		for name := range undescribed {
			t.Errorf("%s lacks the schema's %s", code, name)
		}
	default:
	}
}

func TestTheSchemaHasEveryUncheckedCode(t *testing.T) {
	var got []model.UncheckedCode
	for _, code := range reportSchema(t).Properties["unchecked"].Items2020.Ref.Properties["code"].Enum.Values {
		got = append(got, model.UncheckedCode(code.(string)))
	}
	if !slices.Equal(got, model.UncheckedCodes) {
		t.Errorf("got %v, want %v", got, model.UncheckedCodes)
	}
}
