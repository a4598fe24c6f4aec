package admission

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// validate follows the API server's checks of the scheduling and resource fields. They live in
// k8s.io/kubernetes, which cannot be imported.
func (r *review) validate() {
	for _, m := range r.template.Mismatches {
		r.pod.Refusals = append(r.pod.Refusals,
			Refusal{Path: m.Path, At: m.At, Problem: m.Message, Help: mismatchHelp(m), WrongType: true})
	}
	for _, key := range slices.Sorted(maps.Keys(r.spec.NodeSelector)) {
		r.checkFormat(labelKey, key, nodeSelectorPath, key)
		r.checkFormat(labelValue, r.spec.NodeSelector[key], nodeSelectorPath, key)
	}
	if r.spec.NodeName != "" {
		r.checkFormat(objectName, r.spec.NodeName, nil, "nodeName")
		if len(r.spec.SchedulingGates) > 0 {
			r.refuse(yamldoc.Keys("nodeName"), "cannot be set while the pod has schedulingGates",
				"remove one of the two")
		}
	}
	if name := r.spec.RuntimeClassName; name != nil && (*name != "" || IsWholePod(r.template)) {
		r.checkFormat(objectName, *name, nil, "runtimeClassName")
	}
	if r.spec.OS != nil {
		oneOf(r, yamldoc.Keys("os"), "name", r.spec.OS.Name, corev1.Linux, corev1.Windows)
	}
	for i, t := range r.spec.Tolerations {
		if !r.isPod() || !r.redundant(i) {
			r.validateToleration(t, tolerationsPath.Index(i))
		}
	}
	r.validateAffinity()
	r.validateSpread()
	r.validateResources()
	r.validatePorts()
	r.validateResourceClaims()
	r.validateStrategy()
}

var tolerationsPath = yamldoc.Keys("tolerations")

func mismatchHelp(m yamldoc.Mismatch) string {
	if m.At.IsScalar() && m.WantsString {
		return fmt.Sprintf("put it in quotes: %q", m.At.Text)
	}
	return "give it the type that the field takes"
}

func (r *review) validateToleration(t corev1.Toleration, path yamldoc.Path) {
	if t.Key != "" {
		r.checkFormat(labelKey, t.Key, path, "key")
	} else if t.Operator != corev1.TolerationOpExists {
		r.refuse(path.Key("operator"), "must be Exists when there is no key", "add the key of the taint")
	}
	switch t.Operator {
	case "", corev1.TolerationOpEqual:
		r.checkFormat(labelValue, t.Value, path, "value")
	case corev1.TolerationOpExists:
		if t.Value != "" {
			r.refuse(path.Key("value"), "must be empty when the operator is Exists",
				"use operator: Equal, or remove the value")
		}
	case corev1.TolerationOpGt, corev1.TolerationOpLt:
		r.checkFormat(wholeNumber, t.Value, path, "value")
	default:
		oneOf(r, path, "operator", t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)
	}
	if t.Effect != "" {
		oneOf(r, path, "effect", t.Effect, corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule,
			corev1.TaintEffectNoExecute)
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		r.refuse(path.Key("tolerationSeconds"), "is allowed only with the effect NoExecute", "remove tolerationSeconds")
	}
}

// A format is a kind of text that the API server checks.
type format struct {
	name     string
	problems func(string) []string
	help     string
}

var (
	labelKey = format{"key", content.IsLabelKey,
		"write up to 63 letters, digits, '-', '_' and '.', after an optional DNS prefix and '/'"}
	labelValue = format{"label value", content.IsLabelValue,
		"write up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"}
	objectName    = format{"name", content.IsDNS1123Subdomain, "write lower-case letters, digits, '-' and '.'"}
	namespaceName = format{"namespace", content.IsDNS1123Label, "write up to 63 lower-case letters, digits and '-'"}
	wholeNumber   = format{"whole number", content.IsDecimalInteger, "write a whole number, in quotes"}
)

// checkFormat refuses text that is not in the format. It stands under the keys, below the path.
func (r *review) checkFormat(f format, text string, path yamldoc.Path, keys ...string) {
	if len(f.problems(text)) > 0 {
		r.refuse(path.Key(keys...), fmt.Sprintf("has %q, which is not a valid %s", text, f.name), f.help)
	}
}

// oneOf refuses a field whose value is not among the valid ones.
func oneOf[T ~string](r *review, path yamldoc.Path, field string, value T, valid ...T) {
	if slices.Contains(valid, value) {
		return
	}
	names := make([]string, len(valid))
	for i, v := range valid {
		names[i] = string(v)
	}
	problem := fmt.Sprintf("is %q, which is not one of ", value)
	help := "use one of those"
	if value == "" {
		problem = "is missing, and must be one of "
	} else if nearest := spelling.Nearest(string(value), names); spelling.Close(string(value), nearest) {
		help = "write " + nearest
	}
	r.refuse(path.Key(field), problem+strings.Join(names, ", "), help)
}
