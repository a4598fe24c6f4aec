package gitops

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// directory reads a source of plain manifests, and reports whether it holds any.
func (s *argoSource) directory() bool {
	options := s.field(s.node, "directory", yamldoc.Map)
	include := options.Get("include").Str()
	exclude := options.Get("exclude").Str()
	var manifests []string
	hasJsonnet := false
	s.walk(s.folder.path, func(path string, entry fs.DirEntry) bool {
		name := below(s.folder.path, path)
		if entry.IsDir() || matchesAcrossSlashes(exclude, name) || include != "" && !matchesAcrossSlashes(include, name) {
			return options.Get("recurse").IsTrue()
		}
		switch filepath.Ext(name) {
		case ".jsonnet":
			hasJsonnet = true
			s.skip(s.node.Get("path"), model.Unsupported, s.env.Files.Name(path)+" is Jsonnet, which is not evaluated",
				"pipe the output of jsonnet to `schedlint -`")
		case ".yaml", ".yml", ".json":
			if s.isArgoManifest(path) {
				manifests = append(manifests, path)
			}
		}
		return false
	})
	if len(manifests) > 0 {
		s.Sources = append(s.Sources, Source{Files: manifests})
	}
	return len(manifests) > 0 || hasJsonnet
}

// isArgoManifest reports whether Argo CD would apply a file, or fail for being unable to.
func (s *argoSource) isArgoManifest(path string) bool {
	file, err := s.env.Files.Text(path)
	if err != nil {
		s.failOn(s.node.Get("path"), err)
		return false
	}
	return looksLikeManifest(file.Text) && !strings.Contains(file.Text, "+argocd:skip-file-rendering")
}

func looksLikeManifest(text string) bool {
	return strings.Contains(text, "apiVersion") && strings.Contains(text, "kind") && strings.Contains(text, "metadata")
}
