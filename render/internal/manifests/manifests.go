// Package manifests is the source of plain YAML and JSON: files, and standard input.
package manifests

import (
	"errors"
	"regexp"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/part"
	"github.com/schedlint/schedlint/render/internal/source"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// Tool opens manifest files and standard input.
var Tool = source.Tool{Open: open}

func open(_ *files.FS, root discover.Root) source.Source {
	switch {
	case root.Kind == discover.StandardInput:
		return stdin{}
	case root.Kind != discover.Manifest:
		return nil
	case root.Named:
		return namedFile{root.Path}
	case discover.IsTemplateName(root.Path):
		return templateFile{root.Path}
	}
	return foundFile{path: root.Path, amongOverlays: root.AmongOverlays}
}

type stdin struct{}

func (stdin) Summary(*files.FS) source.Summary { return source.Summary{} }

func (stdin) Build(env source.Env) *source.Output {
	out := &source.Output{}
	file, err := env.Stdin()
	if err != nil {
		out.List(discover.Unreadable(env.Files, "<stdin>", err))
		return out
	}
	parsed := env.Parser.Parse(yamldoc.Split(file), env.Namespace)
	out.Add(parsed)
	out.AddUnreadFile(parsed)
	return out
}

// A namedFile is one that the user named, and so must hold objects.
type namedFile struct{ path string }

func (namedFile) Summary(*files.FS) source.Summary { return source.Summary{} }

func (f namedFile) Build(env source.Env) *source.Output {
	out := &source.Output{}
	file, err := env.Files.Text(f.path)
	if err != nil {
		out.List(discover.Unreadable(env.Files, f.path, err))
		return out
	}
	if files.IsLocked(file.Text) {
		out.List(model.Locked(file.Name))
		return out
	}
	parsed := env.Parser.Parse(yamldoc.Split(file), env.Namespace)
	out.Add(parsed)
	if out.ObjectCount == 0 && len(out.Unchecked) == 0 && !env.Excluded(f.path) {
		out.List(model.Unchecked{
			Code: model.Unsupported, Pos: yamldoc.Pos{File: file},
			Reason: file.Name + " holds no Kubernetes object",
			Help:   "if it is a values file, name its chart and pass it with -f",
		})
	}
	out.AddUnreadFile(parsed)
	return out
}

// A foundFile is one that was found in a tree. It may be a patch, or any YAML at all.
type foundFile struct {
	path          string
	amongOverlays bool
}

func (foundFile) Summary(*files.FS) source.Summary { return source.Summary{} }

func (f foundFile) Build(env source.Env) *source.Output {
	env.Parser.IsFragment = func(object *model.Object) bool { return workloads.IsFragment(object, f.amongOverlays) }
	out := &source.Output{}
	parsed := addAnyYAML(out, env, f.path)
	out.AddUnreadFile(parsed)
	return out
}

// Files is the source of the manifests that a release deploys.
type Files struct {
	// Paths are absolute.
	Paths []string
}

// Summary identifies the source by its files.
func (f Files) Summary(*files.FS) source.Summary { return source.Summary{Identity: f.Paths} }

// Build reads the files.
func (f Files) Build(env source.Env) *source.Output {
	out := &source.Output{Deploys: slices.Clone(f.Paths)}
	for _, path := range f.Paths {
		if !env.Parser.Only.Omits(path) {
			addAnyYAML(out, env, path)
		}
	}
	objects := slices.Clone(out.Objects)
	out.Origins = append(out.Origins, func() []part.Origin {
		origins := []part.Origin{}
		for _, object := range objects {
			path := env.Files.Abs(object.Pos.File.Name)
			origins = append(origins, part.Origin{Names: []string{object.Name}, Paths: []string{path}})
		}
		return origins
	})
	return out
}

// addAnyYAML reads a file that need not be a manifest, and lists only the faults that may hide a pod.
// It returns all that it parsed.
func addAnyYAML(out *source.Output, env source.Env, path string) source.Parsed {
	file, err := env.Files.Text(path)
	if err != nil {
		out.List(discover.Unreadable(env.Files, path, err))
		return source.Parsed{}
	}
	if files.IsLocked(file.Text) {
		out.List(model.Locked(file.Name))
		return source.Parsed{}
	}
	parsed := env.Parser.Parse(yamldoc.Split(file), env.Namespace)
	hasListed := false
	for _, broken := range parsed.Broken {
		entry, mayHidePods := describeBroken(broken)
		if mayHidePods && (entry.Fatal || !hasListed) {
			out.List(entry)
			hasListed = true
		}
	}
	whole := source.Parsed{SkippedCRDs: parsed.SkippedCRDs}
	for _, item := range parsed.Items {
		if item.IsFragment {
			out.List(describeFragment(item.Object))
		} else {
			whole.Items = append(whole.Items, item)
		}
	}
	out.Add(whole)
	return parsed
}

func describeFragment(object *model.Object) model.Unchecked {
	return model.Unchecked{
		Code: model.Fragment, Pos: object.Pos,
		Reason: object.Kind + " " + object.Name +
			" lacks a selector or an image, so it is taken for a patch that nothing applies",
		Help: "name the file to have it checked on its own, or exclude it",
	}
}

var (
	apiVersionLine = regexp.MustCompile(`(?m)^apiVersion:|^\{?[ \t]{0,4}"apiVersion"\s*:`)
	kindLine       = regexp.MustCompile(`(?m)^kind:|^\{?[ \t]{0,4}"kind"\s*:`)
)

// describeBroken says what to make of a broken document in a file that need not be a manifest.
func describeBroken(broken source.Broken) (entry model.Unchecked, mayHidePods bool) {
	entry = broken.Entry()
	switch file := broken.Document.File; {
	case errors.Is(broken.Err, source.ErrNoType):
		entry.Fatal = false
		return entry, model.MayDescribePod(broken.Document.Text)
	case entry.Code == model.LimitExceeded:
		return entry, true
	case !apiVersionLine.MatchString(file.Text) || !kindLine.MatchString(file.Text):
		return entry, false
	case source.IsTemplate(file.Text):
		entry = describeTemplate(yamldoc.Pos{File: file, Line: entry.Pos.Line, Column: entry.Pos.Column})
	}
	return entry, true
}
