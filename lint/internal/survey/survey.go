// Package survey looks at a repository and proposes a configuration for it, which `schedlint init` writes.
package survey

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/inventory"
)

// A Survey is what was found below the working directory. Its paths are relative to that.
type Survey struct {
	Clusters []Cluster
	// Unassigned are the paths that deploy pods, but belong to none of the clusters.
	Unassigned  []string
	NodeSources []NodeSource
	// Broken are the paths that cannot be rendered, such as scaffolding.
	Broken []string
	// NeedsFetch says that some target names a remote source.
	NeedsFetch bool
}

// A Cluster is a cluster of the configuration, without its nodes.
type Cluster struct {
	Name, Server string
	Targets      []Target
}

// A Target is a path, with the values file or the helmfile environment that it is deployed with.
type Target struct{ Path, Values, Environment string }

// A NodeSource is a proposal for the inventory.
type NodeSource struct {
	Path, What string
	// Cluster picks one of several clusters in Terraform source.
	Cluster string
	// VarFile gives Terraform source its inputs.
	VarFile string
}

// IsEmpty reports whether there is nothing to put into a configuration.
func (s Survey) IsEmpty() bool { return len(s.Clusters)+len(s.NodeSources)+len(s.Broken) == 0 }

// Take renders all that lies below the working directory. The request needs only Files, and may have Started.
func Take(ctx context.Context, request render.Request) (Survey, error) {
	view := request.Files
	request.Inputs = []render.Input{{Path: view.Dir()}}
	request.Excluded = excludesNothing
	request.VersionsFor = func(string) (string, []string) { return "", nil }
	targets, err := render.Run(ctx, request)
	if err != nil {
		return Survey{}, err
	}
	s := Survey{NodeSources: NodeSources(view), Broken: brokenPaths(targets), NeedsFetch: namesRemote(targets)}
	s.Clusters = findClusters(view, targets, render.FindHelmfiles(request))
	// A chart was rendered without its values files, which may give it what it requires.
	s.Broken = slices.DeleteFunc(s.Broken, s.hasValuesFor)
	if len(s.Clusters) > 0 {
		s.Unassigned = unassignedPaths(view, targets, s.Clusters)
	}
	return s, nil
}

func (s Survey) hasValuesFor(chart string) bool {
	return slices.ContainsFunc(s.Clusters, func(c Cluster) bool {
		return slices.ContainsFunc(c.Targets, func(t Target) bool { return t.Path == chart && t.Values != "" })
	})
}

func excludesNothing(string) bool { return false }

// NodeSources lists the sources of nodes below the working directory.
func NodeSources(view *files.FS) []NodeSource {
	var sources []NodeSource
	for _, found := range inventory.Find(view, view.Dir(), excludesNothing) {
		var varFiles []string
		for _, file := range found.VarFiles {
			varFiles = append(varFiles, view.Name(file))
		}
		for _, varFile := range orOneEmpty(varFiles) {
			for _, cluster := range orOneEmpty(found.Clusters) {
				sources = append(sources, NodeSource{view.Name(found.Path), found.What, cluster, varFile})
			}
		}
	}
	return sources
}

func orOneEmpty(texts []string) []string {
	if len(texts) == 0 {
		return []string{""}
	}
	return texts
}

func namesRemote(targets []*model.Target) bool {
	return slices.ContainsFunc(targets, func(t *model.Target) bool {
		return slices.ContainsFunc(t.Unchecked, func(entry model.Unchecked) bool { return entry.Remote != remote.Ref{} })
	})
}

// brokenPaths leaves out what a release deploys and what fetching would mend, since neither is scaffolding.
func brokenPaths(targets []*model.Target) []string {
	var paths []string
	for _, t := range targets {
		for _, entry := range t.Unchecked {
			if !entry.Fatal || t.Release != nil || entry.Remote != (remote.Ref{}) {
				continue
			}
			isBuilt := len(t.Charts) > 0 || t.OverlayDir != "" || entry.Code == model.RenderFailure
			if isBuilt || entry.Pos.File == nil {
				paths = append(paths, t.Name)
			} else {
				paths = append(paths, entry.Pos.File.Name)
			}
		}
	}
	return sortedUnique(slices.DeleteFunc(paths, func(name string) bool { return name == "." }))
}

func unassignedPaths(view *files.FS, targets []*model.Target, clusters []Cluster) []string {
	isAssigned := func(name string) bool {
		return slices.ContainsFunc(clusters, func(c Cluster) bool {
			return slices.ContainsFunc(c.Targets, func(t Target) bool {
				return files.Within(view.Abs(t.Path), view.Abs(name))
			})
		})
	}
	var paths []string
	for _, t := range targets {
		if t.Release != nil {
			continue
		}
		var deployed []*model.Object
		for _, template := range t.Templates {
			deployed = append(deployed, template.Object)
		}
		for _, object := range t.Objects {
			if isArgoApplication(object) || object.Is("helm.toolkit.fluxcd.io", "HelmRelease") {
				deployed = append(deployed, object)
			}
		}
		paths = append(paths, slices.DeleteFunc(pathsHolding(t, deployed), isAssigned)...)
	}
	return sortedUnique(paths)
}

// pathsHolding returns the paths that lead to some of a target's objects: its chart or overlay, or their files.
func pathsHolding(t *model.Target, objects []*model.Object) []string {
	var paths []string
	for _, object := range objects {
		if object.Pos.File.Rendered {
			paths = append(paths, t.Name)
		} else {
			paths = append(paths, object.Pos.File.Name)
		}
	}
	paths = sortedUnique(paths)
	// A folder of several manifests is likely to get more, so the folder is named.
	if len(paths) > 1 && t.Name != "." && strings.HasPrefix(paths[0], t.Name+"/") {
		return []string{path.Dir(paths[0])}
	}
	return paths
}

func sortedUnique(texts []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}
