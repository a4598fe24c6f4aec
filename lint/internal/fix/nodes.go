package fix

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

func scalar(text string) *yamldoc.Node { return yamldoc.FromValue(text, yamldoc.Pos{}) }

// An entry is one key of a map, with its value.
type entry struct {
	key   string
	value *yamldoc.Node
}

// mapOf builds a map whose keys keep their order.
func mapOf(entries ...entry) *yamldoc.Node {
	node := &yamldoc.Node{Kind: yamldoc.Map}
	for _, e := range entries {
		node = node.With(scalar(e.key), e.value)
	}
	return node
}

func listOf(items []*yamldoc.Node) *yamldoc.Node {
	return &yamldoc.Node{Kind: yamldoc.List, Content: items}
}

// tolerationNode leaves out the fields that are empty.
func tolerationNode(t corev1.Toleration) *yamldoc.Node {
	var entries []entry
	add := func(key, text string) {
		if text != "" {
			entries = append(entries, entry{key, scalar(text)})
		}
	}
	add("key", t.Key)
	add("operator", string(t.Operator))
	add("value", t.Value)
	add("effect", string(t.Effect))
	if t.TolerationSeconds != nil {
		entries = append(entries, entry{"tolerationSeconds", yamldoc.FromValue(*t.TolerationSeconds, yamldoc.Pos{})})
	}
	return mapOf(entries...)
}

func tolerationNodes(tolerations []corev1.Toleration) []*yamldoc.Node {
	var nodes []*yamldoc.Node
	for _, t := range tolerations {
		nodes = append(nodes, tolerationNode(t))
	}
	return nodes
}

// itemLines writes the items of a block list, one on each line.
func itemLines(indent int, items []*yamldoc.Node) []string {
	var lines []string
	for _, item := range items {
		lines = append(lines, strings.Repeat(" ", indent)+"- "+yamledit.Flow(item))
	}
	return lines
}
