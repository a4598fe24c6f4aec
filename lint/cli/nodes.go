package cli

import (
	"io"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/views"
	"github.com/schedlint/schedlint/render/inventory"
)

func (s stream) style() views.Style { return views.Style{Color: s.color, Width: s.width} }

func (s *session) nodes(c *urfave.Context) error {
	out, err := s.readOutlet(c)
	if err != nil {
		return err
	}
	options := s.options(c, c.Args().Slice())
	judged := len(options.Paths) > 0
	load := pipeline.LoadInventories
	if judged {
		load = func(options pipeline.Options) (*pipeline.Project, error) {
			return pipeline.Load(c.Context, options, s.observer)
		}
	}
	project, err := load(options)
	if err != nil {
		return err
	}
	var clusters []views.Cluster
	var results []*pipeline.Result
	for _, cluster := range project.Clusters {
		j := project.CheckCluster(cluster, cluster.Inventory)
		if out.format == report.Text && len(out.files) == 0 {
			j.Findings = nil
		}
		results = append(results, j)
		clusters = append(clusters, views.Cluster{Name: cluster.Name, Inventory: cluster.Inventory, Judged: judged, Placements: j.Placements})
	}
	table := out.table(s.stderr)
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
		s.noteUnchecked(result)
		out.to = newStream(io.Discard, s.Getenv) // The table has taken the report's place.
	}
	s.deliver(out, project.Files, result)
	return nil
}

// noteUnchecked keeps a command that prints no report from passing in silence.
func (s *session) noteUnchecked(r report.Report) {
	others := 0
	for _, entry := range r.Unchecked {
		if entry.Fatal {
			s.raise(exitFailure)
			s.note("not checked: %s: %s", entry.Target, entry.Reason)
		} else {
			others++
		}
	}
	if others > 0 {
		s.note("not checked: %s of the input; `schedlint check` has the reasons", spelling.Count(others, "part"))
	}
}

func (s *session) importNodes(c *urfave.Context) error {
	if c.NArg() == 0 {
		return usagef("nodes import needs a file, or - for standard input")
	}
	fs, err := files.New(s.Dir)
	if err != nil {
		return err
	}
	sources := make([]*yamldoc.File, c.NArg())
	for i, path := range c.Args().Slice() {
		if path == "-" {
			sources[i], err = files.ReadText("<stdin>", s.Stdin)
		} else {
			fs.Allow(path)
			sources[i], err = fs.Text(path)
		}
		if err != nil {
			return err
		}
	}
	text, notes, err := inventory.Import(sources)
	if err != nil {
		return err
	}
	err = s.stdout.print(text)
	for _, note := range notes {
		s.note("%s", note)
	}
	return err
}
