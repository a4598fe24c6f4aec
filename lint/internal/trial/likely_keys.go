package trial

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// NamesTolerations reports whether a key's name suggests tolerations, as extraTolerations does.
func NamesTolerations(name string) bool { return strings.Contains(strings.ToLower(name), "tolerat") }

var schedulingFields = []string{"tolerations", "nodeSelector", "affinity", "nodeAffinity", "topologySpreadConstraints"}

// NamesSchedulingField reports whether a key has the name of a pod's scheduling field, or a misspelling of one.
func NamesSchedulingField(name string) bool {
	if name == "podSelector" {
		return false // It is near nodeSelector, but is a field of a NetworkPolicy.
	}
	return slices.ContainsFunc(schedulingFields, func(field string) bool {
		return name == field || spelling.Close(name, field)
	})
}

// likelyKeys guesses which values keys of a chart may take tolerations. A wrong guess costs only a trial.
func likelyKeys(chart *model.Chart) []yamldoc.Path {
	values := chart.Effective()
	guesses := slices.Concat(
		[]yamldoc.Path{yamldoc.Keys("tolerations"), yamldoc.Keys("global", "tolerations")},
		guessFromValues(values),
		guessFromTemplates(chart.Mentions(), values),
	)
	var keys []yamldoc.Path
	seen := map[string]bool{}
	for _, path := range guesses {
		if !seen[path.String()] && canHoldTolerations(values, path) {
			seen[path.String()] = true
			keys = append(keys, path)
		}
	}
	return keys
}

func guessFromValues(values *yamldoc.Node) []yamldoc.Path {
	var guesses []yamldoc.Path
	values.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
		switch name := key.Str(); {
		case name == "global" && len(path) > 1:
			// This is the copy of the global values that Helm gives a subchart.
		case NamesTolerations(name):
			guesses = append(guesses, slices.Clone(path))
			// The list may lie one level down, as in {enabled: true, items: []}.
			for inner, list := range value.Entries() {
				if list.Is(yamldoc.List) {
					guesses = append(guesses, path.Key(inner.Text))
				}
			}
		case name == "nodeSelector" || name == "affinity" || name == "nodeName":
			guesses = append(guesses, path[:len(path)-1].Key("tolerations"))
		default:
			return true
		}
		return false
	})
	return guesses
}

func guessFromTemplates(mentions []model.Mention, values *yamldoc.Node) []yamldoc.Path {
	var guesses []yamldoc.Path
	for _, mention := range mentions {
		name := mention.Path[len(mention.Path)-1].Key
		value := values.At(mention.Path)
		mayBeList := value.IsNull() || value.Is(yamldoc.List)
		isFilledMap := value.Is(yamldoc.Map) && !value.IsEmpty()
		switch {
		case NamesTolerations(name), mention.OnTolerations && mayBeList:
			guesses = append(guesses, mention.Path)
		case mention.NearTolerations && isFilledMap && !NamesSchedulingField(name):
			guesses = append(guesses, mention.Path.Key("tolerations"))
		}
	}
	return guesses
}

// canHoldTolerations reports whether a list of tolerations at the path would fit the shape of the values.
func canHoldTolerations(values *yamldoc.Node, path yamldoc.Path) bool {
	parent := values.At(path[:len(path)-1])
	if !parent.IsNull() && !parent.Is(yamldoc.Map) {
		return false
	}
	value := values.At(path)
	isYAMLText := value.Is(yamldoc.String) && strings.Contains(value.Text, ":")
	return value.IsEmpty() || value.Is(yamldoc.List) || isYAMLText
}
