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
			local, onDisk := l.localResource("plugin configuration", entry, changesPods)
			if !onDisk {
				continue
			}
			entry = local
		}
		documents, err := l.pluginDocuments(entry)
		if err != nil {
			return nil, err
		}
		if folder := l.layerAt(join(l.dir, entry)); changesPods && folder != nil && folder.isIncomplete {
			l.addUncertainty(nil, "a part of the transformers in "+entry+" was left out, and may change the pod")
		}
		for _, document := range documents {
			served, err := l.servePlugins(document, entry, changesPods)
			if err != nil {
				return nil, err
			}
			kept = append(kept, served...)
		}
	}
	return kept, nil
}

// servePlugins gives each plugin of a document that may run a file of its own, and returns their names.
func (l *layer) servePlugins(document yamldoc.Document, entry string, changesPods bool) ([]string, error) {
	root, err := document.Parse()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, plugin := range model.Objects(document, root, "") {
		if !l.admitPlugin(plugin, entry, changesPods) {
			continue
		}
		text, err := json.Marshal(plugin.Root().Value())
		if err != nil {
			return nil, err
		}
		names = append(names, l.serve(string(text)))
	}
	return names, nil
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
	return l.localPluginFiles(root, changesPods)
}

func isProgram(config *yamldoc.Node) bool {
	_, function := config.Get("metadata", "annotations").Entry("config.kubernetes.io/function")
	isList := strings.HasSuffix(config.Get("kind").Str(), "List")
	return config.Get("apiVersion").Str() != "builtin" || function != nil || isList
}

// IsOfflineTransformer reports whether a plugin's configuration needs neither a program nor the network.
func IsOfflineTransformer(config *yamldoc.Node) bool {
	isTransformer := strings.HasSuffix(config.Get("kind").Str(), "Transformer")
	return isTransformer && !isProgram(config) && len(pluginURLs(config)) == 0
}

// pluginFileFields name the files that a built-in plugin loads. Plugins match their keys in any letter case.
var pluginFileFields = []string{"path", "paths", "files", "env", "envs", "replacements", "targetFilePath"}

// A pluginURL is a value in a plugin's configuration, and the top-level field that holds it.
type pluginURL struct {
	field string
	value *yamldoc.Node
}

// pluginURLs finds the URLs among the files that a built-in plugin would load.
func pluginURLs(config *yamldoc.Node) []pluginURL {
	var found []pluginURL
	config.Walk(func(path yamldoc.Path, _, value *yamldoc.Node) bool {
		if len(path) == 0 {
			return true
		}
		field := path[0].Key
		if !slices.ContainsFunc(pluginFileFields, func(name string) bool { return strings.EqualFold(name, field) }) {
			return false
		}
		if isURL(sourcePath(value.Str())) {
			found = append(found, pluginURL{field, value})
		}
		return true
	})
	return found
}

// localPluginFiles replaces the URLs in a built-in plugin's configuration, and reports whether none is left.
func (l *layer) localPluginFiles(config *yamldoc.Node, changesPods bool) bool {
	for _, url := range pluginURLs(config) {
		if strings.EqualFold(url.field, "files") || !isURL(url.value.Text) { // It may be "KEY=URL".
			l.localFileSource(&url.value.Text, changesPods)
		} else {
			l.localFile("file", &url.value.Text, changesPods)
		}
	}
	return len(pluginURLs(config)) == 0
}
