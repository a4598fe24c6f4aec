package yamledit

import (
	"strconv"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// target reads "a.0.b>c": keys and indexes between dots, and > to go inside a string.
func target(paths string) Target {
	var at Target
	for text := range strings.SplitSeq(paths, ">") {
		var path yamldoc.Path
		for step := range strings.FieldsFuncSeq(text, func(char rune) bool { return char == '.' }) {
			if i, err := strconv.Atoi(step); err == nil {
				path = path.Index(i)
			} else {
				path = path.Key(step)
			}
		}
		at.Paths = append(at.Paths, path)
	}
	return at
}

func value(t *testing.T, text string) *yamldoc.Node {
	t.Helper()
	if text == "" {
		return nil
	}
	roots, err := yamldoc.ParseAll(&yamldoc.File{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return roots[0]
}

func TestAppend(t *testing.T) {
	for _, c := range []struct{ name, path, text, want string }{
		{"an empty file gets the list and its parents", "a.t", "", "a:\n  t:\n    - k: v\n      e: w\n"},
		{"a file of comments keeps them", "t", "# c", "# c\nt:\n  - k: v\n    e: w"},
		{"a null document is replaced", "t", "--- null # c\n", "--- # c\nt:\n  - k: v\n    e: w\n"},
		{
			"an absent key goes last, after the comments of the entry before",
			"t", "a:\n  b: 1\n  # c\n# d\n", "a:\n  b: 1\n  # c\nt:\n  - k: v\n    e: w\n# d\n",
		},
		{"an omitted value keeps its comment", "t", "t: # c\nz: 1\n", "t: # c\n  - k: v\n    e: w\nz: 1\n"},
		{"null is replaced", "t", "t: ~\n", "t:\n  - k: v\n    e: w\n"},
		{"an empty list becomes a block", "t", "t: [] # c\n  # - x\n", "t: # c\n  - k: v\n    e: w\n  # - x\n"},
		{"an empty list on its own line leaves no gap", "t", "t:\n  []\nz: 1\n", "t:\n  - k: v\n    e: w\nz: 1\n"},
		{"an empty map above the list becomes a block", "a.t", "a: {}\n", "a:\n  t:\n    - k: v\n      e: w\n"},
		{"an indentless list stays so", "t", "t:\n- k: a\nz: 1\n", "t:\n- k: a\n- k: v\n  e: w\nz: 1\n"},
		{
			"a new list is indentless like its neighbours",
			"s.t", "s:\n  c:\n  - x\n", "s:\n  c:\n  - x\n  t:\n  - k: v\n    e: w\n",
		},
		{
			"four spaces are followed",
			"s.a.t", "s:\n    c:\n        -   x: 1\n",
			"s:\n    c:\n        -   x: 1\n    a:\n        t:\n            -   k: v\n                e: w\n",
		},
		{"an item follows flow siblings", "t", "t:\n  - {k: a} # c\n", "t:\n  - {k: a} # c\n  - {k: v, e: w}\n"},
		{
			"a map in a list takes the key",
			"l.0.t", "l:\n  - n: 1\n  - n: 2\n", "l:\n  - n: 1\n    t:\n      - k: v\n        e: w\n  - n: 2\n",
		},
		{"a flow list stays on its line", "t", "t: [ {k: \"a]\"} ] # c\n", "t: [ {k: \"a]\"}, {k: v, e: w} ] # c\n"},
		{"a flow map takes the list", "s.t", "s: {이름: 값}\n", "s: {이름: 값, t: [{k: v, e: w}]}\n"},
		{"a flow list over lines gets a line", "t", "t: [\n  a # c\n]\n", "t: [\n  a, # c\n  {k: v, e: w}\n]\n"},
		{"a trailing comma is kept up", "t", "t: [\n  a, # c\n]\n", "t: [\n  a, # c\n  {k: v, e: w},\n]\n"},
		{"a comment in an empty list stays", "t", "t: [ # c\n ]\n", "t: [{k: v, e: w} # c\n ]\n"},
		{"CRLF stays", "t", "a: 1\r\nt: []\r\n", "a: 1\r\nt:\r\n  - k: v\r\n    e: w\r\n"},
		{"a missing last newline stays missing", "t", "t:\n- a", "t:\n- a\n- k: v\n  e: w"},
		{"a block scalar that ends the file gains no newline", "t", "a: |\n  x", "a: |-\n  x\nt:\n  - k: v\n    e: w"},
		{"kept blank lines stay in their scalar", "t", "a: |+\n  x\n\n", "a: |+\n  x\n\nt:\n  - k: v\n    e: w\n"},
		{"a list at the root takes an item", "", "- op: add\n", "- op: add\n- k: v\n  e: w\n"},
		{"an aliased list is written out", "t", "a: &x [b]\nt: *x\n", "a: &x [b]\nt:\n  - b\n  - k: v\n    e: w\n"},
		{
			"an aliased parent is merged in",
			"s.t", "a: &x {m: 1, t: [b]}\ns: *x\n",
			"a: &x {m: 1, t: [b]}\ns:\n  <<: *x\n  t:\n    - b\n    - k: v\n      e: w\n",
		},
		{
			"a merged list is overridden",
			"s.t", "a: &x {t: [b]}\ns:\n  <<: *x\n",
			"a: &x {t: [b]}\ns:\n  <<: *x\n  t:\n    - b\n    - k: v\n      e: w\n",
		},
		{"an anchor that nothing uses is edited", "t", "t: &x []\n", "t: &x\n  - k: v\n    e: w\n"},
		{"of duplicate keys the last is edited", "t", "t: [a]\nt: [b]\n", "t: [a]\nt: [b, {k: v, e: w}]\n"},
		{
			"JSON on one line stays JSON",
			"s.t", `{"s": {"a": "\ud83d\ude00"}}`, `{"s": {"a": "\ud83d\ude00", "t": [{"k": "v", "e": "w"}]}}`,
		},
		{
			"JSON indented with tabs stays so",
			"t", "{\n\t\"t\": []\n}\n", "{\n\t\"t\": [\n\t\t{\n\t\t\t\"k\": \"v\",\n\t\t\t\"e\": \"w\"\n\t\t}\n\t]\n}\n",
		},
		{
			"a JSON patch stays JSON",
			"", "[\n  {\"op\": \"add\"}\n]\n", "[\n  {\"op\": \"add\"},\n  {\"k\": \"v\", \"e\": \"w\"}\n]\n",
		},
		{
			"a literal block is edited in place",
			"v>t", "v: | # c\r\n    # d\r\n\r\n    t: []\r\n    z: 1\r\nw: 1\r\n",
			"v: | # c\r\n    # d\r\n\r\n    t:\r\n      - k: v\r\n        e: w\r\n    z: 1\r\nw: 1\r\n",
		},
		{"a stripped literal block stays stripped", "v>t", "v: |-\n  t: [a]\n", "v: |-\n  t: [a, {k: v, e: w}]\n"},
		{"an absent string becomes a literal block", "v>t", "a: 1\n", "a: 1\nv: |\n  t:\n    - k: v\n      e: w\n"},
		{"a quoted string stays quoted", "v>t", "v: \"t: [a]\\n\"\n", "v: \"t: [a, {k: v, e: w}]\\n\"\n"},
		{
			"blocks within blocks are followed",
			"v>p>t", "v: |\n  p: |\n    t: [a]\n", "v: |\n  p: |\n    t: [a, {k: v, e: w}]\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Append(c.text, target(c.path), []*yamldoc.Node{value(t, "{k: v, e: w}")})
			if err != nil || got != c.want {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func TestSet(t *testing.T) {
	for _, c := range []struct{ name, path, value, text, want string }{
		{"a value is replaced and its comment stays", "a", "y1", "a:   x  # c\n", "a:   y1  # c\n"},
		{"single quotes stay", "a", "it's", "a: 'x'\n", "a: 'it''s'\n"},
		{"double quotes stay", "a", "z", "a: \"x\"\n", "a: \"z\"\n"},
		{"a boolean becomes a string", "a", `"true"`, "a: true\n", "a: \"true\"\n"},
		{"a string becomes a number", "a", "30", "a: \"30\"\n", "a: 30\n"},
		{"a scalar over several lines is replaced whole", "a", "z", "a: x\n  w\nb: 1\n", "a: z\nb: 1\n"},
		{"an omitted value in a flow map is filled", "a", "z", "{a, b: }\n", "{a: z, b: }\n"},
		{"a key is added with its parents", "a.b.c", "z", "a:\n  x: 1\n", "a:\n  x: 1\n  b:\n    c: z\n"},
		{"an alias is replaced, not its anchor", "b", "z", "a: &x v\nb: *x\n", "a: &x v\nb: z\n"},
		{"several lines make a literal block", "a", `"p\nq\n"`, "a: x # c\n", "a: | # c\n  p\n  q\n"},
		{
			"a literal block that would swallow a comment is quoted",
			"a", `"p\nq\n"`, "a: x\n   # c\n", "a: \"p\\nq\\n\"\n   # c\n",
		},
		{"the same value changes nothing", "a", "true", "a: yes\n", "a: yes\n"},
		{"a key is removed with its line", "b", "", "a: 1\nb:\n  c: 2\nd: 3\n", "a: 1\nd: 3\n"},
		{"the comment of a removed key stays", "b", "", "a: 1\nb: 2 # c\n", "a: 1\n# c\n"},
		{"the key after a dash is removed", "0.a", "", "- a: 1\n  b: 2\n", "- b: 2\n"},
		{"the only key leaves an empty map", "0.a", "", "- a: 1\n", "- {}\n"},
		{"the last line is removed and no newline appears", "b", "", "a: 1\nb: 2", "a: 1"},
		{"a key is removed from the middle of a flow map", "b", "", "{a: 1, b: 2, c: 3}", "{a: 1, c: 3}"},
		{"the last key of JSON takes a comma with it", "b", "", "{\n \"a\": 1,\n \"b\": 2\n}", "{\n \"a\": 1\n}"},
		{"removing an absent key changes nothing", "x.y", "", "a: 1\n", "a: 1\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Set(c.text, target(c.path), value(t, c.value))
			if err != nil || got != c.want {
				t.Errorf("got %q, %v\nwant %q", got, err, c.want)
			}
		})
	}
}

func TestOnlyTheChosenDocumentChanges(t *testing.T) {
	for text, want := range map[string]string{
		"# c\n---\na: 1\n---\na: 1\n...\n---\na: 1\n": "# c\n---\na: 1\n---\na: 2\n...\n---\na: 1\n",
		`{"a": 1} {"a": 1}`:                           `{"a": 1} {"a": 2}`,
	} {
		if got, err := Set(text, Target{1, target("a").Paths}, value(t, "2")); err != nil || got != want {
			t.Errorf("got %q, %v\nwant %q", got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, path, text, want string }{
		{"an anchor that others use is not edited", "a.t", "a: &x {t: [b]}\nc: *x\n", "anchor &x"},
		{"a scalar is not a list", "t", "t: x\n", "it is a string, not a list"},
		{"a list has no keys", "t.u", "t: [x]\n", `a list cannot hold the key "u"`},
		{"a missing item is not made up", "t.3.u", "t: [x]\n", "no item 3"},
		{"a map holds no text", "v>t", "v: {a: 1}\n", "not a string that holds YAML"},
		{"a string of several documents is ambiguous", "v>t", "v: |\n  a: 1\n  ---\n  b: 1\n", "more than one document"},
		{"broken YAML is left alone", "t", "t: [\n", "invalid YAML"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Append(c.text, target(c.path), []*yamldoc.Node{value(t, "z")})
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
	_, err := Set("a: &x {k: 1}\nb: {<<: *x}\n", target("b.k"), nil)
	if err == nil || !strings.Contains(err.Error(), "merge key") {
		t.Errorf("removing a merged key gave %v", err)
	}
}

func TestFlowQuotesWhatWouldBeMisread(t *testing.T) {
	for _, text := range []string{
		"true", "no", "Y", "null", "~", "", "1.10", "010", "0x1F", "1e3", "1_000",
		"12:30", "2001-01-01", "a: b", "a, b", "a #b", "*", "<<", "=", "-", " a",
	} {
		want := strconv.Quote(text)
		if got := Flow(stringNode(text)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	const plain = `{key: nvidia.com/gpu, t: a=b:NoSchedule, size: 2xlarge, seconds: 30, list: [값, true, null, {}]}`
	if got := Flow(value(t, plain)); got != plain {
		t.Errorf("got %s", got)
	}
}

func TestAPathMayLeadThroughANewItem(t *testing.T) {
	item := []*yamldoc.Node{{Kind: yamldoc.String, Text: "x"}}
	for text, want := range map[string]string{
		"values:\n  - a.yaml # Kept.\n": "values:\n  - a.yaml # Kept.\n  - list:\n      - x\n",
		"name: web\n":                   "name: web\nvalues:\n  - list:\n      - x\n",
	} {
		count := len(yamldoc.First(&yamldoc.File{Text: text}).Get("values").Items())
		at := Target{Paths: []yamldoc.Path{yamldoc.Keys("values").Index(count).Key("list")}}
		if got, err := Append(text, at, item); got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}
