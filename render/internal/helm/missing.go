package helm

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A missingDependency takes part in a release, and is not on disk.
type missingDependency struct {
	*chart.Dependency
	// key leads to its values.
	key yamldoc.Path
}

var (
	// failedValue matches the key of the values at which a template failed.
	failedValue = regexp.MustCompile(`at <\$?\.Values\.(\w+)[\w.]*>`)
	// failedExpression matches any other place at which a template failed, short of calling fail or required.
	failedExpression = regexp.MustCompile(`at <|no template "|template "[^"]*" not defined`)
)

// mayNeedMissingDependency reports whether a failure may come from the want of a dependency's helpers or defaults.
func (r *rendering) mayNeedMissingDependency(cause string) bool {
	value := failedValue.FindStringSubmatch(cause)
	return slices.ContainsFunc(r.missing, func(dependency missingDependency) bool {
		switch {
		case len(dependency.ImportValues) > 0:
			return true
		case value != nil:
			return value[1] == dependency.Name || value[1] == chartutil.GlobalKey
		}
		return failedExpression.MatchString(cause) || strings.Contains(cause, dependency.Name)
	})
}

// valuesOfMissing gathers what the chart and the release set for the missing dependencies, and the global values.
func (r *rendering) valuesOfMissing() *yamldoc.Node {
	if len(r.missing) == 0 {
		return nil
	}
	all := r.release.Defaults
	if all == nil && r.result.Chart.Own {
		defaults, _ := ReadValues(r.Files, filepath.Join(r.result.Path, chartutil.ValuesfileName)) // It may have none.
		all = defaults.Tree
	}
	for _, tree := range r.result.Chart.Values {
		all = yamldoc.Merge(all, tree)
	}
	kept := only(all, yamldoc.Keys(chartutil.GlobalKey))
	for _, dependency := range r.missing {
		kept = yamldoc.Merge(kept, only(all, dependency.key))
	}
	return kept
}

// only returns a tree with nothing but the value at a path of keys, or nil if there is none.
func only(tree *yamldoc.Node, path yamldoc.Path) *yamldoc.Node {
	if len(path) == 0 || tree == nil {
		return tree
	}
	key, value := tree.Entry(path[0].Key)
	kept := only(value, path[1:])
	if kept == nil {
		return nil
	}
	return &yamldoc.Node{Pos: tree.Pos, Kind: yamldoc.Map, Content: []*yamldoc.Node{key, kept}}
}
