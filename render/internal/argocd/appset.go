package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/source"
)

// An appSet expands an ApplicationSet. Its builder collects what concerns the set as a whole.
type appSet struct {
	builder
	spec   *yamldoc.Node
	syntax syntax
	// guessed says that some parameters stand for live data of which the configuration states only part.
	guessed bool
	// unmatched is a clusters generator that selected no configured cluster.
	unmatched *yamldoc.Node
	// folders gives the absolute path of each folder that a git generator matched, by the path that its row holds.
	folders map[string]string
}

func namesGenerators(spec *yamldoc.Node) bool {
	return gitops.Has("generators")(spec) && gitops.Has("template", "spec")(spec)
}

func (b builder) applicationSet(spec *yamldoc.Node) []source.Release {
	set := &appSet{builder: b, spec: spec, syntax: flatSyntax{}, folders: map[string]string{}}
	if spec.Get("goTemplate").IsTrue() {
		set.syntax = newGoSyntax(spec.Get("goTemplateOptions").Strings())
	}
	var releases []source.Release
	names := map[string]int{}
	for _, generator := range b.Items(spec, "generators") {
		template := set.templateOf(generator)
		for _, row := range set.generate(generator, nil) {
			if b.Env.Skips != nil && b.Env.Skips(len(releases)) {
				releases = append(releases, source.Release{})
				continue
			}
			application, err := set.fill(template, row)
			if err != nil {
				set.failTemplate(err)
				continue
			}
			release := set.read(application)
			release.Cluster = cmp.Or(release.Cluster, set.clusterOf(row))
			release.MadeFor = set.foldersOf(row)
			names[release.Name]++
			if names[release.Name] > 1 {
				release.Name += fmt.Sprintf(" (%d)", names[release.Name])
			}
			releases = append(releases, release)
		}
	}
	if len(releases)+len(b.Unchecked) == 0 && set.unmatched != nil {
		b.Skip(set.unmatched, model.Unsupported, "the clusters generator selects none of the configured clusters",
			"give the clusters in .schedlint.yaml the labels that they have in Argo CD")
	}
	if len(b.Unchecked) > 0 {
		for _, node := range argoSources(spec.Get("template", "spec")) {
			b.AddUncertainFolder(fixedPart(node.Get("path").Str()), "may deploy it with values that cannot be known offline",
				false)
		}
		releases = append(releases, b.Release)
	}
	return releases
}

// clusterOf names the configured cluster that a row was made for. Where each cluster runs its own Argo CD,
// the destination is the same for all rows and does not tell.
func (s *appSet) clusterOf(r row) string {
	for _, cluster := range s.Env.Clusters {
		if r["name"] == cluster.Name && r["server"] == serverOf(cluster) {
			return cluster.Name
		}
	}
	return ""
}

// fixedPart is the folder that a templated path stays in.
func fixedPart(path string) string {
	if before, _, templated := strings.Cut(path, "{{"); templated {
		return before[:strings.LastIndexByte(before, '/')+1]
	}
	return path
}

// templateOf lays the fields that a generator's own template sets over the set's.
func (s *appSet) templateOf(generator *yamldoc.Node) *yamldoc.Node {
	_, options := generatorKind(generator)
	own := options.Get("template")
	merged := yamldoc.Merge(s.spec.Get("template"), withoutDefaults(own))
	// To Argo CD, valuesObject is one value. It is not merged, and keeps what is false or empty.
	at := yamldoc.Keys("spec", "source", "helm", "valuesObject")
	if values := own.At(at); values.Is(yamldoc.Map) {
		return withValueAt(merged, at, values)
	}
	return merged
}

// withValueAt returns a copy of a tree with another value at a path of keys.
func withValueAt(tree *yamldoc.Node, path yamldoc.Path, value *yamldoc.Node) *yamldoc.Node {
	if len(path) == 0 {
		return value
	}
	key, inner := tree.Entry(path[0].Key)
	return tree.With(cmp.Or(key, yamldoc.FromValue(path[0].Key, value.Pos)), withValueAt(inner, path[1:], value))
}

// read says what one generated Application deploys.
func (s *appSet) read(application *yamldoc.Node) source.Release {
	app := builder{gitops.NewReleaseBuilder(s.Declaration, s.Env)}
	app.Name = application.Get("metadata", "name").Str()
	app.Uncertainties = slices.Clone(s.Uncertainties)
	readsAnnotations := gitops.Mentions(s.spec, containing("metadata.annotations"))
	if s.guessed && (readsAnnotations || gitops.Mentions(application, containing(noValue))) {
		app.AddUncertainty("it is made from cluster annotations or labels that only Argo CD knows")
		app.Tolerant = true
	}
	if len(argoSources(application.Get("spec"))) == 0 {
		app.Fail(application, model.RenderFailure, "the Application "+app.Name+" has no source", "correct the template")
	}
	app.application(application.Get("spec"))
	return app.Release
}

// fill makes the Application for one row.
func (s *appSet) fill(template *yamldoc.Node, r row) (*yamldoc.Node, error) {
	application, err := fillTree(s.syntax, template, r)
	if err != nil {
		return nil, err
	}
	// The controller copies the template to fill it in, and that copy has no nulls.
	if len(r) > 0 {
		application = withoutNulls(application)
	}
	patch, err := fillTree(s.syntax, s.spec.Get("templatePatch"), r)
	if err != nil {
		return nil, err
	}
	documents, err := patch.Embedded()
	for _, document := range documents {
		if document.Is(yamldoc.Map) {
			application = mergePatch(application, document)
		}
	}
	return application, err
}

// withoutNulls returns a copy of a tree in which no map has a null value.
func withoutNulls(n *yamldoc.Node) *yamldoc.Node {
	if n == nil || len(n.Content) == 0 {
		return n
	}
	copied := *n
	copied.Content = nil
	for _, item := range n.Items() {
		copied.Content = append(copied.Content, withoutNulls(item))
	}
	for key, value := range n.Entries() {
		if !value.IsNull() {
			copied.Content = append(copied.Content, key, withoutNulls(value))
		}
	}
	return &copied
}

func containing(part string) func(string) bool {
	return func(text string) bool { return strings.Contains(text, part) }
}

// failTemplate lists a template that could not be filled in. It is broken only if it had all its data.
func (s *appSet) failTemplate(err error) {
	var at *yamldoc.Node
	reason := err.Error()
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		at = &yamldoc.Node{Pos: fault.Pos}
		reason = fault.Message
	}
	entry := model.Unchecked{
		Code: model.RenderFailure, Reason: "the template fails: " + reason, Help: "correct the template", Fatal: true,
	}
	if s.guessed || len(s.Uncertainties) > 0 || unknownFunction.MatchString(reason) {
		entry.Code = model.Unsupported
		entry.Help = helpForGenerator
		entry.Fatal = false
	}
	s.List(at, entry)
}

const helpForGenerator = "save the output of `argocd appset generate -o yaml` in the repository and lint that"
