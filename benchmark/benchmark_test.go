//go:build bench

// Package benchmark_test times whole schedlint processes beside a reference, and prints a Markdown table.
// It needs helm 3 and kustomize on the PATH.
//
//	go test -tags bench ./benchmark -bench . -benchtime 15x
//	go test -tags bench ./benchmark -bench /overlay -benchtime 15x -inputs /tmp/inputs
package benchmark_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var (
	inputsFlag = flag.String("inputs", "", "generate the inputs in this `folder`, and keep them")
	binaryFlag = flag.String("schedlint", "", "time this `binary`, and build none")
)

// A row is one comparison, with its targets.
type row struct {
	name, work string
	// generate writes the inputs, and returns how many pod templates they hold.
	generate func(folder) int
	// args are schedlint's. The reference is a whole command, and against names it in the table.
	args, reference []string
	against         string
	maxRatio        float64
	// maxMiB is 0 where memory has no target.
	maxMiB float64
}

func rows(schedlint, self string) []row {
	const deploymentCount = 5000
	lint := func(nodes, path string) []string { return []string{"--nodes", nodes, path} }
	plain := append([]string{schedlint}, lint(fewNodes, "apps")...)
	helm := []string{"helm", "template", "chart"}
	kustomize := []string{"kustomize", "build", "prod"}
	return []row{
		{
			name: "chart", work: "An ordinary chart (about 20 templates)",
			generate: func(f folder) int { return f.chart(0) },
			args:     lint(fewNodes, "chart"), reference: helm, against: "`helm template`", maxRatio: 0.8,
		},
		{
			name: "chart-crds", work: "A chart with 1 MB of CRDs among its templates",
			generate: func(f folder) int { return f.chart(1e6) },
			args:     lint(fewNodes, "chart"), reference: helm, against: "`helm template`", maxRatio: 0.3,
		},
		{
			name: "overlay", work: "An ordinary overlay (50 workloads)",
			generate: func(f folder) int { return f.overlay(0) },
			args:     lint(fewNodes, "prod"), reference: kustomize, against: "`kustomize build`", maxRatio: 1,
		},
		{
			name: "overlay-crds", work: "An overlay with 5 MB of CRDs",
			generate: func(f folder) int { return f.overlay(5e6) },
			args:     lint(fewNodes, "prod"), reference: kustomize, against: "`kustomize build`", maxRatio: 0.15,
		},
		{
			name: "deployments", work: "5,000 Deployments in 500 files, 50 nodes",
			generate: func(f folder) int { return f.deployments("apps", deploymentCount) },
			args:     lint(fewNodes, "apps"), reference: []string{self, parseOnlyArgument, "apps"},
			against: "only parsing them", maxRatio: 1.8, maxMiB: 100,
		},
		{
			name: "many-nodes", work: "The same against 5,000 nodes in 20 groups",
			generate: func(f folder) int {
				f.inventory(manyNodes, 5000)
				return f.deployments("apps", deploymentCount)
			},
			args: lint(manyNodes, "apps"), reference: plain, against: "50 nodes", maxRatio: 1.5,
		},
		{
			name: "tenfold", work: "Ten times the Deployments",
			generate: func(f folder) int {
				f.deployments("apps", deploymentCount)
				return f.deployments("more-apps", 10*deploymentCount)
			},
			args: lint(fewNodes, "more-apps"), reference: plain, against: "5,000 Deployments", maxRatio: 11, maxMiB: 600,
		},
		{
			name: "small-file", work: "One small file",
			generate: func(f folder) int {
				f.inventory("five-nodes.yaml", 5)
				f.write("app.yaml", f.expand("deployment", newApp(0)))
				return 1
			},
			args: lint("five-nodes.yaml", "app.yaml"), reference: []string{schedlint, "--version"},
			against: "`schedlint --version`", maxRatio: 1.3,
		},
	}
}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == parseOnlyArgument {
		if err := parseOnly(os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

// BenchmarkProcesses runs schedlint and the reference once each in an iteration, so that whatever else
// the machine does falls on both.
func BenchmarkProcesses(b *testing.B) {
	schedlint := binary(b)
	inputs := *inputsFlag
	if inputs == "" {
		inputs = b.TempDir()
	}
	self, err := os.Executable()
	must(b, err)
	var results []result
	for _, row := range rows(schedlint, self) {
		b.Run(row.name, func(b *testing.B) {
			f := newFolder(b, filepath.Join(inputs, row.name))
			f.inventory(fewNodes, 50)
			ours := &series{dir: f.dir, command: append([]string{schedlint}, row.args...)}
			theirs := &series{dir: f.dir, command: row.reference}
			ours.verify(b, row.generate(f))
			theirs.run(b) // Like verify, this warms the file cache and is not counted.
			for pair := [2]*series{ours, theirs}; b.Loop(); pair[0], pair[1] = pair[1], pair[0] {
				pair[0].sample(b)
				pair[1].sample(b)
			}
			r := result{row, ours, theirs}
			b.ReportMetric(float64(ours.median()), "ns/op")
			b.ReportMetric(r.ratio(), "ratio")
			b.ReportMetric(ours.peakMiB, "peak-MiB")
			results = append(results, r)
		})
	}
	if len(results) > 0 {
		printTable(os.Stdout, results)
	}
}

func binary(b *testing.B) string {
	b.Helper()
	if *binaryFlag != "" {
		path, err := filepath.Abs(*binaryFlag)
		must(b, err)
		return path
	}
	path := filepath.Join(b.TempDir(), "schedlint")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", path, "..").CombinedOutput(); err != nil {
		b.Fatalf("building schedlint: %v\n%s", err, output)
	}
	return path
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
