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
)

// inOverlay edits the overlay's own manifest or patch for the workload, or else adds a patch. It never
// edits a base, because other overlays may be built on it.
func (s *search) inOverlay() []edit {
	f := s.Finding
	inObject := func(object place) edit {
		return inList(f, object.below(f.Template.TolerationsPath), f.Template.Spec.Tolerations)
	}
	var atSource, elsewhere []edit
	for _, part := range slices.Concat(s.overlayParts(), s.subfolderParts(), s.declarationParts()) {
		switch isSource := part.holds(f.Source.Pos); {
		case isSource && part.node.Is(yamldoc.List):
			atSource = append(atSource, part.appending(jsonPatch(f)...))
		case isSource && part.node.Get("kind").Str() == f.Template.Object.Kind:
			atSource = append(atSource, inObject(part))
		case mayDescribe(part.node, f.Template.Object):
			elsewhere = append(elsewhere, inObject(part))
		}
	}
	return slices.Concat(atSource, elsewhere, s.newPatches())
}

// mayDescribe reports whether a document may be about an object. Overlays add prefixes and suffixes to names.
func mayDescribe(root *yamldoc.Node, object *model.Object) bool {
	name := root.Get("metadata", "name").Str()
	return root.Get("kind").Str() == object.Kind && name != "" && strings.Contains(object.Name, name)
}

// overlayParts lists the documents and inline patches in the overlay's own files.
func (s *search) overlayParts() []place {
	if s.target.overlayParts != nil {
		return s.target.overlayParts
	}
	parts := []place{}
	for _, path := range overlayFiles(s.Runner.Target) {
		if !s.Runner.IsUsersFile(path) {
			continue
		}
		for _, document := range s.parsed.roots(path) {
			parts = append(parts, withInlinePatches(document)...)
		}
	}
	s.target.overlayParts = parts
	return parts
}

// subfolderParts lists the part that holds the finding's value, if it lies in a kustomization below the overlay's
// folder. Such a kustomization only groups the overlay's files, unless another overlay is built on it too.
func (s *search) subfolderParts() []place {
	target := s.Runner.Target
	pos := s.Finding.Source.Pos
	if pos.File == nil || target.OverlayDir == "" || !s.peers.isOnlyUsedIn(target.OverlayDir, pos.File.Name) {
		return nil
	}
	var parts []place
	for _, document := range s.parsed.roots(pos.File.Name) {
		parts = append(parts, withInlinePatches(document)...)
	}
	return slices.DeleteFunc(parts, func(part place) bool { return !part.holds(pos) })
}

// declarationParts lists the declaration of the release and its inline patches, if the finding's value is there.
func (s *search) declarationParts() []place {
	release := s.Runner.Target.Release
	if release == nil {
		return nil
	}
	declaration, found := s.parsed.rootAt(release.Pos)
	if !found || !declaration.holds(s.Finding.Source.Pos) {
		return nil
	}
	return withInlinePatches(declaration)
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
func (s *search) newPatches() []edit {
	var patch strings.Builder
	for _, operation := range jsonPatch(s.Finding) {
		patch.WriteString("- op: " + operation.Get("op").Text + "\n")
		patch.WriteString("  path: " + operation.Get("path").Text + "\n")
		patch.WriteString("  value: " + yamledit.Flow(operation.Get("value")) + "\n")
	}
	var edits []edit
	for _, kustomization := range s.kustomizations() {
		for _, selector := range selectorsOf(s.pod().Object, kustomization.node) {
			item := mapOf(entry{"target", selector}, entry{"patch", scalar(patch.String())})
			e := kustomization.below(yamldoc.Keys("patches")).appending(item)
			e.patch = item
			e.patched = yamledit.Flow(selector) + s.pod().TolerationsPath.String()
			edits = append(edits, e)
		}
	}
	return edits
}

// selectorsOf lists the targets by which a kustomization's patch may select an object, the narrowest first.
func selectorsOf(object *model.Object, kustomization *yamldoc.Node) []*yamldoc.Node {
	// Kustomize applies patches before it adds the prefix and the suffix to a name, and before it sets the namespace.
	name := strings.TrimPrefix(object.Name, kustomization.Get("namePrefix").Str())
	name = strings.TrimSuffix(name, kustomization.Get("nameSuffix").Str())
	anywhere := mapOf(entry{"kind", scalar(object.Kind)}, entry{"name", scalar(regexp.QuoteMeta(name))})
	inNamespace := anywhere.With(scalar("namespace"), scalar(regexp.QuoteMeta(object.Namespace)))
	hasNamespace := object.Root().Get("metadata", "namespace").Str() != ""
	if hasNamespace && kustomization.Get("namespace").Str() == "" {
		return []*yamldoc.Node{inNamespace, anywhere}
	}
	return []*yamldoc.Node{anywhere, inNamespace}
}

func (s *search) kustomizations() []place {
	var places []place
	for _, kustomization := range s.Runner.Target.Editable.Kustomizations {
		var documents []place
		if kustomization.Pos.Line == 0 {
			documents = s.parsed.roots(kustomization.Pos.File.Name)
		} else if document, found := s.parsed.rootAt(kustomization.Pos); found {
			documents = []place{document}
		}
		for _, document := range documents {
			places = append(places, document.below(kustomization.Path))
		}
	}
	return places
}
