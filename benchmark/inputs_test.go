//go:build bench

package benchmark_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template"
)

const (
	fewNodes  = "nodes.yaml"
	manyNodes = "many-nodes.yaml"
	// Each team has two of the groups of nodes. The nodes of the later half of the teams are tainted.
	groups, teams = 20, 10
	// crdBytes is the size of a large operator's CRD.
	crdBytes = 250e3
)

// A folder receives the inputs of one row. They are the same on every run.
type folder struct {
	tb     testing.TB
	dir    string
	pieces *template.Template
}

func newFolder(tb testing.TB, dir string) folder {
	tb.Helper()
	// Helm's own delimiters pass through as text.
	pieces, err := template.New("").Delims("<<", ">>").ParseGlob("testdata/*.tmpl")
	must(tb, err)
	return folder{tb, dir, pieces}
}

// in returns a folder below this one.
func (f folder) in(dir string) folder {
	f.dir = filepath.Join(f.dir, dir)
	return f
}

func (f folder) write(name, text string) {
	path := filepath.Join(f.dir, name)
	must(f.tb, os.MkdirAll(filepath.Dir(path), 0o755))
	must(f.tb, os.WriteFile(path, []byte(text), 0o644))
}

func (f folder) expand(piece string, data any) string {
	var text strings.Builder
	must(f.tb, f.pieces.ExecuteTemplate(&text, piece, data))
	return strings.TrimLeft(text.String(), "\n")
}

func (f folder) inventory(name string, nodes int) { f.write(name, f.inventoryText(nodes)) }

func (f folder) inventoryText(nodes int) string {
	var text strings.Builder
	text.WriteString("kubernetesVersion: \"1.34\"\nnodes:\n")
	for i := range nodes {
		group := i % groups
		text.WriteString(f.expand("node", struct {
			Name              string
			Group, Team, Zone int
			Tainted           bool
		}{fmt.Sprintf("ip-10-%d-%d-%d", group, i/250, i%250), group, group % teams, group % 3, group%teams >= teams/2}))
	}
	return text.String()
}

// An app is a Deployment. Apps differ in name, size and team, and in how they are placed.
type app struct {
	Name, Placement             string
	Team, Replicas, CPU, Memory int
	// Needs and Avoids name other apps of the team, for the placement "linked".
	Needs, Avoids string
}

func newApp(i int) app {
	random := rand.New(rand.NewPCG(uint64(i), 0))
	placements := []string{"selector", "affinity", "apart", "spread", "anywhere"}
	return app{
		Name: fmt.Sprintf("app-%05d", i), Placement: placements[i%len(placements)], Team: random.IntN(teams),
		Replicas: 1 + random.IntN(3), CPU: 5 * (1 + random.IntN(6)), Memory: 16 * (1 + random.IntN(6)),
	}
}

// linkedApp is in a chain of a hundred, in which each needs the zone of the one before and avoids its next.
func linkedApp(i int) app {
	const chain = 100
	a := newApp(i)
	a.Team = i / chain % teams
	a.Placement = "anywhere"
	if i%chain > 0 {
		a.Placement = "linked"
		a.Needs = newApp(i - 1).Name
		a.Avoids = newApp(i + 1).Name
	}
	return a
}

// halfLinkedApp has only one of linkedApp's two terms.
func halfLinkedApp(i int) app {
	a := linkedApp(i)
	if i%2 == 0 {
		a.Needs = ""
	} else {
		a.Avoids = ""
	}
	return a
}

func unlinkedApp(i int) app {
	a := linkedApp(i)
	a.Placement = "anywhere"
	return a
}

func (f folder) deployments(dir string, count int) int { return f.apps(dir, count, newApp) }

// apps writes ten to a file, and ten files to a folder.
func (f folder) apps(dir string, count int, appAt func(int) app) int {
	for file := range count / 10 {
		documents := make([]string, 10)
		for i := range documents {
			documents[i] = f.expand("deployment", appAt(10*file+i))
		}
		f.write(fmt.Sprintf("%s/product-%03d/part-%d.yaml", dir, file/10, file%10), strings.Join(documents, "---\n"))
	}
	return count
}

