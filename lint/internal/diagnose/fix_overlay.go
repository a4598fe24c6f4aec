package diagnose

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

// inOverlay edits what the overlay itself has on the workload, or else gives it a patch. A base is
// never edited, since other overlays may be built on it.
func (d *Doctor) inOverlay(c Case) []Fix {
	var atSource, elsewhere []Fix
	for _, document := range d.overlayDocuments(c) {
		for _, part := range patchesIn(document) {
			switch isSource := part.holds(c.Source.Pos); {
			case isSource && part.node.Is(yamldoc.List):
				atSource = append(atSource, appendTo(part, c.operations()))
			case isSource && part.node.Get("kind").Str() == c.Template.Object.Kind:
				atSource = append(atSource, c.cureObject(part))
			case c.mayBeAbout(part.node):
				elsewhere = append(elsewhere, c.cureObject(part))
			}
		}
	}
	return slices.Concat(atSource, elsewhere, d.newPatches(c))
}

func (c Case) cureObject(object place) Fix {
	return c.cureList(object.below(c.Template.TolerationsPath), c.Template.Spec.Tolerations)
}

// mayBeAbout allows for the prefixes and suffixes that overlays add to names.
func (c Case) mayBeAbout(root *yamldoc.Node) bool {
	name := root.Get("metadata", "name").Str()
	return root.Get("kind").Str() == c.Template.Object.Kind && name != "" && strings.Contains(c.Template.Object.Name, name)
}

// overlayDocuments lists the documents of the overlay's own folder and of the release that deploys it.
func (d *Doctor) overlayDocuments(c Case) []place {
	var all []place
	if dir := d.target.OverlayDir; dir != "" {
		inputs := d.target.Inputs()
		isBase := func(path string) bool {
			return slices.ContainsFunc(inputs, func(other string) bool {
				isKustomization := strings.HasPrefix(strings.ToLower(filepath.Base(other)), "kustomization")
				return isKustomization && files.Within(dir, other) && filepath.Dir(other) != dir && files.Within(filepath.Dir(other), path)
			})
		}
		for _, path := range inputs {
			if files.Within(dir, path) && !isBase(path) && d.editable(path) {
				all = append(all, d.documents(path)...)
			}
		}
	}
	if declaration, ok := d.declaration(); ok && declaration.holds(c.Source.Pos) {
		all = append(all, declaration)
	}
	return all
}

func (d *Doctor) declaration() (place, bool) {
	if release := d.target.Release; release != nil && !release.Pos.File.Rendered {
		for _, document := range d.documents(release.Pos.File.Name) {
			if document.holds(release.Pos) {
				return document, true
			}
		}
	}
	return place{}, false
}

// patchesIn lists a document and the patches that are written inline in it.
func patchesIn(document place) []place {
	parts := []place{document}
	document.node.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		isPatch := key.Str() == "patch" || len(path) == 2 && path[0].Key == "patchesStrategicMerge"
		if isPatch && value.Style == yamldoc.Literal {
			if inner, ok := document.below(path).inside(); ok {
				parts = append(parts, inner)
			}
		}
		return true
	})
	return parts
}

func appendTo(list place, items []*yamldoc.Node) Fix {
	return Fix{File: list.file, Apply: func(text string) (string, error) { return yamledit.Append(text, list.Target, items) }}
}

// operations is the cure as a JSON patch, which leaves the pod's other tolerations to whoever wrote them.
func (c Case) operations() []*yamldoc.Node {
	var pointer string
	for _, step := range c.Template.TolerationsPath {
		if step.IsIndex {
			step.Key = strconv.Itoa(step.Index)
		}
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(step.Key)
	}
	operation := func(name, path string, value *yamldoc.Node) *yamldoc.Node {
		return mapOf{{"op", scalar(name)}, {"path", scalar(path)}, {"value", value}}.node()
	}
	if c.Template.Object.Root().At(c.Template.TolerationsPath).IsEmpty() {
		return []*yamldoc.Node{operation("add", pointer, listOf(tolerationNodes(c.cured(c.Template.Spec.Tolerations))))}
	}
	var all []*yamldoc.Node
	for _, i := range slices.Sorted(maps.Keys(c.Tolerations.Repair)) {
		all = append(all, operation("replace", pointer+"/"+strconv.Itoa(i), tolerationNode(c.Tolerations.Repair[i])))
	}
	for _, toleration := range c.Tolerations.Add {
		all = append(all, operation("add", pointer+"/-", tolerationNode(toleration)))
	}
	return all
}

// newPatches adds a patch to the overlay's kustomization, or to the Flux object that builds it.
func (d *Doctor) newPatches(c Case) []Fix {
	var owners []place
	if d.target.Overlay != "" {
		owners = d.documents(d.target.Overlay)
	}
	if declaration, ok := d.declaration(); ok && declaration.node.Get("kind").Str() == "Kustomization" {
		owners = append(owners, declaration.below(yamldoc.Keys("spec")))
	}
	var patch strings.Builder
	for _, operation := range c.operations() {
		patch.WriteString("- op: " + operation.Get("op").Text + "\n  path: " + operation.Get("path").Text + "\n")
		patch.WriteString("  value: " + yamledit.Flow(operation.Get("value")) + "\n")
	}
	var fixes []Fix
	for _, owner := range owners {
		// Patches are applied before the name gets its affixes.
		name := strings.TrimPrefix(c.Template.Object.Name, owner.node.Get("namePrefix").Str())
		name = strings.TrimSuffix(name, owner.node.Get("nameSuffix").Str())
		target := mapOf{{"kind", scalar(c.Template.Object.Kind)}, {"name", scalar(regexp.QuoteMeta(name))}}.node()
		entry := mapOf{{"target", target}, {"patch", scalar(patch.String())}}.node()
		fixes = append(fixes, appendTo(owner.below(yamldoc.Keys("patches")), []*yamldoc.Node{entry}))
	}
	return fixes
}
