package workloads

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// FromValues returns a template for each placement block in the values of a release whose chart is
// not on disk. A field that is a template or has a shape of the chart's own raises nothing.
func FromValues(release *model.Object, values *yamldoc.Node) []*model.Template {
	r := new(Table).newReading(release, nil, nil)
	blocks := placementBlocks(values)
	var templates []*model.Template
	for _, block := range blocks {
		if d := r.fromBlock(block, blocks); d != nil {
			templates = append(templates, d.finish())
		}
	}
	return templates
}

// placementBlocks finds the maps that hold a scheduling field, outside the parts that are switched off.
func placementBlocks(values *yamldoc.Node) []place {
	var blocks []place
	values.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		if key != nil && slices.Contains(coreFields, key.Text) || isSwitchedOff(value) {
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

// fromBlock returns nil if the block says nothing that can be judged.
func (r *reading) fromBlock(block place, blocks []place) *draft {
	d := r.newDraft(scope{r.root, block})
	// Whether the chart makes a Deployment or a hook of the block is unknown.
	d.Name = block.path.String()
	d.At = block.key
	d.Controller = model.Job
	for _, field := range placementFields {
		at := block.child(field)
		// Helm takes a null as the removal of a default.
		at.value = withoutNulls(at.value)
		if isStandard(field, at.value) {
			d.inherit(field, at)
		}
	}
	if !hasPlacement(d.spec) || !isStandard(tolerations, block.value.Get(tolerations)) {
		return nil
	}
	for _, other := range blocks {
		if slices.Equal(other.path, block.path) || !sharesWith(other.path, block.path) && !sharesWith(block.path, other.path) {
			continue
		}
		// A shared block is judged with its siblings' tolerations too, since they may be all its pods.
		if !isStandard(tolerations, other.value.Get(tolerations)) {
			return nil
		}
		d.join(tolerations, other.child(tolerations))
	}
	if at := block.child(resources); !at.value.IsEmpty() && isStandard(resources, at.value) {
		d.setResources("", at)
	}
	if path := pathTo(r.root.value, block.value.Content[0]); path != nil {
		d.setHome(tolerations, path[:len(path)-1].Key(tolerations))
	}
	d.addDoubt("the chart is not on disk, so its defaults and its use of these values are unknown")
	return d
}

// sharesWith reports whether the block at one path holds defaults for the block at another.
func sharesWith(shared, other yamldoc.Path) bool {
	i := slices.IndexFunc(shared, func(step yamldoc.Step) bool {
		key := strings.ToLower(step.Key)
		return key == "all" || key == "common" || strings.HasPrefix(key, "global") ||
			strings.HasSuffix(key, "defaults") || strings.HasPrefix(key, "default") && key != "defaultbackend"
	})
	return i >= 0 && other.HasPrefix(shared[:i])
}

// isStandard reports whether a value is absent or is just what the pod spec's field takes.
func isStandard(field string, value *yamldoc.Node) bool {
	if value.IsEmpty() {
		return true
	}
	var spec corev1.PodSpec
	standard := !holdsPlaceholder(value)
	decoder := yamldoc.Decoder{Unknown: func(reflect.Type, yamldoc.Path, *yamldoc.Node, *yamldoc.Node) { standard = false }}
	mismatches := decoder.Decode(put(nil, value, value, field), &spec)
	// Charts often fill in the rest of a spread constraint.
	isPartial := func(c corev1.TopologySpreadConstraint) bool {
		return c.MaxSkew == 0 || c.TopologyKey == "" || c.WhenUnsatisfiable == ""
	}
	return standard && len(mismatches) == 0 && !slices.ContainsFunc(spec.TopologySpreadConstraints, isPartial)
}
