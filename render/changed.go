package render

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
)

// gitOpsGroups are the API groups of the objects that deploy other files.
var gitOpsGroups = []string{"argoproj.io/", ".toolkit.fluxcd.io/", "helm.cattle.io/"}

// bearsChange reports whether a changed file goes into a job's output.
func (r *run) bearsChange(j *job) bool {
	if j.kind == fileJob && slices.ContainsFunc(r.Changed, func(path string) bool {
		return filepath.Dir(path) == filepath.Dir(j.path) && isManifestName(path) && !r.Files.Exists(path)
	}) {
		return true
	}
	return slices.ContainsFunc(j.sources(), func(source *job) bool { return slices.ContainsFunc(source.allReads(), r.readsChange) })
}

func (r *run) readsChange(reads *files.Reads) bool {
	return slices.ContainsFunc(r.Changed, func(path string) bool {
		switch {
		case reads.HasFile(path):
			return true
		case r.Files.IsDir(path):
			return slices.ContainsFunc(reads.Files(), func(read string) bool { return files.Within(path, read) })
		}
		// A deleted file was in the nearest folder that is left.
		deleted := false
		for ; !r.Files.Exists(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
			deleted = true
		}
		return deleted && reads.HasListed(path)
	})
}

func (r *run) maySpare() bool { return r.Changed != nil && !r.Together && !r.Plain }

// wantsChart spares the rendering of a chart that no change bears on and that deploys nothing else.
func (b *builder) wantsChart(mentions func(string) bool) bool {
	return !b.maySpare() || b.readsChange(b.reads) || slices.ContainsFunc(gitOpsGroups, mentions)
}

// unchangedOverlays picks the kustomizations that need not be built, because no change bears on them
// and they decide nothing about what else is judged.
func (r *run) unchangedOverlays(g graph, overlays []*job) map[*job]bool {
	if !r.maySpare() {
		return nil
	}
	spare := map[*job]bool{}
	for _, j := range overlays {
		reached := map[string]bool{j.path: true}
		g.reach(j.path, reached)
		spare[j] = true
		for path := range reached {
			changed := slices.ContainsFunc(r.Changed, func(other string) bool { return files.Within(other, path) || files.Within(path, other) })
			if changed || r.reachesFurther(path) {
				spare[j] = false
				break
			}
		}
	}
	return spare
}

// reachesFurther reports whether a file may bring in others that its kustomization does not name, or
// may hold a release's values.
func (r *run) reachesFurther(path string) bool {
	file, err := r.Files.Text(path)
	if err != nil {
		return false
	}
	if resolved, err := r.Files.Resolve(path); err != nil || resolved != path {
		return true
	}
	words := slices.Concat(gitOpsGroups, []string{"helmChart", "apiVersion: builtin", "values.yaml", "flux-system"})
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(file.Text, word) })
}
