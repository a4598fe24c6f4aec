package trace

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A renderedValue is a value to trace, with the address at which a trial's output has it.
type renderedValue struct {
	// template is the index of the pod template, or -1 in a finding about a chart.
	template int
	// tree is an index into the result of treesOf, and path leads from that tree to the value.
	tree int
	path yamldoc.Path

	key string
	// text is "" if only the key can be traced, or if the value is an empty string.
	text          string
	isEmptyString bool
	// anySource says that several files may write the key, and that any one of them will do.
	anySource bool

	finding *Finding
	cause   cause
	// source is the mark that came through, once there is one.
	source *mark
	// pastBudget says that there is no source because the budget was spent.
	pastBudget bool
}

// treesOf lists the trees into which a finding may point: its object, its pod spec, and the charts' values.
func treesOf(target *model.Target, templateIndex int) []*yamldoc.Node {
	trees := []*yamldoc.Node{nil, nil}
	if templateIndex >= 0 {
		template := target.AllTemplates()[templateIndex]
		trees = []*yamldoc.Node{template.Object.Root(), template.Tree()}
	}
	for _, chart := range target.Charts {
		trees = append(trees, chart.Values...)
	}
	return trees
}

// locate finds the address of a key or value. It returns nil if no tree holds the node.
func locate(runner *trial.Runner, template *model.Template, node *yamldoc.Node) *renderedValue {
	// A tree may have been parsed again, so pointers cannot be compared.
	isNode := func(n *yamldoc.Node) bool {
		return n != nil && n.Pos == node.Pos && n.Kind == node.Kind && n.Text == node.Text
	}
	templateIndex := runner.Index(template)
	for treeIndex, tree := range treesOf(runner.Target, templateIndex) {
		var found *renderedValue
		tree.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
			switch {
			case found != nil:
			case isNode(key):
				found = entryAt(path, key, value)
				found.anySource = node == template.At || !value.IsScalar()
			case isNode(value):
				found = firstScalarIn(path, key, value)
			}
			return found == nil
		})
		if found != nil {
			found.template = templateIndex
			found.tree = treeIndex
			return found
		}
	}
	return nil
}

func entryAt(path yamldoc.Path, key, value *yamldoc.Node) *renderedValue {
	isEmptyString := value.Is(yamldoc.String) && value.Text == ""
	return &renderedValue{path: slices.Clone(path), key: key.Str(), isEmptyString: isEmptyString}
}

// firstScalarIn returns the value itself if it is a scalar. A list or map is traced by its first scalar.
func firstScalarIn(path yamldoc.Path, key, value *yamldoc.Node) *renderedValue {
	found := entryAt(path, key, value)
	value.Walk(func(below yamldoc.Path, innerKey, inner *yamldoc.Node) bool {
		if found.text == "" && inner.Str() != "" {
			found.path = path.Join(below)
			found.text = inner.Text
			if len(below) > 0 {
				found.key = innerKey.Str()
			}
		}
		return found.text == ""
	})
	return found
}

// spellings lists the ways in which the key or the value may be written in an input.
func (v *renderedValue) spellings(role role) []string {
	switch {
	case role == asKey && v.key != "":
		return []string{v.key}
	case role == asValue && v.isEmptyString:
		return []string{`""`, `''`}
	case role == asValue && v.text != "":
		return []string{v.text}
	}
	return nil
}

// treeIn returns the tree of a trial's output that holds the value, or nil if the value is gone.
func (v *renderedValue) treeIn(rendered *model.Target) *yamldoc.Node {
	trees := treesOf(rendered, v.template)
	if v.tree >= len(trees) || trees[v.tree].At(v.path) == nil {
		return nil
	}
	return trees[v.tree]
}

// marksIn returns the marks that a trial's tree shows at the value's address. Marks of other words do not count.
func (v *renderedValue) marksIn(tree *yamldoc.Node, marksByID map[int]mark, role role) []mark {
	word := v.text
	texts := []string{tree.At(v.path).Str()}
	if role == asKey {
		word = v.key
		texts = nil
		parent := tree.At(v.path[:max(0, len(v.path)-1)])
		for key := range parent.Entries() {
			texts = append(texts, key.Text)
		}
	}
	var shown []mark
	for _, text := range texts {
		id, isMarked := trial.MarkerIn(text)
		m, isKnown := marksByID[id]
		if isMarked && isKnown && strings.Trim(m.word(), quotes) == word {
			shown = append(shown, m)
		}
	}
	return shown
}
