package argocd

import (
	"fmt"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// maxRows bounds a matrix, which a few lines can make as large as they like.
const maxRows = 20_000

// generatorKind returns the key that says what kind a generator is, and its options.
func generatorKind(generator *yamldoc.Node) (key, options *yamldoc.Node) {
	for key, options := range generator.Entries() {
		if key.Text != "selector" {
			return key, options
		}
	}
	return nil, nil
}

// generate gives a generator's rows. In the second half of a matrix, outer is the row of the first.
func (s *appSet) generate(generator *yamldoc.Node, outer row) []row {
	var rows []row
	switch key, options := generatorKind(generator); key.Str() {
	case "list":
		rows = s.listRows(s.fillOptions(options, outer))
	case "clusters":
		rows = s.withValues(s.clusterRows(key, s.fillOptions(options, outer)), options, outer)
	case "git":
		rows = s.withValues(s.gitRows(s.fillOptions(options, outer)), options, outer)
	case "matrix":
		rows = s.matrixRows(options, outer)
	case "merge":
		rows = s.mergeRows(options, outer)
	case "":
		if generator.IsEmpty() {
			s.Skip(generator, model.Unsupported, "a generator is empty, so something else is meant to fill it in",
				helpForGenerator)
			break
		}
		s.Fail(generator, model.ParseFailure, "a generator must have a kind, such as list or git",
			"correct the ApplicationSet")
	default:
		s.Skip(key, model.Unsupported, "the "+key.Text+" generator needs a live service", helpForGenerator)
	}
	selector := s.fillOptions(generator.Get("selector"), outer)
	return slices.DeleteFunc(rows, func(r row) bool { return selector != nil && !selects(selector, flatten(r)) })
}

// fillOptions fills in a generator's options from the outer row. Its values wait for its own rows.
func (s *appSet) fillOptions(options *yamldoc.Node, outer row) *yamldoc.Node {
	if outer == nil || options == nil {
		return options
	}
	filled, err := fillTree(s.syntax, options.With(yamldoc.FromValue("values", options.Pos), nil), outer)
	if err != nil {
		s.failTemplate(err)
	}
	return filled
}

// withValues adds a generator's `values`, which are templates themselves, to each of its rows.
func (s *appSet) withValues(rows []row, options *yamldoc.Node, outer row) []row {
	if options.Get("values").IsEmpty() {
		return rows
	}
	var extended []row
	for _, r := range rows {
		values, err := fillTree(s.syntax, options.Get("values"), mergeParameters(r, outer))
		if err != nil {
			s.failTemplate(err)
			continue
		}
		extended = append(extended, mergeParameters(r, s.syntax.shape(row{"values": values.StringMap()})))
	}
	return extended
}

// mergeParameters returns a row with the parameters of both. Maps merge, and otherwise the second wins.
func mergeParameters(base, over row) row {
	merged := row{}
	maps.Copy(merged, base)
	for name, value := range over {
		under, isMap := merged[name].(map[string]any)
		if upper, ok := value.(map[string]any); ok && isMap {
			value = map[string]any(mergeParameters(under, upper))
		}
		underTexts, isTexts := merged[name].(map[string]string)
		if upper, ok := value.(map[string]string); ok && isTexts {
			both := map[string]string{}
			maps.Copy(both, underTexts)
			maps.Copy(both, upper)
			value = both
		}
		merged[name] = value
	}
	return merged
}

func (s *appSet) listRows(options *yamldoc.Node) []row {
	elements := slices.Clone(s.Items(options, "elements"))
	documents, err := s.Field(options, "elementsYaml", yamldoc.String).Embedded()
	if err != nil {
		s.failTemplate(err)
	}
	for _, document := range documents {
		elements = append(elements, document.Items()...)
	}
	var rows []row
	for _, element := range elements {
		if parameters, ok := element.Value().(map[string]any); ok {
			rows = append(rows, s.syntax.shape(parameters))
		} else {
			s.Fail(element, model.ParseFailure, fmt.Sprintf("a list's element must be a map, not %s", element.Kind),
				"correct the ApplicationSet")
		}
	}
	return rows
}

// clusterRows uses the configuration's clusters in place of those that Argo CD has registered.
func (s *appSet) clusterRows(key, options *yamldoc.Node) []row {
	if len(s.Env.Clusters) == 0 {
		// A set often has several, and one entry says it for all.
		s.Skip(s.spec.Nearest(yamldoc.Keys("generators")), model.Unsupported,
			"the clusters generator needs the clusters that Argo CD has registered",
			"list them under `clusters` in .schedlint.yaml")
		return nil
	}
	s.guessed = true
	var rows []row
	var list []any
	for _, cluster := range s.Env.Clusters {
		labels := map[string]string{"argocd.argoproj.io/secret-type": "cluster"}
		maps.Copy(labels, cluster.Labels)
		if selects(options.Get("selector"), labels) {
			parameters := map[string]any{
				"name": cluster.Name, "nameNormalized": normalize(cluster.Name), "server": serverOf(cluster), "project": "",
				"metadata": map[string]any{"labels": labels, "annotations": map[string]string{}},
			}
			rows = append(rows, s.syntax.shape(parameters))
			list = append(list, parameters)
		}
	}
	if len(rows) == 0 {
		s.unmatched = key
	} else if options.Get("flatList").IsTrue() {
		return []row{s.syntax.shape(row{"clusters": list})}
	}
	return rows
}

// selects matches a label selector as Argo CD does, against any text and not only valid labels.
func selects(selector *yamldoc.Node, labels map[string]string) bool {
	for key, want := range selector.Get("matchLabels").StringMap() {
		if value, ok := labels[key]; !ok || value != want {
			return false
		}
	}
	for _, expression := range selector.Get("matchExpressions").Items() {
		value, exists := labels[expression.Get("key").Str()]
		in := exists && slices.Contains(expression.Get("values").Strings(), value)
		holds := map[string]bool{"In": in, "NotIn": !in, "Exists": exists, "DoesNotExist": !exists}
		if !holds[expression.Get("operator").Str()] {
			return false
		}
	}
	return true
}

func (s *appSet) matrixRows(options *yamldoc.Node, outer row) []row {
	halves := s.Items(options, "generators")
	if len(halves) != 2 {
		s.Fail(options, model.ParseFailure, fmt.Sprintf("a matrix takes two generators, not %d", len(halves)),
			"nest one matrix in another")
		return nil
	}
	var rows []row
	for _, first := range s.generate(halves[0], outer) {
		for _, second := range s.generate(halves[1], mergeParameters(first, outer)) {
			rows = append(rows, mergeParameters(second, first))
		}
		if len(rows) > maxRows {
			s.Fail(options, model.LimitExceeded, fmt.Sprintf("the matrix makes more than %d Applications", maxRows),
				"split the ApplicationSet")
			return nil
		}
	}
	return rows
}

// mergeRows keeps the first generator's rows, and lets each later one override those with equal keys.
func (s *appSet) mergeRows(options *yamldoc.Node, outer row) []row {
	generators := s.Items(options, "generators")
	keys := options.Get("mergeKeys").Strings()
	if len(generators) < 2 || len(keys) == 0 {
		s.Fail(options, model.ParseFailure, "a merge takes mergeKeys and at least two generators",
			"correct the ApplicationSet")
		return nil
	}
	identity := func(r row) string {
		flat := flatten(r)
		values := make([]string, len(keys))
		for i, key := range keys {
			values[i] = flat[key]
		}
		return fmt.Sprintf("%q", values)
	}
	rows := s.generate(generators[0], outer)
	for _, generator := range generators[1:] {
		listed := len(s.Unchecked)
		overrides := map[string]row{}
		for _, r := range s.generate(generator, outer) {
			overrides[identity(r)] = r
		}
		if len(s.Unchecked) > listed {
			s.AddUncertainty("a generator that may override its parameters could not be run")
		}
		for i, r := range rows {
			rows[i] = mergeParameters(r, overrides[identity(r)])
		}
	}
	return rows
}
