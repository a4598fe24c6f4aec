// Package inventory reads the nodes, pools and settings of one cluster. They come from schedlint's own format
// (format.go) or from the files of the tools that create the nodes (importers.go lists them).
package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Load makes one inventory from all the documents of all the files, with every default applied.
func Load(files []*yamldoc.File) (*model.Inventory, error) {
	sources, err := parseFiles(files)
	if err != nil {
		return nil, err
	}
	return sources.Load()
}

// Load makes one inventory from the sources, with every default applied.
func (s *Sources) Load() (*model.Inventory, error) {
	l, err := load(s)
	if err != nil {
		return nil, err
	}
	return l.inventory(), nil
}

// A loader is what an importer works with. It reads fields, offers the input, and collects the results.
type loader struct {
	*reader
	input *input

	nodes nodeList
	notes notes
	// stated holds the cluster's settings from schedlint's own format. They win over the implied ones.
	stated  statedSettings
	implied impliedSettings
	// injections are the changes that webhooks make to pods.
	injections []model.Injection
	// resources holds the objects other than nodes, such as StorageClasses, and resourceObjects their sources.
	resources       model.Resources
	resourceObjects []*model.Object

	autoMode autoModeState
	// fargateNode is the first Fargate node of a dump, or nil.
	fargateNode *model.Node
}

func load(sources *Sources) (*loader, error) {
	if len(sources.names) == 0 {
		return nil, errors.New("no inventory file was given")
	}
	in := newInput(sources.documents, sources.view)
	l := &loader{reader: newReader(), input: in, notes: sources.notes}
	for _, d := range in.documents {
		l.readDocument(d)
		if l.Err() != nil {
			return nil, l.Err()
		}
	}
	for _, importer := range importers {
		if importer.finish != nil {
			importer.finish(l)
		}
	}
	if l.Err() != nil {
		return nil, l.Err()
	}
	if len(l.nodes.all) == 0 {
		return nil, noNodesError(sources.names, l.notes.all)
	}
	if !l.stated.hasLateLabels {
		for _, node := range l.nodes.defined {
			allowAddOnLabels(node)
		}
	}
	return l, nil
}

// noNodesError includes the notes, because they often say why a file gave no node.
func noNodesError(names, notes []string) error {
	causes := append([]string{"the inventory has no node or pool, and needs at least one"}, notes...)
	return fmt.Errorf("%s: %s", strings.Join(names, ", "), strings.Join(causes, "; "))
}

// inventory puts the results together, and fills in the settings that were not stated.
func (l *loader) inventory() *model.Inventory {
	inventory := l.stated.values
	inventory.Nodes = l.nodes.all
	inventory.Resources = l.resources
	inventory.Notes = l.notes.forReports
	inventory.Admission.Inject = l.injections
	inventory.Provider = cmp.Or(inventory.Provider, l.implied.provider)
	inventory.KubernetesVersion = cmp.Or(inventory.KubernetesVersion, l.implied.version.String())
	if !l.stated.has("admission.extendedResourceToleration") {
		inventory.Admission.ExtendedResourceToleration = inventory.Provider != ""
	}
	return &inventory
}

// addNode adds a node or pool exactly as it is. The source names the tool or format that it comes from.
func (l *loader) addNode(node *model.Node, source string) {
	l.dropUnknownTaints(node)
	l.FailWith(l.nodes.add(node, source))
}
