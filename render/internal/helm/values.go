package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// ErrLocked is the fault of a values file that git-crypt has encrypted.
var ErrLocked = errors.New("is encrypted")

// ReadValues reads a values file as a layer.
func ReadValues(fs *files.FS, path string) (Layer, error) {
	file, err := fs.Text(path)
	if err != nil {
		return Layer{}, err
	}
	return ParseValues(file)
}

// ParseValues parses a values file as a layer. Its documents are merged, as Helm 4 does.
func ParseValues(file *yamldoc.File) (Layer, error) {
	if files.IsLocked(file.Text) {
		return Layer{}, fmt.Errorf("%s %w", file.Name, ErrLocked)
	}
	roots, err := yamldoc.ParseAll(file)
	merged := &yamldoc.Node{Pos: yamldoc.Pos{File: file}, Kind: yamldoc.Map}
	for _, root := range roots {
		switch {
		case root.IsNull():
		case !root.Is(yamldoc.Map):
			return Layer{}, root.Errorf("values must be a map, not %s", root.Kind)
		case merged.IsEmpty():
			merged = root
		default:
			merged = yamldoc.Merge(merged, root)
		}
	}
	return Layer{Tree: merged}, err
}

// userValues merges the layers into the form that Helm takes, and gives each as a tree. The chart
// may be nil.
func userValues(fs *files.FS, c *chart.Chart, layers []Layer) (map[string]any, []*yamldoc.Node, error) {
	merged := map[string]any{}
	var trees []*yamldoc.Node
	for _, layer := range expandPatterns(c, layers) {
		var err error
		switch {
		case layer.Set != "":
			layer.Tree, err = assign(fs, layer, merged)
		case layer.ChartFile != "" && c != nil:
			layer.Tree, err = chartValues(c, layer)
			if err == nil {
				mergeTree(merged, layer.Tree)
			}
		default:
			mergeTree(merged, layer.Tree)
		}
		if err != nil {
			return nil, nil, err
		}
		if layer.Tree != nil {
			trees = append(trees, layer.Tree)
		}
	}
	return merged, trees, nil
}

// IsPattern reports whether the name of a values file has wildcards.
func IsPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// CompareMatches orders the files that a pattern matches as Argo CD does: a folder's own come before its subfolders'.
func CompareMatches(a, b string) int {
	folders := func(name string) []string { return strings.Split(path.Dir(path.Join("top", name)), "/") }
	return cmp.Or(slices.Compare(folders(a), folders(b)), strings.Compare(a, b))
}

// expandPatterns replaces each pattern of files inside the chart with its matches. A file counts once: where
// it is first named, or else where it is first matched. A pattern with no match stays, and is a missing file.
func expandPatterns(c *chart.Chart, layers []Layer) []Layer {
	var expanded []Layer
	isTaken := func(among []Layer, name string) bool {
		return slices.ContainsFunc(among, func(layer Layer) bool { return layer.ChartFile == name })
	}
	for _, layer := range layers {
		matches := matchingFiles(c, layer.ChartFile)
		if len(matches) == 0 && (layer.ChartFile == "" || !isTaken(expanded, layer.ChartFile)) {
			expanded = append(expanded, layer)
		}
		for _, name := range matches {
			if !isTaken(layers, name) && !isTaken(expanded, name) {
				expanded = append(expanded, Layer{ChartFile: name})
			}
		}
	}
	return expanded
}

func matchingFiles(c *chart.Chart, pattern string) []string {
	if c == nil || !IsPattern(pattern) {
		return nil
	}
	var names []string
	for _, file := range c.Raw {
		if doublestar.MatchUnvalidated(pattern, file.Name) {
			names = append(names, file.Name)
		}
	}
	slices.SortFunc(names, CompareMatches)
	return names
}

func mergeTree(into map[string]any, tree *yamldoc.Node) {
	if values, ok := tree.Value().(map[string]any); ok {
		mergeMaps(into, values)
	}
}

