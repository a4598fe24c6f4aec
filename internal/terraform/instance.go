package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An instance is one of the things that a resource, data or module block makes.
type instance struct {
	// scope has each or count.
	scope
	block       *hclsyntax.Block
	address     string
	pos         yamldoc.Pos
	key         *Value
	uncertainty Uncertainty
	// child is the module that an instance of a module block calls, once it is loaded.
	child *module
}

// An expansion is the instances of a block.
type expansion struct {
	// keys is a list for count and a map for for_each. It is nil for a block with neither.
	keys      *Value
	instances []*instance
	byKey     map[string]*instance
}

// expand gives a block whose instances cannot be listed one uncertain instance, which stands for them all.
func (m *module) expand(address string) *expansion {
	if known := m.expansions[address]; known != nil {
		return known
	}
	block := m.config.blocks[address]
	first := instance{scope: scope{module: m}, block: block, address: m.fullAddress(address)}
	first.pos = m.position(block.TypeRange)
	if m.caller != nil {
		first.uncertainty = m.caller.uncertainty
	}
	x := &expansion{keys: unknown(first.pos, "a cycle through "+first.address)}
	m.expansions[address] = x
	x.keys = first.instanceKeys()
	if x.keys == nil {
		x.instances = []*instance{&first}
		return x
	}
	members := x.keys.members()
	if uncertainty := x.keys.unlistedMembers(); uncertainty.Cause != "" {
		anything := unknown(first.pos, uncertainty.Cause)
		members = append(members, member{anything, anything, uncertainty})
	}
	m.instances += len(members)
	if m.instances > maxInstances {
		m.exceed(first.pos, "the number of instances", maxInstances)
		return x
	}
	x.byKey = map[string]*instance{}
	for _, each := range members {
		i := first.withKey(each)
		x.instances = append(x.instances, i)
		x.byKey[each.key.Text()] = i
	}
	return x
}

// unlistedMembers says why a collection may have members that it does not list.
func (v *Value) unlistedMembers() Uncertainty {
	switch {
	case v.Open():
		return Uncertainty{Cause: cmp.Or(v.cause, "an unknown value")}
	case v.defaulted != "" && v.length()+len(v.possible) == 0:
		return Uncertainty{Cause: v.defaulted, ByDefault: true}
	}
	return Uncertainty{}
}

func (i instance) instanceKeys() *Value {
	if count := i.attribute(i.block.Body, "count"); count != nil {
		n, err := strconv.Atoi(count.Text())
		if err != nil || n < 0 {
			return unknownFrom(i.pos, count)
		}
		if n > maxInstances {
			return i.exceed(i.pos, "the number of instances", maxInstances)
		}
		return newList(i.pos, slices.Repeat([]*Value{null(i.pos)}, n)...).from(count)
	}
	each := i.attribute(i.block.Body, "for_each")
	switch {
	case each == nil || each.IsMap():
		return each
	case each.IsList():
		return mapMembers(each, mapKind, i.pos, func(m member) (member, bool) {
			m.key = m.value
			return m, true
		})
	}
	return unknownFrom(i.pos, each)
}

func (i instance) withKey(m member) *instance {
	i.key = m.key
	i.uncertainty = cmp.Or(i.uncertainty, m.uncertainty)
	if i.block.Body.Attributes["count"] != nil {
		i.scope = i.with("count", newMap(i.pos, map[string]*Value{"index": m.key}))
	} else {
		i.scope = i.with("each", iterator(m))
	}
	switch {
	case m.key.isString():
		i.address += "[" + strconv.Quote(m.key.Text()) + "]"
	case !m.key.Unknown():
		i.address += "[" + m.key.Text() + "]"
	}
	return &i
}

func iterator(m member) *Value {
	return newMap(m.value.pos, map[string]*Value{"key": m.key, "value": m.value})
}

// blockReference evaluates a reference to a resource, a data source or a module call.
func (m *module) blockReference(address string, keys []*Value, pos yamldoc.Pos) *Value {
	if m.config.blocks[address] == nil {
		return unknown(pos, m.fullAddress(address))
	}
	x := m.expand(address)
	if x.keys == nil {
		return x.instances[0].reference(keys, pos)
	}
	if x.keys.Unknown() {
		return referenceTo(m.fullAddress(address), pos)
	}
	if len(keys) > 0 && keys[0].kind == scalarKind {
		if found := x.keys.index(keys[0], pos); found.failed {
			return found
		}
		if i := x.byKey[keys[0].Text()]; i != nil {
			return i.reference(keys[1:], pos)
		}
	}
	m.spend(pos, len(x.instances))
	all := mapMembers(x.keys, x.keys.kind, pos, func(each member) (member, bool) {
		i := x.byKey[each.key.Text()]
		if i != nil {
			each.value = i.reference(nil, pos)
		}
		return each, i != nil
	})
	return all.follow(keys, pos)
}

