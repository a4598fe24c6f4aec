// Package pipeline takes a run from options to a report. It has package plan render the targets, runs the
// rules, traces and waives the findings, looks for fixes, and puts the result into words.
package pipeline

import (
	"context"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/plan"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/waiver"
)

type (
	// Options say what to lint and against what.
	Options = plan.Options
	// A Cluster is an inventory and what is deployed to it.
	Cluster = plan.Cluster
	// An Observer is told of each render.
	Observer = plan.Observer
)

// A Project is a rendered plan. Its methods are the stages that a command can run on it.
type Project struct {
	Files    *files.FS
	Clusters []*Cluster
	// Reported holds the results behind the latest report.
	Reported []*Result

	plan     *plan.Plan
	settings plan.RenderSettings
	checker  checker
	// old is nil unless the run is compared with a git revision.
	old *oldSide
	// unfixedReasons says why Fix has left each finding.
	unfixedReasons map[findingID]string
	// isRendered is false if only the inventories were read.
	isRendered         bool
	ignoreBaseline     bool
	ignoreStaleWaivers bool
	explainsInFull     bool
}

// Load reads the configuration and the inventories, and renders what is to be linted. The observer may be nil.
func Load(ctx context.Context, options Options, observer Observer) (*Project, error) {
	return load(ctx, options, plan.RenderSettings{Observer: observer})
}

func load(ctx context.Context, options Options, settings plan.RenderSettings) (*Project, error) {
	p, err := newProject(options)
	if err != nil {
		return nil, err
	}
	p.isRendered = true
	p.settings = settings
	p.checker.noShortcuts = settings.NoShortcuts
	if options.Since != "" {
		return p, p.renderBothSides(ctx)
	}
	return p, p.plan.Render(ctx, settings)
}

// LoadInventories reads the configuration and the inventories, and renders nothing.
func LoadInventories(options Options) (*Project, error) {
	p, err := newProject(options)
	if err != nil {
		return nil, err
	}
	return p, p.plan.ReadInventories()
}

func newProject(options Options) (*Project, error) {
	planned, err := plan.New(options)
	if err != nil {
		return nil, err
	}
	return &Project{
		Files:    planned.Files,
		Clusters: planned.Clusters,
		plan:     planned,
		checker:  checker{files: planned.Files, severities: planned.Severities},
	}, nil
}

// ReadInventory reads one more inventory from files that the user named, wherever they lie.
func (p *Project) ReadInventory(paths []string) (*model.Inventory, error) {
	return p.plan.ReadInventory(paths)
}

// RenderFor returns a cluster's targets as they come out for the Kubernetes and API versions of another inventory.
func (p *Project) RenderFor(ctx context.Context, c *Cluster, inventory *model.Inventory) (*Cluster, error) {
	return p.plan.RenderFor(ctx, p.settings, c, inventory)
}

// Check runs all the rules on each cluster, with the cluster's own inventory.
func (p *Project) Check(ctx context.Context) []*Result { return p.checker.checkAll(ctx, p.Clusters) }

// CheckCluster runs the rules on a cluster's targets with any inventory. It renders nothing, and so leaves
// out the rule ignored-value.
func (p *Project) CheckCluster(c *Cluster, inventory *model.Inventory) *Result {
	return p.checker.checkCluster(c, inventory)
}

// Report traces the findings to their lines, applies the waivers and suggests fixes.
func (p *Project) Report(ctx context.Context, results []*Result) (report.Report, error) {
	waivers, err := p.readWaivers()
	if err != nil {
		return report.Report{}, err
	}
	builder := newReportBuilder(p.plan.Notes, waivers, p.plan.Options.Strict)
	traced := targetsWithFindings(results)
	waived := waiveAll(ctx, traced, waivers)
	if p.old != nil {
		p.keepNewOrWorse(builder, traced, results)
	}
	p.explainAll(ctx, traced, results)
	builder.addFindings(traced, waived)
	builder.report.Notes = append(builder.report.Notes, unknownRuleNotes(results)...)
	if p.unfixedReasons != nil {
		builder.report.Notes = append(builder.report.Notes, unfixableNotes(traced)...)
	}
	for _, result := range results {
		builder.addCluster(result)
	}
	builder.addUnlisted(p.plan.Unlisted)
	if p.isRendered && !p.plan.Options.Changed && isEmpty(p.Clusters) {
		builder.addEmptyInput(p.Files.Name(p.Clusters[0].Inputs[0].Path))
	}
	// A waiver that matched nothing is stale only if every finding was offered to it.
	if p.plan.IsWholeRun() && !p.ignoreStaleWaivers {
		builder.addStaleWaivers()
	}
	builder.report.Notes = report.WithoutRepeats(builder.report.Notes)
	p.Reported = results
	return builder.report, ctx.Err()
}

// Fix works out the edits that fix the findings, and reports what would be left. It writes nothing. From then on,
// reports say why each finding was left.
func (p *Project) Fix(ctx context.Context, results []*Result) ([]Change, report.Report, error) {
	waivers, err := p.readWaivers()
	if err != nil {
		return nil, report.Report{}, err
	}
	run, err := p.fixAll(ctx, results, waivers)
	if err != nil {
		return nil, report.Report{}, err
	}
	p.unfixedReasons = run.unfixedReasons
	remaining := run.remaining(ctx)
	changes, err := changesOf(p.Files, run.checker.edits)
	if err != nil {
		return nil, report.Report{}, err
	}
	rest, err := p.Report(ctx, remaining)
	rest.Summary.Fixed = countFixable(results) - countFixable(remaining)
	return changes, rest, err
}

// ExplainInFull lifts the budget from the explanations of later reports. It is for a caller that keeps few findings.
func (p *Project) ExplainInFull() { p.explainsInFull = true }

// IgnoreBaseline makes later reports hold what the baseline would waive, so that it can be written anew.
func (p *Project) IgnoreBaseline() { p.ignoreBaseline = true }

// IgnoreStaleWaivers keeps later reports from noting unused waivers. It is for a caller that drops findings.
func (p *Project) IgnoreStaleWaivers() { p.ignoreStaleWaivers = true }

func (p *Project) readWaivers() (*waiver.Set, error) {
	var baseline *yamldoc.File
	if !p.ignoreBaseline {
		var err error
		baseline, err = p.plan.ReadBaseline()
		if err != nil {
			return nil, err
		}
	}
	return waiver.New(p.Files, p.plan.Config, baseline)
}
