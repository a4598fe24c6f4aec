// This program is written against the first release. It must keep compiling and printing the same.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schedlint/schedlint/lint"
	"github.com/schedlint/schedlint/lint/cli"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/inventory"
	"github.com/schedlint/schedlint/rules"
	"github.com/schedlint/schedlint/schemas"
)

func main() {
	if len(os.Args) > 1 {
		cli.Main()
	}
	useLint()
	useCommand()
	useStages()
}

// Every field is named here with a value of its type, so that a change to either fails the build.
var (
	_ func(context.Context, lint.Options) (lint.Report, error) = lint.Run
	_ func(context.Context, []string, cli.Env) int             = cli.Run

	text   string
	texts  []string
	number int
	flag   bool

	_ = lint.Options{
		Dir: text, Paths: texts, Stdin: io.Reader(nil), Changed: flag, Nodes: texts, Config: text, Cluster: text,
		Values: texts, Set: texts, SetString: texts, SetJSON: texts, SetFile: texts,
		Namespace: text, Release: text, KubeVersion: text, APIVersions: texts, ChartDirs: texts,
		Enable: texts, Disable: texts, Strict: flag, Baseline: text,
	}
	location = lint.Location{File: text, Line: number, Column: number, EndColumn: number, Flag: text}
	edit     = lint.Edit{Line: number, Column: number, EndLine: number, EndColumn: number, Text: text}
	finding  = lint.Finding{
		Rule: text, Severity: lint.Severity(text), Message: text, Title: text, Notes: texts, Help: text,
		Cluster: text, Target: text, Location: location, Nodes: texts, SchedulerMessage: text, Fingerprint: text,
		Workload: lint.Workload{Kind: text, Namespace: text, Name: text, Template: text},
		Related:  []lint.Related{{Location: location, Message: text}},
		Fix:      &lint.Fix{Description: text, File: text, Edits: []lint.Edit{edit}},
		Snippet:  nil,
	}
	unchecked = lint.Unchecked{
		Code: "parse-failure", Cluster: text, Target: text, Reason: text, Help: text, Location: location, Fatal: flag,
	}
	summary = lint.Summary{
		Targets: number, Templates: number, Nodes: number, Pools: number,
		Errors: number, Warnings: number, Waived: number, Fixed: number,
	}
	_ = lint.Report{
		Version: number, Findings: []lint.Finding{finding}, Unchecked: []lint.Unchecked{unchecked},
		Notes: texts, Summary: summary,
	}
	_ = rules.Rule{Name: text, Summary: text, Doc: text, Default: lint.Warning}
	_ = render.Input{Path: text, Values: texts, Release: text, Namespace: text}

	// These could be compared with == in the first release.
	_ = location == lint.Location{} && edit == lint.Edit{} && finding.Workload == lint.Workload{}
	_ = unchecked == lint.Unchecked{} && summary == lint.Summary{} && lint.Related{} == lint.Related{}
)

func useLint() {
	options := lint.Options{Cluster: "staging", Baseline: "empty-baseline.json"}
	report, err := lint.Run(context.Background(), options)
	check(err)
	first := report.Findings[0]
	fmt.Println(first.Rule, first.Severity == lint.Error, first.Workload.String(), first.Location.String())
	snippet := first.Snippet
	fmt.Printf("%q %q %q %t\n", snippet.Before, snippet.Value, snippet.After, snippet.Label != "")
	fmt.Println(string(report.Unchecked[0].Code), report.Summary.Errors)
}

func useCommand() {
	var stdout strings.Builder
	env := cli.Env{Dir: ".", Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: io.Discard, Getenv: os.Getenv}
	exit := cli.Run(context.Background(), []string{"--baseline", "empty-baseline.json"}, env)
	fmt.Println(exit, strings.Contains(stdout.String(), "error[untolerated-taint]"))
}

func useStages() {
	rule, found := rules.Lookup("untolerated-taint")
	fmt.Println(found, rule.Default, strings.Contains(rule.Text(), rule.Summary), rules.All()[0].Name)

	taint, err := inventory.ParseTaint("dedicated=db:NO_SCHEDULE")
	check(err)
	fmt.Println(taint.Key, taint.Value, taint.Effect)

	file, err := render.OnceStdin(strings.NewReader("piped"))()
	check(err)
	fmt.Println(render.Stdin, file.Name, file.Text)
	fmt.Println(render.CheckKubeVersion("1.34") == nil, render.CheckKubeVersion("new") == nil)
	fmt.Println(strings.Contains(schemas.Kinds, "Deployment"))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
