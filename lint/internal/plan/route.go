package plan

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
)

// route moves each release to the cluster that it is addressed to. One Argo CD often deploys to many
// clusters, whose own inputs do not include its Applications. The unnamed cluster keeps all its releases.
// The result names the clusters that have releases but are not in the run.
func route(clusters []*Cluster) (missing []string) {
	for _, from := range clusters {
		for _, to := range clusters {
			if to != from && to.Name != "" {
				to.Targets = append(to.Targets, newReleases(from, to)...)
			}
		}
	}
	for _, c := range clusters {
		if c.Name == "" {
			continue
		}
		var kept []*model.Target
		for _, target := range c.Targets {
			switch name := destination(target); {
			case name == "" || name == c.Name:
				kept = append(kept, target)
			case findCluster(clusters, name) == nil:
				missing = appendOnce(missing, name)
			}
		}
		c.Targets = kept
	}
	return missing
}

// newReleases returns copies of the targets that one cluster addresses to another, and that the other lacks.
func newReleases(from, to *Cluster) []*model.Target {
	type identity struct{ target, declaration, release string }
	identify := func(t *model.Target) identity { return identity{t.Name, t.Release.Declaration.Name, t.Release.Name} }
	present := map[identity]bool{}
	for _, target := range to.Targets {
		if destination(target) == to.Name {
			present[identify(target)] = true
		}
	}
	var added []*model.Target
	for _, target := range from.Targets {
		if destination(target) == to.Name && !present[identify(target)] {
			copied := *target
			added = append(added, &copied)
		}
	}
	return added
}

// destination is the name of the cluster that a target is addressed to, or "" if it stays where it is listed.
func destination(target *model.Target) string {
	if target.Release == nil {
		return ""
	}
	return target.Release.Cluster
}

// findCluster returns nil if the run has no cluster of that name.
func findCluster(clusters []*Cluster, name string) *Cluster {
	index := slices.IndexFunc(clusters, func(c *Cluster) bool { return c.Name == name })
	if index < 0 {
		return nil
	}
	return clusters[index]
}
