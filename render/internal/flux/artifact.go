package flux

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
)

const artifactGroup = "source.extensions.fluxcd.io"

// A copyStep is one operation by which an ArtifactGenerator makes an ExternalArtifact.
type copyStep struct {
	node   *yamldoc.Node
	source fluxSource
	// from is a clean path or pattern in the source, and to is a clean path in the artifact that starts with a slash.
	from, to string
	// intoFolder says that to was written with a slash at its end.
	intoFolder bool
}

func (s copyStep) strategy() string { return s.node.Get("strategy").Str() }

// copySteps returns the steps that make an artifact, or nil. Nothing names its generator, which is sought in
// the declaring file's folder and under the names that it is likely to have.
func (b builder) copySteps(src fluxSource) []copyStep {
	generators := b.neighbours(artifactGroup, "ArtifactGenerator")
	for _, name := range []string{src.name, bootstrapName} {
		if generator := b.Lookup(artifactGroup, "ArtifactGenerator", src.namespace, name); generator != nil {
			generators = slices.Insert(generators, 0, generator)
		}
	}
	for _, object := range generators {
		g := artifactGenerator{builder: b, spec: object.Root().Get("spec"), namespace: src.namespace}
		for _, captures := range g.matchPathPattern() {
			for _, artifact := range g.spec.Get("artifacts").Items() {
				if strings.ToLower(captures.Replace(artifact.Get("name").Str())) == src.name {
					return g.steps(artifact, captures)
				}
			}
		}
	}
	return nil
}

// An artifactGenerator is an ArtifactGenerator that is being read.
type artifactGenerator struct {
	builder
	spec      *yamldoc.Node
	namespace string
}

func (g artifactGenerator) steps(artifact *yamldoc.Node, captures *strings.Replacer) []copyStep {
	var steps []copyStep
	for _, node := range artifact.Get("copy").Items() {
		alias, from := splitAlias(captures.Replace(node.Get("from").Str()))
		_, to := splitAlias(captures.Replace(node.Get("to").Str()))
		steps = append(steps, copyStep{
			node: node, source: g.sourceNamed(alias), from: from, to: path.Join("/", to),
			intoFolder: strings.HasSuffix(node.Get("to").Str(), "/"),
		})
	}
	return steps
}

// splitAlias turns "@repo/a/b/" into "repo" and "a/b".
func splitAlias(text string) (alias, relative string) {
	alias, relative, _ = strings.Cut(strings.TrimPrefix(text, "@"), "/")
	return alias, path.Join(".", path.Clean("/"+relative))
}

func (g artifactGenerator) sourceNamed(alias string) fluxSource {
	for _, ref := range g.spec.Get("sources").Items() {
		if ref.Get("alias").Str() == alias {
			return g.fluxSource(ref, g.namespace)
		}
	}
	return fluxSource{kind: "source", name: alias}
}

// placeholder matches a capture of a pathPattern.
var placeholder = regexp.MustCompile(`\{\w+\}`)

// matchPathPattern gives the captures of each folder that matches the pathPattern. With no pattern, the artifacts are
// made once, as they are written.
func (g artifactGenerator) matchPathPattern() []*strings.Replacer {
	written := g.spec.Get("pathPattern")
	if written.Str() == "" {
		return []*strings.Replacer{strings.NewReplacer()}
	}
	alias, pattern := splitAlias(written.Str())
	src := g.sourceNamed(alias)
	glob := placeholder.ReplaceAllString(pattern, "*")
	fixed := fixedFolders(glob)
	found, ok := g.findInSource(src, written, fixed, g.Env.Files.IsDir)
	if !ok {
		g.SkipRemote(written, fixed, g.repositoryOf(src))
		return nil
	}
	literals := placeholder.Split(pattern, -1)
	for i := range literals {
		literals[i] = strings.ReplaceAll(regexp.QuoteMeta(literals[i]), `\*`, `[^/]*`)
	}
	capturing, err := regexp.Compile("^" + strings.Join(literals, "([^/]+)") + "$")
	if err != nil {
		g.FailOn(written, err)
		return nil
	}
	var all []*strings.Replacer
	for _, dir := range g.Env.Files.Glob(found.Base, glob) {
		values := capturing.FindStringSubmatch(gitops.RelativePath(found.Base, dir))
		if values == nil || !g.Env.Files.IsDir(dir) {
			continue
		}
		var pairs []string
		for i, name := range placeholder.FindAllString(pattern, -1) {
			pairs = append(pairs, name, values[i+1])
		}
		all = append(all, strings.NewReplacer(pairs...))
	}
	return all
}

// fixedFolders gives the part of a path before the first name that holds a wildcard.
func fixedFolders(pattern string) string {
	wildcard := strings.IndexAny(pattern, "*?[")
	if wildcard < 0 {
		return pattern
	}
	return path.Dir(pattern[:wildcard])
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
