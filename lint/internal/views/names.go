package views

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// These limit how many items a view lists before it only counts the rest.
const (
	maxNodeNames     = 3
	maxWorkloadNames = 8
	maxStepRows      = 40
	// maxNamesWidth is the widest list of node names that the first column of a table shows.
	maxNamesWidth = 32
)

// targetName tells apart the targets that a helmfile has for its environments.
func targetName(target, environment string) string {
	if environment == "" || environment == "default" {
		return target
	}
	return target + " (" + environment + ")"
}

// nameNodes lists as many names as fit in a table's first column, and at least one.
func nameNodes(nodes []*model.Node) string {
	names := formatEach(nodes, func(node *model.Node) string {
		if node.Pool {
			return "pool " + node.Name
		}
		return node.Name
	})
	all := spelling.ShortList(names, 2*maxNodeNames)
	if len(all) <= maxNamesWidth || len(names) == 1 {
		return all
	}
	// In a cloud, node names end in the same long domain, which is dropped. An IP address is kept whole.
	example := names[0]
	host, _, _ := strings.Cut(example, ".")
	isHostname := !nodes[0].Pool && strings.ContainsFunc(host, unicode.IsLetter)
	if isHostname {
		example = host
	}
	return fmt.Sprintf("%s and %d more", example, len(names)-1)
}

// nameWorkload gives a pod template's name in the form that ParseWorkload reads.
func nameWorkload(t *model.Template) string { return typedName(report.WorkloadOf(t)) }

func typedName(w report.Workload) string {
	return strings.TrimSuffix(w.Namespace+"/"+w.Kind+"/"+w.Name+"#"+w.Template, "#")
}

func amount(a admission.Amount) string { return string(a.Name) + " " + quantity(a) }

// quantity rounds a size such as a node's 16393256Ki to 15.6Gi.
func quantity(a admission.Amount) string {
	exact := a.Quantity()
	isSize := a.Name == corev1.ResourceMemory || a.Name == corev1.ResourceEphemeralStorage
	isShort := len(exact) <= len("1024Mi")
	if !isSize || isShort {
		return exact
	}
	size := float64(a.Value)
	unit := ""
	for _, larger := range []string{"Ki", "Mi", "Gi", "Ti"} {
		if size >= 1024 {
			size /= 1024
			unit = larger
		}
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + unit
}
