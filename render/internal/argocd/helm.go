package argocd

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/chart"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

func (s *argoSource) chart(ref helm.ChartRef) {
	options := s.Field(s.node, "helm", yamldoc.Map)
	s.Sources = append(s.Sources, chart.Source{Release: helm.Release{
		Chart:       ref,
		Name:        cmp.Or(options.Get("releaseName").Str(), s.Name),
		Namespace:   cmp.Or(options.Get("namespace").Str(), s.Namespace),
		KubeVersion: options.Get("kubeVersion").Str(),
		APIVersions: options.Get("apiVersions").Strings(),
		Values: slices.Concat(s.valueFiles(options), s.inlineValues(options), s.parameters(options),
			s.fileParameters(options)),
		Helm4: true, LiveAPIs: true, InstallOnly: true,
	}})
}

// inlineValues gives valuesObject if there is one: it replaces values, and is not merged with it.
func (s *argoSource) inlineValues(options *yamldoc.Node) []helm.Layer {
	if object := s.Field(options, "valuesObject", yamldoc.Map); object != nil {
		return gitops.LayersOf(object)
	}
	return gitops.LayersOf(s.Maps(s.Field(options, "values", yamldoc.String).Embedded())...)
}

// parameters are in Helm's order, in which every --set-string follows every --set.
func (s *argoSource) parameters(options *yamldoc.Node) []helm.Layer {
	var typed, forced []helm.Layer
	for _, parameter := range s.Items(options, "parameters") {
		value := parameter.Get("value")
		layer := helm.Layer{
			Set:    gitops.Assignment(parameter.Get("name").Str(), s.expand(value.Str())),
			Syntax: helm.Set, SetAt: cmp.Or(value, parameter).Pos,
		}
		if parameter.Get("forceString").IsTrue() {
			layer.Syntax = helm.SetString
			forced = append(forced, layer)
		} else {
			typed = append(typed, layer)
		}
	}
	return append(typed, forced...)
}

func (s *argoSource) fileParameters(options *yamldoc.Node) []helm.Layer {
	var layers []helm.Layer
	for _, parameter := range s.Items(options, "fileParameters") {
		name := parameter.Get("name").Str()
		at := cmp.Or(parameter.Get("path"), parameter)
		if s.isInRemoteChart(at.Str()) {
			s.MissingValues(at, "the value of "+name+" is a file inside a remote chart", "give the value inline")
			continue
		}
		for _, file := range s.locate(at, false) {
			if text, err := s.Env.Files.Text(file); err != nil {
				s.FailOn(at, err)
			} else {
				layers = append(layers, helm.Layer{Set: name + "=" + text.Text, Syntax: helm.SetLiteral, SetAt: at.Pos})
			}
		}
	}
	return layers
}

func (s *argoSource) valueFiles(options *yamldoc.Node) []helm.Layer {
	entries := s.Items(options, "valueFiles")
	optional := options.Get("ignoreMissingValueFiles").IsTrue()
	located := make([][]string, len(entries))
	named := map[string]bool{}
	for i, entry := range entries {
		if s.isInRemoteChart(entry.Str()) {
			continue
		}
		located[i] = s.locate(entry, optional)
		if len(located[i]) > 0 && !helm.IsPattern(entry.Str()) {
			named[located[i][0]] = true
		}
	}
	var layers []helm.Layer
	taken := map[string]bool{}
	for i, entry := range entries {
		if s.isInRemoteChart(entry.Str()) {
			layers = append(layers, helm.Layer{ChartFile: path.Clean(s.expand(entry.Str())), Optional: optional})
		}
		for _, file := range located[i] {
			// A file counts once. One that is listed by name takes that place in the order, not a pattern's.
			if !taken[file] && (!helm.IsPattern(entry.Str()) || !named[file]) {
				taken[file] = true
				layers = append(layers, gitops.LayersOf(s.ReadMaps(entry, file)...)...)
			}
		}
	}
	return layers
}

func (s *argoSource) isInRemoteChart(name string) bool {
	return s.folder.Path == "" && !strings.Contains(name, "://") && !isReference(name)
}

