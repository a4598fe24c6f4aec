package manifests

import (
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/source"
)

// A templateFile is one such as x.yaml.tpl that was found in a tree. It is never checked, since any of its text
// may be replaced. It is listed if it may hide a pod and no target renders it.
type templateFile struct{ path string }

func (templateFile) Summary(*files.FS) source.Summary { return source.Summary{} }

func (f templateFile) Build(env source.Env) *source.Output {
	out := &source.Output{}
	file, err := env.Files.Text(f.path)
	if err != nil {
		return out // What is not text is no manifest.
	}
	parsed := env.Parser.Parse(yamldoc.Split(file), env.Namespace)
	isBrokenManifest := len(parsed.Broken) > 0 && apiVersionLine.MatchString(file.Text) &&
		kindLine.MatchString(file.Text)
	if isBrokenManifest || slices.ContainsFunc(parsed.Items, source.Item.MayPlacePods) {
		out.Unread = []source.Unread{{Entry: describeTemplate(yamldoc.Pos{File: file})}}
	} else {
		out.AddUnreadFile(parsed)
	}
	return out
}

func describeTemplate(pos yamldoc.Pos) model.Unchecked {
	return model.Unchecked{
		Code: model.Unsupported, Pos: pos,
		Reason: pos.File.Name + " is a template that belongs to no chart",
		Help:   "render it and pipe that into `schedlint -`, or exclude it",
	}
}
