package cli

import (
	"testing"

	"github.com/schedlint/schedlint/lint/internal/report"
)

func TestNoOutputIsWrittenOverAnInput(t *testing.T) {
	for line, input := range map[string]string{
		"--write-baseline app.yaml app.yaml":                  "app.yaml",
		"--write-baseline alias.json app.yaml":                "app.yaml",
		"--output json=nodes.yaml app.yaml":                   "nodes.yaml",
		"check --output text=pin.yaml rules -f pin.yaml":      "pin.yaml",
		"--output json=b.json --baseline b.json app.yaml":     "b.json",
		"explain p --output json=rules/Chart.yaml .":          "rules/Chart.yaml",
		"impact --each-node --output junit=app.yaml app.yaml": "app.yaml",
	} {
		t.Run(line, func(t *testing.T) {
			w := newWorkspace(t, repository)
			w.link("alias.json", "app.yaml")
			w.expect("--write-baseline b.json app.yaml", exitClean)
			before := w.read(input)
			w.expect(line, exitFailure, "was not written, because the run reads that file")
			if w.read(input) != before {
				t.Errorf("%s was changed", input)
			}
		})
	}
}

// Helm reads every file in a chart's folder, whatever its name.
func TestAnEarlierOutputThatTheRunReadsIsReplaced(t *testing.T) {
	w := newWorkspace(t, repository)
	for _, flags := range []string{"rules", "rules", "rules -f pin.yaml", "rules -f pin.yaml"} {
		for _, format := range report.Formats {
			w.expect("check "+flags+" --fail-on never --output "+string(format)+"=rules/out."+string(format), exitClean)
		}
		w.expect("check "+flags+" --write-baseline rules/baseline.json", exitClean)
	}
}

func TestAFailureDoesNotEchoTheValueOfAFlag(t *testing.T) {
	w := newWorkspace(t, repository)
	w.write("rules/templates/check.yaml", `{{ with .Values.password }}{{ fail (print "too short: " .) }}{{ end }}`)
	w.expect("check rules --set token=first,hunter2", exitFailure, "cannot read the argument of --set", "!hunter2")
	w.expect("check rules --set-string password=hunter2", exitFailure, "too short: ***", "!hunter2")
	w.expect(`check rules --set-json password={"a":"hunter2"}`, exitFailure, "too short", "!hunter2")
	w.expect("check rules --set nodeSelector=hunter2", exitFindings, "the value from --set", "!hunter2")
}