// isReference recognises a path such as $values/prod.yaml, which starts in another source.
func isReference(name string) bool {
	return strings.HasPrefix(name, "$") && !strings.HasPrefix(strings.TrimLeft(name, "${"), "ARGOCD_")
}

// locate gives the files that an entry of valueFiles stands for, and lists one that cannot be had.
func (s *argoSource) locate(entry *yamldoc.Node, optional bool) []string {
	name := entry.Str()
	if strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://") {
		file, ref := s.Env.Resolver.File(name)
		if file != "" {
			return []string{file}
		}
		s.MissingRemoteValues(entry, ref, "the values at "+redact.Strip(name)+" are not on disk",
			gitops.HelpForHiddenValues)
		return nil
	}
	if strings.Contains(name, "://") {
		s.MissingValues(entry, "the values at "+redact.Strip(name)+" are fetched or decrypted by Argo CD",
			gitops.HelpForHiddenValues)
		return nil
	}
	if isReference(name) {
		return s.locateInReference(entry, optional)
	}
	dir := s.folder.Path
	name = s.expand(name)
	if strings.HasPrefix(name, "/") {
		dir = s.folder.Base
	}
	found := s.filesAt(dir, name)
	if len(found) == 0 && !optional {
		s.FailMissingFile(entry)
	}
	return found
}

func (s *argoSource) filesAt(dir, name string) []string {
	if helm.IsPattern(name) {
		matches := s.MatchingFiles(dir, name, doublestar.MatchUnvalidated)
		slices.SortFunc(matches, func(a, b string) int {
			return helm.CompareMatches(filepath.ToSlash(a), filepath.ToSlash(b))
		})
		return matches
	}
	if file, ok := s.Env.Resolver.Join(dir, name); ok && s.IsFile(file) {
		return []string{file}
	}
	return nil
}

func (s *argoSource) locateInReference(entry *yamldoc.Node, optional bool) []string {
	ref, name, _ := strings.Cut(entry.Str()[1:], "/")
	sources := argoSources(s.app)
	i := slices.IndexFunc(sources, func(source *yamldoc.Node) bool { return source.Get("ref").Str() == ref })
	if i < 0 && gitops.HasVariable(entry.Str()) {
		s.FailMissingFile(entry)
		return nil
	} else if i < 0 {
		s.Fail(entry, model.MissingValues, fmt.Sprintf("no source of the Application has `ref: %s`", ref),
			"add that source, or correct the name")
		return nil
	}
	name = path.Clean(s.expand(name))
	url := sources[i].Get("repoURL").Str()
	for _, base := range s.BasesOf(url) {
		if found := s.filesAt(base, name); len(found) > 0 {
			return found
		}
	}
	// The folders on the way tell a file that is missing here from one in another repository.
	top, _, _ := strings.Cut(name, "/")
	_, hasTop := s.Find(url, top, s.Env.Files.IsDir)
	_, hasParent := s.Find(url, path.Dir(name), s.Env.Files.IsDir)
	repository := s.Env.Resolver.MatchRepository(url)
	if s.folder.Path != "" && !s.folder.IsCopy && url == s.url() {
		repository = resolve.ThisRepository
	}
	isThis := repository == resolve.ThisRepository
	seemsThis := hasTop && repository != resolve.OtherRepository
	switch {
	case optional && (isThis || seemsThis):
	case isThis || seemsThis && hasParent:
		s.FailMissingFile(entry)
	default:
		other := s.GitRepository(gitRef(url, sources[i].Get("targetRevision").Str()))
		return s.locateInFetched(entry, other, name, optional)
	}
	return nil
}

// locateInFetched gives the files that a name stands for in another repository.
func (s *argoSource) locateInFetched(
	entry *yamldoc.Node, other gitops.Repository, name string, optional bool,
) []string {
	subject := fmt.Sprintf("the values file %s of %s", name, other.Name)
	root := s.FetchedRoot(other)
	if root == "" {
		s.MissingRemoteValues(entry, other.Remote, subject+" is not in this checkout",
			"keep the scheduling values beside the Application, or correct the path if it is this repository")
		return nil
	}
	found := s.filesAt(root, name)
	if len(found) == 0 && !optional {
		s.MissingValues(entry, subject+" is not in the fetched copy", gitops.HelpForFetchedCopy)
	}
	return found
}
