package admission

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

func (r *review) validateAffinity() {
	if selector := r.pod.requiredNodeAffinity(); selector != nil && len(selector.NodeSelectorTerms) == 0 {
		r.refuse(RequiredTermsPath, "must hold at least one term", "add a term, or remove "+required)
	}
	for i, term := range r.pod.RequiredTerms() {
		// Before Kubernetes 1.33, any text passed as a value here.
		r.validateNodeTerm(term, RequiredTermsPath.Index(i), !r.version.before(33))
	}
	for i, term := range r.pod.PreferredTerms() {
		r.validateWeight(term.Weight, PreferredTermsPath.Index(i))
		r.validateNodeTerm(term.Preference, PreferredTermsPath.Index(i).Key("preference"), false)
	}
	for i, term := range r.pod.AffinityTerms() {
		r.validatePodTerm(term, AffinityPath.Index(i))
	}
	for i, term := range r.pod.AntiAffinityTerms() {
		r.validatePodTerm(term, AntiAffinityPath.Index(i))
	}
	if a := r.spec.Affinity; a != nil && a.PodAffinity != nil {
		r.validateWeightedTerms("podAffinity", a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := r.spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		r.validateWeightedTerms("podAntiAffinity", a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
}

func (r *review) validateWeightedTerms(field string, terms []corev1.WeightedPodAffinityTerm) {
	for i, term := range terms {
		path := yamldoc.Keys("affinity", field, preferred).Index(i)
		r.validateWeight(term.Weight, path)
		r.validatePodTerm(term.PodAffinityTerm, path.Key("podAffinityTerm"))
	}
}

func (r *review) validateWeight(weight int32, path yamldoc.Path) {
	if weight < 1 || weight > 100 {
		r.refuse(path.Key("weight"), fmt.Sprintf("is %d, and must be from 1 to 100", weight),
			"set a weight from 1 to 100")
	}
}

func (r *review) validateNodeTerm(term corev1.NodeSelectorTerm, path yamldoc.Path, checkValues bool) {
	for i, e := range term.MatchExpressions {
		at := path.Key("matchExpressions").Index(i)
		oneOf(r, at, "operator", e.Operator, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn,
			corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist, corev1.NodeSelectorOpGt,
			corev1.NodeSelectorOpLt)
		r.validateExpression(e, at, checkValues)
	}
	for i, e := range term.MatchFields {
		at := path.Key("matchFields").Index(i)
		oneOf(r, at, "key", e.Key, metav1.ObjectNameField)
		oneOf(r, at, "operator", e.Operator, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn)
		if len(e.Values) != 1 {
			r.refuse(at.Key("values"), "must hold exactly one name", "write one term for each node")
			continue
		}
		r.checkFormat(objectName, e.Values[0], at, "values")
	}
}

func (r *review) validateExpression(e corev1.NodeSelectorRequirement, path yamldoc.Path, checkValues bool) {
	r.checkFormat(labelKey, e.Key, path, "key")
	switch op := string(e.Operator); e.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		if len(e.Values) == 0 {
			r.refuse(path.Key("values"), "must not be empty when the operator is "+op,
				"list the values, or use Exists or DoesNotExist")
		}
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		if len(e.Values) > 0 {
			r.refuse(path.Key("values"), "must be empty when the operator is "+op,
				"remove the values, or use In or NotIn")
		}
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		if len(e.Values) != 1 {
			r.refuse(path.Key("values"), "must hold exactly one value when the operator is "+op,
				"give one whole number, in quotes")
		}
	}
	for i, value := range e.Values {
		if checkValues && len(labelValue.problems(value)) > 0 {
			r.checkFormat(labelValue, value, path.Key("values").Index(i))
		}
	}
}

func (r *review) validatePodTerm(term corev1.PodAffinityTerm, path yamldoc.Path) {
	if term.TopologyKey == "" {
		r.refuseMissingTopologyKey(path)
	} else {
		r.checkFormat(labelKey, term.TopologyKey, path, "topologyKey")
	}
	r.validateLabelSelector(term.LabelSelector, path, "labelSelector")
	r.validateLabelSelector(term.NamespaceSelector, path, "namespaceSelector")
	for _, name := range term.Namespaces {
		r.checkFormat(namespaceName, name, path, "namespaces")
	}
	r.validateLabelKeys(term.MatchLabelKeys, term.LabelSelector, path, "matchLabelKeys")
	r.validateLabelKeys(term.MismatchLabelKeys, term.LabelSelector, path, "mismatchLabelKeys")
	for _, key := range term.MatchLabelKeys {
		if slices.Contains(term.MismatchLabelKeys, key) {
			r.refuse(path.Key("matchLabelKeys"), fmt.Sprintf("has %q, which is in mismatchLabelKeys too", key),
				"remove it from one of the two")
		}
	}
}

func (r *review) refuseMissingTopologyKey(path yamldoc.Path) {
	r.refuse(path.Key("topologyKey"), "is missing", "name a node label, such as "+corev1.LabelHostname)
}

func (r *review) validateLabelSelector(selector *metav1.LabelSelector, path yamldoc.Path, field string) {
	if selector == nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		r.checkFormat(labelKey, key, path, field, "matchLabels", key)
		r.checkFormat(labelValue, selector.MatchLabels[key], path, field, "matchLabels", key)
	}
	for i, e := range selector.MatchExpressions {
		at := path.Key(field, "matchExpressions").Index(i)
		oneOf(r, at, "operator", e.Operator, metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn,
			metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist)
		r.validateExpression(corev1.NodeSelectorRequirement{Key: e.Key,
			Operator: corev1.NodeSelectorOperator(e.Operator), Values: e.Values}, at, true)
	}
}

func (r *review) validateLabelKeys(keys []string, selector *metav1.LabelSelector, path yamldoc.Path, field string) {
	if len(keys) > 0 && selector == nil {
		if IsWholePod(r.template) {
			r.refuse(path.Key(field), "needs a labelSelector", "add a labelSelector; {} matches every pod")
		}
		return
	}
	for _, key := range keys {
		r.checkFormat(labelKey, key, path, field)
		if field == "matchLabelKeys" && r.selectsTwice(selector, key) {
			r.refuse(path.Key(field), fmt.Sprintf("has %q, which is in the labelSelector too", key),
				"remove it from one of the two")
		}
	}
}

// selectsTwice reports whether the selector has the key twice once the API server has merged the
// pod's own label into it. A pod read from a cluster shows the result of that merge already.
func (r *review) selectsTwice(selector *metav1.LabelSelector, key string) bool {
	own, labelled := r.template.Labels[key]
	uses := 0
	if _, found := selector.MatchLabels[key]; found {
		uses++
	}
	for _, e := range selector.MatchExpressions {
		if e.Key != key {
			continue
		}
		uses++
		if r.isPod() && e.Operator == metav1.LabelSelectorOpIn && slices.Equal(e.Values, []string{own}) {
			labelled = false
		}
	}
	return uses > 1 || uses == 1 && labelled
}

func (r *review) validateSpread() {
	for i, c := range r.pod.Spread {
		path := SpreadPath.Index(i)
		if c.MaxSkew < 1 {
			r.refuse(path.Key("maxSkew"), fmt.Sprintf("is %d, and must be at least 1", c.MaxSkew),
				"set maxSkew: 1 for the most even spread")
		}
		if c.TopologyKey == "" {
			r.refuseMissingTopologyKey(path)
		}
		oneOf(r, path, "whenUnsatisfiable", c.WhenUnsatisfiable, corev1.DoNotSchedule, corev1.ScheduleAnyway)
		if slices.ContainsFunc(r.pod.Spread[:i], func(earlier corev1.TopologySpreadConstraint) bool {
			return earlier.TopologyKey == c.TopologyKey && earlier.WhenUnsatisfiable == c.WhenUnsatisfiable
		}) {
			r.refuse(path.Key("topologyKey"), "repeats an earlier constraint with the same whenUnsatisfiable",
				"remove one of the two")
		}
		if c.MinDomains != nil && (*c.MinDomains < 1 || c.WhenUnsatisfiable != corev1.DoNotSchedule) {
			r.refuse(path.Key("minDomains"), "must be at least 1, and needs whenUnsatisfiable: DoNotSchedule",
				"remove minDomains")
		}
		r.validatePolicy(c.NodeAffinityPolicy, path, "nodeAffinityPolicy")
		r.validatePolicy(c.NodeTaintsPolicy, path, "nodeTaintsPolicy")
		r.validateLabelSelector(c.LabelSelector, path, "labelSelector")
		r.validateLabelKeys(c.MatchLabelKeys, c.LabelSelector, path, "matchLabelKeys")
	}
}

func (r *review) validatePolicy(policy *corev1.NodeInclusionPolicy, path yamldoc.Path, field string) {
	if policy != nil {
		oneOf(r, path, field, *policy, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore)
	}
}
