// Package yamledit changes one value in a YAML or JSON text and leaves the rest as it was typed:
// comments, order, indentation, quoting and line ends. Every edit is read back, and is refused unless
// it changes the meaning in just the way that was asked for.
package yamledit

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Target is the place of a value in a text.
type Target struct {
	// Document indexes yamldoc.Split. In a text with no document, document 0 is created.
	Document int
	// Paths lead to the value. Each but the last leads to a string that holds one YAML document, and
	// the next goes on inside it.
	Paths []yamldoc.Path
}

// Append adds items to the list at the target, and creates the list and the maps above it if they are
// missing. An index just past the end of a list adds a map to that list.
// A list that comes through an alias or a merge key is written out in place, old items first.
func Append(text string, at Target, items []*yamldoc.Node) (string, error) {
	return edit(text, at, func(old *yamldoc.Node) (*yamldoc.Node, error) {
		if !old.IsNull() && old.Kind != yamldoc.List {
			return nil, fmt.Errorf("it is %s, not a list", old.Kind)
		}
		if len(items) == 0 {
			return old, nil
		}
		return &yamldoc.Node{Kind: yamldoc.List, Content: slices.Concat(old.Items(), items)}, nil
	})
}

// Set gives the key at the target a value, and creates the key and the maps above it if they are
// missing. A nil value removes the key. It does not overwrite a list or map that holds anything.
func Set(text string, at Target, value *yamldoc.Node) (string, error) {
	if len(at.Paths) > 0 {
		if last := at.Paths[len(at.Paths)-1]; len(last) == 0 || last[len(last)-1].IsIndex {
			return "", errors.New("only the value of a map key can be set")
		}
	}
	return edit(text, at, func(old *yamldoc.Node) (*yamldoc.Node, error) {
		if value != nil && old != nil && len(old.Content) > 0 {
			return nil, fmt.Errorf("it is %s, not a single value", old.Kind)
		}
		return value, nil
	})
}

// A change gives the new value for the old. Nil is an absent value.
type change func(old *yamldoc.Node) (*yamldoc.Node, error)

func edit(text string, at Target, apply change) (string, error) {
	if len(at.Paths) == 0 {
		return "", errors.New("no path to edit")
	}
	if len(at.Paths) > 1 {
		apply = within(at.Paths[1:], apply)
	}
	edited, err := editDocument(text, at.Document, at.Paths[0], apply)
	if err != nil {
		name := at.Paths[0].String()
		if name == "" {
			name = "the document"
		}
		return "", fmt.Errorf("cannot edit %s: %w", name, err)
	}
	return edited, nil
}

// within turns a change to the YAML inside a string into a change to the string.
func within(paths []yamldoc.Path, apply change) change {
	return func(old *yamldoc.Node) (*yamldoc.Node, error) {
		if !old.IsNull() && old.Kind != yamldoc.String {
			return nil, fmt.Errorf("it is %s, not a string that holds YAML", old.Kind)
		}
		if len(split(old.Str())) > 1 {
			return nil, errors.New("it holds more than one document")
		}
		edited, err := edit(old.Str(), Target{Paths: paths}, apply)
		if err != nil || edited == old.Str() {
			return old, err
		}
		return &yamldoc.Node{Kind: yamldoc.String, Text: edited}, nil
	}
}

func split(text string) []yamldoc.Document { return yamldoc.Split(&yamldoc.File{Text: text}) }

func editDocument(text string, index int, path yamldoc.Path, apply change) (string, error) {
	documents := split(text)
	if index < 0 || index >= max(len(documents), 1) {
		return "", fmt.Errorf("there is no document %d", index+1)
	}
	document := yamldoc.Document{Text: text}
	var old *yamldoc.Node
	if len(documents) > 0 {
		var err error
		document = documents[index]
		old, err = document.Parse()
		if err != nil {
			return "", err
		}
	}
	path, apply = throughNewItem(old, path, apply)
	want, err := changed(old, path, apply)
	if err != nil || want == old || old != nil && same(old, want) {
		return text, err
	}
	source, err := newSource(document.Text, old != nil)
	if err != nil {
		return "", err
	}
	// A literal block can swallow the indented comment below it, or need a last newline that is not there.
	for _, literals := range []bool{true, false} {
		e := &editor{source: source, newline: newlineOf(document.Text, text), literals: literals}
		if err := e.rewrite(path, old, want); err != nil {
			return "", err
		}
		result := e.result()
		edited := text[:document.Offset] + result + text[document.Offset+len(document.Text):]
		if holds(edited, max(len(documents), 1), index, want) && (!source.json || json.Valid([]byte(result))) {
			return edited, nil
		}
	}
	if anchor := source.root.anchorOn(path); anchor != "" {
		return "", fmt.Errorf("it is part of the anchor &%s, whose other users would change too", anchor)
	}
	return "", errors.New("it is written in a way that cannot be edited without changing something else")
}

// throughNewItem lets a path lead through the item just past the end of a list. It returns the path of that list,
// and the change that appends the item. Any other path and change are returned as they are.
func throughNewItem(root *yamldoc.Node, path yamldoc.Path, apply change) (yamldoc.Path, change) {
	for i, step := range path[:max(0, len(path)-1)] {
		list := root.At(path[:i])
		isList := list.IsNull() || list.Is(yamldoc.List)
		if !step.IsIndex || !isList || step.Index != len(list.Items()) {
			continue
		}
		return path[:i], func(old *yamldoc.Node) (*yamldoc.Node, error) {
			item, err := changed(nil, path[i+1:], apply)
			if item == nil {
				return old, err
			}
			return &yamldoc.Node{Kind: yamldoc.List, Content: append(slices.Clone(old.Items()), item)}, nil
		}
	}
	return path, apply
}

// changed returns the tree with the change made, or the tree itself if there is nothing to change.
func changed(n *yamldoc.Node, path yamldoc.Path, apply change) (*yamldoc.Node, error) {
	if len(path) == 0 {
		return apply(n)
	}
	step := path[0]
	switch {
	case step.IsIndex && (step.Index < 0 || step.Index >= len(n.Items())):
		return nil, fmt.Errorf("there is no item %d", step.Index)
	case !step.IsIndex && !n.IsNull() && n.Kind != yamldoc.Map:
		return nil, fmt.Errorf("%s cannot hold the key %q", n.Kind, step.Key)
	}
	old := n.At(path[:1])
	value, err := changed(old, path[1:], apply)
	if err != nil || value == old {
		return n, err
	}
	key, _ := n.Entry(step.Key)
	if !step.IsIndex && (key == nil || value == nil) {
		return n.With(stringNode(step.Key), value), nil
	}
	at := step.Index
	if !step.IsIndex {
		at = keyIndex(n, step.Key) + 1
	}
	result := &yamldoc.Node{Kind: n.Kind, Content: slices.Clone(n.Content)}
	result.Content[at] = value
	return result, nil
}

func keyIndex(n *yamldoc.Node, name string) int {
	i := 0
	for n.Content[i].Text != name {
		i += 2
	}
	return i
}

func stringNode(text string) *yamldoc.Node { return &yamldoc.Node{Kind: yamldoc.String, Text: text} }

func same(a, b *yamldoc.Node) bool { return reflect.DeepEqual(a.Value(), b.Value()) }

// holds reports whether the text still has its number of documents, and one of them means what is wanted.
func holds(text string, count, index int, want *yamldoc.Node) bool {
	documents := split(text)
	if len(documents) != count {
		return false
	}
	got, err := documents[index].Parse()
	return err == nil && same(got, want)
}
