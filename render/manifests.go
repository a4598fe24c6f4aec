package render

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// An item is an object and what it yields by itself.
type item struct {
	object    *model.Object
	templates []*model.Template
	unchecked []model.Unchecked
	resources *model.Resources
	// controller is set for an object of a live dump that a workload made.
	controller *objectKey
	dependent  bool
	declares   bool
	fragment   bool
}

func (b *builder) addStdin(namespace string) {
	file, err := b.Stdin()
	if err != nil {
		b.list(unreadable(b.files, "<stdin>", err))
		return
	}
	b.add(b.parse(yamldoc.Split(file), namespace, b.listBroken))
}

// addFile reads plain manifests. A file that was only met on the way may be any YAML at all.
func (b *builder) addFile(path, namespace string, met bool) {
	file, err := b.files.Text(path)
	if err != nil {
		b.list(unreadable(b.files, path, err))
		return
	}
	if !met {
		b.add(b.parse(yamldoc.Split(file), namespace, b.listBroken))
		if b.count == 0 && len(b.unchecked) == 0 && !b.Excluded(path) {
			b.list(model.Unchecked{
				Code: model.Unsupported, Pos: yamldoc.Pos{File: file},
				Reason: file.Name + " holds no Kubernetes object", Help: "if it is a values file, name its chart and pass it with -f",
			})
		}
		return
	}
	if !b.Plain && !strings.Contains(file.Text, "kind") && !strings.Contains(file.Text, "&") {
		return
	}
	listed := false
	items := b.parse(yamldoc.Split(file), namespace, func(document yamldoc.Document, err error) {
		if entry, worth := brokenInTree(document, err); worth && (entry.Fatal || !listed) {
			b.list(entry)
			listed = true
		}
	})
	if b.job.kind == fileJob {
		items = slices.DeleteFunc(items, b.setAsideFragment)
	}
	b.add(items)
}

func (b *builder) setAsideFragment(it item) bool {
	if it.fragment {
		b.list(model.Unchecked{
			Code: model.Fragment, Pos: it.object.Pos,
			Reason: fmt.Sprintf("%s %s lacks a selector or an image, so it is taken for a patch that nothing applies", it.object.Kind, it.object.Name),
			Help:   "name the file to have it judged alone, or exclude it",
		})
	}
	return it.fragment
}

var errNoType = errors.New("it needs both apiVersion and kind")

type parsed struct {
	items []item
	isCRD bool
	err   error
}

// parse reads documents on all cores. Those that hold no object are passed over.
func (b *builder) parse(documents []yamldoc.Document, namespace string, broken func(yamldoc.Document, error)) []item {
	const batchSize = 32
	results := parallel.MapBatches(documents, batchSize, func(batch []yamldoc.Document) []parsed {
		done := make([]parsed, len(batch))
		read := new(yamldoc.Stream).Parse
		if b.Plain {
			read = yamldoc.Document.Parse
		}
		for i, document := range batch {
			done[i] = b.parseOne(document, read, namespace)
		}
		return done
	})
	var items []item
	for i, result := range results {
		items = append(items, result.items...)
		if result.err != nil {
			broken(documents[i], result.err)
		} else if result.isCRD {
			b.count++
		}
	}
	return items
}

func (b *builder) parseOne(document yamldoc.Document, read func(yamldoc.Document) (*yamldoc.Node, error), namespace string) parsed {
	if !b.Plain && document.IsCRD() {
		return parsed{isCRD: true}
	}
	root, err := read(document)
	if err != nil {
		return parsed{err: err}
	}
	objects := model.Objects(document, root, namespace)
	if len(objects) == 0 && lacksType(root) {
		return parsed{err: root.Errorf("this is not a Kubernetes object: %w", errNoType)}
	}
	var result parsed
	for _, object := range objects {
		result.items = append(result.items, b.examine(object))
	}
	return result
}

// lacksType recognises an object whose apiVersion or kind is missing or misspelt.
func lacksType(root *yamldoc.Node) bool {
	return root.Get("metadata").Is(yamldoc.Map) && root.Get("spec").Is(yamldoc.Map) &&
		(root.Get("kind").Str() == "") != (root.Get("apiVersion").Str() == "")
}

func (b *builder) examine(object *model.Object) item {
	if !b.Plain {
		defer object.DropTree()
	}
	it := item{object: object, controller: controllerOf(object)}
	var resources model.Resources
	switch isResource, err := resources.Add(object); {
	case err != nil:
		entry := model.Broken(model.ParseFailure, err)
		entry.Fatal = false
		entry.Help = "correct the value"
		entry.Reason = fmt.Sprintf("%s %s cannot be read, so pods are judged without it: %v", object.Kind, object.Name, err)
		it.unchecked = []model.Unchecked{entry}
	case isResource:
		it.resources = new(resources)
	case isFinished(object):
	case gitops.Declares(object):
		it.declares = true
	case b.kinds.NeedsPeers(object):
		it.dependent = true
	default:
		it.templates, it.unchecked = b.kinds.Templates(object, nil)
		it.fragment = b.job.kind == fileJob && !b.job.named && workloads.IsFragment(object, b.hasOverlays)
	}
	return it
}

func (b *builder) add(items []item) {
	dropControlled(items)
	for _, it := range items {
		b.count++
		b.objects = append(b.objects, it.object)
		b.templates = append(b.templates, it.templates...)
		b.list(it.unchecked...)
		switch {
		case it.resources != nil:
			b.resources.Append(it.resources)
		case it.declares:
			b.declarations = append(b.declarations, it.object)
		case it.dependent:
			b.dependent = append(b.dependent, it.object)
		}
	}
}

func (b *builder) listBroken(document yamldoc.Document, err error) {
	b.list(brokenDocument(document, err))
}

func brokenDocument(document yamldoc.Document, err error) model.Unchecked {
	entry := model.Broken(model.ParseFailure, err)
	entry.Help = "correct the YAML"
	if document.File.Rendered {
		entry.Reason = fmt.Sprintf("%s (in line %d of an object that it renders)", entry.Reason, entry.Pos.Line)
	} else if templateMarker.MatchString(document.Text) {
		entry.Help = "if it is a template, lint its chart, or render it and pipe that into `schedlint -`"
	}
	return entry
}

var (
	templateMarker = regexp.MustCompile(`\{\{|\{%|<%|(?m)^\s*[$%]\{`)
	apiVersionLine = regexp.MustCompile(`(?m)^apiVersion:|^\{?[ \t]{0,4}"apiVersion"\s*:`)
	kindLine       = regexp.MustCompile(`(?m)^kind:|^\{?[ \t]{0,4}"kind"\s*:`)
)

// brokenInTree says what to make of a document that was met in a tree and does not parse.
func brokenInTree(document yamldoc.Document, err error) (entry model.Unchecked, worthListing bool) {
	entry = brokenDocument(document, err)
	switch text := document.File.Text; {
	case errors.Is(err, errNoType):
		entry.Fatal = false
		return entry, strings.Contains(document.Text, "containers:")
	case entry.Code == model.LimitExceeded:
		return entry, true
	case !apiVersionLine.MatchString(text) || !kindLine.MatchString(text):
		return entry, false
	case templateMarker.MatchString(text):
		entry.Code = model.Unsupported
		entry.Fatal = false
		entry.Reason = document.File.Name + " is a template that belongs to no chart"
		entry.Help = "render it and pipe that into `schedlint -`, or exclude it"
	}
	return entry, true
}
