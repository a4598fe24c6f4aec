package kustomize

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An AbsentObject is an object of a part that was left out, as far as the local patches show it.
type AbsentObject struct {
	APIVersion, Kind, Name, Namespace string
	// Patched holds all that the patches set, merged in order.
	Patched *yamldoc.Node
}

// A parsedPatch is what one patch sets, in the shape of the object.
type parsedPatch struct {
	AbsentObject
	// selects says that it may match many objects. Its Kind and Name are then regular expressions, or "" for any.
	selects bool
}

var placementWord = regexp.MustCompile(`nodeSelector|affinity|tolerations|nodeName`)

// absentObjects returns the objects whose placement is patched, and that the build does not have.
func (p *plan) absentObjects(dir string) []AbsentObject {
	patches := p.layerAt(dir).placementPatches(false)
	if len(patches) == 0 {
		return nil
	}
	local := p.localObjects()
	var absent []AbsentObject
	for _, patch := range patches {
		isLocal := slices.ContainsFunc(local, func(o *model.Object) bool { return patch.matches(o.Kind, o.Name) })
		isKnown := slices.ContainsFunc(absent, func(o AbsentObject) bool { return patch.matches(o.Kind, o.Name) })
		if !isLocal && !isKnown && patch.Kind != "" {
			absent = append(absent, patch.AbsentObject)
		}
	}
	for i := range absent {
		object := &absent[i]
		object.Patched = nil
		for _, patch := range patches {
			if patch.matches(object.Kind, object.Name) {
				object.Patched = mergePatch(object.Patched, patch.Patched)
			}
		}
		object.Name = cmp.Or(object.Name, "*")
	}
	return slices.DeleteFunc(absent, func(o AbsentObject) bool { return o.Patched == nil })
}

// localObjects lists the objects both as they are written and as they are built, since a patch may use either name.
func (p *plan) localObjects() []*model.Object {
	documents := slices.Clone(p.result.Documents)
	for path := range p.resources {
		if file, err := p.files.Text(path); err == nil {
			documents = append(documents, yamldoc.Split(file)...)
		}
	}
	var objects []*model.Object
	for _, document := range slices.DeleteFunc(documents, yamldoc.Document.IsCRD) {
		root, _ := document.Parse() // The build has parsed it.
		objects = append(objects, model.Objects(document, root, "")...)
	}
	return objects
}

func (p parsedPatch) matches(kind, name string) bool {
	fits := func(pattern, text string) bool {
		if !p.selects || pattern == text {
			return pattern == text
		}
		matched, _ := regexp.MatchString("^(?:"+pattern+")$", text) // The build has compiled it.
		return matched || pattern == ""
	}
	return fits(p.Kind, kind) && fits(p.Name, name)
}

// placementPatches lists, in the order of the build, the patches that mention placement and may be meant for an
// object that was left out. For a component, that depends on the kustomization that uses it.
func (l *layer) placementPatches(userIsIncomplete bool) []parsedPatch {
	if l == nil || !l.isIncomplete && !userIsIncomplete {
		return nil
	}
	var all []parsedPatch
	for _, entry := range l.Resources {
		all = append(all, l.layerAt(join(l.dir, entry)).placementPatches(false)...)
	}
	for _, entry := range l.Components {
		all = append(all, l.layerAt(join(l.dir, entry)).placementPatches(true)...)
	}
	for _, patch := range l.writtenPatches {
		for _, root := range l.placementDocuments(patch) {
			all = append(all, parsePatch(root, patch.Target))
		}
	}
	for i := range all {
		all[i].Namespace = cmp.Or(l.Namespace, all[i].Namespace)
	}
	return all
}

// placementDocuments parses a patch that mentions placement. What does not parse has failed the build already.
func (l *layer) placementDocuments(patch types.Patch) []*yamldoc.Node {
	file := &yamldoc.File{Name: l.files.Name(cmp.Or(File(l.files, l.dir), l.dir)), Text: patch.Patch, Rendered: true}
	if patch.Path != "" {
		file, _ = l.files.Text(join(l.dir, patch.Path))
	}
	if file == nil || !placementWord.MatchString(file.Text) {
		return nil
	}
	roots, _ := yamldoc.ParseAll(file)
	l.tree.Walk(func(_ yamldoc.Path, _, value *yamldoc.Node) bool {
		if patch.Path == "" && value.Str() == patch.Patch {
			roots, _ = value.Embedded()
		}
		return true
	})
	return roots
}

func parsePatch(root *yamldoc.Node, target *types.Selector) parsedPatch {
	patch := parsedPatch{AbsentObject: AbsentObject{
		APIVersion: root.Get("apiVersion").Str(), Kind: root.Get("kind").Str(), Name: root.Get("metadata", "name").Str(),
		Namespace: root.Get("metadata", "namespace").Str(), Patched: root,
	}}
	if target != nil {
		patch.selects = true
		patch.Kind = cmp.Or(target.Kind, patch.Kind)
		patch.Name = target.Name
		patch.Namespace = target.Namespace
	}
	if root.Is(yamldoc.List) {
		patch.Patched = nil
		for _, operation := range root.Items() {
			patch.Patched = mergePatch(patch.Patched, treeOfOperation(operation))
		}
	}
	return patch
}

var (
	pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")
	listIndex      = regexp.MustCompile(`^(-|\d+)$`)
)

// treeOfOperation gives what one operation of a JSON patch sets, or nil. It is nil for a part of a list's item too.
func treeOfOperation(operation *yamldoc.Node) *yamldoc.Node {
	if op := operation.Get("op").Str(); op != "add" && op != "replace" {
		return nil
	}
	pos := operation.Get("path").Position()
	tree := operation.Get("value")
	steps := strings.Split(operation.Get("path").Str(), "/")[1:]
	for i, step := range slices.Backward(steps) {
		switch {
		case tree == nil:
		case !listIndex.MatchString(step):
			tree = (*yamldoc.Node)(nil).With(yamldoc.FromValue(pointerEscapes.Replace(step), pos), tree)
		case i == len(steps)-1:
			tree = &yamldoc.Node{Pos: pos, Kind: yamldoc.List, Content: []*yamldoc.Node{tree}}
		default:
			return nil
		}
	}
	return tree
}

// mergePatch merges maps and joins tolerations, since a patch may add to those. All else is replaced.
func mergePatch(base, over *yamldoc.Node) *yamldoc.Node {
	if !base.Is(yamldoc.Map) || !over.Is(yamldoc.Map) {
		return cmp.Or(over, base)
	}
	for key, value := range over.Entries() {
		merged := mergePatch(base.Get(key.Text), value)
		if key.Text == "tolerations" && value.Is(yamldoc.List) {
			items := slices.Concat(base.Get(key.Text).Items(), value.Items())
			merged = &yamldoc.Node{Pos: value.Pos, Kind: yamldoc.List, Content: items}
		}
		base = base.With(key, merged)
	}
	return base
}
