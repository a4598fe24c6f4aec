package pipeline

import (
	"slices"

	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
)

// A sharing says which of a cluster's targets see each other's objects and workloads.
type sharing struct {
	// inventory claims no more completeness than the run can make use of.
	inventory *model.Inventory
	groups    []*targetGroup
	byTarget  map[targetID]*targetGroup
}

// A targetGroup is some targets that are checked together.
type targetGroup struct {
	targets []*model.Target
	// common are the targets of other groups that are deployed with these in any case.
	common []*model.Target
	// declared is all that may be deployed with them.
	declared catalog.View
}

// seen returns the targets whose objects apply to the group's pods.
func (g *targetGroup) seen() []*model.Target { return slices.Concat(g.common, g.targets) }

// A targetID is the same for a target and its trials. Targets that share one also share their alternatives.
type targetID struct{ name, environment string }

func idOf(t *model.Target) targetID { return targetID{t.Name, t.Environment} }

func newSharing(view *files.FS, cluster *Cluster, inventory *model.Inventory) *sharing {
	coverage := coverageOf(cluster, inventory)
	all := catalog.New(inventory, cluster.Targets, coverage)
	alternatives := findAlternatives(view, cluster, inventory)
	s := &sharing{inventory: new(*inventory), byTarget: map[targetID]*targetGroup{}}
	common := slices.DeleteFunc(slices.Clone(cluster.Targets), alternatives.existFor)
	byVariant := map[variant]*targetGroup{}
	storageVaries := false
	for _, target := range cluster.Targets {
		own := alternatives.variantOf(target)
		group := byVariant[own]
		if group == nil || !cluster.SharesObjects() {
			isAlternative := func(other *model.Target) bool { return alternatives.neverTogether(target, other) }
			group = &targetGroup{declared: all.View(isAlternative)}
			byVariant[own] = group
			s.groups = append(s.groups, group)
		}
		group.targets = append(group.targets, target)
		s.byTarget[idOf(target)] = group
		if alternatives.existFor(target) && cluster.SharesObjects() {
			group.common = common
			storageVaries = storageVaries || len(target.Resources.StorageClasses)+len(target.Resources.Volumes) > 0
		}
	}
	readsPartOfCluster := cluster.SharesObjects() && !cluster.IsWhole
	for _, group := range s.groups {
		group.declared.IsPartial = readsPartOfCluster || slices.ContainsFunc(group.seen(), mayLackObjects)
	}
	s.inventory.Complete = coverage >= catalog.NamesGuessed
	s.inventory.StorageComplete = inventory.StorageComplete || s.inventory.Complete && !storageVaries
	return s
}

// groupOf takes one of the cluster's targets, or a trial of one.
func (s *sharing) groupOf(target *model.Target) *targetGroup { return s.byTarget[idOf(target)] }

func coverageOf(cluster *Cluster, inventory *model.Inventory) catalog.Coverage {
	switch {
	case !inventory.Complete:
		return catalog.NotComplete
	case !cluster.IsWhole:
		return catalog.PartialRun
	case slices.ContainsFunc(cluster.Targets, func(t *model.Target) bool { return len(t.Unchecked) > 0 }):
		return catalog.PartsUnchecked
	case len(cluster.Targets) > 1 && slices.ContainsFunc(cluster.Targets, hasGuessedNames):
		return catalog.NamesGuessed
	}
	return catalog.Whole
}

// hasGuessedNames reports whether a target is a chart to which nothing gives a release name.
func hasGuessedNames(t *model.Target) bool {
	return t.Release == nil && t.OverlayDir == "" && len(t.Charts) > 0 && t.Charts[0].Release == model.DefaultRelease
}

// mayLackObjects reports whether some manifests of a target were not read.
func mayLackObjects(t *model.Target) bool {
	return slices.ContainsFunc(t.Unchecked, func(entry model.Unchecked) bool {
		isRemote := entry.Code == model.RemoteResource || entry.Code == model.RemoteChart || entry.Code == model.RemoteSource
		return entry.Fatal || isRemote && !entry.Guess
	})
}
