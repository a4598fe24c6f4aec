package manifests

import (
	"path/filepath"
	"regexp"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/source"
)

// HelmfileTool lists a helmfile as unchecked. Its templates can run commands, so they are not evaluated.
var HelmfileTool = source.Tool{Open: openHelmfile}

func openHelmfile(_ *files.FS, root discover.Root) source.Source {
	if root.Kind != discover.Manifest || !discover.IsHelmfile(root.Path) {
		return nil
	}
	return helmfile{root.Path}
}

type helmfile struct{ path string }

var helmfileChart = regexp.MustCompile(`(?m)^[ \t-]*chart:\s*["']?([^\s"'{#]+)`)

func (helmfile) Summary(*files.FS) source.Summary { return source.Summary{} }

func (h helmfile) Build(env source.Env) *source.Output {
	out := &source.Output{}
	file, err := env.Files.Text(h.path)
	if err != nil {
		out.List(discover.Unreadable(env.Files, h.path, err))
		return out
	}
	out.List(model.Unchecked{
		Code: model.Unsupported, Pos: yamldoc.Pos{File: file},
		Reason: "the releases of a helmfile are not rendered", Help: "pipe `helmfile template` into `schedlint -`",
	})
	reason := file.Name + " deploys the chart with values of its own"
	for _, match := range helmfileChart.FindAllStringSubmatch(file.Text, -1) {
		if dir := filepath.Join(filepath.Dir(h.path), match[1]); discover.ChartAt(env.Files, dir) != "" {
			out.UncertainFolders = append(out.UncertainFolders, source.UncertainFolder{Dir: dir, Reason: reason})
		}
	}
	return out
}
