package argocd

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/manifests"
)

// directory reads a source of plain manifests, and reports whether it holds any.
func (s *argoSource) directory() bool {
	options := s.Field(s.node, "directory", yamldoc.Map)
	include := options.Get("include").Str()
	exclude := options.Get("exclude").Str()
	var paths []string
	hasJsonnet := false
	s.Walk(s.folder.Path, func(path string, entry fs.DirEntry) bool {
		name := gitops.RelativePath(s.folder.Path, path)
		isIncluded := include == "" || gitops.MatchesAcrossSlashes(include, name)
		if entry.IsDir() || !isIncluded || gitops.MatchesAcrossSlashes(exclude, name) {
			return options.Get("recurse").IsTrue()
		}
		switch filepath.Ext(name) {
		case ".jsonnet":
			hasJsonnet = true
			s.Skip(s.node.Get("path"), model.Unsupported, s.Env.Files.Name(path)+" is Jsonnet, which is not evaluated",
				"pipe the output of jsonnet to `schedlint -`")
		case ".yaml", ".yml", ".json":
			if s.isArgoManifest(path) {
				paths = append(paths, path)
			}
		}
		return false
	})
	if len(paths) > 0 {
		s.Sources = append(s.Sources, manifests.Files{Paths: paths})
	}
	return len(paths) > 0 || hasJsonnet
}

// isArgoManifest reports whether Argo CD would apply a file, or fail for being unable to.
func (s *argoSource) isArgoManifest(path string) bool {
	file, err := s.Env.Files.Text(path)
	if err != nil {
		s.FailOn(s.node.Get("path"), err)
		return false
	}
	if files.IsLocked(file.Text) {
		return true // It is listed when it is read.
	}
	return gitops.LooksLikeManifest(file.Text) && !strings.Contains(file.Text, "+argocd:skip-file-rendering")
}
