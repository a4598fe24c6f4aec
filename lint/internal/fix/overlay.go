package fix

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// inOverlay edits the overlay's own manifest or patch for the workload, or else adds a patch. It never
// edits a base, because other overlays may be built on it.
func inOverlay(runner *trial.Runner, f trace.Finding) []Fix {
	inObject := func(object place) Fix {
		return inList(f, object.below(f.Template.TolerationsPath), f.Template.Spec.Tolerations)
	}
	var atSource, elsewhere []Fix
	for _, document := range overlayDocuments(runner, f) {
		for _, part := range withInlinePatches(document) {
			switch isSource := part.holds(f.Source.Pos); {
			case isSource && part.node.Is(yamldoc.List):
				atSource = append(atSource, part.appending(jsonPatch(f)...))
			case isSource && part.node.Get("kind").Str() == f.Template.Object.Kind:
				atSource = append(atSource, inObject(part))
			case mayDescribe(part.node, f.Template.Object):
				elsewhere = append(elsewhere, inObject(part))
			}
		}
	}
	return slices.Concat(atSource, elsewhere, newPatches(runner, f))
}

// mayDescribe reports whether a document may be about an object. Overlays add prefixes and suffixes to names.
func mayDescribe(root *yamldoc.Node, object *model.Object) bool {
	name := root.Get("metadata", "name").Str()
	return root.Get("kind").Str() == object.Kind && name != "" && strings.Contains(object.Name, name)
}

// overlayDocuments lists the documents in the overlay's own files. It adds the declaration of the release
// if the finding's value was written there.
func overlayDocuments(runner *trial.Runner, f trace.Finding) []place {
	var documents []place
	for _, path := range overlayFiles(runner.Target) {
		if runner.IsUsersFile(path) {
			documents = append(documents, documentsOf(runner.Files, path)...)
		}
	}
	if release := runner.Target.Release; release != nil && !release.Pos.File.Rendered {
		declaration, found := documentAt(runner.Files, release.Pos)
		if found && declaration.holds(f.Source.Pos) {
			documents = append(documents, declaration)
		}
	}
	return documents
}

// overlayFiles lists the inputs in the overlay's folder. A subfolder with its own kustomization is a base.
func overlayFiles(target *model.Target) []string {
	dir := target.OverlayDir
	if dir == "" {
		return nil
	}
	paths := slices.DeleteFunc(slices.Clone(target.Inputs()), func(path string) bool { return !files.Within(dir, path) })
	var bases []string
	for _, path := range paths {
		isKustomization := strings.HasPrefix(strings.ToLower(filepath.Base(path)), "kustomization")
		if isKustomization && filepath.Dir(path) != dir {
			bases = append(bases, filepath.Dir(path))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(bases, func(base string) bool { return files.Within(base, path) })
	})
}

// withInlinePatches lists a document, and then the Kustomize patches that are written inline in it.
func withInlinePatches(document place) []place {
	parts := []place{document}
	document.node.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		isStrategicMerge := len(path) == 2 && path[0].Key == "patchesStrategicMerge"
		isPatch := key.Str() == "patch" || isStrategicMerge
		if !isPatch || value.Style != yamldoc.Literal {
			return true
		}
		if patch, ok := document.below(path).embedded(); ok {
			parts = append(parts, patch)
		}
		return true
	})
	return parts
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// jsonPatch writes the change as JSON patch operations, which leave the pod's other tolerations in place.
func jsonPatch(f trace.Finding) []*yamldoc.Node {
	var pointer string
	for _, step := range f.Template.TolerationsPath {
		if step.IsIndex {
			step.Key = strconv.Itoa(step.Index)
		}
		pointer += "/" + pointerEscaper.Replace(step.Key)
	}
	operation := func(name, path string, value *yamldoc.Node) *yamldoc.Node {
		return mapOf(entry{"op", scalar(name)}, entry{"path", scalar(path)}, entry{"value", value})
	}
	if f.Template.Object.Root().At(f.Template.TolerationsPath).IsEmpty() {
		list := listOf(tolerationNodes(corrected(f, f.Template.Spec.Tolerations)))
		return []*yamldoc.Node{operation("add", pointer, list)}
	}
	var operations []*yamldoc.Node
	repairs := f.Tolerations.Repair
	for _, i := range slices.Sorted(maps.Keys(repairs)) {
		operations = append(operations, operation("replace", pointer+"/"+strconv.Itoa(i), tolerationNode(repairs[i])))
	}
	for _, toleration := range f.Tolerations.Add {
		operations = append(operations, operation("add", pointer+"/-", tolerationNode(toleration)))
	}
	return operations
}

// newPatches adds a patch to each place of the target that accepts one.
func newPatches(runner *trial.Runner, f trace.Finding) []Fix {
	var patch strings.Builder
	for _, operation := range jsonPatch(f) {
		patch.WriteString("- op: " + operation.Get("op").Text + "\n")
		patch.WriteString("  path: " + operation.Get("path").Text + "\n")
		patch.WriteString("  value: " + yamledit.Flow(operation.Get("value")) + "\n")
	}
	object := f.Template.Object
	var fixes []Fix
	for _, kustomization := range kustomizationsOf(runner) {
		// Kustomize applies patches before it adds the prefix and the suffix to a name.
		name := strings.TrimPrefix(object.Name, kustomization.node.Get("namePrefix").Str())
		name = strings.TrimSuffix(name, kustomization.node.Get("nameSuffix").Str())
		selector := mapOf(entry{"kind", scalar(object.Kind)}, entry{"name", scalar(regexp.QuoteMeta(name))})
		item := mapOf(entry{"target", selector}, entry{"patch", scalar(patch.String())})
		fixes = append(fixes, kustomization.below(yamldoc.Keys("patches")).appending(item))
	}
	return fixes
}

func kustomizationsOf(runner *trial.Runner) []place {
	var places []place
	for _, kustomization := range runner.Target.Editable.Kustomizations {
		for _, document := range documentsOf(runner.Files, kustomization.Pos.File.Name) {
			if kustomization.Pos.Line == 0 || document.holds(kustomization.Pos) {
				places = append(places, document.below(kustomization.Path))
			}
		}
	}
	return places
}
