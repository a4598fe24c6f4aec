package terraform

import (
	"cmp"
	"maps"
	"path"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"
)

// addDataResults works out the data sources that need nothing but the repository's files. They are the usual
// way to hand a folder of manifests to kubectl_manifest.
func (i *instance) addDataResults(attributes *Value) {
	arguments := i.arguments()
	argument := func(name string) *Value { return cmp.Or(arguments.Get(name), null(i.pos)) }
	with := func(args ...*Value) call { return call{i.scope, i.pos, args} }
	switch i.block.Labels[0] {
	case "local_file":
		attributes.entries["content"] = with(argument("filename")).file().caught()
	case "template_file":
		attributes.entries["rendered"] = with().render(argument("template"), argument("vars")).caught()
	case "kubectl_file_documents":
		maps.Copy(attributes.entries, with(argument("content")).kubectlDocuments())
	case "kubectl_path_documents":
		pattern := argument("pattern")
		if pattern.kind != scalarKind {
			return
		}
		dir, base := doublestar.SplitPattern(path.Clean(pattern.Text()))
		names := with(text(i.pos, dir), text(i.pos, base)).fileSet()
		if !names.complete {
			return
		}
		var texts []*Value
		for _, name := range names.items {
			texts = append(texts, with(text(i.pos, path.Join(dir, name.Text())), argument("vars")).templateFile())
		}
		maps.Copy(attributes.entries, with(texts...).kubectlDocuments())
	}
}

// kubectlDocuments splits the arguments into the attributes documents and manifests. The provider keys the
// manifests by their path in the API, but here only their number matters.
func (c call) kubectlDocuments() map[string]*Value {
	documents := emptyCollection(c.pos, listKind)
	manifests := emptyCollection(c.pos, mapKind)
	for _, arg := range c.args {
		parsed := call{c.scope, c.pos, []*Value{arg}}.manifests()
		if parsed.Unknown() {
			documents.openBy(parsed)
			manifests.openBy(parsed)
		}
		for _, manifest := range parsed.items {
			encoded := call{c.scope, c.pos, []*Value{manifest}}.yamlEncode()
			manifests.entries[strconv.Itoa(len(documents.items))] = encoded
			documents.items = append(documents.items, encoded)
		}
	}
	return map[string]*Value{"documents": documents.finish(), "manifests": manifests.finish()}
}
