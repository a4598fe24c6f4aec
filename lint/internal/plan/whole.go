package plan

import (
	"context"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render"
)

// RenderWhole renders what a run over the whole repository would, and returns its clusters. It returns none if this
// plan is such a run. Call it after Render.
func (p *Plan) RenderWhole(ctx context.Context, settings RenderSettings) ([]*Cluster, error) {
	if p.rendersEverything() {
		return nil, nil
	}
	whole := *p
	whole.Notes = nil
	o := p.Options
	whole.Options = Options{
		Config: o.Config, KubeVersion: o.KubeVersion, APIVersions: o.APIVersions, ChartDirs: o.ChartDirs,
		CacheDir: o.CacheDir,
	}
	if len(p.Config.Clusters) == 0 {
		whole.Options.Paths = p.repositories()
	}
	s := clusterChooser{files: p.Files, config: p.Config, options: whole.Options}
	var err error
	whole.Clusters, err = s.clusters()
	if err != nil {
		return nil, err
	}
	for _, c := range whole.Clusters {
		if len(o.Nodes) > 0 && (c.Name == "" || len(c.NodeSources) == 0) {
			c.NodeSources = model.NodeSources(o.Nodes...)
		}
	}
	return whole.Clusters, whole.Render(ctx, settings)
}

// rendersEverything reports whether the plan has every target that the repository deploys.
func (p *Plan) rendersEverything() bool {
	o := p.Options
	if o.Changed || o.Cluster != "" || o.Environment != "" || o.hasValues() {
		return false
	}
	if len(p.Config.Clusters) > 0 {
		return len(o.Paths) == 0
	}
	isNamed := func(root string) bool {
		holdsRoot := func(input render.Input) bool { return files.Within(p.Files.Abs(input.Path), root) }
		return slices.ContainsFunc(p.Clusters[0].Inputs, holdsRoot)
	}
	return !slices.ContainsFunc(p.repositories(), func(root string) bool { return !isNamed(root) })
}

// repositories lists the roots of the repositories in which the plan's inputs lie.
func (p *Plan) repositories() []string {
	var roots []string
	for _, c := range p.Clusters {
		for _, input := range c.Inputs {
			roots = appendOnce(roots, p.Files.RootOf(input.Path))
		}
	}
	return roots
}
