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
	"github.com/schedlint/schedlint/internal/repeatable"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// MaxOutput is the most that one release may render.
const MaxOutput = 128 << 20

// Sprig takes seconds to generate a 4096-bit RSA key. The kind of a key does not affect scheduling, so charts
// get an ECDSA key instead.
var rsaKey, quickKey = []byte(`genPrivateKey "rsa"`), []byte(`genPrivateKey "ecdsa"`)

// A ChartFinder looks for a remote chart on disk. It passes over the charts at the paths in except.
type ChartFinder func(ref ChartRef, except []string) FoundChart

// A Renderer renders releases for one cluster. A render depends only on these fields and on the release.
type Renderer struct {
	Files       *files.FS
	FindChart   ChartFinder
	KubeVersion string
	APIVersions []string
	// RealKeys lets charts generate the RSA keys that they ask for.
	RealKeys bool
	// Changes are set over all other values.
	Changes []model.ValueChange
}

// A Result is what became of a release. It is plain data, so that it can be stored.
type Result struct {
	// Chart is nil if the chart could not be read.
	Chart *model.Chart
	// Path is the chart's folder or archive, and LocalDependencies the folders of its file:// dependencies.
	Path              string
	LocalDependencies []string
	// Installed and Upgraded hold one object each. Upgraded is empty unless it differs.
	Installed, Upgraded []yamldoc.Document
	Unchecked           []model.Unchecked
	// Uncertainties say why the objects may differ from what Helm would render.
	Uncertainties []string
	// ValuesOnly holds the values of a release whose chart is not on disk. If there is a Chart, it holds those of
	// its missing dependencies, and the global ones.
	ValuesOnly *yamldoc.Node
}

// Render renders a release as helm template does, hooks and tests included. It does not validate the values
// against the chart's schema, because Helm would fetch the schema's references.
func (r Renderer) Render(release Release) Result {
	work := r.newRendering(release)
	if err := work.run(); err != nil {
		work.fail(err)
	}
	work.result.Unchecked = append(work.result.Unchecked, work.namesakes...)
	work.listLocked()
	work.result.LocalDependencies = work.loader.localDependencies
	return work.result
}

// A rendering is the work on one release.
type rendering struct {
	Renderer
	release Release
	loader  chartLoader
	chart   *chart.Chart
	values  map[string]any
	// sources names the file on disk behind each of the engine's template names.
	sources map[string]string
	// namesakes are the entries for the remote charts that were only guessed.
	namesakes []model.Unchecked
	missing   []missingDependency
	// assumedAPIs are shown to the chart, though nothing says that the cluster has them.
	assumedAPIs []string
	result      Result
}

func (r Renderer) newRendering(release Release) *rendering {
	charts := chartLoader{
		files: r.Files, findChart: r.FindChart, allDocuments: release.Helm4,
		sources: map[*chart.File]string{}, remoteDependencies: map[dependencyKey]remoteDependency{},
	}
	return &rendering{Renderer: r, release: release, loader: charts}
}

func (r *rendering) run() error {
	if err := r.load(); err != nil || r.chart == nil {
		return err
	}
	if err := r.prepare(); err != nil {
		return err
	}
	r.result.ValuesOnly = r.valuesOfMissing()
	installed, err := r.render(false)
	if err != nil {
		var rendered bool
		installed, rendered = r.renderWithAddOns(err)
		if !rendered {
			return err
		}
	}
	r.result.Installed = installed
	if r.release.InstallOnly {
		return nil
	}
	// No search of the chart's text can show that an upgrade is the same, since tpl runs any text as a template.
	upgraded, err := r.render(true)
	if !slices.EqualFunc(upgraded, installed, func(a, b yamldoc.Document) bool { return a.Text == b.Text }) {
		r.result.Upgraded = upgraded
	}
	if err != nil {
		entry := r.describe(err)
		entry.Code = model.UpgradeFailure
		entry.Fatal = false
		entry.Reason = "it was checked as installed, but does not render as an upgrade: " + entry.Reason
		entry.Help = "pass the values that the chart would look up in the cluster"
		r.result.Unchecked = append(r.result.Unchecked, entry)
	}
	return nil
}

