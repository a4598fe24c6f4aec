package inventory

import (
	"cmp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const terraformSource = "terraform"

// terraformImporter reads the output of `terraform show -json`. It also recognises a raw state file, in order
// to say what to give in its place.
var terraformImporter = importer{
	recognises: func(root *yamldoc.Node) bool {
		return root.Get("format_version") != nil || root.Get("terraform_version") != nil
	},
	readDocument: readTerraform,
}

// An attribute is a value in the output of `terraform show -json`, with what the rest of that output
// says of it.
type attribute struct {
	value *yamldoc.Node
	// unknown and sensitive have the shape of the value. They hold true for each part that is unknown or sensitive.
	unknown, sensitive *yamldoc.Node
	// written is the attribute's expression in a plan's configuration.
	written *yamldoc.Node
	// unset says that the configuration has the enclosing block, but not this attribute.
	unset bool
}

// A terraformResource is one instance of a managed resource.
type terraformResource struct {
	attribute
	kind, address string
	pos           yamldoc.Pos
}

func (a attribute) at(path yamldoc.Path) attribute {
	// A mark on a whole value applies to everything inside it.
	mark := func(n *yamldoc.Node) *yamldoc.Node {
		if n.IsTrue() {
			return n
		}
		return n.At(path)
	}
	written := a.written.At(path)
	return attribute{
		value:     a.value.At(path),
		unknown:   mark(a.unknown),
		sensitive: mark(a.sensitive),
		written:   written,
		unset:     a.written.Is(yamldoc.Map) && written == nil,
	}
}

func (a attribute) get(name string) attribute { return a.at(yamldoc.Keys(name)) }

// block returns a nested block of which there is at most one.
func (a attribute) block(name string) attribute { return a.at(yamldoc.Keys(name).Index(0)) }

func (a attribute) items() []attribute {
	var items []attribute
	for i := range a.value.Items() {
		items = append(items, a.at(yamldoc.Path{}.Index(i)))
	}
	return items
}

// hidden reports whether the value is known only after apply, or must not be shown. One that is unknown
// only because the provider fills in its default is not hidden.
func (a attribute) hidden() bool {
	knownAfterApply := a.unknown.IsTrue() && !a.unset
	return knownAfterApply || a.sensitive.IsTrue()
}

func (a attribute) text() string {
	if a.hidden() {
		return ""
	}
	return a.value.Str()
}

// choice returns the value, or the items of a list, as the values of a label. The fallback is for an attribute
// that has no value.
func (a attribute) choice(fallback ...string) model.LabelChoice {
	var values []string
	for _, item := range a.items() {
		values = append(values, item.text())
	}
	switch {
	case a.hidden():
		return anyValue
	case a.text() != "":
		return oneOf(a.text())
	case len(values) == 0:
		return oneOfOrAny(fallback...)
	}
	return oneOfOrAny(values...)
}

// visibleMap returns the entries of a map that are not hidden.
func (a attribute) visibleMap() map[string]string {
	entries := map[string]string{}
	for key := range a.value.Entries() {
		if entry := a.get(key.Text); !entry.hidden() {
			entries[key.Text] = entry.text()
		}
	}
	return entries
}

func (a attribute) count() int { return countOrUnbounded(a.text()) }

func readTerraform(l *loader, root *yamldoc.Node) {
	if root.Get("format_version") == nil {
		l.Fail(root, "this is a Terraform state file; give the output of `terraform show -json` instead")
		return
	}
	version := root.Get("format_version").Str()
	if !strings.HasPrefix(version, "0.") && !strings.HasPrefix(version, "1.") {
		l.Fail(root, "this schedlint reads format_version 1 of `terraform show -json`, not %q", version)
	}
	unknown := map[string]*yamldoc.Node{}
	for _, change := range root.Get("resource_changes").Items() {
		if change.Get("deposed") == nil {
			unknown[change.Get("address").Str()] = change.Get("change", "after_unknown")
		}
	}
	module := cmp.Or(root.Get("planned_values"), root.Get("values")).Get("root_module")
	resources := terraformResources(module, root.Get("configuration", "root_module"), unknown)
	before := len(l.nodes.all)
	readTerraformEKS(l, resources)
	readTerraformGKE(l, resources)
	readTerraformAKS(l, resources)
	if len(l.nodes.all) == before {
		l.notes.addToReports("%s holds no node pool of EKS, GKE or AKS", root.File.Name)
	}
}

// terraformResources walks a module and the modules that it calls, in step with their configuration.
func terraformResources(module, configuration *yamldoc.Node, unknown map[string]*yamldoc.Node) []terraformResource {
	written := map[string]*yamldoc.Node{}
	for _, n := range configuration.Get("resources").Items() {
		written[n.Get("address").Str()] = n.Get("expressions")
	}
	var resources []terraformResource
	for _, n := range module.Get("resources").Items() {
		if n.Get("mode").Str() == "data" || n.Get("deposed_key") != nil {
			continue
		}
		kind := n.Get("type").Str()
		address := n.Get("address").Str()
		local := kind + "." + n.Get("name").Str()
		values := attribute{
			value: n.Get("values"), unknown: unknown[address], sensitive: n.Get("sensitive_values"),
			written: written[local],
		}
		resources = append(resources, terraformResource{values, kind, cmp.Or(address, local), n.Pos})
	}
	for _, child := range module.Get("child_modules").Items() {
		call := strings.TrimPrefix(child.Get("address").Str(), module.Get("address").Str()+".")
		call = strings.TrimPrefix(call, "module.")
		call, _, _ = strings.Cut(call, "[")
		childConfiguration := configuration.Get("module_calls", call, "module")
		resources = append(resources, terraformResources(child, childConfiguration, unknown)...)
	}
	return resources
}

// terraformPool makes a pool with its labels. If the pool's name is not yet known, the resource's address is used.
func terraformPool(l *loader, resource terraformResource, name, labels attribute, maxNodes int) *model.Node {
	wanted := cmp.Or(name.text(), resource.address)
	if l.nodes.sourceOf(wanted) == terraformSource {
		l.notes.addToReports(
			"there are several pools named %s: if they belong to different clusters, keep one cluster's pools", wanted,
		)
		wanted = unusedName(wanted, l.nodes.hasName)
	}
	pool := newPool(wanted, resource.pos, maxNodes)
	if labels.hidden() {
		l.notes.addToReports("%s: its labels are sensitive or known only after apply, so it may have any", pool.Name)
		pool.LateLabels = append(pool.LateLabels, "*")
		return pool
	}
	for key := range labels.value.Entries() {
		l.readLabel(pool, key.Pos, key.Text, labels.get(key.Text).text())
	}
	for _, marks := range []*yamldoc.Node{labels.unknown, labels.sensitive} {
		for key, mark := range marks.Entries() {
			if mark.IsTrue() && l.validateKey(key.Text) == nil {
				setChoice(pool, key.Text, anyValue)
			}
		}
	}
	return pool
}

// terraformTaints adds the pool's taints. It leaves out a taint that is not fully known, since that cannot cause a
// false error.
func terraformTaints(l *loader, pool *model.Node, taints attribute) {
	incomplete := taints.hidden()
	for _, taint := range taints.items() {
		hasHiddenField := taint.get("key").hidden() || taint.get("value").hidden() || taint.get("effect").hidden()
		switch {
		case taint.hidden() || hasHiddenField:
			incomplete = true
		case taint.value.IsScalar():
			addTaints(pool, l.taintFromText(taint.value.Text, taint.value.Pos))
		case taint.value.Is(yamldoc.Map):
			addTaints(pool, l.taintFromMap(taint.value))
		}
	}
	if incomplete {
		l.notes.addToReports("%s: taints that are sensitive or known only after apply are left out", pool.Name)
	}
}
