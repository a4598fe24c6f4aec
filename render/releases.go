package render

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
)

// Bounds on releases that deploy further releases.
const (
	maxReleaseDepth = 20
	maxReleases     = 20_000
)

// An origin says how a release came to be, well enough to bring it about again.
type origin struct {
	*translation
	// ordinal picks the release among the declaration's.
	ordinal int
}

func (o *origin) release() gitops.Release {
	if o == nil {
		return gitops.Release{}
	}
	return o.releases[o.ordinal]
}

// A translation is what one GitOps object was found to deploy.
type translation struct {
	parent      *job
	declaration *model.Object
	// index is the declaration's among its parent's.
	index    int
	releases []gitops.Release
	// written is where the user wrote the declaration, as nearly as is known.
	written yamldoc.Pos
	// lookups are the objects that it referred to, and where each was found.
	lookups map[objectKey]located
	reads   *files.Reads
}

func (t *translation) awaits() int {
	count := 0
	for _, release := range t.releases {
		count += release.Awaits
	}
	return count
}

// live lists the jobs that count, each before its descendants.
func (r *run) live() []*job {
	var all []*job
	var visit func(jobs []*job)
	visit = func(jobs []*job) {
		for _, j := range jobs {
			if !j.dropped && j.out != nil {
				all = append(all, j)
				visit(j.children)
			}
		}
	}
	visit(r.seeds)
	return all
}

// expand follows GitOps objects, a level at a time, until none is left.
func (r *run) expand(ctx context.Context) {
	for ctx.Err() == nil {
		r.sweep()
		pending := r.pending()
		if len(pending) == 0 {
			return
		}
		index := newIndex(r.live())
		pending = parallel.Map(pending, func(t *translation) *translation { return r.translate(t, index) })
		// What one lacks, another may be about to render, so those that lack the least go first.
		least := slices.MinFunc(pending, func(a, b *translation) int { return a.awaits() - b.awaits() }).awaits()
		pending = slices.DeleteFunc(pending, func(t *translation) bool { return t.awaits() > least })
		var jobs []*job
		for _, t := range pending {
			jobs = append(jobs, r.adopt(t)...)
		}
		r.buildAll(ctx, jobs)
	}
}

// pending lists the declarations to follow next. Folders go before charts, whose values they may hold.
func (r *run) pending() []*translation {
	var folders, charts []*translation
	for _, j := range r.live() {
		for i, declaration := range j.out.declarations {
			switch t := (&translation{parent: j, declaration: declaration, index: i}); {
			case j.hidden || j.expanded[i]:
			case gitops.DeploysFolders(declaration):
				folders = append(folders, t)
			default:
				charts = append(charts, t)
			}
		}
	}
	if len(folders) > 0 {
		return folders
	}
	return charts
}

func (r *run) translate(t *translation, index index) *translation {
	t.lookups = map[objectKey]located{}
	t.reads = &files.Reads{}
	t.written = r.writtenAt(t.declaration, t.parent)
	t.releases = r.releasesOf(t.declaration, t.parent.root, r.Files.Recording(t.reads), func(key objectKey) *model.Object {
		found := index.find(key, t.parent)
		if found.object != nil {
			t.lookups[key] = found
		}
		return found.object
	})
	return t
}

func (r *run) releasesOf(declaration *model.Object, root string, fs *files.FS, lookup func(objectKey) *model.Object) []gitops.Release {
	env := gitops.Env{
		Files: fs, Root: root, Clusters: r.Clusters, Cluster: r.Cluster,
		Lookup: func(group, kind, namespace, name string) *model.Object {
			return lookup(objectKey{group, kind, namespace, name})
		},
	}
	releases, failure := guarded(r, declaration.Pos.File.Name, func() []gitops.Release { return gitops.Releases(declaration, env) })
	if failure != nil {
		return []gitops.Release{{Unchecked: failure}}
	}
	return releases
}

