package views

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// How much a view spells out before it counts the rest.
const (
	mostNodes     = 3
	mostWorkloads = 8
	mostRows      = 40
	// nameRoom is the width up to which the names of like nodes are listed.
	nameRoom = 32
)

// nameNodes lists as many names as fit in a table's first column, and at least one.
func nameNodes(nodes []*model.Node) string {
	names := mapped(nodes, func(node *model.Node) string {
		if node.Pool {
			return "pool " + node.Name
		}
		return node.Name
	})
	if all := Some(names, 2*mostNodes); len(all) <= nameRoom || len(names) == 1 {
		return all
	}
	// A cloud's names end in a long domain that tells nothing. An address is kept whole.
	example := names[0]
	if host, _, _ := strings.Cut(example, "."); strings.ContainsFunc(host, unicode.IsLetter) && !nodes[0].Pool {
		example = host
	}
	return fmt.Sprintf("%s and %d more", example, len(names)-1)
}

// nameWorkload gives a template's name as explain takes it.
func nameWorkload(t *model.Template) string {
	return strings.TrimSuffix(t.Object.Namespace+"/"+t.Object.Kind+"/"+t.Object.Name+"#"+t.Name, "#")
}

func amount(a admission.Amount) string { return string(a.Name) + " " + quantity(a) }

// quantity rounds a size such as a node's 16393256Ki to 15.6Gi.
func quantity(a admission.Amount) string {
	exact := a.Quantity()
	if isSize := a.Name == corev1.ResourceMemory || a.Name == corev1.ResourceEphemeralStorage; !isSize || len(exact) <= 6 {
		return exact
	}
	size := float64(a.Value)
	unit := ""
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti"} {
		if size >= 1024 {
			size = size / 1024
			unit = larger
		}
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + unit
}
