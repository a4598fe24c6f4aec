// Package inventory reads the nodes, pools and facts of one cluster, from schedlint's own format or from
// the files that already declare them.
package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Load makes one inventory of all the documents of all the files, with every default applied.
func Load(sources []*yamldoc.File) (*model.Inventory, error) {
	l, err := load(sources)
	if err != nil {
		return nil, err
	}
	return l.inventory, nil
}

// A loader gathers one inventory.
type loader struct {
	reader
	inventory *model.Inventory
	// documents and objects are those of every file, for the sources that refer to one another.
	documents []document
	objects   []*model.Object
	// resources are those among them that went into the inventory's Resources.
	resources []*model.Object
	names     map[string]namedNode
	// settings holds the single-valued keys of the native format, by path, as first stated.
	settings map[string]*yamldoc.Node
	// What the sources imply counts only where the native format states nothing.
	impliedProvider  model.Provider
	impliedVersion   minorVersion
	statedLateLabels bool
	// Whether EKS Auto Mode's built-in pools exist is either stated or inferred from such a NodePool.
	statedBuiltInPools   bool
	defaultNodeClassUser *model.Node
	// defined are the nodes that were read from another tool's definition.
	defined []*model.Node
	notes   []string
}

type namedNode struct {
	node   *model.Node
	source string
}

// A document is a parsed document and the objects that it holds, if any.
type document struct {
	root    *yamldoc.Node
	objects []*model.Object
}

func load(sources []*yamldoc.File) (*loader, error) {
	if len(sources) == 0 {
		return nil, errors.New("no inventory file was given")
	}
	l := &loader{inventory: &model.Inventory{}, names: map[string]namedNode{}, settings: map[string]*yamldoc.Node{}}
	for _, file := range sources {
		parsed, err := parse(file)
		if err != nil {
			return nil, err
		}
		l.documents = append(l.documents, parsed...)
	}
	for _, d := range l.documents {
		l.objects = append(l.objects, d.objects...)
	}
	for _, d := range l.documents {
		l.readDocument(d)
		if l.err != nil {
			return nil, l.err
		}
	}
	l.assumeBuiltInPools()
	if l.err != nil {
		return nil, l.err
	}
	if len(l.inventory.Nodes) == 0 {
		return nil, l.noNodes(sources)
	}
	l.applyDefaults()
	return l, nil
}

// parse is strict for objects too: two dumps joined without "---" would otherwise lose the first.
func parse(file *yamldoc.File) ([]document, error) {
	if strings.Contains(file.Text, `"format_version"`) {
		// Terraform's output is often one line, secrets and all. Its positions get a file with no text to quote.
		file = &yamldoc.File{Name: file.Name, Text: file.Text}
		defer func() { file.Text = "" }()
	}
	var documents []document
	for _, text := range yamldoc.Split(file) {
		root, err := text.ParseStrict()
		if err != nil {
			return nil, err
		}
		if !root.IsNull() {
			documents = append(documents, document{root, model.Objects(text, root, "default")})
		}
	}
	if len(documents) == 0 {
		return nil, yamldoc.Pos{File: file}.Errorf("the file is empty; an inventory needs at least one node or pool")
	}
	return documents, nil
}

func (l *loader) noNodes(sources []*yamldoc.File) error {
	var names []string
	for _, file := range sources {
		names = append(names, file.Name)
	}
	causes := append([]string{"the inventory has no node or pool, and needs at least one"}, l.notes...)
	return fmt.Errorf("%s: %s", strings.Join(names, ", "), strings.Join(causes, "; "))
}

// add takes a node whose defaults are applied. Two tools may each have a pool of one name, and a pool's
// name decides no verdict, so such a pool is renamed. Any other repeated name is refused.
func (l *loader) add(node *model.Node, source string) {
	if first, taken := l.names[node.Name]; taken {
		switch {
		case first.source == source || !node.Pool && !first.node.Pool:
			l.failAt(node.Pos, "the name %q is given twice; the first is at %s", node.Name, first.node.Pos)
		case node.Pool:
			l.register(node, node.Name+"-"+source, source)
		default:
			l.register(first.node, node.Name+"-"+first.source, first.source)
			delete(l.names, node.Name)
			l.register(node, node.Name, source)
		}
	} else {
		l.register(node, node.Name, source)
	}
	l.inventory.Nodes = append(l.inventory.Nodes, node)
}

func (l *loader) register(node *model.Node, name, source string) {
	if first, taken := l.names[name]; taken {
		l.failAt(node.Pos, "the name %q is given twice; the first is at %s", node.Name, first.node.Pos)
	}
	node.Name, l.names[name] = name, namedNode{node, source}
}

func (l *loader) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(l.notes, note) {
		l.notes = append(l.notes, note)
	}
}

// caveat is a note that bears on verdicts, and so belongs in every report.
func (l *loader) caveat(format string, args ...any) {
	known := len(l.notes)
	l.note(format, args...)
	l.inventory.Notes = append(l.inventory.Notes, l.notes[known:]...)
}

func (l *loader) implyProvider(provider model.Provider) {
	l.impliedProvider = cmp.Or(l.impliedProvider, provider)
}

func (l *loader) applyDefaults() {
	inventory := l.inventory
	inventory.Provider = cmp.Or(inventory.Provider, l.impliedProvider)
	inventory.KubernetesVersion = cmp.Or(inventory.KubernetesVersion, l.impliedVersion.String())
	if l.settings["admission.extendedResourceToleration"] == nil {
		inventory.Admission.ExtendedResourceToleration = inventory.Provider != ""
	}
	if !l.statedLateLabels {
		for _, node := range l.defined {
			node.LateLabels = slices.Concat(node.LateLabels, addOnLabels)
		}
	}
}
