package render

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/source"
)

// Bounds on releases that deploy further releases.
const (
	maxReleaseDepth = 20
	maxReleases     = 20_000
)

// A tree holds the roots and the releases that descend from them, and decides which of them are checked.
// A release for another cluster is built too, so that what it deploys is not taken for undeployed.
type tree struct {
	renderer *renderer
	roots    []*unit
	// followed holds the declarations whose releases are in the tree.
	followed map[declarationID]bool
	// deployedByOther holds the roots that a unit of another root deploys. They are left out, with their releases.
	deployedByOther map[*unit]bool
	// deployedBySelf holds the roots that one of their own releases deploys, as Flux's bootstrap does.
	// Only that release is kept.
	deployedBySelf map[*unit]bool
	releaseCount   int
}

// A declarationID picks one declaration of a unit's output.
type declarationID struct {
	parent *unit
	index  int
}

// buildTree builds the roots and all that they deploy. It returns the units to check, each before its releases.
func buildTree(ctx context.Context, r *renderer, roots []*unit) []*unit {
	t := &tree{
		renderer: r, followed: map[declarationID]bool{},
		deployedByOther: map[*unit]bool{}, deployedBySelf: map[*unit]bool{},
	}
	// A chart is checked with its defaults only if no release deploys it, so charts come later.
	t.roots = slices.DeleteFunc(slices.Clone(roots), func(u *unit) bool {
		return u.isRoot(discover.Chart) || u.isRoot(discover.ValuesFile)
	})
	r.buildAll(ctx, t.roots)
	t.followDeclarations(ctx)

	t.roots = roots
	t.markDeployedRoots()
	remaining := slices.DeleteFunc(slices.Clone(roots), func(u *unit) bool {
		return u.output != nil || t.deployedByOther[u] || u.isRoot(discover.ValuesFile)
	})
	r.buildAll(ctx, remaining)
	t.followDeclarations(ctx)

	if undeployed := undeployedValuesFiles(r.request.Files, roots, t.units()); len(undeployed) > 0 {
		r.buildAll(ctx, undeployed)
		t.followDeclarations(ctx)
	}
	return slices.DeleteFunc(t.units(), func(u *unit) bool { return t.deployedBySelf[u] })
}

// units lists the built units that are not left out, each before its releases.
func (t *tree) units() []*unit {
	var all []*unit
	var visit func(units []*unit)
	visit = func(units []*unit) {
		for _, u := range units {
			if !t.deployedByOther[u] && u.output != nil {
				all = append(all, u)
				visit(u.children)
			}
		}
	}
	visit(t.roots)
	return all
}

// followDeclarations builds releases, a level at a time, until no declaration is left.
func (t *tree) followDeclarations(ctx context.Context) {
	for ctx.Err() == nil {
		t.markDeployedRoots()
		pending := t.pendingDeclarations()
		if len(pending) == 0 {
			return
		}
		objects := newObjectIndex(t.units())
		expansions := parallel.Map(pending, func(at declarationID) *expansion { return t.renderer.expand(at, objects) })
		// A release may need a ConfigMap that another one renders, so those that lack the fewest objects go first.
		byMissing := func(a, b *expansion) int { return a.missingObjects() - b.missingObjects() }
		fewest := slices.MinFunc(expansions, byMissing).missingObjects()
		var releases []*unit
		for _, e := range expansions {
			if e.missingObjects() == fewest {
				releases = append(releases, t.addReleases(e)...)
			}
		}
		t.renderer.buildAll(ctx, releases)
	}
}

// pendingDeclarations lists the declarations to follow next. Folders go before charts, whose values they may hold.
func (t *tree) pendingDeclarations() []declarationID {
	var folders, charts []declarationID
	for _, u := range t.units() {
		for i, declaration := range u.output.Declarations {
			switch id := (declarationID{u, i}); {
			case t.deployedBySelf[u] || t.followed[id]:
			case declaration.DeploysFolders:
				folders = append(folders, id)
			default:
				charts = append(charts, id)
			}
		}
	}
	if len(folders) > 0 {
		return folders
	}
	return charts
}

// addReleases makes a unit of each release of an expansion, except one that is its own ancestor.
func (t *tree) addReleases(e *expansion) []*unit {
	t.followed[declarationID{e.parent, e.index}] = true
	view := t.renderer.request.Files
	ancestors := e.parent.lineage()
	isAncestor := map[string]bool{}
	for _, ancestor := range ancestors[:len(ancestors)-1] {
		isAncestor[identityOf(view, ancestor.origin.release())] = true
	}
	var added []*unit
	for i := range e.releases {
		from := &origin{expansion: e, index: i}
		if isAncestor[identityOf(view, from.release())] {
			continue
		}
		u := &unit{name: from.written().File.Name, source: from.release(), root: e.parent.root, origin: from}
		t.releaseCount++
		if t.releaseCount > maxReleases || len(ancestors) > maxReleaseDepth {
			u.source = beyondLimit(e.declaration().Object)
		}
		added = append(added, u)
	}
	e.parent.children = append(e.parent.children, added...)
	return added
}

func beyondLimit(object *model.Object) source.Source {
	reason := fmt.Sprintf("%s %s is beyond the limit of %d releases, %d deep",
		object.Kind, object.Name, maxReleases, maxReleaseDepth)
	return source.Unchecked{Entry: model.Unchecked{
		Code: model.LimitExceeded, Fatal: true, Reason: reason, Help: "end the chain of releases that deploy releases",
	}}
}

// identityOf tells a release from others by its name and by what it deploys.
func identityOf(view *files.FS, release *source.Release) string {
	parts := append([]string{release.Declaration.Kind, release.Declaration.Name}, release.Summary(view).Identity...)
	return strings.Join(parts, "\x00")
}

// markDeployedRoots finds the roots that some unit deploys, so that they are checked only as deployed.
func (t *tree) markDeployedRoots() {
	deployers := map[string][]*unit{}
	for _, u := range t.units() {
		for _, path := range u.output.Deploys {
			deployers[path] = append(deployers[path], u)
		}
	}
	for _, u := range t.roots {
		if !t.deployedByOther[u] && !u.root.Input.HasValues() {
			t.markIfDeployed(u, deployers[u.root.Path])
		}
	}
}

func (t *tree) markIfDeployed(u *unit, deployers []*unit) {
	// bootstrap is the child of u that leads to the first of its own releases to deploy it.
	var bootstrap *unit
	isNamedOverlay := u.isRoot(discover.Kustomization) && u.root.Named
	for _, deployer := range deployers {
		chain := deployer.lineage()
		switch top := chain[len(chain)-1]; {
		case deployer.isRoot(discover.Chart) || t.deployedByOther[top]:
		case top.isRoot(discover.ValuesFile): // It may never be deployed.
		case deployer.isRoot(discover.Kustomization) && isNamedOverlay: // The user asked for this base too.
		case top != u:
			t.deployedByOther[u] = true
		case deployer != u && bootstrap == nil:
			bootstrap = chain[len(chain)-2]
		}
	}
	// The bootstrap release deploys the file that declares it, and so all the other declarations in that file.
	if bootstrap != nil && !t.deployedBySelf[u] {
		t.deployedBySelf[u] = true
		u.children = []*unit{bootstrap}
	}
}
