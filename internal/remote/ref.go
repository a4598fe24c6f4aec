// Package remote names the charts, git repositories and files that lie outside a checkout, and finds the copies
// that `schedlint fetch` made of them. It opens no connection and writes nothing.
package remote

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/redact"
)

// A Kind says how a source is downloaded.
type Kind string

// The kinds.
const (
	// HelmChart is a chart in a repository that has an index.yaml.
	HelmChart Kind = "chart"
	// OCIChart is a chart in a registry.
	OCIChart Kind = "oci"
	// Git is all the files of one commit.
	Git Kind = "git"
	// File is one file, which may be a packaged chart.
	File Kind = "file"
	// FileOrGit is an HTTP URL among a kustomization's resources. Only the server can tell which of the two it is.
	FileOrGit Kind = "file-or-git"
)

// A Ref is a remote source as a repository asks for it. The zero Ref names nothing.
type Ref struct {
	Kind Kind
	// URL is as written, so it may hold a password: print the Ref, never this field. For a HelmChart it is the
	// repository's, or "@NAME" for one in the user's Helm set-up. For an OCIChart it ends with the chart's name.
	URL string
	// Name is the chart's.
	Name string
	// Version is a chart's version or range, which is read as Helm reads it. For Git it is a branch, a tag or a
	// commit. With "", the newest chart or the default branch is meant.
	Version string
	// Tag is a registry's tag, to be used as written. It wins over Version.
	Tag string
	// TagRange selects the highest tag that is a version in this range, with or without a "v". It wins over Tag.
	// TagFilter is a regular expression that the tag must match too.
	TagRange, TagFilter string
	// Digest is that of a registry's manifest. It wins over all else.
	Digest string
	// Submodules asks for the submodules of a git repository too.
	Submodules bool
}

// Chart names a chart as Helm's tools do: by a repository, a name, and a version or range. The repository is an
// http(s) or oci URL, an alias in either spelling, or "" if it is not known.
func Chart(repository, name, version string) Ref {
	if strings.HasPrefix(repository, "oci://") {
		return OCI(strings.TrimRight(repository, "/")+"/"+name, version)
	}
	if alias, ok := strings.CutPrefix(repository, "alias:"); ok {
		repository = "@" + alias
	}
	return Ref{Kind: HelmChart, URL: repository, Name: name, Version: anyVersion(version)}
}

// OCI names a chart by its whole oci URL. The URL may end with ":VERSION", and either argument with "@DIGEST".
func OCI(url, version string) Ref {
	folder, last := path.Split(strings.TrimRight(url, "/"))
	last, digestInURL, _ := strings.Cut(last, "@")
	name, versionInURL, _ := strings.Cut(last, ":")
	version, digest, _ := strings.Cut(version, "@")
	if strings.HasPrefix(version, "sha256:") {
		digest = version
		version = ""
	}
	return Ref{
		Kind: OCIChart, URL: folder + name, Name: name,
		Version: cmp.Or(anyVersion(version), versionInURL), Digest: cmp.Or(digest, digestInURL),
	}
}

func anyVersion(version string) string {
	if version == "*" {
		return ""
	}
	return version
}

// CanFetch reports whether the Ref says what to download and from where. One that still holds a variable or a
// template does not.
func (r Ref) CanFetch() bool {
	return r.URL != "" && !placeholder.MatchString(r.URL+r.Name+r.Wanted())
}

// placeholder matches the start of a variable of Flux or k3s, or of a template.
var placeholder = regexp.MustCompile(`[$%{]\{`)

// Wanted gives what the Ref asks for in one word: a version, range, tag, branch or digest, or "" for the default.
func (r Ref) Wanted() string { return cmp.Or(r.TagRange, r.Tag, r.Version, r.Digest) }

// String describes the source without any credentials.
func (r Ref) String() string {
	text := redact.URL(r.URL)
	if r.Kind == HelmChart {
		return strings.TrimSpace(r.Name+" "+r.Version) + " from " + cmp.Or(text, "an unknown repository")
	}
	return strings.TrimSpace(text + " " + r.Wanted())
}

// Key identifies the source by its kind, its whole URL, its name and the version as requested. Two spellings of
// one URL have one key, and a password is no part of it.
func (r Ref) Key() string {
	location := r.URL
	if parsed, err := ParseURL(r.URL); err == nil {
		if parsed.Scheme != "ssh" {
			parsed.User = nil
		}
		parsed.Host = strings.ToLower(parsed.Host)
		if r.Kind != File {
			parsed.Path = strings.TrimRight(parsed.Path, "/")
		}
		location = parsed.String()
	}
	fields := []string{string(r.Kind), location, r.Name, r.Version, r.Tag, r.TagRange, r.TagFilter, r.Digest}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %t", fields, r.Submodules))
	return hex.EncodeToString(sum[:])
}