func (r *rendering) load() (err error) {
	ref := r.release.Chart
	if ref.Archive != nil {
		r.chart, err = r.loader.loadArchive(ref.Archive, cmp.Or(ref.Name, "chartContent"))
		return err
	}
	r.result.Path = ref.Path
	if ref.Path == "" && ref.Name != "" {
		found := r.FindChart(ref, nil)
		r.result.Path = found.Path
		if found.Namesake {
			r.namesakes = append(r.namesakes, r.namesake(ref, found.Path))
		}
	}
	if r.result.Path == "" {
		return r.keepValuesOnly()
	}
	r.chart, err = r.loader.load(r.result.Path)
	if err != nil || len(r.release.Dependencies) == 0 {
		return err
	}
	return r.addOwnDependencies()
}

// addOwnDependencies adds the release's dependencies to the chart.
func (r *rendering) addOwnDependencies() error {
	for _, added := range r.release.Dependencies {
		ref := added.Chart
		wanted := &chart.Dependency{Name: ref.Name, Version: ref.Version, Repository: ref.Repository, Alias: added.Alias}
		found := FoundChart{Path: ref.Path}
		if found.Path == "" {
			found = r.FindChart(ref, nil)
		}
		if location := found.Path; location != "" {
			subchart, err := r.loader.load(location)
			if err != nil {
				return err
			}
			wanted.Name = subchart.Name()
			wanted.Version = subchart.Metadata.Version
			r.chart.AddDependency(subchart)
			r.loader.localDependencies = append(r.loader.localDependencies, location)
		}
		r.loader.remoteDependencies[keyOf(wanted)] = remoteDependency{ref: ref, found: found}
		r.chart.Metadata.Dependencies = append(r.chart.Metadata.Dependencies, wanted)
	}
	return nil
}

// keepValuesOnly lists a chart that is not on disk, and keeps the release's values so that they can be checked.
func (r *rendering) keepValuesOnly() error {
	if r.release.Chart.Name != "" {
		r.result.Unchecked = append(r.result.Unchecked, remoteChart(r.release.Chart))
	}
	_, trees, err := userValues(r.Files, nil, r.release.Values)
	for _, tree := range trees {
		r.result.ValuesOnly = yamldoc.Merge(r.result.ValuesOnly, tree)
	}
	return err
}

// prepare merges the values, and drops the subcharts that they switch off.
func (r *rendering) prepare() error {
	if strings.EqualFold(r.chart.Metadata.Type, "library") {
		return fmt.Errorf("%s is a library chart, which renders nothing by itself", r.chart.Name())
	}
	if err := r.prepareDefaults(); err != nil {
		return err
	}
	values, trees, err := userValues(r.Files, r.chart, r.release.Values)
	if err != nil {
		return err
	}
	r.Changes = slices.DeleteFunc(slices.Clone(r.Changes), func(change model.ValueChange) bool {
		return change.Chart.Path != r.result.Path || change.Chart.Release != r.release.Name
	})
	r.values = applyChanges(values, r.Changes)
	declared := subchartKeys(r.chart)
	if err := chartutil.ProcessDependenciesWithMerge(r.chart, r.values); err != nil {
		return err
	}
	r.sources = map[string]string{}
	eachChart(r.chart, nil, func(c *chart.Chart, key yamldoc.Path) {
		declared = slices.DeleteFunc(declared, func(other yamldoc.Path) bool { return slices.Equal(key, other) })
		for _, template := range c.Templates {
			r.sources[path.Join(c.ChartFullPath(), template.Name)] = r.loader.sources[template]
			template.Data = withoutStrictEncoders(template.Data)
			if !r.RealKeys && bytes.Contains(template.Data, rsaKey) {
				template.Data = bytes.ReplaceAll(template.Data, rsaKey, quickKey)
			}
		}
		r.listMissing(c, key)
		r.noteNamesakes(c)
	})
	r.result.Chart = &model.Chart{
		Name: r.chart.Name(), Path: r.result.Path, Release: r.release.Name, Values: trees, Off: declared,
		Subject: &model.Template{Object: &model.Object{Kind: "Chart", Name: r.chart.Name(), Namespace: r.release.Namespace}},
		Own:     r.release.Chart.Path != "" && !r.release.Chart.Pulled && r.Files.IsDir(r.result.Path),
	}
	return nil
}