// referenceTo is a value that only a provider or a remote module can give.
func referenceTo(address string, pos yamldoc.Pos) *Value {
	v := unknown(pos, address)
	v.references = []string{address}
	return v
}

func (i *instance) reference(keys []*Value, pos yamldoc.Pos) *Value {
	if i.block.Type != "module" {
		return i.attributes(pos).follow(keys, pos)
	}
	child := i.called()
	switch {
	case child == nil || child.isStandIn:
		return referenceTo(i.address, pos)
	case len(keys) > 0 && keys[0].kind == scalarKind:
		return child.output(keys[0].Text(), pos).follow(keys[1:], pos)
	}
	return child.outputs(pos).follow(keys, pos)
}

// attributes is a resource as other expressions see it: the attributes that are written, and any others unknown.
func (i *instance) attributes(pos yamldoc.Pos) *Value {
	return i.once("the attributes of "+i.address, pos, func() *Value {
		self := referenceTo(i.address, pos)
		visible := emptyCollection(i.pos, mapKind)
		visible.openBy(self)
		visible.references = self.references
		for name, v := range i.arguments().Entries() {
			if i.block.Body.Attributes[name] != nil && !v.IsNull() {
				nearest := *v
				nearest.references = self.references
				visible.entries[name] = nearest.from(v)
			}
		}
		if i.block.Type == "data" {
			i.addDataResults(visible)
		}
		return visible.finish()
	})
}

// arguments is all that the block sets.
func (i *instance) arguments() *Value {
	return i.once("the arguments of "+i.address, i.pos, func() *Value {
		return i.body(i.block.Body, i.pos, metaArguments)
	})
}

var metaArguments = []string{
	"count", "for_each", "depends_on", "provider", "providers", "lifecycle", "provisioner", "connection",
}

// body evaluates a block into a map, in which the nested blocks of each type are a list, as in a plan.
func (s scope) body(body *hclsyntax.Body, pos yamldoc.Pos, skipped []string) *Value {
	entries := map[string]*Value{}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if !slices.Contains(skipped, name) {
			entries[name] = s.attribute(body, name)
		}
	}
	lists := map[string][]*Value{}
	for _, block := range body.Blocks {
		if name := blockType(block); !slices.Contains(skipped, name) {
			lists[name] = append(lists[name], s.nestedBlocks(block))
		}
	}
	for name, parts := range lists {
		entries[name] = call{s, parts[0].pos, parts}.concat()
	}
	return s.bounded(newMap(pos, entries))
}

// nestedBlocks returns the list of the blocks that one written block makes.
func (s scope) nestedBlocks(block *hclsyntax.Block) *Value {
	pos := s.position(block.TypeRange)
	if !s.spend(pos, 1) {
		return unknown(pos, "a limit")
	}
	if block.Type != "dynamic" {
		return newList(pos, s.body(block.Body, pos, nil))
	}
	source := cmp.Or(s.attribute(block.Body, "for_each"), unknown(pos, ""))
	if !source.isCollection() || len(block.Body.Blocks) != 1 {
		return unknownFrom(pos, source)
	}
	name := blockType(block)
	if attribute := block.Body.Attributes["iterator"]; attribute != nil {
		name = hcl.ExprAsKeyword(attribute.Expr)
	}
	return mapMembers(source, listKind, pos, func(m member) (member, bool) {
		m.value = s.with(name, iterator(m)).body(block.Body.Blocks[0].Body, pos, nil)
		return m, s.spend(pos, 1)
	})
}

// A Block is a nested block that may stand for several.
type Block struct {
	*Value
	Uncertainty Uncertainty
}

// PossibleBlocks returns the nested blocks of a type with those that may exist. An unknown block stands for
// those that cannot be listed.
func (v *Value) PossibleBlocks(name string) []Block {
	list := v.Blocks(name)
	if list.IsNull() {
		return nil
	}
	var blocks []Block
	for _, m := range list.members() {
		blocks = append(blocks, Block{m.value, m.uncertainty})
	}
	if uncertainty := list.unlistedMembers(); uncertainty.Cause != "" {
		blocks = append(blocks, Block{unknown(list.pos, uncertainty.Cause), uncertainty})
	}
	return blocks
}
