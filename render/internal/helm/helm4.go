package helm

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// helm4Version is the release of Helm 4 whose behaviour is followed.
const helm4Version = "v4.2.0"

var (
	// strictEncoder matches the functions of Helm 4 that differ from one of Helm 3 only in failing on a bad value.
	strictEncoder = regexp.MustCompile(`\bmustTo(Yaml|Toml)\b`)
	// undefinedHelm4Function matches the engine's complaint about any function that only Helm 4 has.
	undefinedHelm4Function = regexp.MustCompile(`function "(mustTo(Yaml|Toml|Duration)|duration[A-Z]\w+)" not defined`)
)

// withoutStrictEncoders rewrites a template so that Helm 3's engine, which takes no further functions, can run it.
func withoutStrictEncoders(template []byte) []byte {
	if !bytes.Contains(template, []byte("mustTo")) {
		return template
	}
	return strictEncoder.ReplaceAll(template, []byte("to$1"))
}

// mergeDefaultDocuments gives a chart the values of all the documents in its values.yaml. Helm 3 reads only one.
func mergeDefaultDocuments(c *chart.Chart) error {
	at := slices.IndexFunc(c.Raw, func(file *chart.File) bool { return file.Name == chartutil.ValuesfileName })
	if at < 0 {
		return nil
	}
	file := &yamldoc.File{Name: c.Name() + "/" + chartutil.ValuesfileName, Text: string(c.Raw[at].Data), Rendered: true}
	if len(yamldoc.Split(file)) < 2 {
		return nil
	}
	layer, err := ParseValues(file)
	if err != nil {
		return err
	}
	c.Values, _ = layer.Tree.Value().(map[string]any)
	return nil
}

// dropNullDefaults removes the nulls from a chart's own defaults, which Helm 3 hands to the templates. Those
// that it sets for a subchart stay, since they remove that chart's defaults.
func dropNullDefaults(c *chart.Chart) {
	isSubchart := map[string]bool{}
	for _, dependency := range c.Metadata.Dependencies {
		isSubchart[cmp.Or(dependency.Alias, dependency.Name)] = true
	}
	for _, subchart := range c.Dependencies() {
		isSubchart[subchart.Name()] = true
	}
	dropNulls(c.Values, isSubchart)
}

func dropNulls(values map[string]any, except map[string]bool) {
	for key, value := range values {
		if value == nil {
			delete(values, key)
		} else if inner, isMap := value.(map[string]any); isMap && !except[key] {
			dropNulls(inner, nil)
		}
	}
}
