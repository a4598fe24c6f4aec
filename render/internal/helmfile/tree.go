package helmfile

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// parseYAML12 reads a document as helmfile does.
func parseYAML12(document yamldoc.Document) (*yamldoc.Node, error) {
	root, err := document.ParseStrict()
	if err != nil {
		return nil, err
	}
	return asYAML12(root), nil
}

// asYAML12 turns words such as yes and off, which only YAML 1.1 takes for booleans, into strings.
func asYAML12(tree *yamldoc.Node) *yamldoc.Node {
	return mapScalars(tree, func(scalar *yamldoc.Node) *yamldoc.Node {
		word := strings.ToLower(scalar.Text)
		if scalar.Kind != yamldoc.Bool || word == "true" || word == "false" {
			return scalar
		}
		return &yamldoc.Node{Pos: scalar.Pos, Kind: yamldoc.String, Text: scalar.Text}
	})
}

// mapScalars returns a tree in which each scalar, keys included, is replaced by what change returns for it.
func mapScalars(tree *yamldoc.Node, change func(*yamldoc.Node) *yamldoc.Node) *yamldoc.Node {
	if tree.IsNull() {
		return tree
	}
	if tree.IsScalar() {
		return change(tree)
	}
	changed := *tree
	changed.Content = make([]*yamldoc.Node, len(tree.Content))
	for i, child := range tree.Content {
		changed.Content[i] = mapScalars(child, change)
	}
	if slices.Equal(changed.Content, tree.Content) {
		return tree
	}
	return &changed
}

// withText returns a string at the scalar's position, or the scalar itself if it has that text.
func withText(scalar *yamldoc.Node, text string) *yamldoc.Node {
	if scalar.Text == text {
		return scalar
	}
	return &yamldoc.Node{Pos: scalar.Pos, Kind: yamldoc.String, Text: text}
}

// joinLists returns the items of both lists. The first may be absent.
func joinLists(first, second *yamldoc.Node) *yamldoc.Node {
	return &yamldoc.Node{Pos: second.Pos, Kind: yamldoc.List, Content: slices.Concat(first.Items(), second.Items())}
}

// templateValue converts a tree to what templates work on. Unlike Helm, helmfile keeps whole numbers as integers.
func templateValue(tree *yamldoc.Node) any {
	switch {
	case tree.Is(yamldoc.Map):
		return templateMap(tree)
	case tree.Is(yamldoc.List):
		items := make([]any, len(tree.Content))
		for i, item := range tree.Content {
			items[i] = templateValue(item)
		}
		return items
	case tree.Is(yamldoc.Int):
		if whole, ok := tree.Integer(); ok {
			return int(whole)
		}
	}
	return tree.Value()
}

func templateMap(tree *yamldoc.Node) map[string]any {
	entries := map[string]any{}
	for key, value := range tree.Entries() {
		entries[key.Text] = templateValue(value)
	}
	return entries
}

// toYAML prints a value as helmfile does: indented by two spaces, and with a line end after it.
func toYAML(value any) (string, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return text.String(), err
}

// parseText parses YAML that was made from the named file.
func parseText(name, text string) (*yamldoc.Node, error) {
	documents := yamldoc.Split(&yamldoc.File{Name: name, Text: text, Rendered: true})
	if len(documents) == 0 {
		return nil, nil
	}
	return parseYAML12(documents[0])
}
