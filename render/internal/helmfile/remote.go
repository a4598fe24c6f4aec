package helmfile

import (
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// url matches what helmfile downloads: an address with a scheme, which may follow a getter such as "git::".
var url = regexp.MustCompile(`^(\w+::|\w[\w+.-]+://)`)

// gitURL matches a path in a git repository as helmfile and the plugin helm-git write it. Its groups are the
// repository, the path after the "@", and the query.
var gitURL = regexp.MustCompile(`^git(?:::|\+)(\w+://[^/]+/[^@?]+)(?:@([^?]*))?(\?.*)?$`)

// findRemote returns the copy on disk of what a URL names. It lists one that there is no copy of.
func (r reader) findRemote(written *yamldoc.Node, use fileUse) ([]string, error) {
	path, ref := r.locate(written.Text)
	if path == "" {
		entry := model.Unchecked{
			Code: model.RemoteSource, Pos: written.Pos, Help: "name a copy of it under `sources` in the configuration",
			Reason: "the " + use.noun + " " + redact.URL(written.Text) + " is not on disk",
		}
		if ref.Kind == "" {
			entry.Help = "keep a copy of it in the repository"
		}
		r.unknowns.addUncertainty(entry.WithRemote(ref))
		return nil, nil
	}
	if r.files.Exists(path) {
		return []string{path}, nil
	}
	if use.optional {
		return nil, nil
	}
	return nil, written.Errorf("%w", missingFileError{use.noun, redact.URL(written.Text)})
}

// locate returns the path of a URL's copy, or "", and what to fetch. That is nothing for a getter such as S3.
func (r reader) locate(address string) (string, remote.Ref) {
	if parts := gitURL.FindStringSubmatch(address); parts != nil {
		return r.resolver.Resource("git::" + parts[1] + "//" + parts[2] + parts[3])
	}
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return r.resolver.File(address)
	}
	return "", remote.Ref{}
}
