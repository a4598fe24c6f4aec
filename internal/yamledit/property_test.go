package yamledit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A typist writes a random document in a random style.
type typist struct {
	t        *rapid.T
	indent   int
	comments int
}

func (p *typist) pick(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(p.t, "choice")
}
func (p *typist) upTo(most int) int { return rapid.IntRange(0, most).Draw(p.t, "number") }

func (p *typist) comment() string {
	if p.upTo(3) < 3 {
		return p.pick("", "", " ")
	}
	p.comments++
	return fmt.Sprintf(" # note%d: [주석]", p.comments)
}

func (p *typist) scalar() string {
	return p.pick("x", "1", "no", "null", "값", "two words", "'it''s #'", `"a\"]"`, `""`, "!!str 1", "*shared", "[]", "{}")
}

func (p *typist) flow(depth, column int) string {
	if depth == 0 || p.upTo(2) == 0 {
		return p.scalar()
	}
	isMap := p.upTo(1) == 1
	spread := p.upTo(1) == 1
	gap := func() string {
		if spread {
			return p.comment() + "\n" + pad(column+2)
		}
		return p.pick("", " ")
	}
	text := gap()
	for i := range 1 + p.upTo(2) {
		if i > 0 {
			text += "," + gap()
		}
		if isMap {
			text += string(rune('a'+i)) + ": "
		}
		text += p.flow(depth-1, column+2)
	}
	text += p.pick("", ",") + gap()
	if isMap {
		return "{" + text + "}"
	}
	return "[" + text + "]"
}

func (p *typist) blockMap(depth, column int) string {
	text := ""
	if p.upTo(7) == 7 {
		text = pad(column) + "<<: *shared\n"
	}
	for i := range 1 + p.upTo(2) {
		key := fmt.Sprintf(p.pick("%c", "%c", `"%c"`), 'a'+i)
		text += pad(column) + key + ":" + p.blockValue(depth-1, column) + p.pick("", "", "\n")
	}
	return text
}

func (p *typist) blockValue(depth, column int) string {
	switch kind := p.upTo(6); {
	case kind == 0:
		return p.comment() + "\n"
	case kind == 1:
		return " " + p.pick("|", "|-", "|+", ">") + p.comment() + "\n" + pad(column+p.indent) + "k: v\n"
	case kind == 2 || depth <= 0:
		return " " + p.flow(depth, column) + p.comment() + "\n"
	case kind <= 4:
		return p.comment() + "\n" + p.blockMap(depth, column+p.indent)
	}
	text := p.comment() + "\n"
	column += p.indent * p.upTo(1)
	for range 1 + p.upTo(1) {
		if p.upTo(1) == 0 {
			text += pad(column) + "- " + p.flow(depth-1, column) + p.comment() + "\n"
		} else {
			text += pad(column) + "-" + p.blockMap(depth, column+p.indent)[column+1:]
		}
	}
	return text
}

func (p *typist) document() string {
	text := p.pick("", "---\n", "# head\n\n") + "shared: &shared {a: [1], s: 2}\n" + p.blockMap(3, 0)
	if p.upTo(5) == 5 {
		data, err := json.MarshalIndent(meaning(p.t, text), "", p.pick("  ", "\t", ""))
		if err != nil {
			p.t.Fatal(err)
		}
		text = string(data) + "\n"
	}
	if p.upTo(3) == 3 {
		text = strings.TrimRight(text, "\n")
	}
	return strings.ReplaceAll(text, "\n", p.pick("\n", "\r\n"))
}

// meaning reads a text with kubectl's library, which shares no code with the editor's own check.
func meaning(t *rapid.T, text string) any {
	var root any
	if err := kubeyaml.Unmarshal([]byte(text), &root); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return root
}

// put sets a value in decoded data.
func put(data any, path yamldoc.Path, value func(old any) any) any {
	if len(path) == 0 {
		return value(data)
	}
	if list, ok := data.([]any); ok {
		list[path[0].Index] = put(list[path[0].Index], path[1:], value)
		return list
	}
	entries, ok := data.(map[string]any)
	if !ok {
		entries = map[string]any{}
	}
	entries[path[0].Key] = put(entries[path[0].Key], path[1:], value)
	return entries
}

// pickPath chooses a value that fits, or a new key in a map.
func pickPath(t *rapid.T, text string, fits func(path yamldoc.Path, n *yamldoc.Node) bool) yamldoc.Path {
	roots, err := yamldoc.ParseAll(&yamldoc.File{Text: text})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	var paths []yamldoc.Path
	roots[0].Walk(func(path yamldoc.Path, _, n *yamldoc.Node) bool {
		if path.HasPrefix(yamldoc.Keys("shared")) {
			return false
		}
		if fits(path, n) {
			paths = append(paths, slices.Clone(path))
		}
		if n.IsNull() || n.Is(yamldoc.Map) {
			paths = append(paths, path.Key("new"), path.Key("new", "deeper"))
		}
		return true
	})
	return rapid.SampledFrom(paths).Draw(t, "path")
}

