package rules

import (
	"cmp"
	"fmt"
	"strings"
)

// An example is input on which a rule reports a finding, with the edit that fixes it.
type example struct {
	files []exampleFile
	// arguments follow the command's name. The default is app.yaml.
	arguments string
	// The fix replaces the lines before with the lines after, in whichever file holds them.
	before, after string
}

type exampleFile struct{ name, text string }

// nodesAndApp makes the files of an example. Each text starts with a line end, to keep its literal readable.
func nodesAndApp(nodes, manifests string) []exampleFile {
	return []exampleFile{{"nodes.yaml", nodes}, {"app.yaml", manifests}}
}

// webAndDB is the inventory that most examples share.
const webAndDB = `
nodes:
  - {name: web-1, labels: {pool: web}}
  - {name: db-1, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
`

// podManifest makes the manifest of a Pod from the lines of its spec.
func podManifest(spec string) string {
	return "\napiVersion: v1\nkind: Pod\nmetadata: {name: app}\nspec:" + indent(spec, "  ")
}

// workloadManifest makes the manifest of a controller from the lines of its own spec and of its pod's.
func workloadManifest(kind, name, own, spec string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: %[1]s
metadata: {name: %[2]s}
spec:%[3]s
  selector: {matchLabels: {app: %[2]s}}
  template:
    metadata: {labels: {app: %[2]s}}
    spec:%[4]s`, kind, name, indent(own, "  "), indent(spec, "      "))
}

// indent puts a prefix before each line but the first.
func indent(text, prefix string) string {
	body, ended := strings.CutSuffix(text, "\n")
	body = strings.ReplaceAll(body, "\n", "\n"+prefix)
	if ended {
		return body + "\n"
	}
	return body
}

// Text is the rule's page in Markdown, which also reads well in a terminal.
func (r Rule) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n%s\n\nDefault: %s.\n\n%s\n\n## Example\n\n", r.Name, r.Summary, r.Default, r.Doc)
	for _, f := range r.example.files {
		fmt.Fprintf(&b, "```yaml\n# %s%s```\n\n", f.name, f.text)
	}
	fmt.Fprintf(&b, "`schedlint %s` reports it. This change fixes it:\n\n```diff\n",
		cmp.Or(r.example.arguments, "app.yaml"))
	for line := range strings.Lines(r.example.before) {
		b.WriteString("-" + line)
	}
	for line := range strings.Lines(r.example.after) {
		b.WriteString("+" + line)
	}
	return b.String() + "```\n"
}

// markdown turns «text» into a code span, because a raw string cannot hold backticks.
func markdown(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.ReplaceAll(text, "«", "`"), "»", "`"))
}
