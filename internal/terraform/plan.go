package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// ReadPlan returns the resources of the wanted types in the output of `terraform show -json`, which is a plan
// or a state. Those that a plan destroys come last.
func ReadPlan(root *yamldoc.Node, wanted func(resourceType string) bool) ([]Resource, error) {
	version := root.Get("format_version").Str()
	if !strings.HasPrefix(version, "0.") && !strings.HasPrefix(version, "1.") {
		return nil, root.Errorf("this schedlint reads format_version 1 of `terraform show -json`, not %q", version)
	}
	p := plan{wanted: wanted, changes: map[string]*yamldoc.Node{}}
	var deleted []Resource
	for _, n := range root.Get("resource_changes").Items() {
		if n.Get("deposed") != nil {
			continue
		}
		change := n.Get("change")
		p.changes[n.Get("address").Str()] = change
		if p.isWanted(n) && slices.Equal(change.Get("actions").Strings(), []string{"delete"}) {
			r := p.resource(n)
			r.Deleted = true
			deleted = append(deleted, r)
		}
	}
	module := cmp.Or(root.Get("planned_values"), root.Get("values")).Get("root_module")
	return append(p.resources(module, root.Get("configuration", "root_module")), deleted...), nil
}

type plan struct {
	wanted func(string) bool
	// changes are by address.
	changes map[string]*yamldoc.Node
}

func (p plan) isWanted(resource *yamldoc.Node) bool {
	return resource.Get("mode").Str() != "data" && p.wanted(resource.Get("type").Str())
}

// localAddress is a resource's address within its module, without the key of the instance.
func localAddress(resource *yamldoc.Node) string {
	return resource.Get("type").Str() + "." + resource.Get("name").Str()
}

func (p plan) resource(n *yamldoc.Node) Resource {
	r := Resource{Type: n.Get("type").Str(), Address: cmp.Or(n.Get("address").Str(), localAddress(n)), Declared: n.Pos}
	change := p.changes[r.Address]
	r.Before = planned{value: change.Get("before"), sensitive: change.Get("before_sensitive")}.decode(n.Pos)
	return r
}

// resources walks a module and the modules that it calls, in step with their configuration.
func (p plan) resources(module, configuration *yamldoc.Node) []Resource {
	written := map[string]*yamldoc.Node{}
	for _, n := range configuration.Get("resources").Items() {
		written[n.Get("address").Str()] = n.Get("expressions")
	}
	var resources []Resource
	for _, n := range module.Get("resources").Items() {
		if !p.isWanted(n) || n.Get("deposed_key") != nil {
			continue
		}
		r := p.resource(n)
		r.Value = planned{
			value:     n.Get("values"),
			unknown:   p.changes[r.Address].Get("after_unknown"),
			sensitive: n.Get("sensitive_values"),
			written:   written[localAddress(n)],
		}.decode(n.Pos)
		resources = append(resources, r)
	}
	for _, child := range module.Get("child_modules").Items() {
		call := strings.TrimPrefix(child.Get("address").Str(), module.Get("address").Str()+".")
		call, _, _ = strings.Cut(strings.TrimPrefix(call, "module."), "[")
		resources = append(resources, p.resources(child, configuration.Get("module_calls", call, "module"))...)
	}
	return resources
}

// A planned value is one in the output, with what the rest of the output says of it.
type planned struct {
	value *yamldoc.Node
	// unknown and sensitive have the shape of the value, with true where it is so.
	unknown, sensitive *yamldoc.Node
	// written is the value's expression in a plan's configuration.
	written *yamldoc.Node
}

func (p planned) at(path yamldoc.Path) planned {
	return planned{p.value.At(path), p.unknown.At(path), p.sensitive.At(path), p.written.At(path)}
}

// decode returns nil for an absent value. An unknown one has no place of its own, and takes its parent's.
func (p planned) decode(pos yamldoc.Pos) *Value {
	if p.value != nil {
		pos = p.value.Pos
	}
	switch {
	case p.sensitive.IsTrue() || p.unknown.IsTrue():
		return unknown(pos, "")
	case p.value.Is(yamldoc.List):
		list := emptyCollection(pos, listKind)
		for i := range p.value.Items() {
			list.items = append(list.items, p.at(yamldoc.Path{}.Index(i)).decode(pos))
		}
		return list.finish()
	case p.value.Is(yamldoc.Map), p.value == nil && p.unknown.Is(yamldoc.Map) && !p.unknown.IsEmpty():
		return p.decodeMap(pos)
	case p.value == nil:
		return nil
	}
	return scalar(pos, plainScalar(p.value))
}

func (p planned) decodeMap(pos yamldoc.Pos) *Value {
	object := emptyCollection(pos, mapKind)
	for _, names := range []*yamldoc.Node{p.value, p.unknown, p.sensitive} {
		for key := range names.Entries() {
			if object.entries[key.Text] != nil {
				continue
			}
			entry := p.at(yamldoc.Keys(key.Text))
			if p.isBlock() && entry.written == nil && entry.unknown.IsTrue() {
				// It is unknown only because the provider fills in its default.
				entry.unknown = nil
			}
			if v := entry.decode(pos); v != nil {
				object.entries[key.Text] = v
			}
		}
	}
	return object.finish()
}

// isBlock reports whether the configuration lists the arguments that are written, as it does not for an expression.
func (p planned) isBlock() bool {
	return p.written.Is(yamldoc.Map) && p.written.Get("references") == nil && p.written.Get("constant_value") == nil
}
