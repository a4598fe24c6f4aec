package chart

import (
	"cmp"
	"errors"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/source"
)

// Tool opens the charts that the inputs name or hold.
var Tool = source.Tool{Open: open}

func open(_ *files.FS, root discover.Root) source.Source {
	if root.Kind != discover.Chart {
		return nil
	}
	return rootChart{path: root.Path, input: root.Input}
}

// A rootChart is a chart with the values of the command line or the configuration.
type rootChart struct {
	path  string
	input discover.Input
}

func (rootChart) Summary(*files.FS) source.Summary { return source.Summary{} }

func (c rootChart) Build(env source.Env) *source.Output {
	release := helm.Release{
		Chart: helm.ChartRef{Path: c.path}, Name: cmp.Or(c.input.Release, "release-name"), Namespace: env.Namespace,
	}
	var locked []model.Unchecked
	for _, path := range c.input.Values {
		layer, err := readValues(env, path)
		if errors.Is(err, helm.ErrLocked) {
			locked = append(locked, model.Locked(env.Files.Name(path)))
			continue
		}
		if err != nil {
			return &source.Output{Unchecked: []model.Unchecked{describeBadValues(env.Files, path, err)}}
		}
		release.Values = append(release.Values, layer)
	}
	for i, flag := range c.input.Flags {
		flag.Text = cmp.Or(env.Trial.Flags[i], flag.Text)
		release.Values = append(release.Values, layerOf(flag))
	}
	out := Source{Release: release}.Build(env)
	for _, entry := range locked {
		out.List(entry)
		out.Uncertainties = append(out.Uncertainties, entry.Reason)
	}
	out.SoftenFailures(out.Uncertainties)
	return out
}

func readValues(env source.Env, path string) (helm.Layer, error) {
	if path != discover.Stdin {
		return helm.ReadValues(env.Files, path)
	}
	file, err := env.Stdin()
	if err != nil {
		return helm.Layer{}, err
	}
	return helm.ParseValues(file)
}

func describeBadValues(view *files.FS, path string, err error) model.Unchecked {
	if fault, isSyntax := errors.AsType[*yamldoc.Error](err); isSyntax {
		return source.Broken{Document: yamldoc.Document{File: fault.Pos.File}, Err: err}.Entry()
	}
	return discover.Unreadable(view, path, err)
}

func layerOf(flag model.Flag) helm.Layer {
	layer := helm.Layer{Set: flag.Text, Syntax: helm.Syntax(flag.Name), SetAt: flag.Pos}
	if isFromCommandLine := flag.Pos.File == nil; isFromCommandLine {
		layer.SetAt.File = &yamldoc.File{Name: flag.Name, Rendered: true}
		layer.Trusted = true
	}
	return layer
}
