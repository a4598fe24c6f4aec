package admission

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A SourceKind is a kind of thing that changes pods on their way in.
type SourceKind string

// The kinds of source.
const (
	DaemonSetController        SourceKind = "the DaemonSet controller"
	DefaultTolerationSeconds   SourceKind = "DefaultTolerationSeconds"
	ExtendedResourceToleration SourceKind = "ExtendedResourceToleration"
	PodTolerationRestriction   SourceKind = "PodTolerationRestriction"
	LimitsAsRequests           SourceKind = "the limit"
	LimitRange                 SourceKind = "LimitRange"
	Namespace                  SourceKind = "Namespace"
	RuntimeClass               SourceKind = "RuntimeClass"
	PriorityClass              SourceKind = "PriorityClass"
	Injection                  SourceKind = "admission.inject"
	Provider                   SourceKind = "provider"
)

// A Source is what changed or refused a pod. A plugin has no name and no position.
type Source struct {
	Kind SourceKind
	Name string
	Pos  yamldoc.Pos
}

// String gives "RuntimeClass kata".
func (s *Source) String() string { return strings.TrimSpace(string(s.Kind) + " " + s.Name) }

// An Addition is one thing that a pod has and its template lacks. Exactly one of Toleration, Label
// and Resource is set.
type Addition struct {
	Source     *Source
	Toleration *corev1.Toleration
	// Label is an entry of the node selector.
	Label    *Label
	Resource *Resource
}

// A Label is a key with its value.
type Label struct{ Key, Value string }

// A ResourceField is a place where a pod states an amount.
type ResourceField string

// The resource fields.
const (
	Request  ResourceField = "request"
	Limit    ResourceField = "limit"
	Overhead ResourceField = "overhead"
)

// A Resource is an amount that a container was given, or the whole pod if Container is "".
type Resource struct {
	Amount
	Field     ResourceField
	Container string
}

// String says what was added, without the source.
func (a Addition) String() string {
	switch {
	case a.Toleration != nil:
		return "toleration " + FormatToleration(*a.Toleration)
	case a.Label != nil:
		return "nodeSelector " + a.Label.Key + "=" + a.Label.Value
	case a.Resource.Container == "":
		return string(a.Resource.Field) + " " + a.Resource.String()
	}
	return string(a.Resource.Field) + " " + a.Resource.String() + " for container " + a.Resource.Container
}

// FormatToleration writes a toleration as one line of YAML.
func FormatToleration(t corev1.Toleration) string {
	var fields []string
	for _, field := range []Label{{"key", t.Key}, {"operator", string(t.Operator)}, {"value", t.Value},
		{"effect", string(t.Effect)}} {
		if field.Value != "" {
			fields = append(fields, field.Key+": "+Quote(field.Value))
		}
	}
	if t.TolerationSeconds != nil {
		fields = append(fields, "tolerationSeconds: "+strconv.FormatInt(*t.TolerationSeconds, 10))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// Quote writes text as a YAML scalar that stays a string, with quotes only where they are needed.
func Quote(text string) string {
	for _, document := range yamldoc.Split(&yamldoc.File{Text: "[" + text + "]"}) {
		list, _ := document.Parse() // Text that does not parse needs quotes too.
		if items := list.Items(); len(items) == 1 && items[0].Is(yamldoc.String) && items[0].Text == text {
			return text
		}
	}
	return strconv.Quote(text)
}
