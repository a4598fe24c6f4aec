package survey

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
)

// clusterSet holds clusters by their names.
type clusterSet map[string]*Cluster

func (set clusterSet) add(name string, targets ...Target) *Cluster {
	c := cmp.Or(set[name], &Cluster{Name: name})
	set[name] = c
	for _, target := range targets {
		holds := func(other Target) bool {
			isTree := other == Target{Path: other.Path}
			return other == target || isTree && strings.HasPrefix(target.Path, other.Path+"/")
		}
		if !slices.ContainsFunc(c.Targets, holds) {
			c.Targets = append(c.Targets, target)
		}
	}
	return c
}

// findClusters prefers the clusters that Flux or Argo CD state. Beside those, an environment's name makes no
// further cluster, but its targets join the one of that name.
func findClusters(view *files.FS, targets []*model.Target, helmfiles []render.Helmfile) []Cluster {
	environments := clusterSet{}
	environments.addHelmfiles(view, helmfiles)
	environments.addOverlays(targets)
	environments.addValuesFiles(view, targets)

	stated := clusterSet{}
	stated.addArgoDestinations(targets)
	// One destination beside several environments usually means that each has an Argo CD of its own.
	if len(stated) == 1 && len(environments) > 1 {
		clear(stated)
	}
	stated.addFluxFolders(targets)
	if len(stated) == 0 {
		stated = environments
	}
	var clusters []Cluster
	for _, name := range slices.Sorted(maps.Keys(stated)) {
		if namesake := environments[name]; namesake != nil {
			stated.add(name, namesake.Targets...)
		}
		clusters = append(clusters, *stated[name])
	}
	return clusters
}

// fluxFolder matches a file in a folder that Flux's bootstrap wrote to, or else in a folder below clusters/.
var fluxFolder = regexp.MustCompile(`^(.+)/flux-system/gotk-sync\.yaml$|^((?:.+/)?clusters/[^/]+)/`)

// fluxFolders returns the folders that Flux was bootstrapped to, and those below clusters/ with a Kustomization.
func fluxFolders(targets []*model.Target) []string {
	type identity struct{ folder, namespace, name string }
	declaredIn := map[identity][]string{}
	var bootstrapped, others []string
	for _, t := range targets {
		if t.Release == nil || !t.Release.Declaration.Is("kustomize.toolkit.fluxcd.io", "Kustomization") {
			continue
		}
		file := t.Release.Pos.File.Name
		switch match := fluxFolder.FindStringSubmatch(file); {
		case match == nil:
		case match[1] != "":
			bootstrapped = append(bootstrapped, match[1])
		default:
			id := identity{match[2], t.Release.Declaration.Namespace, t.Release.Declaration.Name}
			declaredIn[id] = append(declaredIn[id], folderBelow(id.folder, file))
		}
	}
	for id, subfolders := range declaredIn {
		others = append(others, id.folder)
		// Two Kustomizations with one name cannot be in one cluster, so their own folders are the clusters.
		if len(sortedUnique(subfolders)) > 1 && !slices.Contains(bootstrapped, id.folder) {
			others = append(others, subfolders...)
		}
	}
	return sortedUnique(slices.Concat(bootstrapped, others))
}

func (set clusterSet) addFluxFolders(targets []*model.Target) {
	folders := fluxFolders(targets)
	for _, folder := range folders {
		// Clusters may be sorted into folders by region or by tier.
		if slices.ContainsFunc(folders, func(other string) bool { return strings.HasPrefix(other, folder+"/") }) {
			continue
		}
		name := path.Base(folder)
		if set[name] != nil {
			name = strings.ReplaceAll(folder, "/", "-")
		}
		set.add(name, Target{Path: folder})
	}
}

// folderBelow returns the folder directly below an outer one that holds a file, or the outer one itself.
func folderBelow(outer, file string) string {
	if first, _, isDeeper := strings.Cut(strings.TrimPrefix(file, outer+"/"), "/"); isDeeper {
		return path.Join(outer, first)
	}
	return outer
}

func isArgoApplication(object *model.Object) bool {
	return object.Is("argoproj.io", "Application") || object.Is("argoproj.io", "ApplicationSet")
}

// addArgoDestinations gives each destination the same targets: those that hold the outermost Applications. A
// run then sends each release to the cluster that it is addressed to.
func (set clusterSet) addArgoDestinations(targets []*model.Target) {
	var outermost, selfManaged []string
	destinations := map[string]string{}
	for _, t := range targets {
		applications := slices.DeleteFunc(slices.Clone(t.Objects), func(o *model.Object) bool {
			return !isArgoApplication(o)
		})
		for _, destination := range destinationsIn(t, applications) {
			if name, server := nameAndServer(destination); name != "" {
				destinations[name] = cmp.Or(destinations[name], server)
			}
		}
		if t.Release == nil {
			outermost = append(outermost, pathsHolding(t, applications)...)
		} else if len(applications) > 0 {
			selfManaged = append(selfManaged, t.Name)
		}
	}
	// An Application that deploys its own file leaves no target that is not a release.
	if len(outermost) == 0 {
		outermost = selfManaged
	}
	for name, server := range destinations {
		for _, holder := range sortedUnique(outermost) {
			set.add(name, Target{Path: holder}).Server = server
		}
	}
}

