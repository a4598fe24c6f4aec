package compatibility_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/rules"
)

func TestEveryReleasedCommandKeepsItsFlags(t *testing.T) {
	const (
		common = `--nodes --config --cluster -f --values --set --set-string --set-json --set-file -n --namespace
			--release --kube-version -a --api-versions --chart-dir --format --output -q --quiet `
		gate = `--enable --disable --strict --fail-on --baseline `
		help = `-h --help -v --version `
	)
	for command, flags := range map[string]string{
		"check":        help + common + gate + "--changed --write-baseline --fix --diff",
		"explain":      help + common + gate,
		"impact":       help + common + gate + "--node -l --selector --taint --label --drain --from --each-node",
		"nodes":        help + common,
		"nodes import": help,
		"rules":        help,
		"init":         help,
		"completion":   help,
		"version":      help,
	} {
		output, exit := run(t, t.TempDir(), strings.Fields("help "+command)...)
		if exit != 0 {
			t.Errorf("help %s has the exit code %d", command, exit)
		}
		offered := strings.Fields(strings.ReplaceAll(output, ",", " "))
		for flag := range strings.FieldsSeq(flags) {
			if !slices.Contains(offered, flag) {
				t.Errorf("%s has lost %s", command, flag)
			}
		}
	}
}

func TestEveryReleasedRuleKeepsItsName(t *testing.T) {
	const released = `invalid-pod-spec no-matching-node unbound-volume volume-node-conflict missing-extended-resource
		untolerated-taint nodes-unavailable missing-topology-key insufficient-capacity too-many-replicas
		daemonset-gap host-port-conflict rollout-deadlock overcommitted misplaced-field ignored-value
		temporary-toleration unreachable-preference mixed-os broad-toleration tolerates-without-selecting`
	for name := range strings.FieldsSeq(released) {
		if _, found := rules.Lookup(name); !found {
			t.Errorf("there is no rule %s", name)
		}
	}
}
