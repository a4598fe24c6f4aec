// Package lint finds the pod templates in Helm charts, Kustomize overlays and manifests that could never
// be scheduled on a declared inventory of nodes.
package lint

import (
	"context"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/report"
)

type (
	// Options say what to lint and against what. The zero value lints the working directory. Each field
	// but Dir, Paths and Stdin stands for the flag of the same name.
	Options = pipeline.Options
	// A Report is the result of a run. Encoded as JSON, it is what --format json prints.
	Report = report.Report
	// A Finding is what one rule says of one pod template.
	Finding = report.Finding
	// A Workload names a pod template.
	Workload = report.Workload
	// A Location is a place in a file, whose path is relative to Options.Dir.
	Location = report.Location
	// A Related is a further place that explains a finding.
	Related = report.Related
	// A Fix is a set of edits that resolves a finding.
	Fix = report.Fix
	// An Edit replaces one range of a file.
	Edit = report.Edit
	// A Snippet is the part of a finding's line that may be shown.
	Snippet = report.Snippet
	// An Unchecked is something that could not be checked.
	Unchecked = report.Unchecked
	// An UncheckedCode names the cause of an Unchecked, such as "render-failure".
	UncheckedCode = model.UncheckedCode
	// A Summary counts what was checked and found.
	Summary = report.Summary
	// Since says with which git revision a run was compared, and counts what is therefore not reported.
	Since = report.Since
	// A Change says whether a finding is "new" or "worse" since that revision.
	Change = model.Change
	// ChangedBy says what was changed to bring a finding about: "nodes", "workload", "both" or "other".
	ChangedBy = model.ChangedBy
	// Severity says whether a finding is an error or a warning.
	Severity = model.Severity
)

// The severities of a finding.
const (
	Error   = model.Error
	Warning = model.Warning
)

// Run lints what the options name. It makes no connection, starts no process, and writes no file outside
// Options.CacheDir.
//
// An error means that the options, the configuration or the inventory cannot be used. A target that cannot
// be rendered, or an input with no Kubernetes object, is no error: it is in Report.Unchecked with Fatal
// set, so a caller that gates on the report must look there as well as at the findings.
//
// Helm's engine cannot be interrupted. Unlike the command, Run sets no bound on the time or memory that
// a chart may take, and cancelling the context does not stop a render that has begun.
func Run(ctx context.Context, options Options) (Report, error) {
	project, err := pipeline.Load(ctx, options, nil)
	if err != nil {
		return Report{}, err
	}
	return project.Report(ctx, project.Check(ctx))
}
