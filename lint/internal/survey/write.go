package survey

import (
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
)

// NodesSection returns the proposals for the key nodes, as comments. It is "" if there are none.
func (s Survey) NodesSection() string {
	if len(s.NodeSources) == 0 {
		return ""
	}
	lines := []string{
		"# These paths declare nodes. To use some, put them in place of the line above, or under a cluster. List them",
		"# only if together they are the whole cluster, because a part of a cluster gives false errors.",
		"# nodes:",
	}
	for _, source := range s.NodeSources {
		lines = append(lines, "#   - "+source.entry()+"   # "+source.What)
	}
	return strings.Join(lines, "\n") + "\n"
}

// ClustersSection returns the key clusters. It is "" if there are none.
func (s Survey) ClustersSection() string {
	if len(s.Clusters) == 0 {
		return ""
	}
	lines := []string{
		"# These clusters were found in the repository. Each uses the nodes above until you give it its own.",
		"clusters:",
	}
	for _, c := range s.Clusters {
		lines = append(lines, "  "+quoted(c.Name)+":", "    # nodes: ["+quoted("nodes/"+c.Name+".yaml")+"]")
		if c.Server != "" {
			lines = append(lines, "    server: "+quoted(c.Server))
		}
		lines = append(lines, "    targets:")
		for _, target := range c.Targets {
			lines = append(lines, "      - "+target.entry())
		}
	}
	if len(s.Unassigned) > 0 {
		lines = append(lines, "", "# These paths deploy pods too. They are not checked until a cluster lists them.")
	}
	for _, name := range s.Unassigned {
		lines = append(lines, "#       - "+quoted(name))
	}
	return strings.Join(lines, "\n") + "\n"
}

// ExcludeSection returns the proposals for the key exclude, as comments. It is "" if there are none.
func (s Survey) ExcludeSection() string {
	if len(s.Broken) == 0 {
		return ""
	}
	lines := []string{
		"# These paths cannot be rendered, which fails a run. Exclude those that are scaffolding, and mend the others.",
		"# exclude:",
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	for _, name := range s.Broken {
		lines = append(lines, "#   - "+quoted(escape.Replace(name)))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (t Target) entry() string {
	return entry(t.Path, field{"values", listOf(t.Values)}, field{"environment", quoted(t.Environment)})
}

func (s NodeSource) entry() string {
	return entry(s.Path, field{"varFiles", listOf(s.VarFile)}, field{"cluster", quoted(s.Cluster)})
}

// A field is a key with its value as YAML.
type field struct{ key, value string }

// entry writes a path alone, or with those of the fields that have a value.
func entry(path string, fields ...field) string {
	var rest strings.Builder
	for _, f := range fields {
		if f.value != "" {
			rest.WriteString(", " + f.key + ": " + f.value)
		}
	}
	if rest.Len() == 0 {
		return quoted(path)
	}
	return "{path: " + quoted(path) + rest.String() + "}"
}

// listOf writes a list of one text. It leaves "" as it is.
func listOf(text string) string {
	if text == "" {
		return ""
	}
	return "[" + quoted(text) + "]"
}

// quoted writes a text on one line, with quotes where YAML needs them. It leaves "" as it is.
func quoted(text string) string {
	if text == "" {
		return ""
	}
	return yamledit.Flow(yamldoc.FromValue(text, yamldoc.Pos{}))
}