// destinationsIn returns the destinations that a target's Applications state, and the one that it was sent to.
func destinationsIn(t *model.Target, applications []*model.Object) []*yamldoc.Node {
	var destinations []*yamldoc.Node
	for _, application := range applications {
		spec := application.Root().Get("spec")
		destinations = append(destinations, cmp.Or(spec.Get("destination"), spec.Get("template", "spec", "destination")))
	}
	if t.Release != nil {
		destinations = append(destinations, t.Release.Destination)
	}
	return destinations
}

// nameAndServer returns "" for a destination that a generator has yet to fill in.
func nameAndServer(destination *yamldoc.Node) (name, server string) {
	name = destination.Get("name").Str()
	server = strings.TrimRight(destination.Get("server").Str(), "/")
	address, err := url.Parse(server)
	switch {
	case model.Unfilled(name+server) || err != nil || redact.URL(server) != server:
		return "", ""
	case name == "in-cluster" || address.Hostname() == "kubernetes.default.svc":
		return "in-cluster", "https://kubernetes.default.svc"
	}
	return cmp.Or(name, address.Host), server
}

func (set clusterSet) addHelmfiles(view *files.FS, helmfiles []render.Helmfile) {
	for _, helmfile := range helmfiles {
		if slices.Equal(helmfile.Environments, []string{"default"}) {
			continue
		}
		for _, environment := range helmfile.Environments {
			set.add(environment, Target{Path: view.Name(helmfile.Path), Environment: environment})
		}
	}
}

// environmentName matches a name such as prod, staging-eu or us-dev2.
var environmentName = regexp.MustCompile(
	`^([\w-]+[-_])?(prod|production|prd|preprod|staging|stage|stg|dev|development|qa|uat|sandbox)\d*([-_][\w-]+)?$`)

// addOverlays takes an overlay for an environment's if its folder, or one above it, is named so. In a folder
// named overlays, one such name shows that the others stand for environments too.
func (set clusterSet) addOverlays(targets []*model.Target) {
	var overlays []string
	holdsEnvironments := map[string]bool{}
	for _, t := range targets {
		if t.Release == nil && t.Overlay != "" {
			overlays = append(overlays, t.Name)
			if path.Base(path.Dir(t.Name)) == "overlays" && environmentName.MatchString(path.Base(t.Name)) {
				holdsEnvironments[path.Dir(t.Name)] = true
			}
		}
	}
	for _, overlay := range overlays {
		for folder := overlay; path.Base(folder) != "." && path.Base(folder) != "/"; folder = path.Dir(folder) {
			if holdsEnvironments[path.Dir(folder)] || environmentName.MatchString(path.Base(folder)) {
				set.add(path.Base(folder), Target{Path: overlay})
				break
			}
		}
	}
}

var (
	// valuesName matches values-NAME.yaml, NAME-values.yaml and NAME.yaml, with a dot or a dash.
	valuesName = regexp.MustCompile(`^(?:values[-_.])?(.+?)(?:[-_.]values)?\.ya?ml$`)
	// secretsName matches a file that adds to an environment's values, and is often encrypted.
	secretsName        = regexp.MustCompile(`secret|sops`)
	environmentFolders = []string{"values", "env", "envs", "environments"}
)

// addValuesFiles looks for the values of each chart that no release deploys: beside it, in its folders for values,
// and under its name in such a folder at the top.
func (set clusterSet) addValuesFiles(view *files.FS, targets []*model.Target) {
	for _, t := range targets {
		if t.Release != nil || !view.Exists(filepath.Join(t.Name, "Chart.yaml")) {
			continue
		}
		set.addFilesIn(view, t.Name, t.Name)
		name := path.Base(t.Name)
		for _, folder := range environmentFolders {
			set.addFilesIn(view, t.Name, path.Join(t.Name, folder))
			set.addFoldersIn(view, t.Name, path.Join(t.Name, folder), "values.yaml")
			set.addFoldersIn(view, t.Name, folder, name+".yaml", name+"/values.yaml")
		}
	}
}

// addFilesIn gives a chart the files in a folder that are named for an environment.
func (set clusterSet) addFilesIn(view *files.FS, chart, dir string) {
	entries, _ := view.ReadDir(dir) // Most of these folders are absent.
	for _, entry := range entries {
		match := valuesName.FindStringSubmatch(entry.Name())
		if match != nil && environmentName.MatchString(match[1]) && !secretsName.MatchString(match[1]) {
			set.add(match[1], Target{Path: chart, Values: path.Join(dir, entry.Name())})
		}
	}
}

// addFoldersIn gives a chart the files with these names in each subfolder that is named for an environment.
func (set clusterSet) addFoldersIn(view *files.FS, chart, dir string, names ...string) {
	entries, _ := view.ReadDir(dir) // Most of these folders are absent.
	for _, entry := range entries {
		for _, name := range names {
			values := path.Join(dir, entry.Name(), name)
			if environmentName.MatchString(entry.Name()) && view.Exists(values) {
				set.add(entry.Name(), Target{Path: chart, Values: values})
			}
		}
	}
}
