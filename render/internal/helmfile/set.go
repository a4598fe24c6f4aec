package helmfile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// escape makes literal the characters that would end a value or start a list in Helm's --set.
var escape = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace

// assignments returns the layers that helmfile passes to Helm as --set and its relatives.
func (r releaseReader) assignments() ([]helm.Layer, error) {
	var layers []helm.Layer
	for _, field := range []string{"setTemplate", "set", "setString", "env"} {
		for _, entry := range r.spec.Get(field).Items() {
			layer, err := r.assignment(field, entry)
			if err != nil {
				return nil, err
			}
			if layer.Set != "" {
				layers = append(layers, layer)
			}
		}
	}
	return layers, nil
}

// assignment reads one entry of the named list. An entry without a value sets nothing.
func (r releaseReader) assignment(field string, entry *yamldoc.Node) (helm.Layer, error) {
	var err error
	if field == "setTemplate" {
		entry = mapScalars(entry, func(scalar *yamldoc.Node) *yamldoc.Node {
			rendered, renderErr := r.renderScalar(r.state.dir, scalar, r.data)
			err = cmp.Or(err, renderErr)
			return rendered
		})
	}
	layer := helm.Layer{Syntax: helm.Set, SetAt: cmp.Or(entry.Get("value"), entry).Pos}
	if field == "setString" {
		layer.Syntax = helm.SetString
	}
	name := escape(entry.Get("name").Str())
	switch value := entry.Get("value").Str(); {
	case err != nil:
	case field == "env":
		layer.Set = name + "=" + escape(r.requiredEnv(value))
	case value != "":
		layer.Set = name + "=" + escape(r.withoutReferences(value))
	case !entry.Get("file").IsEmpty() && field != "setString":
		return r.fileAssignment(name, entry.Get("file"))
	case !entry.Get("values").IsEmpty():
		var items []string
		for _, item := range entry.Get("values").Strings() {
			items = append(items, escape(r.withoutReferences(item)))
		}
		layer.Set = name + "={" + strings.Join(items, ",") + "}"
	}
	return layer, err
}

// fileAssignment sets a value to the content of a file, or to a placeholder if the file cannot be had.
func (r releaseReader) fileAssignment(name string, written *yamldoc.Node) (helm.Layer, error) {
	paths, err := r.find(r.state.dir, written, fileUse{noun: "file"})
	layer := helm.Layer{Syntax: helm.SetFile, SetAt: written.Pos}
	if len(paths) == 0 {
		layer.Syntax = helm.SetString
		layer.Set = name + "=" + r.absentContent(written.Text)
	} else {
		layer.Set = name + "=" + escape(filepath.ToSlash(paths[0]))
	}
	return layer, err
}

// syntaxOrder is the order in which Helm applies its flags, wherever they stand. Values files come first.
var syntaxOrder = []helm.Syntax{"", helm.SetJSON, helm.Set, helm.SetString, helm.SetFile, helm.SetLiteral}

func sortAsHelm(layers []helm.Layer) {
	slices.SortStableFunc(layers, func(a, b helm.Layer) int {
		return slices.Index(syntaxOrder, a.Syntax) - slices.Index(syntaxOrder, b.Syntax)
	})
}

// applyArguments applies those of helmDefaults.args that change what Helm renders.
func (r releaseReader) applyArguments(release *helm.Release) error {
	args := r.state.spec.Get("helmDefaults", "args")
	words := strings.Fields(strings.Join(args.Strings(), " "))
	for i, word := range words {
		flag, value, hasValue := strings.Cut(word, "=")
		if !hasValue && i+1 < len(words) {
			value = words[i+1]
		}
		switch flag {
		case "--set", "--set-string", "--set-json", "--set-literal":
			layer := helm.Layer{Set: value, Syntax: helm.Syntax(flag), SetAt: args.Pos}
			release.Values = append(release.Values, layer)
		case "--values", "-f":
			trees, err := r.readEntries([]*yamldoc.Node{yamldoc.FromValue(value, args.Pos)}, "values file")
			if err != nil {
				return err
			}
			for _, tree := range trees {
				release.Values = append(release.Values, helm.Layer{Tree: tree})
			}
		case "--kube-version":
			release.KubeVersion = value
		case "--api-versions", "-a":
			release.APIVersions = append(release.APIVersions, strings.Split(value, ",")...)
		case "--no-hooks":
			release.SkipHooks = true
		case "--skip-tests":
			release.SkipTests = true
		case "--post-renderer":
			r.notePostRenderer()
		}
	}
	return nil
}
