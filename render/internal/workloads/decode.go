package workloads

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A decodedText is a string of an object, with the format in which it is parsed.
type decodedText struct {
	text   *yamldoc.Node
	isTOML bool
}

// decodesFirst reports whether the layout's `at` lies inside the decoded text, and not the text inside `at`.
func (l *layout) decodesFirst() bool { return l.at == nil || l.at.relative }

// decodedScopes returns the scopes of a layout that has `decode`. In the root of each, the parsed text stands in
// place of the string, so that a path leads through it as through any other map.
func (r *objectReader) decodedScopes(l *layout, root place) []scope {
	outer := []place{root}
	if !l.decodesFirst() {
		outer = l.bases(root)
	}
	var scopes []scope
	for _, base := range outer {
		s := scope{root, base}
		if !l.condition.outsideText().holds(s) {
			continue
		}
		for _, at := range s.nonEmpty(l.decode) {
			for _, document := range r.documentsAt(l, at) {
				scopes = append(scopes, l.scopesInDocument(root, at, document)...)
			}
		}
	}
	return scopes
}

func (l *layout) scopesInDocument(root, at place, document *yamldoc.Node) []scope {
	root.value = replaceAt(root.value, at.path[len(root.path):], document)
	// A finding must not point at the string's own line, which may hold all of the text.
	whole := scope{root, place{at.path, document.Content[0], document}}
	if l.at == nil || !l.decodesFirst() {
		return []scope{whole}
	}
	var scopes []scope
	for _, base := range whole.all(l.at) {
		scopes = append(scopes, scope{root, base})
	}
	return scopes
}

// documentsAt returns the maps and lists that a string holds.
func (r *objectReader) documentsAt(l *layout, at place) []*yamldoc.Node {
	key := decodedText{at.value, l.isTOML}
	text := r.textAt(at)
	if !l.declared {
		// Declared layouts come first, and win over the built-in ones for a text that they read.
		isTaken := r.entry.declared && r.readsFieldAt(at.path)
		if isTaken || !l.mayApplyTo(text.Text) {
			return nil
		}
	}
	if documents, done := r.decoded[key]; done {
		return documents
	}
	documents, err := parseText(text, l.isTOML)
	if err != nil && l.declared && !l.decode.repeats() {
		// The parser's own message is left out, because it may quote the text.
		predicate := fmt.Sprintf("has text at %s that cannot be parsed", at.path)
		r.reportUnchecked(at.key, predicate, "correct the text, or `decode` and `format` under `kinds`")
	}
	if r.decoded == nil {
		r.decoded = map[decodedText][]*yamldoc.Node{}
	}
	r.decoded[key] = documents
	return documents
}

// textAt returns the string at a place. That of a Secret is copied without its style, so that its lines are not
// traced to the file and shown.
func (r *objectReader) textAt(at place) *yamldoc.Node {
	if !r.object.Is("", "Secret") {
		return at.value
	}
	if !at.path.HasPrefix(yamldoc.Keys("data")) {
		return text(at.value.Text, at.value.Pos)
	}
	plain, _ := base64.StdEncoding.DecodeString(at.value.Text) // An encrypted value gives no text, and so no pod.
	return text(string(plain), at.value.Pos)
}

// mayApplyTo reports whether a text names all the keys that the layout needs to find in it. Most strings of
// ConfigMaps do not, and are never parsed.
func (l *layout) mayApplyTo(text string) bool {
	needed := []*pattern{l.at}
	for _, wanted := range l.condition.when {
		needed = append(needed, wanted.path)
	}
	isAbsent := func(step string) bool { return !isWildcard(step) && !strings.Contains(text, step) }
	return !slices.ContainsFunc(needed, func(p *pattern) bool {
		return p != nil && p.relative && slices.ContainsFunc(p.steps, isAbsent)
	})
}

// parseText returns the documents of a string that are maps or lists with something in them.
func parseText(text *yamldoc.Node, isTOML bool) ([]*yamldoc.Node, error) {
	parse := (*yamldoc.Node).Embedded
	if isTOML {
		parse = parseTOML
	}
	documents, err := parse(text)
	return slices.DeleteFunc(documents, func(n *yamldoc.Node) bool { return n == nil || len(n.Content) == 0 }), err
}

// parseTOML gives every value the position of the string, because the parser keeps none.
func parseTOML(text *yamldoc.Node) ([]*yamldoc.Node, error) {
	var table map[string]any
	if _, err := toml.Decode(text.Text, &table); err != nil {
		return nil, err
	}
	// JSON reduces the parser's types to those that a tree can hold.
	encoded, err := json.Marshal(table)
	if err != nil {
		return nil, err
	}
	var value any
	if err := json.Unmarshal(encoded, &value); err != nil {
		return nil, err
	}
	pos := text.Pos
	if text.Style != yamldoc.Literal {
		// The line holds all of the text, which may include a token.
		pos = yamldoc.Pos{File: text.File}
	}
	return []*yamldoc.Node{yamldoc.FromValue(value, pos)}, nil
}

// replaceAt returns a copy of a tree with another value at a path that the tree has.
func replaceAt(tree *yamldoc.Node, path yamldoc.Path, value *yamldoc.Node) *yamldoc.Node {
	if len(path) == 0 {
		return value
	}
	step := path[0]
	if !step.IsIndex {
		key, inner := tree.Entry(step.Key)
		return tree.With(key, replaceAt(inner, path[1:], value))
	}
	items := slices.Clone(tree.Content)
	items[step.Index] = replaceAt(items[step.Index], path[1:], value)
	return list(tree.Pos, items...)
}
