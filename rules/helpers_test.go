package rules_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint"
	"github.com/schedlint/schedlint/rules"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, files map[string]string, options lint.Options) []lint.Finding {
	t.Helper()
	options.Dir = t.TempDir()
	for name, text := range files {
		write(t, filepath.Join(options.Dir, name), text)
	}
	report, err := lint.Run(t.Context(), options)
	if err != nil || len(report.Unchecked) > 0 {
		t.Fatalf("the run checked too little: %v, %+v", err, report.Unchecked)
	}
	return report.Findings
}

// outline gives "error untolerated-taint app" for each finding, sorted.
func outline(findings []lint.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, string(f.Severity)+" "+f.Rule+" "+f.Workload.Name)
	}
	slices.Sort(lines)
	return lines
}

// A scenario is an inventory and manifests, with every finding that they must give.
type scenario struct {
	name, nodes, app string
	// want lists the findings as outline does, separated by commas.
	want string
	// says is text that some finding's message, help, label or scheduler message must hold.
	says string
}

const complete = "complete: true\n"

func check(t *testing.T, scenarios []scenario, enable ...string) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			options := lint.Options{Paths: []string{"app.yaml"}, Enable: enable}
			if strings.HasPrefix(s.nodes, complete) {
				options.Paths = nil // Only a run over the whole repository can prove an absence.
			}
			findings := run(t, map[string]string{"nodes.yaml": s.nodes, "app.yaml": s.app}, options)
			var said strings.Builder
			for _, f := range findings {
				said.WriteString(f.Message + "\n" + f.Help + "\nscheduler: " + f.SchedulerMessage + "\n")
				if f.Snippet != nil {
					said.WriteString("at " + f.Snippet.Value + ": " + f.Snippet.Label + "\n")
				}
			}
			if got := strings.Join(outline(findings), ", "); got != s.want || !strings.Contains(said.String(), s.says) {
				t.Errorf("got %q, want %q saying %q\n%s", got, s.want, s.says, &said)
			}
		})
	}
}

// spec joins the lines of a pod spec, and adds a container if they have none.
func spec(lines []string) string {
	text := "\n" + strings.Join(lines, "\n") + "\n"
	if !strings.Contains(text, "\ncontainers:") {
		text += "containers: [{name: c, image: app}]\n"
	}
	return text
}

func pod(lines ...string) string { return rules.Pod(spec(lines)) + "---" }

// controller takes the lines of its own spec as one text.
func controller(kind, name, own string, lines ...string) string {
	return rules.Workload(kind, name, "\n"+own, spec(lines)) + "---"
}

func requests(amounts string) string {
	return "containers: [{name: c, image: app, resources: {limits: {" + amounts + "}}}]"
}

func required(terms string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms +
		"]}}}"
}
