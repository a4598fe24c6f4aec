package lint_test

import (
	"context"
	"fmt"
	"log"

	"github.com/schedlint/schedlint/lint"
)

func ExampleRun() {
	report, err := lint.Run(context.Background(), lint.Options{
		Dir:   "testdata",
		Nodes: []string{"nodes.yaml"},
		Paths: []string{"app.yaml"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range report.Unchecked {
		if entry.Fatal {
			log.Fatalf("%s was not checked: %s", entry.Target, entry.Reason)
		}
	}
	for _, finding := range report.Findings {
		if finding.Severity == lint.Error {
			fmt.Println(finding.Location, finding.Rule, finding.Workload, finding.Nodes)
		}
	}
	// Output: app.yaml:5:28 untolerated-taint Pod default/archive [store]
}
