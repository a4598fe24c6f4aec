package gitops

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const artifactGroup = "source.extensions.fluxcd.io"

// findInArtifact follows a path of an ExternalArtifact back to the folder that an ArtifactGenerator
// copies there.
func (d *draft) findInArtifact(source fluxSource, relative string, fits func(path string) bool) (place, bool) {
	wanted := path.Clean("/" + relative)
	var found []place
	mixed := false
	for _, step := range d.copySteps(source) {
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
		} else if folder, ok := d.find(path.Join(from, rest), fits); ok {
			found = append(found, folder)
		}
	}
	if len(found) == 0 {
		return place{}, false
	}
	if mixed || len(found) > 1 {
		reason := "an ArtifactGenerator puts " + source.String() + " together from several places, of which one is read"
		d.skip(nil, model.Unsupported, reason, "copy one folder to the path that is deployed")
		d.doubt(reason)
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
func (d *draft) copySteps(source fluxSource) []*yamldoc.Node {
	generators := d.neighbours(artifactGroup, "ArtifactGenerator")
	for _, name := range []string{source.name, bootstrapName} {
		if generator := d.lookup(artifactGroup, "ArtifactGenerator", source.namespace, name); generator != nil {
			generators = slices.Insert(generators, 0, generator)
		}
	}
	for _, generator := range generators {
		for _, artifact := range generator.Root().Get("spec", "artifacts").Items() {
			if artifact.Get("name").Str() == source.name {
				return artifact.Get("copy").Items()
			}
		}
	}
	return nil
}

// neighbours returns the objects of a kind in the declaring file's folder. A file that is broken is
// reported where it is deployed, not here.
func (d *draft) neighbours(group, kind string) []*model.Object {
	bases := d.bases()
	dir := bases[len(bases)-1]
	entries, _ := d.env.Files.ReadDir(dir)
	var objects []*model.Object
	for _, entry := range entries {
		if !isYAML(entry.Name()) {
			continue
		}
		file, err := d.env.Files.Text(filepath.Join(dir, entry.Name()))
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
