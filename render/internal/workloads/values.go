package workloads

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// FromValues returns a template for each map with scheduling fields in the values of a release whose chart is not
// on disk. It skips a field that holds a template expression, or has a shape that only the chart knows.
func FromValues(release *model.Object, values *yamldoc.Node) []*model.Template {
	r := new(Table).newObjectReader(release, nil, nil)
	blocks := placementBlocks(values)
	var templates []*model.Template
	for _, block := range blocks {
		if b := r.fromBlock(block, blocks); b != nil {
			templates = append(templates, b.build())
		}
	}
	return templates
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
	b.addUncertainty("the chart is not on disk, so its defaults and its use of these values are unknown")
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
