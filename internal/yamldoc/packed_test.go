package yamldoc

import (
	"reflect"
	"strings"
	"testing"
)

func TestAPackedDocumentGivesTheSameTree(t *testing.T) {
	const text = "first: 1\n---\nbase: &base {a: 1.5, b: 'yes', c: ~}\nlist: [*base, [], {}, 값]\ntext: |\n  two\n  lines\n"
	for _, document := range Split(&File{Name: "a.yaml", Text: text}) {
		want, _ := document.Parse()
		packed := document.Pack()
		got, err := packed.Parse()
		if err != nil || packed.Packed == "" || !reflect.DeepEqual(got.Value(), want.Value()) {
			t.Fatalf("got %v and %v, want %v", got.Value(), err, want.Value())
		}
		want.Walk(func(path Path, _, value *Node) bool {
			if other := got.At(path); other.Pos != value.Pos || other.Style != value.Style || other.Text != value.Text {
				t.Errorf("%s is %+v, want %+v", path, other, value)
			}
			return true
		})
	}
}

func TestBrokenAndExpandingDocumentsAreNotPacked(t *testing.T) {
	expanding := "a: &a [" + strings.Repeat("1, ", 50) + "]\nb: [" + strings.Repeat("*a, ", 50) + "]\n"
	for _, text := range []string{"a: [", expanding} {
		if packed := Split(&File{Text: text})[0].Pack(); packed.Packed != "" {
			t.Errorf("%q was packed", text)
		}
	}
}
