package helmfile

import (
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A state is a state file with its parts and bases merged.
type state struct {
	// path is the file's, and dir is where the paths in it start.
	path, dir   string
	spec        *yamldoc.Node
	environment environment
	// files are the names of the state file and its bases.
	files []string
	// lacksBase says that a base is not on disk, so the state may declare more than is known.
	lacksBase bool
}

var errUndeclaredEnvironment = errors.New("the environment is not declared")

// A loader reads one state file and its bases for one environment.
type loader struct {
	reader
	// dir is the folder of the state file. The paths in its bases start there too.
	dir string
	// name is the environment's.
	name string
	// passed holds the state values from the parent's entry, and inherited what that entry's `inherits` names.
	passed    *yamldoc.Node
	inherited state

	// declared collects the names of the environments, and bases the paths of the bases, as they are met.
	declared, bases []string
	lacksBase       bool
}

func (l *loader) load(path string) (*state, error) {
	file, err := l.files.Text(path)
	if err != nil {
		return nil, definiteError{err}
	}
	loaded := &state{path: path, dir: l.dir, environment: l.inherited.environment}
	loaded.environment.name = l.name
	for _, p := range l.splitParts(file) {
		// The parent's values are laid over the child's again before each part.
		env := loaded.environment.with(l.passed)
		spec, err := l.readPart(p, env)
		if err != nil {
			return nil, err
		}
		spec, err = l.addBases(spec, env)
		if err != nil {
			return nil, err
		}
		loaded.spec = mergeStates(loaded.spec, spec, replaceLists)
		for name := range spec.Get("environments").Entries() {
			l.declared = append(l.declared, name.Text)
		}
		if len(l.declared) > 0 && !l.isDeclared() {
			return nil, errUndeclaredEnvironment
		}
		loaded.environment, err = l.addStateValues(env, spec)
		if err != nil {
			return nil, err
		}
	}
	if !l.isDeclared() && !l.lacksBase && l.passed == nil && l.inherited.environment.name == "" {
		return nil, errUndeclaredEnvironment
	}
	loaded.spec = mergeStates(l.inherited.spec, loaded.spec, appendLists)
	loaded.lacksBase = l.lacksBase
	for _, path := range append(l.bases, path) {
		loaded.files = append(loaded.files, l.files.Name(path))
	}
	return loaded, nil
}

func (l *loader) isDeclared() bool {
	return l.name == DefaultEnvironment || slices.Contains(l.declared, l.name)
}

// addBases lays a part over the bases that it lists.
func (l *loader) addBases(own *yamldoc.Node, env environment) (*yamldoc.Node, error) {
	var merged *yamldoc.Node
	for _, written := range own.Get("bases").Items() {
		paths, err := l.find(l.dir, written, fileUse{noun: "base"})
		if err != nil {
			return nil, err
		}
		l.lacksBase = l.lacksBase || len(paths) == 0
		for _, path := range paths {
			base, err := l.readBase(path, env)
			if err != nil {
				return nil, err
			}
			merged = mergeOverBase(merged, base)
		}
	}
	return mergeOverBase(merged, own), nil
}

func (l *loader) readBase(path string, env environment) (*yamldoc.Node, error) {
	l.bases = append(l.bases, path)
	file, err := l.files.Text(path)
	if err != nil {
		return nil, definiteError{err}
	}
	var merged, previous *yamldoc.Node
	for _, p := range l.splitParts(file) {
		env, err = l.addStateValues(env, previous)
		if err != nil {
			return nil, err
		}
		previous, err = l.readPart(p, env)
		if err != nil {
			return nil, err
		}
		if key, bases := previous.Entry("bases"); !bases.IsEmpty() {
			return nil, definiteError{key.Errorf("a base cannot have bases of its own")}
		}
		merged = mergeStates(merged, previous, replaceLists)
	}
	return merged, nil
}

// A listRule says what becomes of a list that two states both have.
type listRule bool

const (
	appendLists  listRule = true
	replaceLists listRule = false
)

// mergeStates lays one state over another. An empty value changes nothing, and an entry of templates or of
// environments is replaced whole.
func mergeStates(base, over *yamldoc.Node, lists listRule) *yamldoc.Node {
	for key, value := range over.Entries() {
		earlier := base.Get(key.Text)
		switch {
		case value.IsEmpty():
			continue
		case key.Text == "helmDefaults":
			value = mergeStates(earlier, value, lists)
		case value.Is(yamldoc.Map):
			for name, entry := range value.Entries() {
				earlier = earlier.With(name, entry)
			}
			value = earlier
		case value.Is(yamldoc.List) && lists == appendLists:
			value = joinLists(earlier, value)
		}
		base = base.With(key, value)
	}
	return base
}

// mergeOverBase lays a state over its bases. Unlike parts, they add up in an environment that both declare.
func mergeOverBase(base, over *yamldoc.Node) *yamldoc.Node {
	key, environments := over.Entry("environments")
	for name, later := range environments.Entries() {
		earlier := base.Get("environments", name.Text)
		if earlier.IsEmpty() {
			continue
		}
		merged := mergeStates(earlier, later, appendLists)
		if valuesKey, values := earlier.Entry("values"); values != nil && firstEntryWins(merged) {
			merged = merged.With(valuesKey, joinLists(later.Get("values"), values))
		}
		over = over.With(key, over.Get("environments").With(name, merged))
	}
	return mergeStates(base, over, appendLists)
}

// handDown returns the fields of the state that a nested helmfile inherits.
func (s *state) handDown(names []string) state {
	var inherited state
	for _, name := range names {
		if name == "environments" {
			inherited.environment = s.environment
		} else if key, value := s.spec.Entry(name); key != nil {
			inherited.spec = inherited.spec.With(key, value)
		}
	}
	return inherited
}

// skipsMissingFiles reports whether a file may be absent. The release, which may be nil, can override the state.
func (s *state) skipsMissingFiles(release *yamldoc.Node) bool {
	if release.Get("missingFileHandler").IsEmpty() {
		return skipsMissingFiles(s.spec)
	}
	return skipsMissingFiles(release)
}

func skipsMissingFiles(spec *yamldoc.Node) bool {
	return slices.Contains([]string{"Warn", "Info", "Debug"}, spec.Get("missingFileHandler").Str())
}

func hasPrepareHook(spec *yamldoc.Node) bool {
	return slices.ContainsFunc(spec.Get("hooks").Items(), func(hook *yamldoc.Node) bool {
		return slices.Contains(hook.Get("events").Strings(), "prepare")
	})
}
