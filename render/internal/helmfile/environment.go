package helmfile

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An environment holds the state values that have been read so far.
type environment struct {
	name, kubeContext string
	// defaults come from the top-level `values`. They lose to values, whichever part gives them.
	defaults, values *yamldoc.Node
}

// with returns the environment with further values laid over its own.
func (e environment) with(values *yamldoc.Node) environment {
	e.values = layOver(e.values, values)
	return e
}

// stateValues returns all values as .Values holds them.
func (e environment) stateValues() *yamldoc.Node { return layOver(e.defaults, e.values) }

// environmentData is what a template sees as .Environment.
type environmentData struct {
	Name, KubeContext string
	Values, Defaults  map[string]any
}

// stateData is what the template of a state file or of its values sees.
type stateData struct {
	Environment         environmentData
	Namespace           string
	Values, StateValues map[string]any
}

func (d stateData) hasStateValues() bool { return len(d.Values) > 0 }

// stateData makes new maps on each call, since templates can change them.
func (e environment) stateData() stateData {
	values := templateMap(e.stateValues())
	return stateData{
		Environment: environmentData{e.name, e.kubeContext, templateMap(e.values), templateMap(e.defaults)},
		Values:      values,
		StateValues: values,
	}
}

// addStateValues returns the environment after one part of a state file.
func (l *loader) addStateValues(before environment, spec *yamldoc.Node) (environment, error) {
	own := spec.Get("environments", l.name)
	list := valuesList{own.Get("values").Items(), skipsMissingFiles(own), firstEntryWins(own)}
	values, err := l.readStateValues(list, before)
	if missing, ok := errors.AsType[missingFileError](err); ok && !isInEveryEnvironment(spec, missing.path) {
		err = missingEnvironmentError{err}
	}
	if err != nil {
		return before, err
	}
	if secrets := own.Get("secrets").Items(); len(secrets) > 0 {
		optional := (&state{spec: spec}).skipsMissingFiles(own)
		for _, tree := range l.readSecrets(l.dir, secrets, optional, before.stateData()) {
			values = yamldoc.Merge(values, tree)
		}
	}
	defaults, err := l.readStateValues(valuesList{entries: spec.Get("values").Items()}, before)
	after := before.with(values)
	after.defaults = yamldoc.Merge(before.defaults, defaults)
	after.kubeContext = cmp.Or(before.kubeContext, own.Get("kubeContext").Str())
	return after, err
}

// A missingEnvironmentError is a missingFileError for a values file that other environments do not need.
type missingEnvironmentError struct{ error }

func (e missingEnvironmentError) Unwrap() error { return e.error }

// isInEveryEnvironment reports whether a part declares several environments, and all of them list a values file.
// A path that holds the environment's name may come from a template, and then only seems to be in all.
func isInEveryEnvironment(spec *yamldoc.Node, path string) bool {
	count := 0
	for name, environment := range spec.Get("environments").Entries() {
		if !slices.Contains(environment.Get("values").Strings(), path) || strings.Contains(path, name.Text) {
			return false
		}
		count++
	}
	return count > 1
}

func firstEntryWins(environment *yamldoc.Node) bool {
	return environment.Get("mergeStrategy").Str() == "fallback"
}

// A valuesList is a list of files and inline maps that hold state values.
type valuesList struct {
	entries             []*yamldoc.Node
	optional, firstWins bool
}

func (v valuesList) add(earlier, later *yamldoc.Node) *yamldoc.Node {
	if v.firstWins {
		return layOver(later, earlier)
	}
	return yamldoc.Merge(earlier, later)
}

// readStateValues merges the entries of a list. A template among them sees the given environment.
func (l *loader) readStateValues(list valuesList, env environment) (*yamldoc.Node, error) {
	merged := &yamldoc.Node{Kind: yamldoc.Map}
	var hclPaths []string
	for _, entry := range list.entries {
		if entry.Is(yamldoc.Map) {
			merged = list.add(merged, l.withoutSecrets(asYAML12(entry)))
			continue
		}
		if !entry.IsScalar() {
			return nil, entry.Errorf("an entry of values must be a path or a map, not %s", entry.Kind)
		}
		paths, err := l.find(l.dir, entry, fileUse{"state values file", list.optional, true})
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			if filepath.Ext(path) == ".hcl" {
				hclPaths = append(hclPaths, path)
				continue
			}
			seen := env
			if list.firstWins {
				seen.defaults = yamldoc.Merge(merged, env.defaults)
			}
			tree, err := l.readValues(path, seen.stateData(), parseYAML12)
			if err != nil {
				return nil, err
			}
			merged = list.add(merged, tree)
		}
	}
	tree, err := l.readHCL(hclPaths)
	return list.add(merged, tree), err
}

// layOver merges state values of different origins. Null keeps the earlier value, and a list that holds a null
// is merged by position.
func layOver(base, over *yamldoc.Node) *yamldoc.Node {
	switch {
	case over.IsNull():
		return cmp.Or(base, over)
	case base.Is(yamldoc.Map) && over.Is(yamldoc.Map):
		for key, value := range over.Entries() {
			base = base.With(key, layOver(base.Get(key.Text), value))
		}
		return base
	case base.Is(yamldoc.List) && slices.ContainsFunc(over.Items(), (*yamldoc.Node).IsNull):
		items := slices.Clone(base.Content)
		for i, item := range over.Content {
			if i < len(items) {
				items[i] = layOver(items[i], item)
			} else {
				items = append(items, item)
			}
		}
		return &yamldoc.Node{Pos: over.Pos, Kind: yamldoc.List, Content: items}
	}
	return over
}
