package yamldoc

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	kubeyaml "sigs.k8s.io/yaml"
)

func parseOne(t *testing.T, text string) *Node {
	t.Helper()
	roots, err := ParseAll(&File{Name: "f.yaml", Text: text})
	if err != nil || len(roots) != 1 {
		t.Fatalf("got %d documents and %v", len(roots), err)
	}
	return roots[0]
}

func TestValuesMeanWhatTheyMeanToKubectl(t *testing.T) {
	for name, text := range map[string]string{
		"old booleans":                   `{a: yes, b: "yes", c: Off, d: n, e: !!str on, y: 1}`,
		"whole numbers":                  `{a: 010, b: 0x1F, c: 1_000, f: "1", h: 08}`,
		"fractions and dates":            `{d: 1.10, e: 1e3, g: 2024-01-02, i: -.5}`,
		"the last duplicate wins":        "a: {x: 1}\na: {z: 2}",
		"a later key overrides a merge":  "b: &b {x: 1, z: 1}\nc:\n  <<: *b\n  x: 2",
		"a later merge overrides a key":  "b: &b {x: 1}\nc:\n  x: 2\n  <<: *b",
		"the first merged map wins":      "a: &a {x: 1}\nb: &b {x: 2}\nc: {<<: [*a, *b]}",
		"an anchor may be defined again": "a: &x 1\nb: &x 2\nc: *x",
		"a custom tag leaves a string":   "a: !vault abc",
		"JSON may be indented with tabs": "{\n\t\"a\": [1, 2.5, true, null],\n\t\"b\": \"yes\"\n}",
		"CRLF ends a line":               "a: 1\r\nb: |\r\n  text\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			var want any
			if err := kubeyaml.Unmarshal([]byte(text), &want); err != nil {
				t.Fatal(err)
			}
			if got := parseOne(t, text).Value(); !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestDocumentsKeepTheirLines(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"markers and empty documents":   {"---\n# none\n---\na: 1\n...\n--- # b\n\na: 2\n---", "1@4:4 2@8:4"},
		"a directive":                   {"%YAML 1.1\n---\na: 1", "1@3:4"},
		"content on the marker":         {"a: 1\n--- {a: 2}", "1@1:4 2@2:9"},
		"CRLF":                          {"a: 1\r\n---\r\na: 2\r\n", "1@1:4 2@3:4"},
		"files joined with their marks": {"a: 1\n---\n\ufeffa: 2\n\ufeff---\na: 3", "1@1:4 2@3:4 3@5:4"},
		"lone CR":                       {"a: 1\r---\ra: 2\r", "1@1:4 2@3:4"},
		"a JSON stream":                 {"{\"a\": \"\\/\\ud83d\\ude00\"} {\"한\": 0,\n \"a\": 2}", "/😀@1:7 2@2:7"},
	} {
		t.Run(name, func(t *testing.T) {
			roots, err := ParseAll(&File{Text: c.text})
			var got []string
			for _, root := range roots {
				a := root.Get("a")
				got = append(got, fmt.Sprintf("%s@%d:%d", a.Text, a.Line, a.Column))
			}
			if err != nil || strings.Join(got, " ") != c.want {
				t.Errorf("got %v and %v, want %s", got, err, c.want)
			}
		})
	}
}

func TestErrorsNameTheLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for name, c := range map[string]struct {
		text, want string
		limit      bool
	}{
		"bad indentation":    {"x: 1\n---\na:\n  b: 1\n  c: [2]\n   d: 3\ne: 4", "f.yaml:6: invalid YAML", false},
		"a tab":              {"a:\n\tb: 1", "not tabs", false},
		"a pasted space":     {"a:\u00a01\nb: 2", "no-break space", false},
		"pasted indentation": {"a:\n\u00a0\u00a0b: 2", "f.yaml:2: invalid YAML: the line is indented with no-break", false},
		"a pasted fence":     {"```yaml\na: 1", "Markdown fence", false},
		"a template":         {"a: {{ b }}", "unrendered template", false},
		"a looped alias":     {"a: &a [*a]", "contains itself", false},
		"an alias bomb":      {bomb, "aliases expand", true},
		"deep YAML":          {strings.Repeat("[", 20000), "nesting is over the limit", true},
		"deep JSON": {
			strings.Repeat(`{"a":`, 600) + "1" + strings.Repeat("}", 600), "nesting is over the limit", true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := ParseAll(&File{Name: "f.yaml", Text: c.text})
			if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrLimit) != c.limit {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestStrictParsingRefusesADuplicateKey(t *testing.T) {
	_, err := Split(&File{Name: "f.yaml", Text: "a: 1\nb: 2\na: 3"})[0].ParseStrict()
	if want := `f.yaml:3: the key "a" is given twice; the first is on line 1`; err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestEmbeddedYAMLHasTheFilesPositions(t *testing.T) {
	root := parseOne(t, "data:\n  block: |\n\n    a:\n      b: c\n  quoted: 'a: {b: c}'")
	for key, want := range map[string]string{"block": "f.yaml:5", "quoted": "f.yaml"} {
		inner, err := root.Get("data", key).Embedded()
		if err != nil {
			t.Fatal(err)
		}
		if got := inner[0].Get("a", "b"); got.String() != want || key == "block" && got.Column != 10 {
			t.Errorf("%s: got %s, column %d", key, got.Pos, got.Column)
		}
	}
}

func TestDecodeReportsEachValueOfTheWrongType(t *testing.T) {
	var spec corev1.PodSpec
	var got []string
	tree := parseOne(t, `{nodeSelector: {a: yes, b: c}, NodeName: x, priority: 1.5, tolerations: {},
  overhead: {cpu: 0.5, memory: 1GB, pods: "1e999999999"}}`)
	for _, mismatch := range (Decoder{}).Decode(tree, &spec) {
		got = append(got, mismatch.Path.String())
	}
	if want := "nodeSelector.a priority tolerations overhead.memory overhead.pods"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	if spec.NodeName != "" || len(spec.NodeSelector) != 1 || spec.Overhead.Cpu().MilliValue() != 500 {
		t.Errorf("decoded %v", spec)
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		"a: 1\n---\nb: [2]\n...\n", "{\"a\": 1}\n{}", "--- |\n x\r---\r\n", "a: &a {b: 1}\nc: {<<: *a}",
		"a: &a 1\n---\nb: *a\n---\nc: [\n---\n# none\n---\nd: 4\n---\ne: 5",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, document := range Split(&File{Text: text}) {
			if document.Offset < end || !strings.HasPrefix(text[document.Offset:], document.Text) {
				t.Fatalf("the document at %d is not a further piece of the file", document.Offset)
			}
			end = document.Offset + len(document.Text)
			var fault *Error
			root, err := document.Parse()
			if err == nil {
				root.Value()
			} else if !errors.As(err, &fault) || fault.Pos.Line < 1 {
				t.Fatalf("an error without a line: %v", err)
			}
		}
	})
}
