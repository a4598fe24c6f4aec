package kustomize

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// screenPlugins reads the configurations that a generators, transformers or validators list stands
// for, and returns the harmless ones written out. A folder is built first, since its output may name
// a URL that none of its files does.
func (l *layer) screenPlugins(entries []string, changesPods bool) ([]string, error) {
	var kept []string
	for _, entry := range entries {
		if isRemote(entry) && !l.files.Exists(join(l.dir, entry)) {
			l.leaveOutRemote("plugin configuration", entry, changesPods)
			continue
		}
		documents, err := l.pluginDocuments(entry)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			root, err := document.Parse()
			if err != nil {
				return nil, err
			}
			for _, plugin := range model.Objects(document, root, "") {
				if !l.admitPlugin(plugin, entry, changesPods) {
					continue
				}
				text, err := json.Marshal(plugin.Root().Value())
				if err != nil {
					return nil, err
				}
				kept = append(kept, l.serve(string(text)))
			}
		}
	}
	return kept, nil
}

func (l *layer) pluginDocuments(entry string) ([]yamldoc.Document, error) {
	path := join(l.dir, entry)
	switch {
	case l.files.IsDir(path):
		if err := l.screen(Overlay{Dir: path}, ""); err != nil {
			return nil, err
		}
		return l.run(path)
	case strings.Contains(entry, "apiVersion") && strings.Contains(entry, ":"):
		return yamldoc.Split(&yamldoc.File{Name: l.files.Name(File(l.files, l.dir)), Text: entry, Rendered: true}), nil
	}
	file, err := l.read(path)
	if err != nil {
		return nil, l.pos(entry).Errorf("%v", err)
	}
	return yamldoc.Split(file), nil
}

func (l *layer) admitPlugin(plugin *model.Object, entry string, changesPods bool) bool {
	root := plugin.Root()
	switch {
	case isProgram(root):
		l.leaveOut(model.Unchecked{
			Code: model.Unsupported, Pos: l.pos(entry),
			Reason: fmt.Sprintf("the plugin %s is a program, which is never run", plugin.Kind),
			Help:   "pipe `kustomize build` into `schedlint -`",
		}, changesPods)
		return false
	case plugin.Kind == "HelmChartInflationGenerator":
		l.inflatePlugin(root)
		return false
	}
	if location := pluginURL(root); location != "" {
		l.leaveOutRemote("file", location, changesPods)
		return false
	}
	return true
}

func isProgram(config *yamldoc.Node) bool {
	_, function := config.Get("metadata", "annotations").Entry("config.kubernetes.io/function")
	isList := strings.HasSuffix(config.Get("kind").Str(), "List")
	return config.Get("apiVersion").Str() != "builtin" || function != nil || isList
}

// IsOfflineTransformer reports whether a plugin's configuration needs neither a program nor the network.
func IsOfflineTransformer(config *yamldoc.Node) bool {
	return !isProgram(config) && strings.HasSuffix(config.Get("kind").Str(), "Transformer") && pluginURL(config) == ""
}

// pluginURL finds a URL among the files that a built-in plugin would load. Plugins match their keys
// in any letter case.
func pluginURL(config *yamldoc.Node) (location string) {
	fileFields := []string{"path", "paths", "files", "env", "envs", "replacements", "targetfilepath"}
	config.Walk(func(path yamldoc.Path, _, value *yamldoc.Node) bool {
		if len(path) > 0 && !slices.Contains(fileFields, strings.ToLower(path[0].Key)) {
			return false
		}
		if source := sourcePath(value.Str()); isURL(source) {
			location = source
		}
		return true
	})
	return location
}
