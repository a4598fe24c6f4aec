package cli

import (
	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/views"
	"github.com/schedlint/schedlint/render/inventory"
)

func (s stream) style() views.Style { return views.Style{Color: s.color, Width: s.width} }

func (s *session) nodes(c *urfave.Context) error {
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
	var judgements []*pipeline.Judgement
	for _, cluster := range project.Clusters {
		j := project.Judge(cluster, cluster.Inventory)
		j.Findings = nil
		judgements = append(judgements, j)
		clusters = append(clusters, views.Cluster{Name: cluster.Name, Inventory: cluster.Inventory, Judged: judged, Placements: j.Placements})
	}
	if err := s.stdout.print(views.Nodes(clusters, s.stdout.style())); err != nil || !judged {
		return err
	}
	result, err := project.Report(c.Context, judgements)
	s.noteUnchecked(result)
	return err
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
		s.note("not checked: %s of the input; `schedlint check` has the reasons", views.Count(others, "part"))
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
