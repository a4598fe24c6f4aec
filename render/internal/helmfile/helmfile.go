// Package helmfile works out which releases a helmfile deploys, and with which values, as helmfile 1.5 does.
// It starts no program, so hooks and exec never run, and its templates do not see the process's environment.
//
// The words are helmfile's own. A state file is a helmfile, and state values are the values that its templates
// see, as opposed to the values that a release gives to its chart.
package helmfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// DefaultEnvironment exists in every helmfile, whether it is declared or not.
const DefaultEnvironment = "default"

// maxStates bounds the state files of one evaluation, since nested helmfiles can multiply.
const maxStates = 5000

// A Helmfile is a state file as it would be given to `helmfile --file`.
type Helmfile struct {
	Files *files.FS
	// Path is absolute.
	Path string
	// Env holds all the environment variables that templates see.
	Env map[string]string
	// Resolver finds the copies of remote files.
	Resolver *resolve.Resolver
}

// New returns the helmfile that discovery found.
func New(view *files.FS, resolver *resolve.Resolver, root discover.Root) Helmfile {
	return Helmfile{Files: view, Path: root.Path, Env: root.Input.Env, Resolver: resolver}
}

// An Evaluation is what a helmfile and its nested helmfiles hold in one environment.
type Evaluation struct {
	// Releases are those that are switched on.
	Releases  []*Release
	Unchecked []model.Unchecked
	// States are the absolute paths of the bases and nested helmfiles, which mean nothing on their own. One that
	// was skipped for lack of the environment is not among them.
	States []string
	// Charts are the absolute paths of the local charts that releases name, also those that are switched off.
	Charts []string
	// MentionedCharts are the paths that the text of a state file gives as charts. A release that was not reached
	// may deploy them.
	MentionedCharts []string
}

// Environments lists the environments to check: the declared ones, or the default one if there are none.
// The list is not complete if the helmfile accepts any name, as `{{ .Environment.Name }}: {}` does, or if one of its
// bases is not on disk.
func (h Helmfile) Environments() (names []string, complete bool) {
	// A template may declare some environments only when the chosen one is not the default.
	const otherName = "schedlint-other-environment"
	lacksBase := false
	for _, environment := range []string{DefaultEnvironment, otherName} {
		l := &loader{reader: h.newReader(&Unknowns{}), dir: filepath.Dir(h.Path), name: environment}
		_, _ = l.load(h.Path) // Evaluate reports a fault. The names that were found before it still count.
		names = append(names, l.declared...)
		lacksBase = lacksBase || l.lacksBase
	}
	complete = !slices.Contains(names, otherName) && !lacksBase
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, otherName) })
	if len(names) == 0 {
		return []string{DefaultEnvironment}, complete
	}
	slices.Sort(names)
	return slices.Compact(names), complete
}

// Evaluate reads the helmfile for one environment. A state file that lacks the environment adds nothing.
func (h Helmfile) Evaluate(environment string) Evaluation {
	e := &evaluator{helmfile: h, environment: environment, scanned: map[string]bool{}}
	e.addState(nesting{path: h.Path, unknowns: &Unknowns{}})
	e.result.States = slices.DeleteFunc(e.result.States, func(path string) bool {
		return path == h.Path || slices.Contains(e.skipped, path)
	})
	markSharedValues(e.result.Releases)
	return e.result
}

// An evaluator walks a helmfile and its nested helmfiles.
type evaluator struct {
	helmfile    Helmfile
	environment string
	visited     int
	// skipped holds the state files that lack the environment, and scanned those whose text has been searched.
	skipped []string
	scanned map[string]bool
	result  Evaluation
}

// A nesting is a state file together with what its parent hands down.
type nesting struct {
	path string
	// ancestors are the paths of the state files that led to it.
	ancestors []string
	// passed holds the state values that the parent's entry passes, and is nil if it passes none.
	passed *yamldoc.Node
	// inherited is the part of the parent's state that the entry's `inherits` names.
	inherited state
	selectors []selector
	unknowns  *Unknowns
}

func (e *evaluator) addState(n nesting) {
	e.visited++
	l := &loader{
		reader: e.helmfile.newReader(n.unknowns), dir: filepath.Dir(n.path), name: e.environment,
		passed: n.passed, inherited: n.inherited,
	}
	loaded, err := l.load(n.path)
	if errors.Is(err, errUndeclaredEnvironment) {
		e.skipped = append(e.skipped, n.path)
		return
	}
	for _, path := range append(l.bases, n.path) {
		e.addMentions(l.reader, l.dir, path)
	}
	if err != nil {
		n.unknowns.fail(err)
	} else {
		for _, entry := range loaded.spec.Get("helmfiles").Items() {
			// What is unknown about one entry does not bear on the other entries, nor on the state's own releases.
			own := *l
			own.unknowns = n.unknowns.handDown()
			if err := e.addNested(&own, loaded, entry, n); err != nil {
				own.unknowns.fail(err)
			}
			n.unknowns.list(own.unknowns.Unchecked...)
		}
		e.addReleases(l.reader, loaded, n.selectors)
	}
	e.result.Unchecked = append(e.result.Unchecked, n.unknowns.Unchecked...)
}

// addNested adds the state files that one entry of `helmfiles` names.
func (e *evaluator) addNested(l *loader, parent *state, entry *yamldoc.Node, outer nesting) error {
	written := entry
	if entry.Is(yamldoc.Map) {
		written = entry.Get("path")
	}
	if written.IsEmpty() {
		return entry.Errorf("an entry of helmfiles needs a path")
	}
	paths, err := l.findStates(parent, written)
	if err != nil {
		return err
	}
	child := nesting{ancestors: append(slices.Clip(outer.ancestors), outer.path)}
	child.inherited = parent.handDown(entry.Get("inherits").Strings())
	child.selectors, err = selectorsOf(entry, outer.selectors)
	if err != nil {
		return err
	}
	if !entry.Get("values").IsEmpty() {
		list := valuesList{entries: entry.Get("values").Items()}
		child.passed, err = l.readStateValues(list, environment{name: e.environment})
		if err != nil {
			return err
		}
	}
	for _, path := range paths {
		if slices.Contains(child.ancestors, path) {
			return written.Errorf("the helmfile %s is nested in itself", l.files.Name(path))
		}
		if e.visited >= maxStates {
			return written.Errorf("the number of nested helmfiles is %w of %d", yamldoc.ErrLimit, maxStates)
		}
		child.path = path
		child.unknowns = &Unknowns{}
		if child.passed != nil || child.inherited.environment.name != "" {
			child.unknowns = l.unknowns.handDown()
		}
		e.addState(child)
	}
	return nil
}

// findStates lists the state files that a path, a pattern or a folder stands for.
func (l *loader) findStates(parent *state, written *yamldoc.Node) ([]string, error) {
	matches, err := l.find(l.dir, written, fileUse{"nested helmfile", parent.skipsMissingFiles(nil), true})
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, match := range matches {
		if !l.files.IsDir(match) {
			paths = append(paths, match)
			continue
		}
		entries, err := l.files.ReadDir(match)
		if err != nil {
			return nil, fmt.Errorf("reading nested helmfiles: %w", err)
		}
		for _, entry := range entries {
			if !entry.IsDir() && HasStateExtension(entry.Name()) {
				paths = append(paths, filepath.Join(match, entry.Name()))
			}
		}
	}
	return paths, nil
}
