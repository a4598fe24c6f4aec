package helmfile

import (
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// valuesPaths lists the places in a document where the release can be given values: its inline maps, the last
// one first, and then a new entry at the end of its list. It reports false if the document is not part of a state.
func (r *Release) valuesPaths(document *yamldoc.Node) ([]yamldoc.Path, bool) {
	if document == nil || document.File == nil || !slices.Contains(r.state.files, document.File.Name) {
		return nil, false
	}
	isAt := func(n *yamldoc.Node, pos yamldoc.Pos) bool {
		return n.File.Name == pos.File.Name && n.Line == pos.Line && n.Column == pos.Column
	}
	var inline, added []yamldoc.Path
	document.Walk(func(path yamldoc.Path, _, value *yamldoc.Node) bool {
		if !value.Is(yamldoc.Map) {
			return true
		}
		isOwnValues := func(entry *yamldoc.Node) bool { return isAt(value, entry.Pos) }
		if slices.ContainsFunc(r.spec.Get("values").Items(), isOwnValues) {
			inline = append(inline, slices.Clone(path))
			return false
		}
		if len(path) == 2 && path[0].Key == "releases" && isAt(value, r.Pos) {
			added = append(added, path.Key("values").Index(len(value.Get("values").Items())))
		}
		return true
	})
	slices.Reverse(inline)
	return append(inline, added...), true
}
