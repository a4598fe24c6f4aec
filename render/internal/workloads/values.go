package workloads

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const chartIsAbsent = "the chart is not on disk, so its defaults and its use of these values are unknown"

// FromValues returns the templates in the values of a release whose chart is not on disk: those that the table
// describes, and one for each other map with scheduling fields. In such a map, it skips a field that holds a template
// expression, or has a shape that only the chart knows.
func (t *Table) FromValues(release *model.Object, values *yamldoc.Node) []*model.Template {
	r := t.newObjectReader(release, nil, nil)
	blocks := placementBlocks(values)
	var others []*templateBuilder
	for _, block := range blocks {
		if b := r.fromBlock(block, blocks); b != nil {
			others = append(others, b)
		}
	}
	described, ignored := t.describedInValues(release, values)
	others, renamed := takeNames(described, others)
	makeNamesUnique(described, renamed)
	others = slices.DeleteFunc(others, func(b *templateBuilder) bool {
		hasSameName := func(other *templateBuilder) bool { return other.template.Name == b.template.Name }
		return slices.ContainsFunc(described, hasSameName) || slices.ContainsFunc(ignored, b.scope.base.path.HasPrefix)
	})
	var templates []*model.Template
	for _, b := range slices.Concat(others, described) {
		b.addUncertainty(chartIsAbsent)
		templates = append(templates, b.build())
	}
	return templates
}

// describedInValues applies the entries that have valuesKeys. It does so at any depth, because a chart may be
// another's dependency. It also returns the paths of those entries' ignoredFields.
func (t *Table) describedInValues(
	release *model.Object, values *yamldoc.Node,
) (builders []*templateBuilder, ignored []yamldoc.Path) {
	entries := t.entriesWithoutGroup()
	values.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		if !value.Is(yamldoc.Map) || value.IsEmpty() || isSwitchedOff(value) {
			return false
		}
		for _, e := range entries {
			if !hasAnyKey(value, e.valuesKeys) {
				continue
			}
			root := place{slices.Clone(path), cmp.Or(key, value.Content[0]), value}
			found, _ := t.newObjectReader(release, e, nil).applyEntry(root)
			for _, b := range found {
				b.template.Name = strings.Trim(path.String()+"."+b.template.Name, ".")
			}
			builders = append(builders, found...)
			ignored = append(ignored, pathsOf(root, e.ignoredFields)...)
		}
		return true
	})
	return builders, ignored
}

// placementBlocks finds the maps that hold a scheduling field, outside the parts that are switched off.
func placementBlocks(values *yamldoc.Node) []place {
	var blocks []place
	values.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		isCoreField := key != nil && slices.Contains(coreFields, key.Text)
		if isCoreField || isSwitchedOff(value) {
			return false
		}
		if hasPlacement(value) {
			if key == nil {
				key = value.Content[0]
			}
			blocks = append(blocks, place{slices.Clone(path), key, value})
		}
		return true
	})
	return blocks
}

func isSwitchedOff(n *yamldoc.Node) bool {
	enabled := n.Get("enabled")
	return enabled.Is(yamldoc.Bool) && !enabled.IsTrue()
}

// fromBlock makes a template from one such map. It returns nil if the map holds nothing that can be checked.
func (r *objectReader) fromBlock(block place, blocks []place) *templateBuilder {
	b := r.newBuilder(scope{r.root, block})
	b.template.Name = block.path.String()
	b.template.At = block.key
	// The block may be for a hook as well as a Deployment. As a Job, its pods are not required to fit together.
	b.template.Controller = model.Job
	for _, field := range placementFields {
		at := block.child(field)
		// Helm takes a null as the removal of a default.
		at.value = withoutNulls(at.value)
		if fitsPodSpec(field, at.value) {
			b.spec.inherit(field, at)
		}
	}
	if !hasPlacement(b.spec.tree) || !fitsPodSpec(tolerations, block.value.Get(tolerations)) {
		return nil
	}
	for _, other := range blocks {
		related := holdsDefaultsFor(other.path, block.path) || holdsDefaultsFor(block.path, other.path)
		if !related || slices.Equal(other.path, block.path) {
			continue
		}
		// A block may get the tolerations of its defaults. A block of defaults gets those of the blocks that
		// use it, because they may describe all of its pods.
		if !fitsPodSpec(tolerations, other.value.Get(tolerations)) {
			return nil
		}
		b.spec.join(tolerations, other.child(tolerations))
	}
	if at := block.child(resources); !at.value.IsEmpty() && fitsPodSpec(resources, at.value) {
		b.spec.setResources("", at)
	}
	if path := pathTo(r.root.value, block.value.Content[0]); path != nil {
		b.location.setPath(tolerations, path[:len(path)-1].Key(tolerations))
	}
	return b
}

// holdsDefaultsFor reports whether the block at one path holds defaults for the block at another.
func holdsDefaultsFor(defaults, other yamldoc.Path) bool {
	i := slices.IndexFunc(defaults, isDefaultsKey)
	return i >= 0 && other.HasPrefix(defaults[:i])
}

// isDefaultsKey knows the names under which charts keep the settings that their components share.
func isDefaultsKey(step yamldoc.Step) bool {
	key := strings.ToLower(step.Key)
	if key == "defaultbackend" {
		// This is a component of ingress controllers.
		return false
	}
	return key == "all" || key == "common" ||
		strings.HasPrefix(key, "global") || strings.HasPrefix(key, "default") || strings.HasSuffix(key, "defaults")
}

// fitsPodSpec reports whether a value is empty, or is exactly what that field of a pod spec takes.
func fitsPodSpec(field string, value *yamldoc.Node) bool {
	if value.IsEmpty() {
		return true
	}
	if holdsPlaceholder(value) {
		return false
	}
	var spec corev1.PodSpec
	hasUnknownKey := false
	decoder := yamldoc.Decoder{Unknown: func(reflect.Type, yamldoc.Path, *yamldoc.Node, *yamldoc.Node) {
		hasUnknownKey = true
	}}
	mismatches := decoder.Decode(put(nil, value, value, field), &spec)
	// Charts often fill in the rest of a spread constraint.
	isPartial := func(c corev1.TopologySpreadConstraint) bool {
		return c.MaxSkew == 0 || c.TopologyKey == "" || c.WhenUnsatisfiable == ""
	}
	return !hasUnknownKey && len(mismatches) == 0 && !slices.ContainsFunc(spec.TopologySpreadConstraints, isPartial)
}
