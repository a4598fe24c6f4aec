//go:build bench

package benchmark_test

import (
	"fmt"
	"regexp"
	"strings"
)

// The functions here write repositories in the common GitOps layouts. Each returns how many pod templates it has.
// All releases use one chart, and choose the nodes of a team.

// pinnedApps returns apps that choose tainted nodes and have no toleration for them.
func pinnedApps(prefix string, count int) []app {
	apps := make([]app, count)
	for i := range apps {
		apps[i] = newApp(i)
		apps[i].Name = fmt.Sprintf("%s-%04d", prefix, i)
		apps[i].Team = teams/2 + i%(teams/2)
	}
	return apps
}

var taintLine = regexp.MustCompile(`(?m)^ *taints:.*\n`)

// untaintedInventory writes an inventory on which pinned apps pass.
func (f folder) untaintedInventory(name string) {
	f.write(name, taintLine.ReplaceAllString(f.inventoryText(50), ""))
}

// fluxTree has a Flux Kustomization for every 25 releases, and a folder for each release.
func (f folder) fluxTree(count int) int {
	const groupSize = 25
	f.chart("charts/service", "app")
	folders := map[string][]string{}
	for i, app := range pinnedApps("flux", count) {
		group := fmt.Sprintf("product-%02d", i/groupSize)
		dir := "flux/" + group + "/" + app.Name
		f.write(dir+"/release.yaml", f.expand("flux/release", app))
		f.write(dir+"/kustomization.yaml", f.expand("base", []string{"release.yaml"}))
		folders[group] = append(folders[group], app.Name)
	}
	for group, names := range folders {
		f.write("flux/"+group+"/kustomization.yaml", f.expand("base", names))
		f.write("clusters/prod/"+group+".yaml", f.expand("flux/kustomization", group))
	}
	return count
}

// appOfApps has a chart that renders one Argo CD Application for each release.
func (f folder) appOfApps(count int) int {
	f.chart("charts/service", "app")
	apps := pinnedApps("argo", count)
	f.write("argo/root.yaml", f.expand("argo/root", nil))
	f.write("argo/apps/Chart.yaml", "apiVersion: v2\nname: apps\nversion: 1.0.0\n")
	f.write("argo/apps/values.yaml", f.expand("argo/values.yaml", apps))
	f.write("argo/apps/templates/applications.yaml", f.expand("argo/applications.yaml", nil))
	for _, app := range apps {
		f.write("argo/values/"+app.Name+".yaml", f.expand("values", app))
	}
	return count
}

// applicationSet has one ApplicationSet, with a release for each folder of values.
func (f folder) applicationSet(count int) int {
	f.chart("charts/service", "app")
	f.write("appsets/tenants.yaml", f.expand("appset", nil))
	for _, app := range pinnedApps("tenant", count) {
		f.write("tenants/"+app.Name+"/values.yaml", f.expand("values", app))
	}
	return count
}

// sharedBases has four overlays on each base.
func (f folder) sharedBases(count int) int {
	environments := []string{"dev", "test", "staging", "prod"}
	for _, app := range pinnedApps("service", count/len(environments)) {
		dir := "services/" + app.Name
		f.write(dir+"/base/deployment.yaml", f.expand("deployment", app))
		f.write(dir+"/base/service.yaml", f.expand("service", app))
		f.write(dir+"/base/kustomization.yaml", f.expand("base", []string{"deployment.yaml", "service.yaml"}))
		for _, environment := range environments {
			overlay := struct{ Name, Environment string }{app.Name, environment}
			f.write(dir+"/overlays/"+environment+"/kustomization.yaml", f.expand("service-overlay", overlay))
			f.write(dir+"/overlays/"+environment+"/size.yaml", f.expand("patch", app))
		}
	}
	return count
}

// mixedRepository has a quarter of its targets in each layout.
func (f folder) mixedRepository(count int) int {
	return f.fluxTree(count/4) + f.appOfApps(count/4) + f.applicationSet(count/4) + f.sharedBases(count/4)
}

// clusters writes a configuration whose clusters each have their own inventory, and all deploy the same paths.
func (f folder) clusters(count int, paths ...string) {
	var text strings.Builder
	text.WriteString("clusters:\n")
	for i := range count {
		name := fmt.Sprintf("cluster-%02d", i)
		f.untaintedInventory("nodes/" + name + ".yaml")
		fmt.Fprintf(&text, "  %s: {nodes: [nodes/%[1]s.yaml], targets: [%s]}\n", name, strings.Join(paths, ", "))
	}
	f.write(".schedlint.yaml", text.String())
}
