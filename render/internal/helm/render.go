package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// MaxOutput is the most that one release may render.
const MaxOutput = 128 << 20

// Sprig's 4096-bit RSA key takes seconds to find, and no pod is placed by the kind of a key.
var rsaKey, quickKey = []byte(`genPrivateKey "rsa"`), []byte(`genPrivateKey "ecdsa"`)

// A Renderer renders releases for one cluster.
type Renderer struct {
	Files       *files.FS
	Finder      *Finder
	KubeVersion string
	APIVersions []string
	// RealKeys lets charts generate the RSA keys that they ask for.
	RealKeys bool
	// Changes are set over all other values.
	Changes []model.ValueChange
	// Wanted, if set, is asked once a chart has been read, and may spare the rendering. It is given a
	// way to search the templates' text.
	Wanted func(mentions func(text string) bool) bool
}

// A Result is what became of a release.
type Result struct {
	// Chart is nil if the chart could not be read.
	Chart *model.Chart
	// Path is the chart's folder or archive, and Linked the folders of its file:// dependencies.
	Path   string
	Linked []string
	// Installed and Upgraded hold one object each. Upgraded is empty unless it may differ.
	Installed, Upgraded []yamldoc.Document
	Unchecked           []model.Unchecked
	// Stranded holds the values of a release whose chart is not on disk.
	Stranded *yamldoc.Node
}

// Render renders a release as helm template does, hooks and tests included. The values are not held
// to the chart's schema: that places no pod, and Helm would fetch the schema's references.
func (r Renderer) Render(release Release) Result {
	j := &job{Renderer: r, release: release}
	j.loader = chartLoader{files: r.Files, finder: r.Finder, sources: map[*chart.File]string{}}
	if err := j.run(); err != nil {
		j.fail(err)
	}
	j.result.Linked = j.loader.linked
	return j.result
}

type job struct {
	Renderer
	release Release
	loader  chartLoader
	chart   *chart.Chart
	values  map[string]any
	// sources names the file on disk behind each of the engine's template names.
	sources map[string]string
	result  Result
}

func (j *job) run() error {
	if err := j.load(); err != nil || j.chart == nil {
		return err
	}
	if j.Wanted != nil && !j.Wanted(j.mentions) {
		return nil
	}
	if err := j.prepare(); err != nil {
		return err
	}
	var err error
	j.result.Installed, err = j.render(false)
	if err != nil {
		return err
	}
	if j.release.InstallOnly || !slices.ContainsFunc([]string{"IsUpgrade", "IsInstall", ".Revision", `"Revision"`}, j.mentions) {
		return nil
	}
	j.result.Upgraded, err = j.render(true)
	if err != nil {
		entry := j.describe(err)
		entry.Code = model.UpgradeFailure
		entry.Fatal = false
		entry.Reason = "it was judged as installed, but does not render as an upgrade: " + entry.Reason
		entry.Help = "pass the values that the chart would look up in the cluster"
		j.result.Unchecked = append(j.result.Unchecked, entry)
	}
	return nil
}

func (j *job) load() (err error) {
	ref := j.release.Chart
	if ref.Archive != nil {
		j.chart, err = j.loader.loadArchive(ref.Archive, cmp.Or(ref.Name, "chartContent"))
		return err
	}
	j.result.Path = ref.Path
	if ref.Path == "" && ref.Name != "" {
		j.result.Path = j.Finder.Find(ref.Name, ref.Version, nil)
	}
	if j.result.Path == "" {
		return j.strand()
	}
	j.chart, err = j.loader.load(j.result.Path)
	return err
}

// strand records a release whose chart is not on disk.
func (j *job) strand() error {
	if j.release.Chart.Name != "" {
		j.result.Unchecked = append(j.result.Unchecked, remoteChart(j.release.Chart))
	}
	_, trees, err := userValues(j.Files, nil, j.release.Values)
	for _, tree := range trees {
		j.result.Stranded = yamldoc.Merge(j.result.Stranded, tree)
	}
	return err
}

func (j *job) mentions(text string) bool {
	found := false
	eachChart(j.chart, nil, func(c *chart.Chart, _ yamldoc.Path) {
		found = found || slices.ContainsFunc(c.Raw, func(file *chart.File) bool {
			// Values hold templates too, for tpl.
			isTemplate := strings.HasPrefix(file.Name, "templates/") || file.Name == chartutil.ValuesfileName
			return isTemplate && bytes.Contains(file.Data, []byte(text))
		})
	})
	return found
}

