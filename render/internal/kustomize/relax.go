package kustomize

import (
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// relax rewrites what fails when an object is missing, so that the local objects can be built although
// the remote ones are not there.
//
//nolint:staticcheck // The deprecated fields are still built.
func (l *layer) relax() {
	var patches []types.Patch
	for _, old := range l.PatchesStrategicMerge {
		patches = append(patches, l.targeted(l.asPatch(old))...)
	}
	for _, patch := range l.Patches {
		patches = append(patches, l.targeted(patch)...)
	}
	l.Patches = slices.Concat(patches, l.PatchesJson6902)
	l.PatchesStrategicMerge = nil
	l.PatchesJson6902 = nil
	l.Replacements = nil
	l.Vars = nil
	l.Replicas = nil
	extends := func(args types.GeneratorArgs) bool { return args.Behavior == "merge" || args.Behavior == "replace" }
	l.ConfigMapGenerator = slices.DeleteFunc(l.ConfigMapGenerator, func(g types.ConfigMapArgs) bool {
		return extends(g.GeneratorArgs)
	})
	l.SecretGenerator = slices.DeleteFunc(l.SecretGenerator, func(g types.SecretArgs) bool {
		return extends(g.GeneratorArgs)
	})
}

// asPatch reads an entry of patchesStrategicMerge, which is a file's name or else the patch itself.
//
//nolint:staticcheck // The deprecated field is still built.
func (l *layer) asPatch(entry types.PatchStrategicMerge) types.Patch {
	if l.files.Exists(join(l.dir, string(entry))) {
		return types.Patch{Path: string(entry)}
	}
	return types.Patch{Patch: string(entry)}
}

// targeted gives each document of a strategic-merge patch an explicit target. Such a patch is passed
// over when nothing matches, where one without a target is an error.
func (l *layer) targeted(patch types.Patch) []types.Patch {
	file := &yamldoc.File{Text: patch.Patch}
	if patch.Target != nil {
		return []types.Patch{patch}
	}
	if patch.Path != "" {
		var err error
		file, err = l.read(join(l.dir, patch.Path))
		if err != nil {
			return []types.Patch{patch} // The build will report it.
		}
	}
	var patches []types.Patch
	for _, document := range yamldoc.Split(file) {
		root, err := document.Parse()
		if err != nil {
			return []types.Patch{patch}
		}
		id := resid.ResId{
			Gvk: resid.Gvk{Kind: root.Get("kind").Str()}, Name: regexp.QuoteMeta(root.Get("metadata", "name").Str()),
		}
		patches = append(patches, types.Patch{Patch: document.Text, Target: &types.Selector{ResId: id}})
	}
	return patches
}
