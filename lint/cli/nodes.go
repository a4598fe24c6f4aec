package cli

import (
	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/views"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/inventory"
)

func (s stream) style() views.Style { return views.Style{Color: s.color, Width: s.width} }

func (cmd *invocation) nodes(c *urfave.Context) error {
	out, err := cmd.readOutput(c)
	if err != nil {
		return err
	}
	options := cmd.options(c, c.Args().Slice())
	hasPaths := len(options.Paths) > 0
	var project *pipeline.Project
	if hasPaths {
		project, err = pipeline.Load(c.Context, options, cmd.observer)
	} else {
		project, err = pipeline.LoadInventories(options)
	}
	if err != nil {
		return err
	}
	results := checkForTable(project)
	var clusters []views.Cluster
	for _, result := range results {
		clusters = append(clusters, views.Cluster{
			Name: result.Cluster.Name, Inventory: result.Inventory, ShowWorkloads: hasPaths, Placements: result.Placements,
		})
	}
	table := out.tableStream(cmd.stderr)
	if err := table.print(views.Nodes(clusters, table.style())); err != nil {
		return err
	}
	return cmd.reportAfterTable(c.Context, out, project, results)
}

func (cmd *invocation) importNodes(c *urfave.Context) error {
	if c.NArg() == 0 {
		return usagef("nodes import needs a file, or - for standard input")
	}
	fs, err := files.New(cmd.Dir)
	if err != nil {
		return err
	}
	paths := c.Args().Slice()
	inventory.AllowNamed(fs, paths)
	stdin := func() (*yamldoc.File, error) { return files.ReadText("<stdin>", cmd.Stdin) }
	sources, err := inventory.Read(render.Request{Files: fs, Stdin: stdin}, model.NodeSources(paths...))
	if err != nil {
		return err
	}
	text, notes, err := sources.Import()
	if err != nil {
		return err
	}
	err = cmd.stdout.print(text)
	for _, note := range notes {
		cmd.note("%s", note)
	}
	return err
}
