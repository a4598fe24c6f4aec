package fix

import (
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trace"
)

// A lineFinder finds the line of a chart's template that wrote a rendered key or value.
type lineFinder func(node *yamldoc.Node) (templateLine, bool)

// inTemplate writes the tolerations into a template of the user's own chart.
func (s *search) inTemplate() []edit {
	runner := s.Runner
	f := s.Finding
	charts := runner.Target.Charts
	index := slices.IndexFunc(charts, func(chart *model.Chart) bool { return mayEditChart(runner, chart, f) })
	if index < 0 {
		return nil
	}
	findLine := func(node *yamldoc.Node) (templateLine, bool) {
		if node == nil {
			return templateLine{}, false
		}
		source := s.templateSource(node)
		path := runner.Files.Abs(source.Pos.File.Name)
		return templateLine{source}, source.Pos.Line > 0 && isTemplateOf(charts[index], path)
	}
	podSpec, listName := podSpecOf(f.Template)
	items := tolerationNodes(f.Tolerations.Needed())
	if key, list := podSpec.Entry(listName); key != nil {
		edits := repairInTemplate(f, list, findLine)
		if line, found := findLine(key); found {
			edits = append(edits, line.edit(func(lines []string) []string { return line.extendList(lines, items) }))
		}
		return edits
	}
	for _, name := range neighbourKeys {
		key, _ := podSpec.Entry(name)
		// If the template has the list under a condition, a second one would be a duplicate key.
		if line, found := findLine(key); found && !line.hasSibling(listName) {
			return []edit{line.edit(func(lines []string) []string { return line.addList(lines, listName, items) })}
		}
	}
	return nil
}

// neighbourKeys are the keys of a pod spec beside which a new list may stand, the most fitting first.
var neighbourKeys = []string{"nodeSelector", "affinity", "nodeAffinity", "nodeName", "containers"}

// podSpecOf returns the map that holds a pod's tolerations, and their key in it.
func podSpecOf(pod *model.Template) (podSpec *yamldoc.Node, listName string) {
	path := pod.TolerationsPath
	return pod.Object.Root().At(path[:len(path)-1]), path[len(path)-1].Key
}

// templateSource traces a key or value of the pod. The first call for a target also traces the key that each of its
// other pods will ask for first, so that they share trials.
func (s *search) templateSource(node *yamldoc.Node) trace.Source {
	if source, known := s.target.sources[node]; known {
		return source
	}
	wanted := []model.Finding{{Template: s.pod(), At: node}}
	for _, pod := range s.target.untraced {
		podSpec, listName := podSpecOf(pod)
		for _, name := range slices.Concat([]string{listName}, neighbourKeys) {
			if key, _ := podSpec.Entry(name); key != nil {
				wanted = append(wanted, model.Finding{Template: pod, At: key})
				break
			}
		}
	}
	s.target.untraced = nil
	for _, traced := range trace.Findings(s.Runner, wanted) {
		s.target.sources[traced.At] = traced.Source
	}
	return s.target.sources[node]
}

// repairInTemplate corrects a toleration that is wrong in one word, if the template spells that word out.
func repairInTemplate(f trace.Finding, list *yamldoc.Node, findLine lineFinder) []edit {
	repairs := f.Tolerations.Repair
	if len(repairs) != 1 || len(f.Tolerations.Add) > 0 {
		return nil
	}
	index := slices.Collect(maps.Keys(repairs))[0]
	oldToleration := list.At(yamldoc.Path{}.Index(index))
	newToleration := tolerationNode(repairs[index])
	for _, field := range []string{"key", "value", "effect"} {
		old := oldToleration.Get(field)
		wanted := newToleration.Get(field)
		if wanted == nil || old.Str() == wanted.Str() {
			continue
		}
		if line, found := findLine(old); found && line.Text == old.Text {
			return []edit{line.edit(func(lines []string) []string {
				before, rest := line.cut(lines)
				lines[line.index()] = before + wanted.Text + strings.TrimPrefix(rest, old.Text)
				return lines
			})}
		}
	}
	return nil
}
