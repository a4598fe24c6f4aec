package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/part"
)

// Origins lists where the objects of an overlay that builds are written and patched. It returns nil if one object
// may take more than a name from another, since no part of the overlay can then be built alone.
//
//nolint:staticcheck // The deprecated fields are still built.
func (b *Builder) Origins(overlay Overlay) []part.Origin {
	p := b.newPlan()
	if err := p.screenTop(overlay); err != nil {
		return nil
	}
	for _, l := range p.layers {
		if len(l.Replacements)+len(l.Vars)+len(l.Transformers)+len(l.Generators) > 0 {
			return nil
		}
	}
	return p.layerAt(overlay.Dir).origins(nil)
}

// layerAt returns the screened kustomization of a folder, or nil for a file.
func (p *plan) layerAt(path string) *layer {
	dir, _ := p.files.Resolve(path) // A file that exists only for the build has no layer.
	return p.layers[filepath.Join(dir, FileNames[0])]
}

// origins lists those of a layer and of all below it. The build reaches the layer through the folders in route.
//
//nolint:staticcheck // The deprecated fields are still built.
func (l *layer) origins(route []string) []part.Origin {
	generated := part.Origin{Paths: route}
	for _, generator := range l.generatorArgs() {
		generated.Names = append(generated.Names, generator.Name)
	}
	all := []part.Origin{generated}
	entries := slices.Concat(l.Resources, l.Components)
	for _, patch := range l.Patches {
		if patch.Target == nil && patch.Path != "" {
			entries = append(entries, patch.Path)
		}
	}
	for _, merge := range l.PatchesStrategicMerge {
		if patch := l.asPatch(merge); patch.Path != "" {
			entries = append(entries, patch.Path)
		}
	}
	for _, entry := range entries {
		path := join(l.dir, entry)
		paths := slices.Concat(route, []string{path})
		if below := l.layerAt(path); below != nil {
			all = append(all, below.origins(paths)...)
		} else if text, isServed := l.served[path]; isServed {
			all = append(all, part.Origin{Names: namesIn(yamldoc.Split(&yamldoc.File{Text: text})...), Paths: route})
		} else if file, err := l.read(path); err == nil {
			all = append(all, part.Origin{Names: namesIn(yamldoc.Split(file)...), Paths: paths})
		}
	}
	return all
}

// namesIn lists the names of the objects in some documents, but for CustomResourceDefinitions.
func namesIn(documents ...yamldoc.Document) []string {
	var names []string
	for _, document := range documents {
		if document.IsCRD() {
			continue
		}
		root, _ := document.Parse() // The build reports a fault.
		for _, object := range model.Objects(document, root, "") {
			names = append(names, object.Name)
		}
	}
	return names
}

// keepPart drops what gives or changes only the objects that are not wanted. Components all stay, since one may
// change an object that it does not name.
//
//nolint:staticcheck // The deprecated fields are still built.
func (l *layer) keepPart() {
	l.Resources = slices.DeleteFunc(l.Resources, func(entry string) bool { return l.Only.Omits(join(l.dir, entry)) })
	l.ConfigMapGenerator = slices.DeleteFunc(l.ConfigMapGenerator, func(generator types.ConfigMapArgs) bool {
		return !l.Only.Wants(generator.Name)
	})
	l.SecretGenerator = slices.DeleteFunc(l.SecretGenerator, func(generator types.SecretArgs) bool {
		return !l.Only.Wants(generator.Name)
	})
	l.Replicas = slices.DeleteFunc(l.Replicas, func(replica types.Replica) bool { return !l.Only.Wants(replica.Name) })
	l.Patches = l.wantedPatches(l.Patches...)
	l.PatchesJson6902 = l.wantedPatches(l.PatchesJson6902...)
	var merges []types.PatchStrategicMerge
	for _, merge := range l.PatchesStrategicMerge {
		for _, patch := range l.wantedPatches(l.asPatch(merge)) {
			merges = append(merges, types.PatchStrategicMerge(patch.Path+patch.Patch))
		}
	}
	l.PatchesStrategicMerge = merges
}

func (l *layer) wantedPatches(patches ...types.Patch) []types.Patch {
	var kept []types.Patch
	for _, patch := range patches {
		switch {
		case patch.Target != nil:
			isPattern := regexp.QuoteMeta(patch.Target.Name) != patch.Target.Name
			if isPattern || l.Only.Wants(patch.Target.Name) {
				kept = append(kept, patch)
			}
		case patch.Path == "" || !l.Only.Omits(join(l.dir, patch.Path)):
			kept = append(kept, l.wantedDocuments(patch)...)
		}
	}
	return kept
}

// wantedDocuments makes a patch of each document, in a patch with no target, that may name a wanted object.
// The others would fail for lack of their object.
func (l *layer) wantedDocuments(patch types.Patch) []types.Patch {
	file := &yamldoc.File{Text: patch.Patch}
	if patch.Path != "" {
		var err error
		file, err = l.read(join(l.dir, patch.Path))
		if err != nil {
			return []types.Patch{patch} // The build will report it.
		}
	}
	var kept []types.Patch
	for _, document := range yamldoc.Split(file) {
		names := namesIn(document)
		if !document.IsCRD() && (len(names) == 0 || slices.ContainsFunc(names, l.Only.Wants)) {
			kept = append(kept, types.Patch{Patch: document.Text, Options: patch.Options})
		}
	}
	return kept
}
