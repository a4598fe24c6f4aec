package diagnose

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

// inTemplate writes the tolerations into the chart's own template. A template is not YAML until it
// is rendered, so these edits go by lines.
func (d *Doctor) inTemplate(c Case) []Fix {
	i := slices.IndexFunc(d.target.Charts, func(chart *model.Chart) bool { return d.mayChangeChart(chart, c) })
	if i < 0 {
		return nil
	}
	path := c.Template.TolerationsPath
	owner := c.Template.Object.Root().At(path[:len(path)-1])
	trace := func(n *yamldoc.Node) (Source, bool) {
		if n == nil {
			return Source{}, false
		}
		source := d.Trace([]model.Finding{{Template: c.Template, At: n}})[0]
		return source, source.Pos.Line > 0 && files.Within(filepath.Join(d.target.Charts[i].Path, "templates"), d.files.Abs(source.Pos.File.Name))
	}
	items := tolerationNodes(c.gained())
	if key, list := owner.Entry(path[len(path)-1].Key); key != nil {
		fixes := c.repairInTemplate(list, trace)
		if source, ok := trace(key); ok {
			fixes = append(fixes, editLines(source, func(lines []string, at int) []string { return extendList(lines, at, source, items) }))
		}
		return fixes
	}
	for _, name := range []string{"nodeSelector", "affinity", "nodeAffinity", "nodeName", "containers"} {
		key, _ := owner.Entry(name)
		if source, ok := trace(key); ok && !hasSibling(source, path[len(path)-1].Key) {
			return []Fix{editLines(source, func(lines []string, at int) []string {
				return addList(lines, at, source, path[len(path)-1].Key, items)
			})}
		}
	}
	return nil
}

// hasSibling reports whether the template has a key beside the source's that it does not render now.
// A second one would be a duplicate under other values.
func hasSibling(source Source, name string) bool {
	lines := strings.Split(source.Pos.File.Text, "\n")
	indent := int(source.Pos.Column) - 1
	for _, step := range []int{-1, 1} {
		for i := int(source.Pos.Line) - 1 + step; i >= 0 && i < len(lines); i += step {
			content := strings.TrimSpace(lines[i])
			if content == "" || strings.HasPrefix(content, "{{") || content[0] == '#' {
				continue
			} else if indentOf(lines[i]) < indent {
				break
			}
			if indentOf(lines[i]) == indent && strings.HasPrefix(content, name+":") {
				return true
			}
		}
	}
	return false
}

// repairInTemplate corrects a near miss that differs in one word, if the template spells that word out.
func (c Case) repairInTemplate(list *yamldoc.Node, trace func(*yamldoc.Node) (Source, bool)) []Fix {
	if len(c.Tolerations.Repair) != 1 || len(c.Tolerations.Add) > 0 {
		return nil
	}
	i := slices.Collect(maps.Keys(c.Tolerations.Repair))[0]
	old := list.At(yamldoc.Path{}.Index(i))
	wanted := tolerationNode(c.Tolerations.Repair[i])
	for _, field := range []string{"key", "value", "effect"} {
		if old.Get(field).Str() == wanted.Get(field).Str() || wanted.Get(field) == nil {
			continue
		}
		if source, ok := trace(old.Get(field)); ok && source.Text == old.Get(field).Text {
			return []Fix{editLines(source, func(lines []string, at int) []string {
				before, rest := cutAt(lines[at], source)
				lines[at] = before + wanted.Get(field).Text + strings.TrimPrefix(rest, source.Text)
				return lines
			})}
		}
	}
	return nil
}

// editLines makes a fix of an edit that sees lines without their ends, and the index of the source's.
func editLines(source Source, edit func(lines []string, at int) []string) Fix {
	return Fix{File: source.Pos.File.Name, Apply: func(text string) (string, error) {
		lines := strings.Split(text, "\n")
		at := int(source.Pos.Line) - 1
		crlf := strings.HasSuffix(lines[max(0, min(at, len(lines)-2))], "\r")
		old := map[string]bool{}
		for _, line := range lines {
			old[line] = true
		}
		lines = edit(lines, at)
		for i := range len(lines) - 1 {
			if crlf && !strings.HasSuffix(lines[i], "\r") && (!old[lines[i]] || !strings.Contains(text, lines[i]+"\n")) {
				lines[i] += "\r"
			}
		}
		return strings.Join(lines, "\n"), nil
	}}
}

func cutAt(line string, source Source) (before, rest string) {
	runes := []rune(line)
	return string(runes[:source.Pos.Column-1]), string(runes[source.Pos.Column-1:])
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func itemLines(indent int, items []*yamldoc.Node) []string {
	var lines []string
	for _, item := range items {
		lines = append(lines, strings.Repeat(" ", indent)+"- "+yamledit.Flow(item))
	}
	return lines
}

// extendList puts items at the head of the list whose key is the source.
func extendList(lines []string, at int, source Source, items []*yamldoc.Node) []string {
	before, rest := cutAt(lines[at], source)
	key, value, _ := strings.Cut(rest, ":")
	if inner, isFlow := strings.CutPrefix(strings.TrimLeft(value, " "), "["); isFlow {
		head := strings.TrimSuffix(yamledit.Flow(listOf(items)), "]")
		if !strings.HasPrefix(strings.TrimSpace(inner), "]") {
			head += ", "
		}
		lines[at] = before + key + ": " + head + inner
		return lines
	}
	indent := len(before) + 2
	if i := slices.IndexFunc(lines[at+1:], func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "- ") }); i >= 0 && i < 4 {
		indent = indentOf(lines[at+1+i])
	}
	return slices.Insert(lines, at+1, itemLines(indent, items)...)
}

// addList writes a new list beside the key that is the source.
func addList(lines []string, at int, source Source, name string, items []*yamldoc.Node) []string {
	before, rest := cutAt(lines[at], source)
	if strings.Trim(before, " -") != "" {
		lines[at] = before + name + ": " + yamledit.Flow(listOf(items)) + ", " + rest
		return lines
	}
	indent := len(before)
	added := append([]string{strings.Repeat(" ", indent) + name + ":"}, itemLines(indent+2, items)...)
	end := at + 1
	simple := true
	for ; end < len(lines) && strings.TrimSpace(lines[end]) != "" && indentOf(lines[end]) > indent; end++ {
		simple = simple && !strings.HasPrefix(strings.TrimSpace(lines[end]), "{{")
	}
	// Where actions follow, the end of the key's block cannot be told; its start, above its comment, can.
	if next := strings.TrimSpace(strings.Join(lines[end:min(end+1, len(lines))], "")); !simple || strings.HasPrefix(next, "{{") || strings.HasPrefix(next, "- ") {
		for end = at; end > 0 && strings.HasPrefix(strings.TrimSpace(lines[end-1]), "#"); {
			end--
		}
	}
	return slices.Insert(lines, end, added...)
}
