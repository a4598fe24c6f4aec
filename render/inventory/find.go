package inventory

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

// A Found is a file or folder that seems to declare nodes. It is only a proposal: it may hold a part of a
// cluster, or belong to another one.
type Found struct {
	// Path is absolute.
	Path string
	// What says what it holds, such as "a NodePool".
	What string
	// Clusters are the values for `cluster`, if it is Terraform source with several.
	Clusters []string
	// VarFiles are the absolute paths of variable files that may each give Terraform source its inputs.
	VarFiles []string
}

// Find lists the sources of nodes below a folder, sorted by path. It renders nothing.
func Find(view *files.FS, dir string, excluded func(path string) bool) []Found {
	tree := discover.Finder{Files: view, Excluded: excluded}.Walk(dir)
	var found []Found
	for _, module := range FindTerraformModules(view, tree.TerraformDirs) {
		found = append(found, Found{
			Path: module.Dir, What: "Terraform source", Clusters: module.Clusters,
			VarFiles: terraform.OptionalVariableFiles(view, module.Dir),
		})
	}
	found = append(found, parallel.Map(tree.Manifests, func(path string) Found { return findInFile(view, path) })...)
	for _, chart := range tree.Charts {
		if kind := kindInTemplates(view, filepath.Join(chart, "templates")); kind != "" {
			found = append(found, Found{Path: chart, What: "a chart with " + withArticle(kind)})
		}
	}
	found = slices.DeleteFunc(found, func(f Found) bool { return f.What == "" })
	slices.SortStableFunc(found, func(a, b Found) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(found, func(a, b Found) bool { return a.Path == b.Path })
}

// findInFile proposes the kustomization beside a file in its place, since that may change the nodes.
func findInFile(view *files.FS, path string) Found {
	file, err := view.Text(path)
	if err != nil {
		return Found{}
	}
	for _, text := range yamldoc.Split(file) {
		if text.IsCRD() {
			continue
		}
		root, _ := text.Parse() // A file that does not parse is no source of nodes.
		objects := model.Objects(text, root, "")
		i := slices.IndexFunc(objects, Describes)
		switch {
		case i >= 0 && kustomize.File(view, filepath.Dir(path)) != "":
			return Found{Path: filepath.Dir(path), What: "a kustomization with " + withArticle(objects[i].Kind)}
		case i >= 0:
			return Found{Path: path, What: withArticle(objects[i].Kind)}
		case len(objects) == 0 && describeDocument(root) != "":
			return Found{Path: path, What: describeDocument(root)}
		}
	}
	return Found{}
}

// describeDocument names a document with no kind that declares nodes. It asks for more than the importers do, so
// that a chart's values are not taken for one.
func describeDocument(root *yamldoc.Node) string {
	has := func(key string) bool { return root.Get(key) != nil }
	switch {
	case talhelperImporter.recognises(root) && has("endpoint"):
		return "talhelper's configuration"
	case root.Get("machine", "type") != nil && has("cluster"):
		return "a Talos configuration"
	case has("node-label") || has("node-taint"):
		return "a k3s or RKE2 configuration"
	}
	return ""
}

var (
	templateGroup = regexp.MustCompile(`(?m)^\s*apiVersion:\s*["']?([\w.-]+)/`)
	templateKind  = regexp.MustCompile(`(?m)^\s*kind:\s*["']?(\w+)`)
)

// kindInTemplates returns a kind that declares nodes and that a template below the folder names, or "".
func kindInTemplates(view *files.FS, dir string) string {
	entries, _ := view.ReadDir(dir) // A chart need not have templates.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		kind := ""
		if entry.IsDir() {
			kind = kindInTemplates(view, path)
		} else if file, err := view.Text(path); err == nil {
			kind = kindInTemplate(file.Text)
		}
		if kind != "" {
			return kind
		}
	}
	return ""
}

func kindInTemplate(text string) string {
	for document := range strings.SplitSeq(text, "\n---") {
		group := templateGroup.FindStringSubmatch(document)
		kind := templateKind.FindStringSubmatch(document)
		if group != nil && kind != nil && Describes(&model.Object{APIVersion: group[1] + "/", Kind: kind[1]}) {
			return kind[1]
		}
	}
	return ""
}

func withArticle(noun string) string {
	if strings.ContainsAny(noun[:1], "AEIOU") {
		return "an " + noun
	}
	return "a " + noun
}
