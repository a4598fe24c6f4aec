package discover

import (
	"path/filepath"
	"regexp"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// valuesName matches names such as values-prod.yaml, values.prod.yaml, prod-values.yaml and prod.values.yaml.
var valuesName = regexp.MustCompile(`(?i)^(values[-._].+|.+[-._]values)\.ya?ml$`)

// markValuesFiles finds, among the files of a tree, those that hold further values for one of its charts.
func markValuesFiles(view *files.FS, roots []Root) {
	isChart := map[string]bool{}
	for _, root := range roots {
		if root.Kind == Chart && !root.Named {
			isChart[root.Path] = true
		}
	}
	for i, root := range roots {
		if root.Kind != Manifest || root.Named {
			continue
		}
		if chart := chartOfValues(root.Path); isChart[chart] && holdsValues(view, root.Path) {
			roots[i].Kind = ValuesFile
			roots[i].Name = view.Name(root.Path)
			roots[i].ChartDir = chart
			roots[i].Uncertainties = []string{"nothing here deploys " + roots[i].Name + ", so its cluster is not known"}
		}
	}
}

// chartOfValues returns the folder of the chart that a file's name and place suggest values for, or "".
func chartOfValues(path string) string {
	dir := filepath.Dir(path)
	switch extension := filepath.Ext(path); {
	case filepath.Base(dir) == "values" && (extension == ".yaml" || extension == ".yml"):
		return filepath.Dir(dir)
	case valuesName.MatchString(filepath.Base(path)):
		return dir
	}
	return ""
}

// holdsValues is false for a Kubernetes object and for a schema of the values.
func holdsValues(view *files.FS, path string) bool {
	file, _ := view.Text(path) // A fault is reported when the chart is rendered.
	root := yamldoc.First(file)
	isObject := root.Get("apiVersion") != nil && root.Get("kind") != nil
	return !isObject && root.Get("$schema") == nil && filepath.Base(path) != "values.schema.yaml"
}
