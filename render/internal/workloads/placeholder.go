package workloads

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// placeholder matches text that is replaced before it reaches a cluster: by envsubst, Flux, Kustomize, Tekton, a
// template engine, the Argo CD Vault plugin, SOPS or a person. No valid scheduling value matches it.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\$[{(A-Za-z_]|\{\{.*\}\}|\{%.*%\}|#\{.+\}|<[^<>]+>|^ENC\[`)
})

func isPlaceholder(n *yamldoc.Node) bool {
	return n.Is(yamldoc.String) && strings.ContainsAny(n.Text, "${<[") && placeholder().MatchString(n.Text)
}

func holdsPlaceholder(n *yamldoc.Node) bool {
	return n != nil && (isPlaceholder(n) || slices.ContainsFunc(n.Content, holdsPlaceholder))
}

func (b *templateBuilder) findPlaceholders() {
	for key, value := range b.spec.tree.Entries() {
		switch {
		case key.Text == containers || key.Text == initContainers:
			if isPlaceholder(value) || slices.ContainsFunc(value.Items(), containerHoldsPlaceholder) {
				b.notePlaceholders(yamldoc.Keys(key.Text), value, isSchedulingValue)
			}
		case key.Text == volumes && holdsPlaceholder(value):
			b.notePlaceholders(yamldoc.Keys(key.Text), value, isClaimValue)
		case isSchedulingField(key.Text) && holdsPlaceholder(value):
			b.notePlaceholders(yamldoc.Keys(key.Text), value, isSchedulingValue)
		}
	}
}

func containerHoldsPlaceholder(container *yamldoc.Node) bool {
	return isPlaceholder(container) ||
		holdsPlaceholder(container.Get(resources)) || holdsPlaceholder(container.Get("ports"))
}

// isClaimValue reports whether a path under volumes leads to a value that decides which volume a claim gets.
func isClaimValue(path yamldoc.Path) bool {
	if len(path) <= 3 {
		return false
	}
	inClaim := path[2].Key == "persistentVolumeClaim" || path[2].Key == "ephemeral"
	return inClaim && !slices.Contains(path, yamldoc.Step{Key: "metadata"})
}

// notePlaceholders records the placeholders in a tree whose paths matter. The prefix is the tree's own path.
func (b *templateBuilder) notePlaceholders(prefix yamldoc.Path, tree *yamldoc.Node, matters func(yamldoc.Path) bool) {
	tree.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		for _, n := range [...]*yamldoc.Node{key, value} {
			if isPlaceholder(n) && matters(prefix.Join(path)) {
				found := model.Placeholder{Path: prefix.Join(path), At: n}
				b.template.Placeholders = append(b.template.Placeholders, found)
			}
		}
		return true
	})
}