func (r *rendering) prepareDefaults() error {
	var faults []error
	if r.release.Helm4 {
		eachChart(r.chart, nil, func(c *chart.Chart, _ yamldoc.Path) { faults = append(faults, mergeDefaultDocuments(c)) })
	}
	if defaults, ok := r.release.Defaults.Value().(map[string]any); ok {
		r.chart.Values = defaults
	}
	if r.release.Helm4 {
		eachChart(r.chart, nil, func(c *chart.Chart, _ yamldoc.Path) { dropNullDefaults(c) })
	}
	return cmp.Or(faults...)
}

// OfferDetails sets the Mentions and Effective of a chart that Render gave for the release. They load the chart again
// when called, since few runs call them and a repository's charts would not all fit in memory.
func (r Renderer) OfferDetails(release Release, rendered *model.Chart) {
	reload := sync.OnceValue(func() *rendering {
		again := r.newRendering(release)
		_ = again.load()
		_ = again.prepare() // Both succeeded on the same input.
		return again
	})
	rendered.Mentions = sync.OnceValue(func() []model.Mention { return mentions(reload().chart) })
	rendered.Effective = sync.OnceValue(func() *yamldoc.Node {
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

func (r *rendering) render(upgrade bool) ([]yamldoc.Document, error) {
	seen, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	top, err := r.topValues(seen, upgrade)
	if err != nil {
		return nil, err
	}
	var outputs map[string]string
	repeatable.Run(r.release.Namespace+"/"+r.release.Name, func() { outputs, err = engine.Render(r.chart, top) })
	if err != nil {
		return nil, err
	}
	return r.documents(outputs)
}

// topValues gives all that a template sees: .Values, .Release and so on.
func (r *rendering) topValues(seen *chartutil.Capabilities, upgrade bool) (chartutil.Values, error) {
	options := chartutil.ReleaseOptions{
		Name: r.release.Name, Namespace: r.release.Namespace, Revision: 1, IsInstall: !upgrade, IsUpgrade: upgrade,
	}
	if upgrade {
		options.Revision = 2
	}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(r.chart, r.values, options, seen, true)
	if err != nil {
		return nil, err
	}
	if values, ok := top["Values"].(chartutil.Values); ok {
		// A change inside a list that only the defaults have could not be made earlier.
		top["Values"] = chartutil.Values(applyChanges(values, r.Changes))
	}
	return top, nil
}

func (r *rendering) documents(outputs map[string]string) ([]yamldoc.Document, error) {
	var documents []yamldoc.Document
	size := 0
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		size += len(outputs[name])
		if size > MaxOutput {
			return nil, fmt.Errorf("with %s its output is %w of %d MiB", r.sources[name], yamldoc.ErrLimit, MaxOutput>>20)
		}
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		// Helm splits documents more loosely than YAML does: charts rely on "---" glued to the next word by {{- }}.
		for piece := range strings.SplitSeq("\n"+strings.TrimSpace(outputs[name]), "\n---") {
			file := &yamldoc.File{Name: r.sources[name], Text: strings.TrimSpace(piece) + "\n", Rendered: true}
			for _, document := range yamldoc.Split(file) {
				if !r.leavesOut(document) {
					documents = append(documents, document)
				}
			}
		}
	}
	return documents, nil
}

func (r *rendering) leavesOut(document yamldoc.Document) bool {
	if !r.release.SkipTests && !r.release.SkipHooks && len(r.release.SkipEvents) == 0 {
		return false
	}
	hooks := Hooks(document)
	return len(hooks) > 0 && !slices.ContainsFunc(hooks, r.release.runsHooksOf)
}

func (r Release) runsHooksOf(event string) bool {
	isSkippedTest := r.SkipTests && strings.HasPrefix(event, "test")
	return !r.SkipHooks && !isSkippedTest && !slices.Contains(r.SkipEvents, event)
}

// Hooks lists the events for which an object is a hook.
func Hooks(document yamldoc.Document) []string {
	const annotation = "helm.sh/hook"
	if !strings.Contains(document.Text, annotation) {
		return nil
	}
	root, _ := document.Parse() // A fault is reported when the objects are read.
	events := root.Get("metadata", "annotations", annotation).Str()
	return strings.FieldsFunc(events, func(r rune) bool { return r == ',' || r == ' ' })
}
