package cli

import (
	"io"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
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
	onlyTable := out.format == report.Text && len(out.files) == 0
	var clusters []views.Cluster
	var results []*pipeline.Result
	for _, cluster := range project.Clusters {
		result := project.CheckCluster(cluster, cluster.Inventory)
		if onlyTable {
			result.Findings = nil // Nobody would see them, and tracing them takes time.
		}
		results = append(results, result)
		clusters = append(clusters, views.Cluster{
			Name: cluster.Name, Inventory: cluster.Inventory, ShowWorkloads: hasPaths, Placements: result.Placements,
		})
	}
	table := out.tableStream(cmd.stderr)
	if err := table.print(views.Nodes(clusters, table.style())); err != nil {
		return err
	}
	project.IgnoreStaleWaivers()
	result, err := project.Report(c.Context, results)
	if err != nil {
		return err
	}
	out.failOn = failNever
	if out.format == report.Text {
		for _, note := range result.Notes {
			cmd.note("note: %s", note)
		}
		cmd.noteUnchecked(result)
		out.stream = newStream(io.Discard, cmd.Getenv) // The table is printed in place of the text report.
	}
	cmd.writeReports(out, project.Files, result)
	return nil
}

// noteUnchecked says what could not be checked, for a command that prints no report.
func (cmd *invocation) noteUnchecked(r report.Report) {
	others := 0
	for _, entry := range r.Unchecked {
		if entry.Fatal {
			cmd.raiseExitCode(exitFailure)
			cmd.note("not checked: %s: %s", entry.Target, entry.Reason)
		} else {
			others++
		}
	}
	if others > 0 {
		cmd.note("not checked: %s of the input; `schedlint check` has the reasons", spelling.Count(others, "part"))
	}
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
