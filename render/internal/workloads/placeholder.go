package workloads

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// placeholder matches what envsubst, Flux, Kustomize, Tekton, template engines, the Argo CD Vault
// plugin and SOPS replace, and what a person is meant to. No valid scheduling value looks like it.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\$[{(A-Za-z_]|\{\{.*\}\}|\{%.*%\}|#\{.+\}|<[^<>]+>|^ENC\[`)
})

func isPlaceholder(n *yamldoc.Node) bool {
	return n.Is(yamldoc.String) && strings.ContainsAny(n.Text, "${<[") && placeholder().MatchString(n.Text)
}

func holdsPlaceholder(n *yamldoc.Node) bool {
	return n != nil && (isPlaceholder(n) || slices.ContainsFunc(n.Content, holdsPlaceholder))
}

func (d *draft) findPlaceholders() {
	for key, value := range d.spec.Entries() {
		switch {
		case key.Text == containers || key.Text == initContainers:
			if isPlaceholder(value) || slices.ContainsFunc(value.Items(), containerHoldsPlaceholder) {
				d.notePlaceholders(yamldoc.Keys(key.Text), value, isSchedulingValue)
			}
		case key.Text == volumes && holdsPlaceholder(value):
			d.notePlaceholders(yamldoc.Keys(key.Text), value, isClaimValue)
		case isSchedulingField(key.Text) && holdsPlaceholder(value):
			d.notePlaceholders(yamldoc.Keys(key.Text), value, isSchedulingValue)
		}
	}
}

func containerHoldsPlaceholder(container *yamldoc.Node) bool {
	return isPlaceholder(container) || holdsPlaceholder(container.Get(resources)) || holdsPlaceholder(container.Get("ports"))
}

// isClaimValue reports whether a path under volumes leads to what chooses a claim's volume.
func isClaimValue(path yamldoc.Path) bool {
	return len(path) > 3 && (path[2].Key == "persistentVolumeClaim" || path[2].Key == "ephemeral") &&
		!slices.Contains(path, yamldoc.Step{Key: "metadata"})
}

func (d *draft) notePlaceholders(prefix yamldoc.Path, tree *yamldoc.Node, matters func(yamldoc.Path) bool) {
	tree.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		for _, n := range [...]*yamldoc.Node{key, value} {
			if isPlaceholder(n) && matters(prefix.Join(path)) {
				d.Placeholders = append(d.Placeholders, model.Placeholder{Path: prefix.Join(path), At: n})
			}
		}
		return true
	})
}
