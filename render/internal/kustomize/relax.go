package kustomize

import (
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamlfield"
)

// relax rewrites what fails when an object is missing, so that the local objects can be built although
// the remote ones are not there. What it has to drop makes only the objects uncertain that it could change.
//
//nolint:staticcheck // The deprecated fields are still built.
func (l *layer) relax() {
	l.Patches = nil
	for _, patch := range l.writtenPatches {
		l.Patches = append(l.Patches, l.targeted(patch)...)
	}
	for _, replica := range l.Replicas {
		target := selectorOf("Deployment|StatefulSet|ReplicaSet|ReplicationController", replica.Name)
		l.Patches = append(l.Patches, types.Patch{Patch: addOperation("/spec/replicas", replica.Count), Target: target})
	}
	for _, replacement := range l.Replacements {
		l.dropReplacement(replacement)
	}
	l.PatchesStrategicMerge = nil
	l.PatchesJson6902 = nil
	l.Replacements = nil
	l.Vars = nil
	l.Replicas = nil
	l.ConfigMapGenerator = slices.DeleteFunc(l.ConfigMapGenerator, func(g types.ConfigMapArgs) bool {
		return l.dropsGenerator("ConfigMap", g.GeneratorArgs)
	})
	l.SecretGenerator = slices.DeleteFunc(l.SecretGenerator, func(g types.SecretArgs) bool {
		return l.dropsGenerator("Secret", g.GeneratorArgs)
	})
}

func selectorOf(kind, name string) *types.Selector {
	return &types.Selector{ResId: resid.ResId{Gvk: resid.Gvk{Kind: kind}, Name: regexp.QuoteMeta(name)}}
}

// dropsGenerator reports whether a generator extends another object, which may be missing.
func (l *layer) dropsGenerator(kind string, args types.GeneratorArgs) bool {
	extends := args.Behavior == "merge" || args.Behavior == "replace"
	if extends {
		clause := "a change to the " + kind + " " + args.Name + " was left out, since it may need a remote part"
		l.addUncertainty(selectorOf(kind, args.Name), clause)
	}
	return extends
}

// containerSetting matches the path of a container's field that has no effect on scheduling.
var containerSetting = regexp.MustCompile(`(?i)containers\..*\.(env|envFrom|image|args|command)(\.|$)`)

// dropReplacement makes the targets of a replacement uncertain.
func (l *layer) dropReplacement(field types.ReplacementField) {
	replacements := []types.Replacement{field.Replacement}
	if field.Path != "" {
		file, _ := l.read(join(l.dir, field.Path)) // A fault is reported once nothing is left out.
		for _, item := range yamlfield.OneOrMany(yamldoc.First(file)) {
			var replacement types.Replacement
			_ = item.Decode(&replacement)
			replacements = append(replacements, replacement)
		}
	}
	mayMatter := func(path string) bool { return !containerSetting.MatchString(path) }
	for _, replacement := range replacements {
		for _, target := range replacement.Targets {
			if target == nil || target.Select == nil || !slices.ContainsFunc(target.FieldPaths, mayMatter) {
				continue
			}
			selector := selectorOf(target.Select.Kind, target.Select.Name)
			if l.NamePrefix+l.NameSuffix != "" { // A replacement may use the new name, which no patch sees.
				selector.Name = ""
			}
			l.addUncertainty(selector, "a replacement that may need a remote part was left out")
		}
	}
}

// allPatches lists the layer's patches of every form, in the order in which they are applied.
//
//nolint:staticcheck // The deprecated fields are still built.
func (l *layer) allPatches() []types.Patch {
	var merges []types.Patch
	for _, merge := range l.PatchesStrategicMerge {
		merges = append(merges, l.asPatch(merge))
	}
	return slices.Concat(merges, l.Patches, l.PatchesJson6902)
}

// asPatch reads an entry of patchesStrategicMerge, which is a file's name or else the patch itself.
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
		target := selectorOf(root.Get("kind").Str(), root.Get("metadata", "name").Str())
		target.Namespace = regexp.QuoteMeta(root.Get("metadata", "namespace").Str())
		patches = append(patches, types.Patch{Patch: document.Text, Target: target})
	}
	return patches
}
