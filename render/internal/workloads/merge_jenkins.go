package workloads

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// mergeJenkinsAgent puts together the pod of an agent template of Jenkins' Kubernetes plugin. The raw YAML is the
// base, and the template's own settings go over it.
func mergeJenkinsAgent(b *templateBuilder) []*templateBuilder {
	agent := b.scope.base
	b.reader.noteRead(agent)
	chain := append(jenkinsParents(b), agent)
	var selector place
	for _, template := range chain {
		if own := template.child(nodeSelector); !own.value.IsEmpty() {
			selector = own
		}
		for _, raw := range append(template.child("yamls").items(), template.child("yaml")) {
			addJenkinsYAML(b, raw.value, agent.value.Get("yamlMergeStrategy").Str() == "merge")
		}
	}
	for pair := range strings.SplitSeq(selector.value.Str(), ",") {
		// The plugin skips what is not a key and a value.
		if key, value, _ := strings.Cut(strings.TrimSpace(pair), "="); key != "" && value != "" {
			b.spec.selectLabel(key, text(value, selector.value.Pos))
		}
	}
	for _, template := range chain {
		for _, container := range template.child(containers).items() {
			b.spec.setAmounts(container.value.Get("name").Str(), []amount{
				{"requests", "cpu", container.child("resourceRequestCpu")},
				{"requests", "memory", container.child("resourceRequestMemory")},
				{"limits", "cpu", container.child("resourceLimitCpu")},
				{"limits", "memory", container.child("resourceLimitMemory")},
			})
		}
	}
	return []*templateBuilder{b}
}

// jenkinsParents returns the templates of the same list that an agent names under inheritFrom.
func jenkinsParents(b *templateBuilder) []place {
	agent := b.scope.base
	names := strings.Fields(agent.value.Get("inheritFrom").Str())
	siblings := place{value: b.root().At(agent.parentPath()[len(b.scope.root.path):])}
	return slices.DeleteFunc(siblings.items(), func(sibling place) bool {
		return sibling.value == agent.value || !slices.Contains(names, sibling.value.Get("name").Str())
	})
}

// addJenkinsYAML takes a template's raw pod. It replaces the earlier ones, unless the agent asks to merge them.
func addJenkinsYAML(b *templateBuilder, raw *yamldoc.Node, merges bool) {
	documents, err := parseText(raw, false)
	if err != nil {
		b.addUncertainty("the agent's yaml cannot be parsed")
	}
	for _, pod := range documents {
		spec := place{key: pod.Content[0], value: pod}.child("spec")
		if !merges {
			b.spec.tree = nil
		}
		inherited := place{key: spec.key, value: b.spec.get(tolerations)}
		b.spec.remove(tolerations)
		b.spec.tree = mergeSpecs(b.spec.tree, spec.value)
		b.spec.join(tolerations, inherited)
	}
}
