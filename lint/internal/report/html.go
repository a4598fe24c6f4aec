package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed page/page.html
	pageSource string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// pageTemplate escapes markup. Its function "show" also escapes the characters that would be hidden.
var pageTemplate = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"show": Printable, "isOdd": func(i int) bool { return i%2 == 1 }}
	return template.Must(template.New("page").Funcs(functions).Parse(pageSource))
})

// A page is what the HTML template shows.
type page struct {
	Report
	Policy  string
	Style   template.CSS
	Script  template.JS
	Version string

	Status, SummaryLine, SinceLine string
	Fatal                          int
	Clusters, Namespaces           []string
	Blocks                         []pageBlock
	Remedies                       []pageRemedy
	Map                            NodeMap
}

// A pageBlock is the findings of one cause.
type pageBlock struct {
	Severity, Rule, Title string
	Details               []string
	Help                  pageHelp
	Findings              []pageFinding
}

// A pageFinding has only the details that its block does not show.
type pageFinding struct {
	Finding
	Place, Origin, Where string
	Details              []string
}

// A pageRemedy is the unchecked entries that one action would mend.
type pageRemedy struct {
	Codes           string
	Fatal, Existing bool
	Help            pageHelp
	Entries         []pageEntry
}

// A pageEntry has a help only if it says more than its remedy's.
type pageEntry struct {
	Cluster, Place, Origin, Reason string
	Help                           pageHelp
}

// A pageHelp is a sentence in pieces, of which every second one is code, and lines to copy.
type pageHelp struct{ Pieces, ToCopy []string }

func writeHTML(w io.Writer, r Report, s Settings) error {
	// A browser changes the line ends of a checkout on Windows before it compares the hashes.
	style := strings.ReplaceAll(pageStyle, "\r\n", "\n")
	script := strings.ReplaceAll(pageScript, "\r\n", "\n")
	p := page{
		Report: r, Style: template.CSS(style), Script: template.JS(script), Version: s.ToolVersion,
		// Whatever the input holds, the browser loads nothing, and runs only the page's own script.
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", hashSource(style), hashSource(script)),
		Status: r.status(), SummaryLine: r.summaryLine(), SinceLine: r.sinceLine(), Fatal: r.fatalCount(), Map: s.Map,
	}
	p.Clusters, p.Namespaces = filterChoices(r, s.Map)
	blocks := blocksOf(r.Findings)
	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(a[0].Severity, b[0].Severity) })
	for _, b := range blocks {
		p.Blocks = append(p.Blocks, newPageBlock(b))
	}
	remedies := remediesOf(r.Unchecked)
	// Unlike a log, a page is read from its start.
	slices.SortStableFunc(remedies, func(a, b remedy) int { return compareFatalFirst(a[0], b[0]) })
	for _, entries := range remedies {
		p.Remedies = append(p.Remedies, newPageRemedy(entries))
	}
	return pageTemplate().Execute(w, p)
}

func compareFatalFirst(a, b Unchecked) int {
	switch {
	case a.Fatal == b.Fatal:
		return 0
	case a.Fatal:
		return -1
	}
	return 1
}

// hashSource names a style or script in a Content Security Policy.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// status is the page's heading.
func (r Report) status() string {
	switch {
	case r.fatalCount() > 0:
		return "Part of the input could not be checked"
	case r.Summary.Errors > 0:
		return "There are errors"
	case r.Summary.Warnings > 0:
		return "There are warnings"
	case r.Since != nil:
		return "No new findings"
	case len(r.Unchecked) > 0:
		return "No findings in what was checked"
	}
	return "No findings"
}

// filterChoices returns the sorted, printable names of the clusters and namespaces.
func filterChoices(r Report, nodeMap NodeMap) (clusters, namespaces []string) {
	isCluster := map[string]bool{}
	isNamespace := map[string]bool{}
	for _, f := range r.Findings {
		isCluster[Printable(f.Cluster)] = true
		isNamespace[Printable(f.Workload.Namespace)] = true
	}
	for _, entry := range r.Unchecked {
		isCluster[Printable(entry.Cluster)] = true
	}
	for _, cluster := range nodeMap.Clusters {
		isCluster[cluster.Name] = true
		for _, row := range cluster.Rows {
			isNamespace[row.Namespace] = true
		}
	}
	delete(isCluster, "")
	delete(isNamespace, "")
	return slices.Sorted(maps.Keys(isCluster)), slices.Sorted(maps.Keys(isNamespace))
}

func newPageBlock(b block) pageBlock {
	shown := pageBlock{
		Severity: string(b[0].Severity), Rule: b[0].Rule, Title: b.title(), Details: b.sharedDetails(),
		Help: newPageHelp(b.help()),
	}
	for _, m := range b.members() {
		if !m.hasSnippet() {
			m.Snippet = nil
		}
		shown.Findings = append(shown.Findings, pageFinding{
			Finding: m.Finding, Place: m.shownLocation().withFlag(), Origin: m.origin, Where: m.where, Details: m.details,
		})
	}
	return shown
}

func newPageRemedy(r remedy) pageRemedy {
	shown := pageRemedy{Codes: r.codes(), Fatal: r[0].Fatal, Existing: r[0].Existing, Help: newPageHelp(r.help())}
	hasOneHelp := r.hasOneHelp()
	for _, entry := range r {
		shown.Entries = append(shown.Entries, pageEntry{
			Cluster: entry.Cluster, Place: unless(entry.reasonHasLocation(), entry.shownLocation().withFlag()),
			Origin: entry.origin(), Reason: entry.Reason, Help: newPageHelp(unless(hasOneHelp, entry.Help)),
		})
	}
	return shown
}

func newPageHelp(help string) pageHelp {
	if help == "" {
		return pageHelp{}
	}
	sentence, toCopy := splitHelp(help)
	return pageHelp{Pieces: strings.Split(sentence, "`"), ToCopy: toCopy}
}
