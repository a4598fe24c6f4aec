package terraform

import (
	"encoding/base64"
	"encoding/json"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"sigs.k8s.io/yaml"
)

var (
	baseNameFunc     = textFunction(func(s string) (string, error) { return path.Base(s), nil })
	dirNameFunc      = textFunction(func(s string) (string, error) { return path.Dir(s), nil })
	base64EncodeFunc = textFunction(func(s string) (string, error) {
		return base64.StdEncoding.EncodeToString([]byte(s)), nil
	})
	base64DecodeFunc = textFunction(func(s string) (string, error) {
		decoded, err := base64.StdEncoding.DecodeString(s)
		return string(decoded), err
	})
	startsWithFunc  = textPredicate(strings.HasPrefix)
	endsWithFunc    = textPredicate(strings.HasSuffix)
	strContainsFunc = textPredicate(strings.Contains)

	// replaceFunc takes a pattern between slashes as a regular expression.
	replaceFunc = function.New(&function.Spec{
		Params: stdlib.ReplaceFunc.Params(),
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if pattern, ok := slashedPattern(args[1].AsString()); ok {
				return stdlib.RegexReplace(args[0], cty.StringVal(pattern), args[2])
			}
			return stdlib.Replace(args[0], args[1], args[2])
		},
	})
)

func slashedPattern(s string) (string, bool) {
	rest, starts := strings.CutPrefix(s, "/")
	pattern, ends := strings.CutSuffix(rest, "/")
	return pattern, starts && ends
}

func textFunction(change func(string) (string, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			changed, err := change(args[0].AsString())
			return cty.StringVal(changed), err
		},
	})
}

func textPredicate(holds func(string, string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

var formatWidth = regexp.MustCompile(`%[-+# 0]*(\d*)\.?(\d*)`)

// resultSize estimates the bytes that a library function returns, for those that can far exceed their arguments.
func resultSize(name string, args []*Value) float64 {
	const bytesPerItem = 256
	if len(args) == 0 {
		return 0
	}
	first := args[0].Text()
	last := args[len(args)-1].Text()
	all := newList(args[0].pos, args...)
	switch name {
	case "split":
		return float64(strings.Count(last, first) * bytesPerItem)
	case "regexall", "csvdecode":
		const bytesPerCharacter = 16
		return float64(len(last) * bytesPerCharacter)
	case "distinct":
		// Its result is small, but it compares every pair of items.
		return float64(args[0].length() * args[0].length())
	case "indent":
		spaces, _ := strconv.ParseFloat(first, 64)
		return spaces * float64(strings.Count(last, "\n")+1)
	case "join":
		return float64(len(first) * all.size)
	case "replace":
		sought := args[len(args)/2].Text()
		matches := len(first) + 1
		if _, isPattern := slashedPattern(sought); !isPattern {
			matches = strings.Count(first, sought)
		}
		return float64(matches * len(last))
	case "format", "formatlist":
		size := float64(len(first))
		for _, match := range formatWidth.FindAllStringSubmatch(first, -1) {
			width, _ := strconv.ParseFloat(match[1], 64)
			precision, _ := strconv.ParseFloat(match[2], 64)
			size += width + precision + float64(all.size)
		}
		longest := 1
		for _, arg := range args {
			longest = max(longest, arg.length())
		}
		return size * float64(longest)
	case "setproduct":
		size := float64(bytesPerItem)
		for _, arg := range args {
			size *= float64(arg.size)
		}
		return size
	}
	return 0
}

// jsonEncode remembers its argument, so that decoding the text gives back the positions and the known part.
func (c call) jsonEncode() *Value {
	encoded := *c.callLibrary(stdlib.JSONEncodeFunc, c.pos, c.args[0])
	encoded.encoded = c.args[0]
	return &encoded
}

// yamlEncode gives the same data as Terraform's function, but quotes fewer strings.
func (c call) yamlEncode() *Value {
	asJSON := c.jsonEncode()
	if asJSON.Unknown() {
		return asJSON
	}
	converted, err := yaml.JSONToYAML([]byte(asJSON.Text()))
	if err != nil {
		return c.invalid()
	}
	encoded := text(c.pos, string(converted))
	encoded.encoded = c.args[0]
	return encoded.from(asJSON)
}

func (c call) jsonDecode() *Value {
	if c.args[0].complete && !json.Valid([]byte(c.args[0].Text())) {
		return c.invalid()
	}
	return c.yamlDecode()
}

func (c call) yamlDecode() *Value {
	switch documents := c.manifests(); {
	case documents.Unknown():
		return documents
	case documents.length() == 0 && strings.TrimSpace(c.args[0].Text()) != "":
		return null(c.pos)
	case documents.length() == 1:
		return documents.items[0].from(documents)
	}
	return c.invalid()
}

// manifests returns the documents of a text that are not empty.
func (c call) manifests() *Value {
	if c.args[0].kind != scalarKind && !c.args[0].Unknown() {
		return c.invalid()
	}
	documents := c.args[0].Documents()
	if documents.Unknown() {
		return documents
	}
	c.spend(c.pos, documents.size)
	return mapMembers(documents, listKind, c.pos, func(m member) (member, bool) { return m, !m.value.IsNull() })
}
