// Package waiver decides which findings the configuration's ignore entries and the baseline leave out.
package waiver

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// A Set is the waivers of one run. It remembers which were used, and is not safe for concurrent use.
type Set struct {
	fs      *files.FS
	dir     string
	ignores []config.Ignore
	matched []bool

	baselineName string
	baselineDir  string
	baseline     []entry
	// seen has a key for each entry of the baseline, and says whether a finding matched it.
	seen map[entry]bool
	// exceptName groups the entries by all but the workload's name.
	exceptName map[entry][]entry
}

// New returns the waivers of a configuration and of a baseline, which may be nil. The paths in findings
// are taken as relative to the working directory of fs.
func New(fs *files.FS, cfg *config.Config, baseline *yamldoc.File) (*Set, error) {
	s := &Set{fs: fs, dir: cfg.Dir, ignores: cfg.Ignore, matched: make([]bool, len(cfg.Ignore)), seen: map[entry]bool{}}
	if baseline == nil {
		return s, nil
	}
	entries, err := readBaseline(baseline)
	if err != nil {
		return nil, err
	}
	s.baselineName = baseline.Name
	s.baseline = entries
	s.baselineDir = folderOf(fs, baseline.Name)
	s.exceptName = map[entry][]entry{}
	for _, e := range entries {
		s.seen[e] = false
		s.exceptName[e.withoutName()] = append(s.exceptName[e.withoutName()], e)
	}
	return s, nil
}

// Waives reports whether an ignore entry or the baseline matches the finding.
func (s *Set) Waives(f report.Finding) bool {
	waived := s.match(func(i config.Ignore) bool {
		return matchesFinding(i, f) && s.matchesPath(i.Path, f.Location.File, f.Target)
	})
	for _, e := range s.entriesFor(f) {
		if _, known := s.seen[e]; known {
			s.seen[e] = true
			waived = true
		}
	}
	return waived
}

// WaivesRenamed reports whether the baseline has the finding under another name that its workload could have had.
func (s *Set) WaivesRenamed(f report.Finding, couldBeNamed func(name string) bool) bool {
	for _, own := range s.entriesFor(f) {
		for _, e := range s.exceptName[own.withoutName()] {
			if couldBeNamed(e.Name) {
				s.seen[e] = true
				return true
			}
		}
	}
	return false
}

// entriesFor lists the entries that a baseline may have for a finding. Older baselines name a target as it was typed.
func (s *Set) entriesFor(f report.Finding) []entry {
	if len(s.baseline) == 0 {
		return nil
	}
	return slices.Compact([]entry{
		entryOf(s.fs, f),
		portableEntry(s.fs, f, s.baselineDir, s.fs.Root()),
		portableEntry(s.fs, f, s.baselineDir, s.baselineDir),
	})
}

// HasPaths reports whether an ignore entry for findings has a path.
func (s *Set) HasPaths() bool {
	return slices.ContainsFunc(s.ignores, func(i config.Ignore) bool { return i.Unchecked == "" && i.Path != "" })
}

// DependsOnFile reports whether an ignore entry may match a finding or not, according to which of the possible
// files it is traced to.
func (s *Set) DependsOnFile(f report.Finding, possible func() []string) bool {
	return slices.ContainsFunc(s.ignores, func(i config.Ignore) bool {
		if !matchesFinding(i, f) || s.matchesPath(i.Path, f.Target) {
			return false
		}
		return s.matchesPath(i.Path, f.Location.File) || s.matchesPath(i.Path, possible()...)
	})
}

// matchesFinding compares all but the path.
func matchesFinding(i config.Ignore, f report.Finding) bool {
	return i.Unchecked == "" && matches(i.Rule, f.Rule) && matchesWorkload(i, f.Workload) && matches(i.Cluster, f.Cluster)
}

// WaivesUnchecked reports whether an ignore entry matches the unchecked entry.
func (s *Set) WaivesUnchecked(u report.Unchecked) bool {
	return s.match(func(i config.Ignore) bool {
		return i.Unchecked == u.Code && matches(i.Cluster, u.Cluster) && s.matchesPath(i.Path, u.Location.File, u.Target)
	})
}

// match tries every entry, so that one which overlaps another is not reported as unused.
func (s *Set) match(applies func(config.Ignore) bool) bool {
	found := false
	for i, ignore := range s.ignores {
		if applies(ignore) {
			s.matched[i] = true
			found = true
		}
	}
	return found
}

func matches(pattern, text string) bool { return pattern == "" || model.MatchPattern(pattern, text) }

func matchesWorkload(i config.Ignore, w report.Workload) bool {
	return matches(strings.ToLower(i.Kind), strings.ToLower(w.Kind)) && matches(i.Namespace, w.Namespace) &&
		matches(i.Name, w.Name) && matches(i.Template, w.Template)
}

// matchesPath reports whether the pattern matches one of the paths or a folder that holds it.
func (s *Set) matchesPath(pattern string, names ...string) bool {
	if pattern == "" {
		return true
	}
	for _, name := range names {
		if name != "" && matchesSelfOrParent(pattern, relative(s.fs, s.dir, name)) {
			return true
		}
	}
	return false
}

func matchesSelfOrParent(pattern, name string) bool {
	if doublestar.MatchUnvalidated(pattern, name) {
		return true
	}
	parent := path.Dir(name)
	return parent != name && matchesSelfOrParent(pattern, parent)
}

// relative turns a path of a report, which is relative to the working directory, into one relative to dir.
func relative(fs *files.FS, dir, name string) string {
	if rebased, err := filepath.Rel(dir, fs.Abs(name)); err == nil {
		return filepath.ToSlash(rebased)
	}
	return name
}

// Unused returns a note for each ignore entry that has matched nothing, and one note for all such entries
// of the baseline. Call it only after a run over the whole repository.
func (s *Set) Unused() []string {
	var notes []string
	for i, ignore := range s.ignores {
		if !s.matched[i] {
			notes = append(notes, fmt.Sprintf("the ignore entry at %s (%s) matches nothing and can be removed",
				ignore.Pos, describe(ignore)))
		}
	}
	var stale []entry
	for _, e := range s.baseline {
		if !s.seen[e] {
			stale = append(stale, e)
		}
	}
	switch {
	case len(stale) == 1:
		notes = append(notes, fmt.Sprintf("1 entry of %s (%s) matches nothing; --write-baseline drops it",
			s.baselineName, stale[0]))
	case len(stale) > 1:
		notes = append(notes, fmt.Sprintf("%d entries of %s (the first is %s) match nothing; --write-baseline drops them",
			len(stale), s.baselineName, stale[0]))
	}
	return notes
}

func describe(i config.Ignore) string {
	var parts []string
	for _, part := range []string{i.Rule, string(i.Unchecked), i.Workload, i.Namespace, i.Cluster, i.Path} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}
