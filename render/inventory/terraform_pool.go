package inventory

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A declaredName is what a resource says of its pool's name: all of it, or the start of one that is generated.
type declaredName struct{ exact, prefix *terraform.Value }

func nameOf(pool *terraform.Value) declaredName {
	return declaredName{
		exact:  cmp.Or(pool.Get("node_group_name"), pool.Get("name")),
		prefix: cmp.Or(pool.Get("node_group_name_prefix"), pool.Get("name_prefix")),
	}
}

// short is the name without its generated suffix, or "" if it is unknown.
func (n declaredName) short() string {
	return cmp.Or(n.exact.Text(), strings.TrimRight(n.prefix.Text(), "-"))
}

// choice returns the values of the label that holds the name. A generated name is none of the short names in
// the cluster, which are the ones that a pod might select by mistake.
func (n declaredName) choice(all []declaredName) model.LabelChoice {
	if !n.exact.IsNull() || n.prefix.Text() == "" {
		return choiceFrom(n.exact)
	}
	choice := anyValue
	for _, other := range all {
		name := other.short()
		mayBeGenerated := len(name) > len(n.prefix.Text()) && strings.HasPrefix(name, n.prefix.Text())
		if name != "" && !mayBeGenerated {
			choice.Except = append(choice.Except, name)
		}
	}
	return choice
}

// choiceFrom returns a value, or the items of a list, as the values of a label. The fallback is for an argument
// that has no value.
func choiceFrom(v *terraform.Value, fallback ...string) model.LabelChoice {
	switch {
	case !v.Exact():
		return anyValue
	case v.Text() != "":
		return oneOf(v.Text())
	case len(v.Items()) == 0:
		return oneOfOrAny(fallback...)
	}
	return oneOfOrAny(textsOf(v)...)
}

// textsOf returns the items of a list, with "" for an unknown one.
func textsOf(list *terraform.Value) []string {
	var texts []string
	for _, item := range list.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// countFrom takes a zero as no bound if only a variable's default gives it, as that does not prove the pool empty.
func countFrom(v *terraform.Value) int {
	if v.IsDefault() && v.Text() == "0" {
		return model.Unbounded
	}
	return countOrUnbounded(v.Text())
}

func mayBeTrue(v *terraform.Value) bool { return v.IsTrue() || v.Unknown() }

// newTerraformPool names a pool after its resource if it has no known name.
func newTerraformPool(l *loader, r terraform.Resource, name string, maxNodes int) *model.Node {
	if name != "" && l.nodes.sourceOf(name) == terraformSource && r.Uncertainty.Cause == "" {
		l.notes.addToReports(
			"there are several pools named %s: if they belong to different clusters, pick one with `cluster`", name)
	}
	wanted := cmp.Or(name, r.Address)
	if l.nodes.sourceOf(wanted) == terraformSource {
		wanted = unusedName(wanted, l.nodes.hasName)
	}
	pool := newPool(wanted, r.Declared, maxNodes)
	applyUncertainty(l, pool, r)
	return pool
}

// applyUncertainty lets a pool stand for all the pools that a resource may make.
func applyUncertainty(l *loader, pool *model.Node, r terraform.Resource) {
	if r.Uncertainty.Cause != "" {
		pool.MaxNodes = model.Unbounded
		l.notes.addToReports("%s: the pool %s is taken to exist, with any number of nodes, because %s",
			r.Address, pool.Name, uncertaintyText(r.Uncertainty))
	}
}

func uncertaintyText(u terraform.Uncertainty) string {
	if u.ByDefault {
		return "only the default of " + u.Cause + " leaves it out; give that variable a value"
	}
	return "the set of pools depends on " + u.Cause
}

// becauseOf ends a note with what makes a value in source unknown.
func becauseOf(v *terraform.Value) string {
	if v.Cause() == "" {
		return ""
	}
	return " (unknown here: " + v.Cause() + ")"
}

func addTerraformLabels(l *loader, pool *model.Node, labels *terraform.Value) {
	for key, value := range labels.Entries() {
		switch {
		case value.Unknown() && l.validateKey(key) == nil:
			setChoice(pool, key, anyValue)
		case !value.Unknown() && !value.IsNull():
			l.readLabel(pool, value.Pos(), key, value.Text())
		}
	}
	addUncertainLabels(l, pool, labels)
}

// addUncertainLabels allows for the labels that a map may have beside its entries.
func addUncertainLabels(l *loader, pool *model.Node, labels *terraform.Value) {
	for _, key := range labels.PossibleNames() {
		if l.validateKey(key) == nil {
			setDefault(pool, key, model.LabelChoice{Any: true, Optional: true})
		}
	}
	if labels.Open() {
		l.notes.addToReports("%s: its labels are sensitive or known only after apply, so it may have any%s",
			pool.Name, becauseOf(labels))
		pool.LateLabels = append(pool.LateLabels, "*")
	}
}

// terraformTaints leaves out a taint that is not fully known, since that cannot cause a false error. A taint is
// placed where its key is written.
func terraformTaints(l *loader, owner string, list *terraform.Value) []model.Taint {
	var taints []model.Taint
	incomplete := !list.Exact()
	for _, taint := range list.Items() {
		key := taint.Get("key")
		switch {
		case key.Unknown(), taint.Get("value").Unknown(), taint.Get("effect").Unknown():
			incomplete = true
		case taint.IsMap():
			fields := taint.Node()
			fields.Pos = cmp.Or(key.Pos(), fields.Pos)
			taints = append(taints, l.taintFromMap(fields))
		case !taint.IsNull():
			taints = append(taints, l.taintFromText(taint.Text(), taint.Pos()))
		}
	}
	if incomplete {
		l.notes.addToReports("%s: taints that are sensitive or known only after apply are left out%s",
			owner, becauseOf(list))
	}
	return taints
}

// labelIf states a label as present or absent. It states nothing if the value that decides this is unknown.
func labelIf(pool *model.Node, key, value string, cause *terraform.Value, present bool) {
	switch {
	case cause.Unknown():
	case present:
		setLabel(pool, key, value)
	default:
		setDefault(pool, key, absent)
	}
}

// addOpenPool adds a pool that has no taint and may have any label, for nodes of which nothing is known.
func addOpenPool(l *loader, r terraform.Resource, reason string) {
	l.notes.addToReports("%s %s, so it counts as a pool that may have any label and no taint", r.Address, reason)
	l.addDefinition(newOpenPool(l, r.Address, r.Declared), terraformSource)
}

func newOpenPool(l *loader, name string, pos yamldoc.Pos) *model.Node {
	pool := newPool(unusedName(name, l.nodes.hasName), pos, model.Unbounded)
	setChoice(pool, corev1.LabelOSStable, anyValue)
	addCloudLabels(pool, []string{"*"})
	return pool
}

// allowWindows labels a pool whose image is Windows, and leaves the system open if the image is unknown.
func allowWindows(pool *model.Node, image *terraform.Value) {
	if isWindowsImage(image.Text()) {
		labelWindows(pool)
	} else if image.Unknown() {
		setDefault(pool, corev1.LabelOSStable, anyValue)
	}
}
