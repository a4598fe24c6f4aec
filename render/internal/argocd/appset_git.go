package argocd

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// gitRows gives a row for each folder, or each entry of each file, that the generator's patterns match.
func (s *appSet) gitRows(options *yamldoc.Node) []row {
	prefix := options.Get("pathParamPrefix").Str()
	ref := gitRef(options.Get("repoURL").Str(), options.Get("revision").Str())
	var rows []row
	if patterns := s.Items(options, "directories"); len(patterns) > 0 {
		base, folders := s.matchInRepository(ref, patterns, s.matchingFolders)
		for _, folder := range folders {
			s.folders[folder] = filepath.Join(base, folder)
			rows = append(rows, s.pathParameters(prefix, folder, ""))
		}
		return rows
	}
	base, files := s.matchInRepository(ref, s.Items(options, "files"), func(base, pattern string) []string {
		return s.MatchingFiles(base, pattern, s.fileMatcher())
	})
	for _, file := range files {
		for _, entry := range s.entriesOf(filepath.Join(base, file)) {
			parameters, _ := entry.Value().(map[string]any)
			location := s.pathParameters(prefix, path.Dir(file), path.Base(file))
			rows = append(rows, mergeParameters(s.syntax.shape(parameters), location))
		}
	}
	return rows
}

// foldersOf returns the matched folders that a row names, under whichever prefix.
func (s *appSet) foldersOf(r row) []string {
	var folders []string
	for key, value := range r {
		switch value := value.(type) {
		case map[string]any:
			folders = append(folders, s.foldersOf(value)...)
		case string:
			if strings.HasSuffix(key, "path") && s.folders[value] != "" {
				folders = append(folders, s.folders[value])
			}
		}
	}
	return folders
}

// fileMatcher gives the way in which the controller matches files. Unless its new globbing is switched on,
// a wildcard crosses slashes.
func (s *appSet) fileMatcher() func(pattern, name string) bool {
	const setting = "applicationsetcontroller.enable.new.git.file.globbing"
	for _, namespace := range []string{s.Declaration.Namespace, "argocd", "default"} {
		settings := s.Lookup("", "ConfigMap", namespace, "argocd-cmd-params-cm")
		if settings != nil && strings.EqualFold(settings.Root().Get("data", setting).Str(), "true") {
			return doublestar.MatchUnvalidated
		}
	}
	return gitops.MatchesAcrossSlashes
}

// A matcher returns the absolute paths below a base that match a pattern.
type matcher func(base, pattern string) []string

// matchInRepository finds the first base under which the patterns match, and gives the paths from it. With no match
// in the checkout, the repository is taken to be another, and its fetched copy is tried.
func (s *appSet) matchInRepository(ref remote.Ref, patterns []*yamldoc.Node, match matcher) (string, []string) {
	if len(patterns) == 0 {
		return "", nil
	}
	resolver := s.Env.Resolver
	isOther := resolver.StandIn(ref.URL) == "" && resolver.MatchRepository(ref.URL) == resolve.OtherRepository
	telling := slices.DeleteFunc(slices.Clone(patterns), func(entry *yamldoc.Node) bool {
		// Such a pattern matches in any repository.
		return isOther && !entry.Get("exclude").IsTrue() && strings.HasPrefix(entry.Get("path").Str(), "*")
	})
	for _, base := range s.BasesOf(ref.URL) {
		if names, matched := matchBelow(base, telling, match); matched {
			return base, names
		}
	}
	repository := s.GitRepository(ref)
	if base := s.FetchedRoot(repository); base != "" {
		if names, matched := matchBelow(base, patterns, match); matched {
			return base, names
		}
	}
	s.SkipRemote(patterns[0].Get("path"), patterns[0].Get("path").Str(), repository)
	return "", nil
}

// matchBelow gives the paths from a base that match a pattern and no exclusion. It reports whether any path matched,
// though it may then have been excluded.
func matchBelow(base string, patterns []*yamldoc.Node, match matcher) (names []string, matched bool) {
	var included, excluded []string
	for _, entry := range patterns {
		paths := match(base, entry.Get("path").Str())
		if entry.Get("exclude").IsTrue() {
			excluded = append(excluded, paths...)
		} else {
			included = append(included, paths...)
		}
	}
	for _, path := range included {
		if !slices.Contains(excluded, path) {
			names = append(names, gitops.RelativePath(base, path))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), len(included) > 0
}

// matchingFolders returns the folders that match a pattern name by name, hidden ones aside.
func (s *appSet) matchingFolders(base, pattern string) []string {
	folders := []string{base}
	for part := range strings.SplitSeq(path.Clean(pattern), "/") {
		var next []string
		for _, folder := range folders {
			entries, err := s.Env.Files.ReadDir(folder)
			if err != nil {
				s.FailOn(nil, err)
			}
			for _, entry := range entries {
				if matches, _ := path.Match(part, entry.Name()); matches && entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
					next = append(next, filepath.Join(folder, entry.Name()))
				}
			}
		}
		folders = next
	}
	return folders
}

// entriesOf reads a generator's file, which holds one map of parameters or a list of them.
func (s *appSet) entriesOf(path string) []*yamldoc.Node {
	var documents []*yamldoc.Node
	file, err := s.Env.Files.Text(path)
	if err == nil {
		documents, err = yamldoc.ParseAll(file)
	}
	switch {
	case err != nil:
		s.FailOn(nil, err)
		return nil
	case len(documents) == 0: // An empty file still marks its folder.
		return []*yamldoc.Node{nil}
	case documents[0].Is(yamldoc.List):
		return documents[0].Items()
	case documents[0].IsScalar():
		s.Fail(documents[0], model.ParseFailure, "a generator's file must hold a map or a list of maps",
			"correct the file, or exclude it")
		return nil
	}
	return documents[:1]
}

// pathParameters describes a folder, and the file in it if there is one.
func (s *appSet) pathParameters(prefix, folder, file string) row {
	details := map[string]any{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		details["filename"] = file
		details["filenameNormalized"] = normalize(file)
	}
	parameters := map[string]any{"path": details}
	segments := strings.Split(folder, "/")
	if _, isFlat := s.syntax.(flatSyntax); isFlat {
		parameters = s.syntax.shape(parameters)
		parameters["path"] = folder
		for i, segment := range segments {
			parameters[fmt.Sprintf("path[%d]", i)] = segment
		}
	} else {
		details["path"] = folder
		details["segments"] = segments
	}
	if prefix != "" {
		return s.syntax.shape(row{prefix: parameters})
	}
	return parameters
}
