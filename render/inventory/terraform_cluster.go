package inventory

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/terraform"
)

// A terraformCluster is one that a root module makes, or one that its pools only name.
type terraformCluster struct {
	// address is "" for a cluster that is made elsewhere, and name is "" if it is unknown.
	address, name string
	offByDefault  bool
}

func (c terraformCluster) String() string { return cmp.Or(c.address, c.name) }

// keepOneCluster drops the resources of all clusters but the wanted one. Source with several clusters needs
// a choice, since a pool of one would hide a fault in another. A plan or a state may be taken whole.
func (root *terraformRoot) keepOneCluster(wanted string) error {
	all := root.clusters()
	if wanted == "" && (len(all) < 2 || !root.isSource) {
		return nil
	}
	chosen := slices.DeleteFunc(slices.Clone(all), func(c terraformCluster) bool { return !c.isChosenBy(wanted) })
	switch {
	case len(all) == 0:
		return fmt.Errorf("%s has no cluster, so it has none named %s", root.name, wanted)
	case len(chosen) == 0 && wanted != "":
		return fmt.Errorf("%s has no cluster %s; it has %s", root.name, wanted, listClusters(all))
	case len(chosen) == 0:
		return root.severalClustersError(all)
	case len(chosen) > 1:
		return root.severalClustersError(chosen)
	case wanted == "":
		root.notes = append(root.notes, fmt.Sprintf(
			"%s: only the cluster %s is read, because the defaults of variables switch the others off", root.name, chosen[0]))
	}
	root.resources = slices.DeleteFunc(root.resources, func(r terraform.Resource) bool {
		return !slices.Contains(possibleClusters(r, all), chosen[0])
	})
	return nil
}

func (c terraformCluster) isChosenBy(wanted string) bool {
	if wanted == "" {
		return !c.offByDefault
	}
	return c.name == wanted || terraform.Contains(wanted, c.address)
}

func (root *terraformRoot) severalClustersError(clusters []terraformCluster) error {
	return fmt.Errorf("%s has several clusters, and an inventory is one: %s. Pick one in .schedlint.yaml, "+
		"as in nodes: [{path: %s, cluster: '%s'}]", root.name, listClusters(clusters), root.name, clusters[0])
}

func listClusters(clusters []terraformCluster) string {
	var names []string
	for _, c := range clusters {
		names = append(names, c.String())
	}
	return strings.Join(names, ", ")
}

func (root *terraformRoot) clusters() []terraformCluster {
	var clusters []terraformCluster
	for _, r := range root.ofType(clusterTypes...) {
		clusters = append(clusters, terraformCluster{r.Address, r.Get("name").Text(), r.Uncertainty.ByDefault})
	}
	if slices.ContainsFunc(clusters, func(c terraformCluster) bool { return c.name == "" }) {
		// Any name that a pool gives may be that cluster's.
		return clusters
	}
	for _, r := range root.ofType(poolTypes...) {
		if name := clusterNameOf(r); name != "" && len(namedClusters(r, clusters)) == 0 {
			clusters = append(clusters, terraformCluster{name: name, offByDefault: r.Uncertainty.ByDefault})
		}
	}
	return clusters
}

// clusterArgument is the argument by which a pool names its cluster.
func clusterArgument(r terraform.Resource) *terraform.Value {
	return cmp.Or(r.Get("cluster_name"), r.Get("cluster"), r.Get("kubernetes_cluster_id"))
}

// clusterNameOf also takes the name from the end of an ID.
func clusterNameOf(r terraform.Resource) string {
	if id := clusterArgument(r).Text(); id != "" {
		return path.Base(id)
	}
	return ""
}

// namedClusters returns the clusters that a resource is part of, refers to or names.
func namedClusters(r terraform.Resource, all []terraformCluster) []terraformCluster {
	for _, address := range slices.Concat([]string{r.Address}, clusterArgument(r).References()) {
		if found := clustersIn(address, all); len(found) > 0 {
			return found
		}
	}
	name := clusterNameOf(r)
	return slices.DeleteFunc(slices.Clone(all), func(c terraformCluster) bool { return name == "" || c.name != name })
}

// possibleClusters falls back on the clusters of the nearest module around the resource that has any.
func possibleClusters(r terraform.Resource, all []terraformCluster) []terraformCluster {
	if found := namedClusters(r, all); len(found) > 0 {
		return found
	}
	for end := strings.LastIndex(r.Address, "."); end > 0; end = strings.LastIndex(r.Address[:end], ".") {
		outer := r.Address[:end]
		isModule := strings.HasPrefix(outer, "module.") && !strings.HasSuffix(outer, ".module")
		if found := clustersIn(outer, all); isModule && len(found) > 0 {
			return found
		}
	}
	return all
}

func clustersIn(address string, all []terraformCluster) []terraformCluster {
	isOutside := func(c terraformCluster) bool { return !terraform.Contains(address, c.address) }
	return slices.DeleteFunc(slices.Clone(all), isOutside)
}
