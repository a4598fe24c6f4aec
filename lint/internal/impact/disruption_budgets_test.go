package impact

import (
	"strings"
	"testing"
)

func TestADrainNamesTheBudgetThatWouldBlockIt(t *testing.T) {
	budget := func(name, fields string) string {
		return "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: " + name +
			"}, spec: {selector: {matchLabels: {app: app}}, " + fields + "}}\n"
	}
	four := workload("Deployment", "replicas: 4,", "")
	for _, test := range []struct{ name, manifest, want string }{
		{"none may be unavailable", four + budget("b", "maxUnavailable: 0"), "allows no eviction among its 4 pods"},
		{"a percentage rounds up to all", four + budget("b", "minAvailable: 80%"), "allows no eviction"},
		{"one may go", four + budget("b", "maxUnavailable: 10%"), ""},
		{"two budgets refuse all", four + budget("b", "minAvailable: 1") + budget("c", "minAvailable: 1"), "two budgets"},
		{"the pods run elsewhere", deployment(onWeb) + budget("b", "maxUnavailable: 0"), ""},
		{"a DaemonSet is not evicted", daemonSet("") + budget("b", "maxUnavailable: 0"), ""},
		{"the first pod never returns", workload("Deployment", "replicas: 2,", onStore) + budget("b", "minAvailable: 1"),
			"nowhere to go"},
	} {
		t.Run(test.name, func(t *testing.T) {
			result, err := ofEdit(load(t, fourNodes, test.manifest), named("store"), "drain")
			got := strings.Join(result.Notes, "\n")
			if err != nil || !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
				t.Errorf("got %q and %v, want %q", got, err, test.want)
			}
		})
	}
}
