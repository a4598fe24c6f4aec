package helmfile

import (
	"errors"
	"io"
	"reflect"
	"text/template"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A placeholder that a template only copies shows in the pod, where it makes just that field unknown. These
// functions turn a text into a choice, a number or a structure instead, in which no placeholder would show.
var decidingFunctions = []string{
	"eq", "ne", "contains", "hasPrefix", "hasSuffix", "has", "hasKey", "regexMatch", "mustRegexMatch",
	"semver", "semverCompare", "int", "int64", "atoi", "float64", "split", "splitList", "splitn", "regexSplit",
	"fromYaml", "fromJson", "mustFromJson", "get", "getOrNil", "sprigGet", "dig", "pluck",
}

// These functions make a text in which a placeholder could not be recognised, so they return the placeholder.
var encodingFunctions = []string{
	"b64enc", "b64dec", "b32enc", "b32dec", "sha1sum", "sha256sum", "sha512sum", "adler32sum", "bcrypt", "htpasswd",
}

// watchPlaceholders changes the functions in which an unknown text would be lost.
func (r *renderer) watchPlaceholders(all template.FuncMap) {
	all["eq"] = equal
	all["ne"] = func(a, b any) (bool, error) {
		same, err := equal(a, b)
		return !same, err
	}
	for _, name := range decidingFunctions {
		all[name] = intercept(all[name], func(text string) string {
			r.unknowns.noteDecision(text, yamldoc.Pos{File: r.pos.File})
			return ""
		})
	}
	for _, name := range encodingFunctions {
		all[name] = intercept(all[name], r.unknowns.placeholderIn)
	}
}

// intercept shows each string argument of a function to inspect. If that returns a text, the text is the result.
func intercept(function any, inspect func(argument string) string) any {
	original := reflect.ValueOf(function)
	return reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
		for _, text := range stringsAmong(arguments) {
			if result := inspect(text); result != "" {
				return []reflect.Value{reflect.ValueOf(result)}
			}
		}
		if original.Type().IsVariadic() {
			return original.CallSlice(arguments)
		}
		return original.Call(arguments)
	}).Interface()
}

// stringsAmong lists the arguments that are strings, and the strings in those that are lists.
func stringsAmong(arguments []reflect.Value) []string {
	var texts []string
	for _, argument := range arguments {
		values, isList := argument.Interface().([]any)
		if !isList {
			values = []any{argument.Interface()}
		}
		for _, value := range values {
			if text, isText := value.(string); isText {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// comparison calls the eq of text/template, which is not exported.
var comparison = template.Must(template.New("eq").Parse(`{{ .Record (eq .Left .Right) }}`))

type operands struct {
	Left, Right any
	areEqual    bool
}

// Record keeps the result of the comparison.
func (o *operands) Record(areEqual bool) string {
	o.areEqual = areEqual
	return ""
}

func equal(first any, others ...any) (bool, error) {
	if len(others) == 0 {
		return false, errors.New("missing argument for comparison")
	}
	for _, other := range others {
		pair := &operands{Left: first, Right: other}
		if err := comparison.Execute(io.Discard, pair); err != nil {
			return false, errors.New("incompatible types for comparison")
		}
		if pair.areEqual {
			return true, nil
		}
	}
	return false, nil
}
