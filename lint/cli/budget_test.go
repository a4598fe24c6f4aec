package cli

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint/internal/report"
)

const releaseCount = 24

// manyReleases returns a workspace with releases that all fail, of a chart so large that the budget is soon spent.
// Each release has the given fields of helm, in which NAME stands for its name.
func manyReleases(t *testing.T, helm string) *workspace {
	t.Helper()
	w := newWorkspace(t, repository)
	w.write("rules/README.md", strings.Repeat("-", 1<<20))
	w.write("rules/pin.yaml", w.read("pin.yaml"))
	for i := range releaseCount {
		name := fmt.Sprintf("r%02d", i)
		w.write("env/"+name+".yaml", w.read("pin.yaml"))
		w.write("apps/"+name+".yaml", chartApplication(name, strings.ReplaceAll(helm, "NAME", name)))
	}
	return w
}

func TestPastTheBudgetAFindingPointsToExplainWhichGivesTheRest(t *testing.T) {
	w := manyReleases(t, "valueFiles: [../env/NAME.yaml]")
	r := w.report("apps")
	if r.Summary.Errors != releaseCount {
		t.Fatalf("got %+v", r.Summary)
	}
	if first := r.Findings[0]; first.Location.Line == 0 || first.Fix == nil || strings.Contains(first.Message, "budget") {
		t.Errorf("the first finding is not explained: %+v", first)
	}
	last := r.Findings[releaseCount-1]
	for _, want := range []string{"db-1", "dedicated=db:NoSchedule", "key: dedicated", "`schedlint explain r23/Pod/web`"} {
		if !strings.Contains(last.Message+last.Help, want) || last.Location.File == "" || last.Fix != nil {
			t.Errorf("want a file, no fix and %q in %+v", want, last)
		}
	}
	explained := w.report("explain r23/Pod/web apps").Findings[0]
	if explained.Location.File != "env/r23.yaml" || explained.Fix == nil {
		t.Errorf("explain does not give the rest: %+v", explained)
	}
	if explained.Fingerprint != last.Fingerprint {
		t.Error("the fingerprint depends on the budget")
	}
}

func TestTheBudgetDependsNeitherOnTheCoresNorOnTheCache(t *testing.T) {
	w := manyReleases(t, "valueFiles: [../env/NAME.yaml]")
	w.env = map[string]string{"SCHEDLINT_CACHE": t.TempDir()}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	cold := w.run("apps")
	runtime.GOMAXPROCS(8)
	if warm := w.run("apps"); warm != cold {
		t.Errorf("cold on one core:\n%s\nwarm on eight:\n%s", cold.stdout, warm.stdout)
	}
}

func TestAWaiverByPathAndAFixNeedNoBudget(t *testing.T) {
	w := manyReleases(t, "valueFiles: [../env/NAME.yaml]")
	w.write(".schedlint.yaml", "ignore: [{path: env/r23.yaml, reason: It is known.}]\n")
	w.expect("apps", exitFindings, "23 errors", "1 waived", "!r23/web")
	w.expect("apps --fix", exitClean, "23 fixed")
}

func TestFindingsWithOneCauseAreAllExplainedByTheFirst(t *testing.T) {
	w := manyReleases(t, "valueFiles: [pin.yaml]")
	findings := w.report("apps").Findings
	isUnexplained := func(f report.Finding) bool {
		return f.Location.File != "rules/pin.yaml" || !strings.Contains(f.Help, "values key tolerations")
	}
	if i := slices.IndexFunc(findings, isUnexplained); i >= 0 || len(findings) != releaseCount {
		t.Errorf("of %d findings, number %d is not explained: %+v", len(findings), i, findings[max(0, i)])
	}
}
