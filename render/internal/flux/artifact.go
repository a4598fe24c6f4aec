package flux

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

const artifactGroup = "source.extensions.fluxcd.io"

// findInArtifact follows a path of an ExternalArtifact back to the folder that an ArtifactGenerator
// copies there.
func (b builder) findInArtifact(src fluxSource, relative string, fits func(path string) bool) (resolve.Match, bool) {
	wanted := path.Clean("/" + relative)
	var found []resolve.Match
	mixed := false
	for _, step := range b.copySteps(src) {
		from := pathInAlias(step.Get("from").Str())
		to := pathInAlias(step.Get("to").Str())
		from, isContent := strings.CutSuffix(from, "/**")
		if !isContent && strings.HasSuffix(step.Get("to").Str(), "/") {
			to = path.Join(to, path.Base(from))
		}
		rest, inside := cutFolder(wanted, to)
		if !inside {
			_, isBelow := cutFolder(to, wanted)
			mixed = mixed || isBelow
		} else if folder, ok := b.Find("", path.Join(from, rest), fits); ok {
			found = append(found, folder)
		}
	}
	if len(found) == 0 {
		return resolve.Match{}, false
	}
	if mixed || len(found) > 1 {
		reason := "an ArtifactGenerator puts " + src.String() + " together from several places, of which one is read"
		b.Skip(nil, model.Unsupported, reason, "copy one folder to the path that is deployed")
		b.AddUncertainty(reason)
	}
	return found[0], true
}

// pathInAlias turns "@repo/a/b/" into "/a/b".
func pathInAlias(text string) string {
	_, rest, _ := strings.Cut(text, "/")
	return path.Clean("/" + rest)
}

// cutFolder gives what follows a folder in a path, and reports whether the path leads through it.
func cutFolder(path, folder string) (string, bool) {
	return strings.CutPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// copySteps returns the steps that make an artifact. Nothing names its generator, which is sought in
// the declaring file's folder and under the names that it is likely to have.
func (b builder) copySteps(src fluxSource) []*yamldoc.Node {
	generators := b.neighbours(artifactGroup, "ArtifactGenerator")
	for _, name := range []string{src.name, bootstrapName} {
		if generator := b.Lookup(artifactGroup, "ArtifactGenerator", src.namespace, name); generator != nil {
			generators = slices.Insert(generators, 0, generator)
		}
	}
	for _, generator := range generators {
		for _, artifact := range generator.Root().Get("spec", "artifacts").Items() {
			if artifact.Get("name").Str() == src.name {
				return artifact.Get("copy").Items()
			}
		}
	}
	return nil
}

// neighbours returns the objects of a kind in the declaring file's folder. A file that is broken is
// reported where it is deployed, not here.
func (b builder) neighbours(group, kind string) []*model.Object {
	bases := b.Bases()
	dir := bases[len(bases)-1]
	entries, _ := b.Env.Files.ReadDir(dir)
	var objects []*model.Object
	for _, entry := range entries {
		if !isYAML(entry.Name()) {
			continue
		}
		file, err := b.Env.Files.Text(filepath.Join(dir, entry.Name()))
		if err != nil || !strings.Contains(file.Text, group) {
			continue
		}
		for _, document := range yamldoc.Split(file) {
			if root, err := document.Parse(); err == nil {
				objects = append(objects, model.Objects(document, root, "")...)
			}
		}
	}
	return slices.DeleteFunc(objects, func(o *model.Object) bool { return !o.Is(group, kind) })
}
