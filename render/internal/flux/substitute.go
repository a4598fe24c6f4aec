package flux

import (
	"regexp"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// variables are what a Flux Kustomization substitutes after its build.
type variables struct {
	known map[string]string
	// encrypted are the names that are set, to values that cannot be read.
	encrypted map[string]bool
	// open says that a source is missing, so that any other name may be set too.
	open bool
}

// postBuild returns the function that substitutes in one built object, or nil if Flux would not.
func (b builder) postBuild(options *yamldoc.Node) func(yamldoc.Document) (string, error) {
	v := variables{known: map[string]string{}, encrypted: map[string]bool{}}
	for _, ref := range b.Items(options, "substituteFrom") {
		s := b.ReadStore(ref.Get("kind").Str(), b.Declaration.Namespace, ref.Get("name").Str())
		v.open = v.open || !s.Found
		for name, value := range s.Entries {
			v.set(name, value)
		}
	}
	for name, value := range b.Field(options, "substitute", yamldoc.Map).Entries() {
		v.set(name.Text, value)
	}
	if len(v.known) == 0 && !v.open && options.Get("substituteStrategy").Str() != "Always" {
		return nil
	}
	return v.substitute
}

func (v variables) set(name string, value *yamldoc.Node) {
	v.known[name] = strings.ReplaceAll(value.Str(), "\n", "")
	v.encrypted[name] = value == nil
}

const substituteSwitch = "kustomize.toolkit.fluxcd.io/substitute"

func isExempt(object yamldoc.Document) bool {
	if !strings.Contains(object.Text, substituteSwitch) {
		return false
	}
	root, _ := object.Parse() // Kustomize wrote the text.
	metadata := root.Get("metadata")
	return metadata.Get("labels", substituteSwitch).Str() == "disabled" ||
		metadata.Get("annotations", substituteSwitch).Str() == "disabled"
}

var escapeOrVariable = regexp.MustCompile(`\$[${]`)

// substitute fills in the variables of an object. One whose value is not known stays as it is written,
// default and all, so that no verdict rests on a guess.
func (v variables) substitute(object yamldoc.Document) (string, error) {
	if isExempt(object) {
		return object.Text, nil
	}
	var out strings.Builder
	for rest := object.Text; ; {
		match := escapeOrVariable.FindStringIndex(rest)
		if match == nil {
			return out.String() + rest, nil
		}
		out.WriteString(rest[:match[0]])
		rest = rest[match[0]:]
		length := expressionLength(rest)
		out.WriteString(v.evaluate(rest[:length]))
		rest = rest[length:]
	}
}

// expressionLength measures the "$$" or "${...}" that a text starts with. Braces nest.
func expressionLength(text string) int {
	const maxLength = 4096 // It keeps a text full of unclosed braces from taking quadratic time.
	open := 0
	for i := 1; text[1] == '{' && i < min(len(text), maxLength); i++ {
		if text[i-1] == '$' && text[i] == '{' {
			open++
		} else if text[i] == '}' {
			open--
			if open == 0 {
				return i + 1
			}
		}
	}
	return 2
}

func (v variables) evaluate(expression string) string {
	certain := true
	value, err := envsubst.Eval(expression, func(name string) (string, bool) {
		value, set := v.known[name]
		certain = certain && !v.encrypted[name] && (set || !v.open)
		return value, set
	})
	if err != nil || !certain {
		return expression
	}
	return value
}
