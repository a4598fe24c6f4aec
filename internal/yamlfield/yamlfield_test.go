package yamlfield

import (
	"fmt"
	"testing"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A readFunc reads the key "a" of a document and prints the result.
type readFunc func(r *Reader, root *yamldoc.Node) string

func text(r *Reader, root *yamldoc.Node) string     { return r.Text(root, "a") }
func texts(r *Reader, root *yamldoc.Node) string    { return fmt.Sprint(r.Texts(root, "a")) }
func required(r *Reader, root *yamldoc.Node) string { return r.Required(root, "a", "a node") }
func oneOf(r *Reader, root *yamldoc.Node) string    { return r.OneOf(root, "a", "eks", "gke") }
func boolean(r *Reader, root *yamldoc.Node) string  { return fmt.Sprint(r.Bool(root, "a", true)) }
func count(r *Reader, root *yamldoc.Node) string    { return fmt.Sprint(r.Count(root, "a", 7)) }
func maps(r *Reader, root *yamldoc.Node) string     { return fmt.Sprint(len(r.Maps(root, "a"))) }
func nested(r *Reader, root *yamldoc.Node) string   { return r.Text(r.Map(root, "a", "b"), "c") }
func items(_ *Reader, root *yamldoc.Node) string    { return fmt.Sprint(len(OneOrMany(root.Get("a")))) }

func integer(r *Reader, root *yamldoc.Node) string {
	if number := r.Integer(root, "a"); number != nil {
		return fmt.Sprint(*number)
	}
	return "nil"
}

func knownName(r *Reader, root *yamldoc.Node) string {
	return r.KnownName(root.Get("a"), "rule", []string{"mixed-os", "daemonset-gap"})
}

func keys(r *Reader, root *yamldoc.Node) string {
	r.CheckKeys(root.Get("a"), "a node", []string{"name", "taints"})
	r.RefuseNulls(root.Get("a"))
	return ""
}

func parse(t *testing.T, document string) *yamldoc.Node {
	t.Helper()
	roots, err := yamldoc.ParseAll(&yamldoc.File{Name: "in.yaml", Text: document})
	if err != nil {
		t.Fatal(err)
	}
	return roots[0]
}

type testCase struct {
	name     string
	read     readFunc
	document string
	want     string
}

func TestValidFieldsAreRead(t *testing.T) {
	for _, c := range []testCase{
		{"a number stays as typed", text, "a: 1.10", "1.10"},
		{"a YAML 1.1 boolean stays a word", texts, "a: [no, off]", "[no off]"},
		{"a required text is returned", required, "a: web", "web"},
		{"a valid choice is returned", oneOf, "a: gke", "gke"},
		{"an empty choice counts as absent", oneOf, `a: ""`, ""},
		{"a known name is returned", knownName, "a: mixed-os", "mixed-os"},
		{"an absent name is no error", knownName, "b: c", ""},
		{"a boolean may be spelt as in YAML 1.1", boolean, "a: no", "false"},
		{"a null boolean gives the fallback", boolean, "a:", "true"},
		{"a count may be quoted", count, `a: "3"`, "3"},
		{"a count of zero is not absent", count, "a: 0", "0"},
		{"an absent count gives the fallback", count, "b: 1", "7"},
		{"an integer may be negative", integer, "a: -4", "-4"},
		{"a null integer is absent", integer, "a:", "nil"},
		{"a list of maps is returned", maps, "a: [{}, {b: c}]", "2"},
		{"keys lead down through maps", nested, "a: {b: {c: d}}", "d"},
		{"a null map on the way gives nothing", nested, "a:", ""},
		{"valid keys pass", keys, "a: {name: b}", ""},
		{"one value is a list of one", items, "a: b", "1"},
		{"a list gives its items", items, "a: [b, c]", "2"},
		{"null has no items", items, "a:", "0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var r Reader
			if got := c.read(&r, parse(t, c.document)); got != c.want || r.Err() != nil {
				t.Errorf("got %q and %v, want %q", got, r.Err(), c.want)
			}
		})
	}
}

func TestInvalidFieldsAreRefusedWithTheirLine(t *testing.T) {
	for _, c := range []testCase{
		{"a list for a text", text, "\na: [b]", "2: a must be a single value, not a list"},
		{"a text for a list", texts, "a: b", "1: a must be a list, not a string"},
		{"a map among texts", texts, "a:\n- b\n- {}", "3: each entry of a must be a single value, not a map"},
		{"a text among maps", maps, "a:\n- {}\n- b", "3: each entry of a must be a map, not a string"},
		{"a missing required key", required, "b: c", `1: a node needs the key "a"`},
		{"an invalid choice", oneOf, "a: aws", `1: a must be one of eks, gke, not "aws"`},
		{"a misspelt name", knownName, "a: mixedos", `1: unknown rule "mixedos"; did you mean "mixed-os"?`},
		{"a quoted boolean", boolean, `a: "true"`, "1: a must be true or false, without quotes"},
		{"a negative count", count, "a: -1", `1: a must be a whole number, 0 or more, not "-1"`},
		{"a fraction", integer, "a: 1.5", `1: a must be a whole number, not "1.5"`},
		{"a list on the way down", nested, "a:\n  b: []", "2: b must be a map, not a list"},
		{"a list in place of keys", keys, "a: []", "1: a node must be a map, not a list"},
		{"a key with no value", keys, "a:\n  name:", "2: name has no value"},
		{
			"a misspelt key, which is the first of two errors", keys, "a:\n  taint: []\n  name:",
			`2: unknown key "taint" in a node; did you mean "taints"? The keys are name, taints`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var r Reader
			c.read(&r, parse(t, c.document))
			if got := fmt.Sprint(r.Err()); got != "in.yaml:"+c.want {
				t.Errorf("got %s, want in.yaml:%s", got, c.want)
			}
		})
	}
}
