package source

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/part"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// A Parser reads objects and their pod templates from documents.
type Parser struct {
	Kinds *workloads.Table
	// Declaration returns what an object deploys, or nil.
	Declaration func(object *model.Object) *Declaration
	// IsFragment, if set, recognises the workloads that are only patches.
	IsFragment func(object *model.Object) bool
	// IsSkipped, if set, recognises the objects that are never applied.
	IsSkipped func(object *model.Object) bool
	// Installation decides which objects are hooks.
	Installation model.Installation
	// Only, if set, is the part of the source that is wanted.
	Only *part.Part
	// NoShortcuts parses CustomResourceDefinitions too, and keeps every tree in memory.
	NoShortcuts bool
}

// Parsed is what some documents hold.
type Parsed struct {
	Items []Item
	// Broken are the documents that cannot be read as objects.
	Broken []Broken
	// SkippedCRDs counts the CustomResourceDefinitions, which are large and place no pod.
	SkippedCRDs int
	// unread holds an entry for each document that is no object and has scheduling fields.
	unread []model.Unchecked
}

// An Item is an object and what it yields by itself.
type Item struct {
	Object    *model.Object
	Templates []*model.Template
	// NeedsPeers says that its templates depend on other objects, and have not been made.
	NeedsPeers bool
	IsFragment bool

	unchecked   []model.Unchecked
	resources   *model.Resources
	declaration *Declaration
	// controller is set for an object of a live dump that a workload made.
	controller *ObjectKey
}

// MayPlacePods reports whether the object has or deploys pods, or has fields that suggest so.
func (item Item) MayPlacePods() bool {
	return len(item.Templates)+len(item.unchecked) > 0 || item.NeedsPeers || item.declaration != nil
}

// Broken is a document that cannot be read as objects.
type Broken struct {
	Document yamldoc.Document
	Err      error
}

// ErrNoType is the fault of a document that is shaped like an object but lacks its apiVersion or kind.
var ErrNoType = errors.New("it needs both apiVersion and kind")

// Parse reads documents on all cores. It passes over those that hold no object.
func (p Parser) Parse(documents []yamldoc.Document, namespace string) Parsed {
	var all Parsed
	parse := func(document yamldoc.Document) Parsed { return p.parseDocument(document, namespace) }
	for _, parsed := range parallel.Map(p.Only.Filter(documents), parse) {
		all.Items = append(all.Items, parsed.Items...)
		all.Broken = append(all.Broken, parsed.Broken...)
		all.SkippedCRDs += parsed.SkippedCRDs
		all.unread = append(all.unread, parsed.unread...)
	}
	return all
}

func (p Parser) parseDocument(document yamldoc.Document, namespace string) Parsed {
	if !p.NoShortcuts && document.IsCRD() {
		return Parsed{SkippedCRDs: 1}
	}
	root, err := document.Parse()
	if err != nil {
		return Parsed{Broken: []Broken{{document, err}}, unread: workloads.UnreadIn(document, nil)}
	}
	objects := model.Objects(document, root, namespace)
	if len(objects) == 0 {
		return p.parseWithoutKind(document, root, namespace)
	}
	var parsed Parsed
	for _, object := range objects {
		if p.IsSkipped == nil || !p.IsSkipped(object) {
			parsed.Items = append(parsed.Items, p.readObject(object))
		}
	}
	return parsed
}

// parseWithoutKind reads a document that holds no Kubernetes object. The table of kinds may describe it.
func (p Parser) parseWithoutKind(document yamldoc.Document, root *yamldoc.Node, namespace string) Parsed {
	if object := p.Kinds.ObjectFor(document, root, namespace); object != nil {
		return Parsed{Items: []Item{p.readObject(object)}}
	}
	parsed := Parsed{unread: workloads.UnreadIn(document, root)}
	if lacksType(root) {
		parsed.Broken = []Broken{{document, root.Errorf("this is not a Kubernetes object: %w", ErrNoType)}}
	}
	return parsed
}

// lacksType recognises an object whose apiVersion or kind is missing or misspelt.
func lacksType(root *yamldoc.Node) bool {
	hasBody := root.Get("metadata").Is(yamldoc.Map) && root.Get("spec").Is(yamldoc.Map)
	hasKind := root.Get("kind").Str() != ""
	hasVersion := root.Get("apiVersion").Str() != ""
	return hasBody && hasKind != hasVersion
}

func (p Parser) readObject(object *model.Object) Item {
	if !p.NoShortcuts {
		defer object.DropTree()
	}
	object.Order = p.Installation.OrderOf(object)
	item := Item{Object: object, controller: controllerOf(object), declaration: p.Declaration(object)}
	var resources model.Resources
	switch isResource, err := resources.Add(object); {
	case err != nil:
		entry := model.Broken(model.ParseFailure, err)
		entry.Fatal = false
		entry.Help = "correct the value"
		entry.Reason = fmt.Sprintf("%s %s cannot be read, so pods are checked without it: %v", object.Kind, object.Name, err)
		item.unchecked = []model.Unchecked{entry}
	case isResource:
		item.resources = new(resources)
	case isFinished(object), item.declaration != nil:
	case p.Kinds.NeedsPeers(object):
		item.NeedsPeers = true
	default:
		item.Templates, item.unchecked = p.Kinds.Templates(object, nil)
		item.IsFragment = p.IsFragment != nil && p.IsFragment(object)
	}
	return item
}

// Add puts the parsed objects in the output, and lists the broken documents.
func (o *Output) Add(parsed Parsed) {
	for _, broken := range parsed.Broken {
		o.List(broken.Entry())
	}
	o.ObjectCount += len(parsed.Items) + parsed.SkippedCRDs
	dropControlled(parsed.Items)
	for _, item := range parsed.Items {
		o.Objects = append(o.Objects, item.Object)
		o.Templates = append(o.Templates, item.Templates...)
		for _, entry := range item.unchecked {
			if entry.Code == model.UnreadPlacement {
				o.Unread = append(o.Unread, Unread{Object: item.Object, Entry: entry})
			} else {
				o.List(entry)
			}
		}
		switch {
		case item.resources != nil:
			o.Resources.Append(item.resources)
		case item.declaration != nil:
			o.Declarations = append(o.Declarations, item.declaration)
		case item.NeedsPeers:
			o.NeedPeers = append(o.NeedPeers, item.Object)
		}
	}
}

// AddUnreadFile notes that a file has scheduling fields outside its objects, unless the output lists it already.
func (o *Output) AddUnreadFile(parsed Parsed) {
	if len(parsed.unread) > 0 && len(o.Unchecked) == 0 {
		o.Unread = append(o.Unread, Unread{Entry: parsed.unread[0]})
	}
}

// Entry describes the document as a fatal unchecked entry.
func (b Broken) Entry() model.Unchecked {
	entry := model.Broken(model.ParseFailure, b.Err)
	entry.Help = "correct the YAML"
	if b.Document.File.Rendered {
		entry.Reason = fmt.Sprintf("%s (in line %d of an object that it renders)", entry.Reason, entry.Pos.Line)
	} else if IsTemplate(b.Document.Text) {
		entry.Help = "if it is a template, lint its chart, or render it and pipe that into `schedlint -`"
	}
	return entry
}

var templateMarker = regexp.MustCompile(`\{\{|\{%|<%|(?m)^\s*[$%]\{`)

// IsTemplate reports whether a text has the markers of a common template language.
func IsTemplate(text string) bool { return templateMarker.MatchString(text) }