// writtenAt finds the one file among a build's inputs that holds a built object whole.
func (r *run) writtenAt(object *model.Object, parent *job) yamldoc.Pos {
	if !object.Pos.File.Rendered {
		return object.Pos
	}
	var found []yamldoc.Pos
	for _, path := range slices.Compact(slices.Sorted(slices.Values(parent.out.deploys))) {
		file, err := r.Files.Text(path)
		if err != nil || !strings.Contains(file.Text, object.Kind) || !strings.Contains(file.Text, object.Name) {
			continue
		}
		for _, document := range yamldoc.Split(file) {
			if kind, _ := document.Peek("kind"); kind != object.Kind {
				continue
			}
			root, _ := document.Parse() // What does not parse holds no object.
			for _, other := range model.Objects(document, root, "") {
				if other.Name == object.Name && gitops.Declares(other) {
					found = append(found, other.Pos)
				}
			}
		}
	}
	if len(found) != 1 {
		return object.Pos
	}
	return found[0]
}

// adopt makes jobs of a declaration's releases, but not of one that is its own ancestor.
func (r *run) adopt(t *translation) []*job {
	if t.parent.expanded == nil {
		t.parent.expanded = map[int]bool{}
	}
	t.parent.expanded[t.index] = true
	var jobs []*job
	for ordinal := range t.releases {
		j := &job{kind: releaseJob, name: t.written.File.Name, root: t.parent.root, origin: &origin{t, ordinal}}
		ancestors := t.parent.lineage()
		if slices.ContainsFunc(ancestors, func(a *job) bool { return a.origin != nil && a.origin.identity() == j.origin.identity() }) {
			continue
		}
		r.releases++
		if r.releases > maxReleases || len(ancestors) > maxReleaseDepth {
			j.out = &output{reads: &files.Reads{}, unchecked: []model.Unchecked{{
				Code: model.LimitExceeded, Fatal: true, Help: "end the chain of releases that deploy releases",
				Reason: fmt.Sprintf("%s %s is beyond the limit of %d releases, %d deep", t.declaration.Kind, t.declaration.Name, maxReleases, maxReleaseDepth),
			}}}
		}
		jobs = append(jobs, j)
	}
	t.parent.children = append(t.parent.children, jobs...)
	return jobs
}

// identity tells a release by its name and by what it deploys.
func (o *origin) identity() string {
	release := o.release()
	parts := []string{o.declaration.Kind, o.declaration.Name, release.Name}
	for _, source := range release.Sources {
		parts = append(parts, source.Files...)
		if source.Helm != nil {
			parts = append(parts, source.Helm.Chart.Path, source.Helm.Chart.Name)
		} else if source.Kustomize != nil {
			parts = append(parts, source.Kustomize.Dir)
		}
	}
	return strings.Join(parts, "\x00")
}

// lineage lists the job and its ancestors, the seed last.
func (j *job) lineage() []*job {
	chain := []*job{j}
	for ; j.origin != nil; j = j.origin.parent {
		chain = append(chain, j.origin.parent)
	}
	return chain
}

// addressee is the configured cluster that a job is addressed to, or "". A job for another cluster is built
// all the same, so that what it deploys is not taken for something that nothing deploys.
func (j *job) addressee() string {
	for _, ancestor := range j.lineage() {
		if cluster := ancestor.origin.release().Cluster; cluster != "" {
			return cluster
		}
	}
	return ""
}

// sweep sets aside the seeds that something else deploys, so that they are judged only as deployed.
func (r *run) sweep() {
	deployers := map[string][]*job{}
	for _, j := range r.live() {
		for _, path := range j.out.deploys {
			deployers[path] = append(deployers[path], j)
		}
	}
	for _, seed := range r.seeds {
		if seed.dropped || seed.configured() {
			continue
		}
		var own []*job
		for _, deployer := range deployers[seed.path] {
			chain := deployer.lineage()
			switch top := chain[len(chain)-1]; {
			case deployer.kind == chartJob || top.dropped:
			case deployer.kind == kustomizeJob && seed.kind == kustomizeJob && seed.named:
			case top != seed:
				seed.dropped = true
			case len(chain) > 1 && own == nil:
				own = chain
			}
		}
		// A bootstrap release deploys the file that declares it, and with it all else in that file.
		if own != nil && !seed.hidden {
			seed.hidden = true
			seed.children = []*job{own[len(own)-2]}
		}
	}
}
