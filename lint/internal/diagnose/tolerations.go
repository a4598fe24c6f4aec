package diagnose

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

func scalar(text string) *yamldoc.Node { return yamldoc.FromValue(text, yamldoc.Pos{}) }

// mapOf builds a map whose keys keep their order, without those whose value is nil.
type mapOf []struct {
	key   string
	value *yamldoc.Node
}

func (entries mapOf) node() *yamldoc.Node {
	n := &yamldoc.Node{Kind: yamldoc.Map}
	for _, entry := range entries {
		n = n.With(scalar(entry.key), entry.value)
	}
	return n
}

func listOf(items []*yamldoc.Node) *yamldoc.Node {
	return &yamldoc.Node{Kind: yamldoc.List, Content: items}
}

var tolerationFields = []string{"key", "operator", "value", "effect", "tolerationSeconds"}

func tolerationNode(t corev1.Toleration) *yamldoc.Node {
	var n *yamldoc.Node
	for i, text := range []string{t.Key, string(t.Operator), t.Value, string(t.Effect)} {
		if text != "" {
			n = n.With(scalar(tolerationFields[i]), scalar(text))
		}
	}
	if t.TolerationSeconds != nil {
		n = n.With(scalar("tolerationSeconds"), yamldoc.FromValue(*t.TolerationSeconds, yamldoc.Pos{}))
	}
	return n
}

func tolerationNodes(tolerations []corev1.Toleration) []*yamldoc.Node {
	var nodes []*yamldoc.Node
	for _, t := range tolerations {
		nodes = append(nodes, tolerationNode(t))
	}
	return nodes
}

// asText writes a list as the text of a YAML document.
func asText(items []*yamldoc.Node) string { return strings.Join(itemLines(0, items), "\n") + "\n" }

// gained lists the tolerations that the pod must have and lacks.
func (c Case) gained() []corev1.Toleration {
	var all []corev1.Toleration
	for _, i := range slices.Sorted(maps.Keys(c.Tolerations.Repair)) {
		all = append(all, c.Tolerations.Repair[i])
	}
	return append(all, c.Tolerations.Add...)
}

// cured is a list of tolerations as it should be: near misses repaired, and the rest of the cure added.
func (c Case) cured(list []corev1.Toleration) []corev1.Toleration {
	list = slices.Clone(list)
	for _, i := range slices.Sorted(maps.Keys(c.Tolerations.Repair)) {
		if at := slices.IndexFunc(list, func(t corev1.Toleration) bool { return reflect.DeepEqual(t, c.Template.Spec.Tolerations[i]) }); at >= 0 {
			list[at] = c.Tolerations.Repair[i]
		} else {
			list = append(list, c.Tolerations.Repair[i])
		}
	}
	return append(list, c.Tolerations.Add...)
}

// A place is a value in a file, which need not exist yet.
type place struct {
	file string
	yamledit.Target
	// node is what stands there now.
	node *yamldoc.Node
}

func (p place) below(path yamldoc.Path) place {
	last := len(p.Paths) - 1
	p.Paths = append(slices.Clone(p.Paths[:last]), p.Paths[last].Join(path))
	p.node = p.node.At(path)
	return p
}

// inside is the YAML that the string at the place holds.
func (p place) inside() (place, bool) {
	roots, err := p.node.Embedded()
	if err != nil || len(roots) != 1 {
		return place{}, false
	}
	p.Paths = append(slices.Clone(p.Paths), nil)
	p.node = roots[0]
	return p, true
}

// documents lists the places that are a file's documents.
func (d *Doctor) documents(name string) []place {
	file, err := d.files.Text(name)
	if err != nil {
		return nil
	}
	var all []place
	for i, document := range yamldoc.Split(file) {
		if document.IsCRD() {
			continue
		}
		if root, err := document.Parse(); err == nil {
			all = append(all, place{file.Name, yamledit.Target{Document: i, Paths: []yamldoc.Path{nil}}, root})
		}
	}
	return all
}

// holds reports whether a position lies within the lines of the place.
func (p place) holds(pos yamldoc.Pos) bool {
	if p.node == nil || pos.File == nil || pos.File.Name != p.file {
		return false
	}
	last := p.node.Line
	p.node.Walk(func(_ yamldoc.Path, _, value *yamldoc.Node) bool {
		last = max(last, value.LastLine())
		return true
	})
	return p.node.Line <= pos.Line && pos.Line <= last
}

// cureList edits the list at a place. Where it has to write a new list, that starts with the entries
// to carry along, since lists replace each other.
func (c Case) cureList(at place, carry []corev1.Toleration) Fix {
	return Fix{File: at.file, Apply: func(text string) (string, error) {
		var old []corev1.Toleration
		if at.node.IsEmpty() {
			return yamledit.Append(text, at.Target, tolerationNodes(c.cured(carry)))
		} else if err := at.node.Decode(&old); err != nil {
			return "", err
		}
		wanted := c.cured(old)
		for i := range old {
			var err error
			text, err = repair(text, at.below(yamldoc.Path{}.Index(i)), old[i], wanted[i])
			if err != nil {
				return "", err
			}
		}
		if len(wanted) == len(old) {
			return text, nil
		}
		return yamledit.Append(text, at.Target, tolerationNodes(wanted[len(old):]))
	}}
}

// repair changes just the fields in which two tolerations differ.
func repair(text string, at place, from, to corev1.Toleration) (string, error) {
	if from.Operator == "" && to.Operator == corev1.TolerationOpEqual {
		to.Operator = ""
	}
	old := tolerationNode(from)
	wanted := tolerationNode(to)
	for _, field := range tolerationFields {
		if old.Get(field).Str() == wanted.Get(field).Str() {
			continue
		}
		var err error
		text, err = yamledit.Set(text, at.below(yamldoc.Keys(field)).Target, wanted.Get(field))
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

// inManifest cures a pod that stands in a file as it is. Carrying is for one that inherits its tolerations.
func (d *Doctor) inManifest(c Case, carrying bool) Fix {
	object := c.Template.Object
	index := slices.IndexFunc(yamldoc.Split(object.Document.File), func(other yamldoc.Document) bool { return other.Offset == object.Document.Offset })
	at := place{object.Document.File.Name, yamledit.Target{Document: index, Paths: []yamldoc.Path{object.Within}}, object.Root()}
	var carry []corev1.Toleration
	if carrying {
		carry = c.Template.Spec.Tolerations
	}
	fix := c.cureList(at.below(c.Template.TolerationsPath), carry)
	fix.Plain = true
	return fix
}
