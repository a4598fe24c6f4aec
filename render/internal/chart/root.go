package chart

import (
	"cmp"
	"errors"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/source"
)

// Tool opens the charts that the inputs name or hold.
var Tool = source.Tool{Open: open}

func open(_ *files.FS, root discover.Root) source.Source {
	input := root.Input
	switch {
	case root.Kind == discover.ValuesFile:
		input.Values = []string{root.Path}
		return rootChart{chart: helm.ChartRef{Path: root.ChartDir}, input: input}
	case root.Kind != discover.Chart:
		return nil
	case input.Chart.Name != "":
		chart := remoteChart(input.Chart)
		input.Release = cmp.Or(input.Release, chart.Name)
		return rootChart{chart: chart, input: input}
	}
	return rootChart{chart: helm.ChartRef{Path: root.Path}, input: input}
}

func remoteChart(named model.NamedChart) helm.ChartRef {
	alias, name, hasAlias := strings.Cut(named.Name, "/")
	switch {
	case strings.HasPrefix(named.Name, "oci://"):
		return gitops.SplitOCI(named.Name, named.Version)
	case named.Repository == "" && hasAlias:
		return gitops.RemoteChart("@"+alias, name, named.Version)
	}
	return gitops.RemoteChart(named.Repository, named.Name, named.Version)
}

// A rootChart is a chart with the values of the command line or the configuration, or of a file beside it.
type rootChart struct {
	chart helm.ChartRef
	input discover.Input
}

func (rootChart) Summary(*files.FS) source.Summary { return source.Summary{} }

func (c rootChart) Build(env source.Env) *source.Output {
	release := helm.Release{Chart: c.chart, Name: cmp.Or(c.input.Release, model.DefaultRelease), Namespace: env.Namespace}
	var locked []model.Unchecked
	for i, path := range c.input.Values {
		release.Values = append(release.Values, c.inlineValues(env.Files, i)...)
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
	release.Values = append(release.Values, c.inlineValues(env.Files, len(c.input.Values))...)
	for i, flag := range c.input.Flags {
		flag.Text = cmp.Or(env.Trial.Flags[i], flag.Text)
		release.Values = append(release.Values, layerOf(flag))
	}
	written := c.input.Chart.Pos
	if c.chart.Path == "" {
		// If the chart is not on disk, the values are checked as the pods of this object.
		object := &model.Object{Kind: "Release", Name: release.Name, Namespace: release.Namespace, Pos: written}
		env.Release = &source.Release{Declaration: object}
	}
	out := Source{Release: release}.Build(env)
	for i, entry := range out.Unchecked {
		out.Unchecked[i].Pos = cmp.Or(entry.Pos, written)
	}
	for _, entry := range locked {
		out.List(entry)
		out.Uncertainties = append(out.Uncertainties, entry.Reason)
	}
	out.MakeFailuresNonFatal(out.Uncertainties)
	return out
}

// inlineValues reads the maps of values that come after a number of values files.
func (c rootChart) inlineValues(view *files.FS, filesBefore int) []helm.Layer {
	var layers []helm.Layer
	for _, inline := range c.input.InlineValues {
		if inline.FilesBefore == filesBefore {
			file, _ := view.Text(inline.File) // It was read to get here.
			layers = append(layers, helm.Layer{Tree: yamldoc.First(file).At(inline.Path)})
		}
	}
	return layers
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
