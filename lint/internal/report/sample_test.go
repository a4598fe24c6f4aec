package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
)

func coldTier() Finding {
	const (
		title       = "Elasticsearch logging/logs (cold) can never be scheduled"
		note        = "store has the taint dedicated=storage:NoSchedule (nodes.yaml:6), which the pod does not tolerate"
		tolerations = "tolerations:\n  - {key: dedicated, operator: Equal, value: storage, effect: NoSchedule}"
	)
	return Finding{
		Rule: "untolerated-taint", Severity: model.Error,
		Message: title + ": " + note, Title: title, Notes: []string{note},
		Help:     "if it belongs there, add at chart/templates/elasticsearch.yaml:15\n" + tolerations,
		Target:   "chart",
		Workload: Workload{Kind: "Elasticsearch", Namespace: "logging", Name: "logs", Template: "cold"},
		Location: Location{File: "chart/values.yaml", Line: 2, Column: 9, EndColumn: 14},
		Related:  []Related{{Location{File: "nodes.yaml", Line: 6, Column: 28}, "the taint"}},
		Nodes:    []string{"store"},
		SchedulerMessage: "0/5 nodes are available: 1 node(s) had untolerated taint(s), " +
			"4 node(s) didn't match Pod's node affinity/selector.",
		Fix: &Fix{Description: "tolerate dedicated=storage:NoSchedule", File: "chart/templates/elasticsearch.yaml",
			Edits: []Edit{{Line: 15, Column: 1, EndLine: 15, EndColumn: 1, Text: tolerations + "\n"}}},
		Fingerprint: "5d1c0a7e",
		Snippet:     &Snippet{Before: "  node: ", Value: "store", Label: "selects 1 of 5 nodes: store"},
	}
}

func warning(name string, at Location) Finding {
	title := "DaemonSet default/" + name + " misses 1 node"
	return Finding{
		Rule: "daemonset-gap", Severity: model.Warning, Message: title, Title: title, Notes: []string{},
		Help: "tolerate the taint", Cluster: "prod", Target: "overlays/prod",
		Workload: Workload{Kind: "DaemonSet", Namespace: "default", Name: name},
		Location: at, Related: []Related{}, Nodes: []string{"store"}, Fingerprint: "f0" + name,
	}
}

func remoteChart(i int) Unchecked {
	file := fmt.Sprintf("apps/app-%d.yaml", i)
	return Unchecked{
		Code: model.RemoteChart, Target: file, Location: Location{File: file, Line: 9},
		Reason: fmt.Sprintf("the chart app-%d 1.0.0 is not on disk", i),
		Help: fmt.Sprintf("run `helm pull oci://example.com/app-%d --version 1.0.0`, "+
			"and name its folder with --chart-dir", i),
	}
}

// sample has one of everything that a report can hold.
func sample() Report {
	korean := warning("agent", Location{File: "기본 설정/agent.yaml", Line: 120, Column: 14, EndColumn: 16})
	korean.Snippet = &Snippet{Before: "\t{\"설명\": 1, a: ", Value: "창고", After: "}", Label: "selects store"}
	korean.Related = []Related{{Location{File: "nodes.yaml", Line: 6}, "store is tainted here"}}
	broken := Unchecked{
		Code: model.ParseFailure, Cluster: "prod", Target: "manifests", Fatal: true,
		Reason: "mapping values are not allowed here", Help: "repair the YAML",
		Location: Location{File: "manifests/web.yaml", Line: 7},
	}
	return Report{
		Version:   Version,
		Findings:  []Finding{coldTier(), korean, warning("probe", Location{File: "overlays/prod", Flag: "--set"})},
		Unchecked: []Unchecked{broken, remoteChart(0)},
		Notes:     []string{".schedlint.yaml:12: this ignore entry matches nothing"},
		Summary:   Summary{Targets: 4, Templates: 9, Nodes: 5, Pools: 1, Errors: 1, Warnings: 2, Waived: 3, Fixed: 1},
	}
}

func clean() Report {
	return Report{
		Version: Version, Findings: []Finding{}, Unchecked: []Unchecked{}, Notes: []string{},
		Summary: Summary{Targets: 1, Templates: 2, Nodes: 5},
	}
}

func withRemoteCharts(n int) Report {
	r := clean()
	for i := range n {
		r.Unchecked = append(r.Unchecked, remoteChart(i))
	}
	return r
}

// withOneCause has findings that one taint causes. Every second one has a note of its own.
func withOneCause(n int) Report {
	r := clean()
	for i := range n {
		f := coldTier()
		f.Workload.Template = fmt.Sprintf("cold-%d", i)
		f.Location.Line += i
		f.Grouping = &Grouping{Cause: Cause{Headline: "can never be scheduled", Added: "dedicated"}, Help: f.Help}
		if i%2 == 1 {
			f.Notes = append(f.Notes, "the chart was checked with its default values")
		}
		r.Findings = append(r.Findings, f)
	}
	r.Summary.Errors = n
	return r
}

// jobSummary is treated as one more format by the tests that apply to every output.
const jobSummary Format = "markdown"

var outputs = append([]Format{jobSummary}, Formats...)

func written(t *testing.T, format Format, r Report, s Settings) string {
	t.Helper()
	var out strings.Builder
	if err := writeOutput(&out, format, r, s); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func writeOutput(w io.Writer, format Format, r Report, s Settings) error {
	if format == jobSummary {
		return WriteJobSummary(w, r)
	}
	return Write(w, format, r, s)
}
