package workloads

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeGitLabRunner reads the settings of a runner's Kubernetes executor that are not written as in a pod.
func mergeGitLabRunner(b *templateBuilder) []*templateBuilder {
	executor := b.scope.base
	b.reader.noteRead(executor)
	for _, at := range executor.child("node_tolerations").entries() {
		b.spec.join(tolerations, place{key: at.key, value: list(at.key.Pos, gitLabToleration(at))})
	}
	if at := executor.child(affinity); !at.value.IsEmpty() {
		b.spec.set(affinity, at.key, withCamelCaseKeys(at.value))
	}
	for _, container := range []struct{ name, prefix string }{{"build", ""}, {"helper", "helper_"}} {
		b.spec.setAmounts(container.name, []amount{
			{"requests", "cpu", executor.child(container.prefix + "cpu_request")},
			{"requests", "memory", executor.child(container.prefix + "memory_request")},
			{"limits", "cpu", executor.child(container.prefix + "cpu_limit")},
			{"limits", "memory", executor.child(container.prefix + "memory_limit")},
		})
	}
	return []*templateBuilder{b}
}

// gitLabToleration reads an entry whose key is "key" or "key=value", and whose value is the effect.
func gitLabToleration(at place) *yamldoc.Node {
	key, value, hasValue := strings.Cut(at.key.Text, "=")
	toleration := map[string]any{"key": key, "operator": string(corev1.TolerationOpExists), "effect": at.value.Str()}
	if hasValue {
		toleration["operator"] = string(corev1.TolerationOpEqual)
		toleration["value"] = value
	}
	return yamldoc.FromValue(toleration, at.key.Pos)
}

// withCamelCaseKeys turns keys such as node_affinity into nodeAffinity, except those that are labels.
func withCamelCaseKeys(n *yamldoc.Node) *yamldoc.Node {
	converted := *n
	converted.Content = nil
	for _, item := range n.Items() {
		converted.Content = append(converted.Content, withCamelCaseKeys(item))
	}
	for key, value := range n.Entries() {
		if key.Text != "match_labels" {
			value = withCamelCaseKeys(value)
		}
		converted.Content = append(converted.Content, text(camelCase(key.Text), key.Pos), value)
	}
	return &converted
}

func camelCase(snake string) string {
	words := strings.Split(snake, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}