var notePattern = regexp.MustCompile(`# note\d+`)

func checkEdit(t *rapid.T, before, after string, err error, want any) {
	switch {
	case err != nil:
		t.Fatalf("%v in\n%s", err, before)
	case !reflect.DeepEqual(meaning(t, after), want):
		t.Fatalf("the meaning is wrong:\n%s\nbecame\n%s", before, after)
	case !slices.Equal(notePattern.FindAllString(before, -1), notePattern.FindAllString(after, -1)):
		t.Fatalf("comments changed:\n%s\nbecame\n%s", before, after)
	case strings.Contains(before, "\r") && strings.Count(after, "\r\n") != strings.Count(after, "\n"):
		t.Fatalf("line ends are mixed: %q", after)
	case json.Valid([]byte(before)) && !json.Valid([]byte(after)):
		t.Fatalf("it is no longer JSON:\n%s", after)
	}
	rest := strings.Split(strings.ReplaceAll(after, "\r", ""), "\n")
	changedLines := 0
	for line := range strings.SplitSeq(strings.ReplaceAll(before, "\r", ""), "\n") {
		if i := slices.Index(rest, line); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		} else if line != "" {
			changedLines++
		}
	}
	if changedLines > 3 {
		t.Fatalf("%d lines changed:\n%s\nbecame\n%s", changedLines, before, after)
	}
}

func isKey(path yamldoc.Path) bool { return len(path) > 0 && !path[len(path)-1].IsIndex }

func TestAppendChangesOnlyTheListInAnyStyle(t *testing.T) {
	item := value(t, `{key: gpu, value: "true", text: "a\nb\n"}`)
	rapid.Check(t, func(t *rapid.T) {
		text := (&typist{t: t, indent: rapid.IntRange(2, 4).Draw(t, "indent")}).document()
		path := pickPath(t, text, func(_ yamldoc.Path, n *yamldoc.Node) bool { return n.IsNull() || n.Is(yamldoc.List) })
		edited, err := Append(text, Target{Paths: []yamldoc.Path{path}}, []*yamldoc.Node{item})
		checkEdit(t, text, edited, err, put(meaning(t, text), path, func(old any) any {
			list, _ := old.([]any)
			return append(list, item.Value())
		}))
	})
}

func TestSetChangesOnlyTheValueAndRemovingUndoesAddingInAnyStyle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := (&typist{t: t, indent: rapid.IntRange(2, 4).Draw(t, "indent")}).document()
		path := pickPath(t, text, func(path yamldoc.Path, n *yamldoc.Node) bool { return isKey(path) && len(n.Content) == 0 })
		at := Target{Paths: []yamldoc.Path{path}}
		word := rapid.SampledFrom([]string{"ssd", "on", "it's", "", "k: w\n"}).Draw(t, "word")
		edited, err := Set(text, at, stringNode(word))
		want := put(meaning(t, text), path, func(any) any { return word })
		checkEdit(t, text, edited, err, want)
		if key := path[len(path)-1].Key; key == "new" {
			removed, err := Set(edited, at, nil)
			checkEdit(t, text, removed, err, put(want, path[:len(path)-1], func(parent any) any {
				entries, _ := parent.(map[string]any)
				delete(entries, key)
				return entries
			}))
		}
	})
}

// FuzzEdit holds that any text is either refused or edited as asked, and that nothing panics.
func FuzzEdit(f *testing.F) {
	for _, text := range []string{
		"a:\n  b: [] # c\n", "a: &x\n- {b: 1}\nb: *x\n", "a: |+\n  b: [1,\n   2]\n\n",
		"{\"a\": {\"b\": [\n1\n]}}", "? a\n: !!map {b, c: 'd'}\r\n",
		"a:\n  <<: {b: [x: y]}\n", "# c",
	} {
		for _, path := range []string{"a.b", "a>b", "a.0.b", "b"} {
			f.Add(text, path, "word")
		}
	}
	f.Fuzz(func(t *testing.T, text, path, word string) {
		at := target(path)
		if edited, err := Append(text, at, []*yamldoc.Node{stringNode(word)}); err == nil {
			if items := lookUp(t, edited, at).Items(); len(items) == 0 || items[len(items)-1].Text != word {
				t.Errorf("Append gave %q", edited)
			}
		}
		if edited, err := Set(text, at, stringNode(word)); err == nil && lookUp(t, edited, at).Str() != word {
			t.Errorf("Set gave %q", edited)
		}
		if edited, err := Set(text, at, nil); err == nil && lookUp(t, edited, at) != nil {
			t.Errorf("removing gave %q", edited)
		}
	})
}

func lookUp(t *testing.T, text string, at Target) *yamldoc.Node {
	t.Helper()
	n := stringNode(text)
	for _, path := range at.Paths {
		documents := split(n.Str())
		if len(documents) == 0 {
			return nil
		}
		root, err := documents[0].Parse()
		if err != nil {
			t.Fatalf("%v in %q", err, text)
		}
		n = root.At(path)
	}
	return n
}