// chart writes a chart with a Deployment for each component, and returns how many pod templates it has.
func (f folder) chart(dir string, components ...string) int {
	for _, name := range []string{"Chart.yaml", "values.yaml"} {
		f.write(dir+"/"+name, f.expand("chart/"+name, components))
	}
	for _, name := range []string{"_helpers.tpl", "NOTES.txt", "rbac.yaml", "ingress.yaml", "secret.yaml", "test.yaml"} {
		f.write(dir+"/templates/"+name, f.expand("chart/"+name, nil))
	}
	for _, component := range components {
		for _, name := range []string{"deployment.yaml", "service.yaml", "configmap.yaml", "pdb.yaml"} {
			f.write(dir+"/templates/"+component+"/"+name, f.expand("chart/"+name, component))
		}
	}
	return len(components) + 1 // The chart's test is a pod too.
}

// shopChart writes a chart of four components, with so many bytes of CRDs.
func (f folder) shopChart(crdTotal int) int {
	for i := range crdTotal / crdBytes {
		crd := f.crd(i, `{{- include "shop.labels" . | nindent 4 }}`)
		f.write(fmt.Sprintf("chart/templates/crds/crd-%d.yaml", i), "{{- if .Values.installCRDs }}\n"+crd+"{{- end }}\n")
	}
	return f.chart("chart", "api", "web", "worker", "gateway")
}

// prefixOverlay gives Kustomize almost nothing to do.
func (f folder) prefixOverlay() int {
	const workloads = 50
	var resources []string
	for i := range workloads {
		app := newApp(i)
		f.write("base/"+app.Name+".yaml", f.expand("deployment", app))
		resources = append(resources, app.Name+".yaml")
	}
	f.write("base/kustomization.yaml", f.expand("base", resources))
	f.write("prod/kustomization.yaml", "namePrefix: prod-\nnamespace: prod\nresources: [../base]\n")
	return workloads
}

func (f folder) overlay(crdTotal int) int {
	const workloads = 50
	var resources []string
	var patched []app
	add := func(name, text string) {
		f.write("base/"+name, text)
		resources = append(resources, name)
	}
	for i := range workloads {
		app := newApp(i)
		add(app.Name+".yaml", f.expand("deployment", app)+"---\n"+f.expand("service", app))
		if i%10 == 0 {
			f.write("prod/"+app.Name+".yaml", f.expand("patch", app))
			patched = append(patched, app)
		}
	}
	for i := range crdTotal / crdBytes {
		add(fmt.Sprintf("crds/crd-%d.yaml", i), f.crd(i, "app.kubernetes.io/part-of: shop"))
	}
	f.write("base/kustomization.yaml", f.expand("base", resources))
	f.write("prod/kustomization.yaml", f.expand("overlay", patched))
	return workloads
}

// crd is shaped as controller-gen writes one. Like real ones, it names scheduling fields and places no pod.
func (f folder) crd(i int, labels string) string {
	var text strings.Builder
	text.WriteString(f.expand("crd", struct {
		Number int
		Labels string
	}{i, labels}))
	for section := 0; text.Len() < crdBytes; section++ {
		writeProperty(&text, strings.Repeat(" ", 14), fmt.Sprintf("section%d", section), 2)
	}
	return text.String()
}

func writeProperty(text *strings.Builder, indent, name string, depth int) {
	line := func(format string, args ...any) { fmt.Fprintf(text, indent+format+"\n", args...) }
	line("%s:", name)
	line("  description: |-")
	line("    Sets %s on each pod that the operator creates for this resource.", name)
	line("    If it is left out, the operator's default applies. A change restarts the pods.")
	if depth == 0 {
		line("  type: string")
		return
	}
	line("  properties:")
	for _, field := range []string{"affinity", "containers", "nodeSelector", "resources", "tolerations"} {
		writeProperty(text, indent+"    ", field, depth-1)
	}
	line("  required:\n%s  - containers", indent)
	line("  type: object")
}