// prepare settles the values and, by them, which subcharts take part.
func (j *job) prepare() error {
	if strings.EqualFold(j.chart.Metadata.Type, "library") {
		return fmt.Errorf("%s is a library chart, which renders nothing by itself", j.chart.Name())
	}
	if defaults, ok := j.release.Defaults.Value().(map[string]any); ok {
		j.chart.Values = defaults
	}
	values, trees, err := userValues(j.Files, j.chart, j.release.Values)
	if err != nil {
		return err
	}
	j.Changes = slices.DeleteFunc(slices.Clone(j.Changes), func(change model.ValueChange) bool {
		return change.Chart.Path != j.result.Path || change.Chart.Release != j.release.Name
	})
	j.values = applyChanges(values, j.Changes)
	declared := subchartKeys(j.chart)
	if err := chartutil.ProcessDependenciesWithMerge(j.chart, j.values); err != nil {
		return err
	}
	j.sources = map[string]string{}
	eachChart(j.chart, nil, func(c *chart.Chart, key yamldoc.Path) {
		declared = slices.DeleteFunc(declared, func(other yamldoc.Path) bool { return slices.Equal(key, other) })
		for _, template := range c.Templates {
			j.sources[path.Join(c.ChartFullPath(), template.Name)] = j.loader.sources[template]
			if !j.RealKeys && bytes.Contains(template.Data, rsaKey) {
				template.Data = bytes.ReplaceAll(template.Data, rsaKey, quickKey)
			}
		}
		j.listMissing(c)
	})
	j.result.Chart = &model.Chart{
		Name: j.chart.Name(), Path: j.result.Path, Release: j.release.Name, Values: trees, Off: declared,
		Subject: &model.Template{Object: &model.Object{Kind: "Chart", Name: j.chart.Name(), Namespace: j.release.Namespace}},
		Own:     j.release.Chart.Path != "" && !j.release.Chart.Pulled && j.Files.IsDir(j.result.Path),
	}
	j.offerDetails()
	return nil
}

// offerDetails lets the chart be asked about its values. The answers are worked out by loading it
// again, since few runs ask and a repository's charts would not all fit in memory.
func (j *job) offerDetails() {
	renderer := j.Renderer
	release := j.release
	reload := sync.OnceValue(func() *job {
		again := &job{Renderer: renderer, release: release}
		again.loader = chartLoader{files: renderer.Files, finder: renderer.Finder, sources: map[*chart.File]string{}}
		_ = again.load()
		_ = again.prepare() // Both succeeded on the same input.
		return again
	})
	j.result.Chart.Mentions = sync.OnceValue(func() []model.Mention { return mentions(reload().chart) })
	j.result.Chart.Effective = sync.OnceValue(func() *yamldoc.Node {
		values, _ := chartutil.CoalesceValues(reload().chart, reload().values)
		return yamldoc.FromValue(map[string]any(values), yamldoc.Pos{})
	})
}

func subchartKeys(top *chart.Chart) []yamldoc.Path {
	var keys []yamldoc.Path
	eachChart(top, nil, func(c *chart.Chart, key yamldoc.Path) {
		for _, dependency := range c.Metadata.Dependencies {
			keys = append(keys, key.Key(cmp.Or(dependency.Alias, dependency.Name)))
		}
	})
	return keys
}

func (j *job) render(upgrade bool) ([]yamldoc.Document, error) {
	seen, err := capabilities(cmp.Or(j.release.KubeVersion, j.KubeVersion, DefaultKubeVersion), slices.Concat(j.APIVersions, j.release.APIVersions))
	if err != nil {
		return nil, err
	}
	if wanted := j.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, seen.KubeVersion.Version) {
		return nil, fmt.Errorf("the chart requires kubeVersion %s, and the cluster's is %s", wanted, seen.KubeVersion.Version)
	}
	options := chartutil.ReleaseOptions{Name: j.release.Name, Namespace: j.release.Namespace, Revision: 1, IsInstall: !upgrade, IsUpgrade: upgrade}
	if upgrade {
		options.Revision = 2
	}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(j.chart, j.values, options, seen, true)
	if err != nil {
		return nil, err
	}
	if values, ok := top["Values"].(chartutil.Values); ok {
		// A change inside a list that only the defaults have could not be made earlier.
		top["Values"] = chartutil.Values(applyChanges(values, j.Changes))
	}
	outputs, err := engine.Render(j.chart, top)
	if err != nil {
		return nil, err
	}
	return j.documents(outputs)
}

func (j *job) documents(outputs map[string]string) ([]yamldoc.Document, error) {
	var documents []yamldoc.Document
	size := 0
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		size += len(outputs[name])
		if size > MaxOutput {
			return nil, fmt.Errorf("with %s its output is %w of %d MiB", j.sources[name], yamldoc.ErrLimit, MaxOutput>>20)
		}
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		// Helm's cut is looser than YAML's: charts rely on "---" glued to the next word by {{- }}.
		for piece := range strings.SplitSeq("\n"+strings.TrimSpace(outputs[name]), "\n---") {
			file := &yamldoc.File{Name: j.sources[name], Text: strings.TrimSpace(piece) + "\n", Rendered: true}
			for _, document := range yamldoc.Split(file) {
				if !j.leavesOut(document) {
					documents = append(documents, document)
				}
			}
		}
	}
	return documents, nil
}

func (j *job) leavesOut(document yamldoc.Document) bool {
	if !j.release.SkipTests && !j.release.SkipHooks {
		return false
	}
	hooks := Hooks(document)
	return len(hooks) > 0 && (j.release.SkipHooks || !slices.ContainsFunc(hooks, func(hook string) bool {
		return !strings.HasPrefix(hook, "test")
	}))
}

// Hooks lists the events for which an object is a hook.
func Hooks(document yamldoc.Document) []string {
	const annotation = "helm.sh/hook"
	if !strings.Contains(document.Text, annotation) {
		return nil
	}
	root, _ := document.Parse() // A fault is reported when the objects are read.
	return strings.FieldsFunc(root.Get("metadata", "annotations", annotation).Str(), func(r rune) bool { return r == ',' || r == ' ' })
}