// mergeMaps keeps nulls, which Helm needs to see in order to remove a default.
func mergeMaps(into, over map[string]any) {
	for key, value := range over {
		inner, isMap := value.(map[string]any)
		if existing, ok := into[key].(map[string]any); ok && isMap {
			mergeMaps(existing, inner)
		} else {
			into[key] = value
		}
	}
}

func chartValues(c *chart.Chart, layer Layer) (*yamldoc.Node, error) {
	for _, file := range c.Raw {
		if file.Name == path.Clean(layer.ChartFile) {
			parsed, err := ParseValues(&yamldoc.File{Name: c.Name() + "/" + file.Name, Text: string(file.Data), Rendered: true})
			return parsed.Tree, err
		}
	}
	if layer.Optional {
		return nil, nil
	}
	return nil, fmt.Errorf("the chart %s has no values file %s", c.Name(), layer.ChartFile)
}

// assign applies an assignment to the values, and returns what it sets as a tree of its own.
func assign(fs *files.FS, layer Layer, values map[string]any) (*yamldoc.Node, error) {
	parse := map[Syntax]func(string, map[string]any) error{
		Set: strvals.ParseInto, SetString: strvals.ParseIntoString, SetJSON: strvals.ParseJSON,
		SetLiteral: strvals.ParseLiteralInto,
		SetFile: func(text string, into map[string]any) error {
			return strvals.ParseIntoFile(text, into, func(path []rune) (any, error) {
				if layer.Trusted {
					fs.Allow(string(path))
				}
				file, err := fs.Text(string(path))
				if err != nil {
					return nil, err
				}
				return file.Text, nil
			})
		},
	}[layer.Syntax]
	alone := map[string]any{}
	for _, into := range []map[string]any{values, alone} {
		if err := parse(layer.Set, into); err != nil {
			return nil, layer.SetAt.Errorf("cannot read the argument of %s: %v", layer.Syntax, err)
		}
	}
	return yamldoc.FromValue(alone, layer.SetAt), nil
}

// setValue changes one value, making the maps on the way. It makes no lists.
func setValue(container any, path yamldoc.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	if step := path[0]; step.IsIndex {
		items, _ := container.([]any)
		if step.Index >= len(items) {
			return container
		}
		items = slices.Clone(items)
		items[step.Index] = setValue(items[step.Index], path[1:], value)
		return items
	}
	entries, _ := container.(map[string]any)
	inner := setValue(entries[path[0].Key], path[1:], value)
	if inner == nil && len(path) > 1 {
		return container
	}
	changed := map[string]any{}
	maps.Copy(changed, entries)
	changed[path[0].Key] = inner
	return changed
}

func applyChanges(values map[string]any, changes []model.ValueChange) map[string]any {
	for _, change := range changes {
		values, _ = setValue(values, change.Path, change.Value.Value()).(map[string]any)
	}
	return values
}

var valuesReference = regexp.MustCompile(`\.Values((?:\.\w+)+)`)

func mentions(top *chart.Chart) []model.Mention {
	var all []model.Mention
	eachChart(top, nil, func(c *chart.Chart, key yamldoc.Path) {
		for _, template := range c.Templates {
			text := string(template.Data)
			hasTolerations := strings.Contains(text, "tolerations")
			for _, match := range valuesReference.FindAllStringSubmatchIndex(text, -1) {
				path := yamldoc.Keys(strings.Split(text[match[2]+1:match[3]], ".")...)
				if path[0].Key != "global" {
					path = key.Join(path)
				}
				start := strings.LastIndexByte(text[:match[0]], '\n') + 1
				end := match[1]
				for range 2 {
					end += strings.IndexByte(text[min(end+1, len(text)):], '\n') + 1
				}
				all = append(all, model.Mention{
					Path: path, OnTolerations: strings.Contains(text[start:end], "tolerations:"), NearTolerations: hasTolerations,
				})
			}
		}
	})
	return all
}
