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
		source := trace.Node(runner, f.Template, node)
		path := runner.Files.Abs(source.Pos.File.Name)
		return templateLine{source}, source.Pos.Line > 0 && isTemplateOf(charts[index], path)
	}
	path := f.Template.TolerationsPath
	listName := path[len(path)-1].Key
	podSpec := f.Template.Object.Root().At(path[:len(path)-1])
	items := tolerationNodes(f.Tolerations.Needed())
	if key, list := podSpec.Entry(listName); key != nil {
		edits := repairInTemplate(f, list, findLine)
		if line, found := findLine(key); found {
			edits = append(edits, line.edit(func(lines []string) []string { return line.extendList(lines, items) }))
		}
		return edits
	}
	for _, name := range []string{"nodeSelector", "affinity", "nodeAffinity", "nodeName", "containers"} {
		key, _ := podSpec.Entry(name)
		// If the template has the list under a condition, a second one would be a duplicate key.
		if line, found := findLine(key); found && !line.hasSibling(listName) {
			return []edit{line.edit(func(lines []string) []string { return line.addList(lines, listName, items) })}
		}
	}
	return nil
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
