package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// A Declaration is something in a build's output that deploys further sources, such as an Argo CD Application.
type Declaration struct {
	Object *model.Object
	// Releases says what it deploys. The result depends only on the object and on env. A faulty declaration
	// gives a release with an unchecked entry.
	Releases func(env DeclarationEnv) []Release
	// DeploysFolders says that it can deploy the objects which other declarations refer to. It is then
	// followed before those that deploy only a chart.
	DeploysFolders bool
	// KustomizationPath leads to the part of the object that accepts Kustomize patches, or is nil.
	KustomizationPath yamldoc.Path
}

// Declare makes the declaration of a source whose releases are known once it is built, as a helmfile's are.
// The object stands for the file: it needs a kind, a name and a position.
func Declare(object *model.Object, releases ...Release) *Declaration {
	for i := range releases {
		releases[i].Declaration = cmp.Or(releases[i].Declaration, object)
	}
	return &Declaration{Object: object, Releases: func(DeclarationEnv) []Release { return releases }}
}

// A DeclarationEnv is what a declaration can refer to.
type DeclarationEnv struct {
	Files    *files.FS
	Resolver *resolve.Resolver
	// Lookup finds an object that is deployed beside the declaration, or returns nil.
	Lookup func(key ObjectKey) *model.Object
	// Clusters are those that the configuration names, and Cluster is the name of the one being checked.
	Clusters []model.Cluster
	Cluster  string
	// Skips, if set, reports whether the caller will not use the release with an index. It may then be left empty.
	Skips func(index int) bool
}

// A Release is one thing that a declaration deploys. It is a Source, and becomes a target of its own.
type Release struct {
	// Declaration is the object that it was read from.
	Declaration *model.Object
	// Name tells it from the other releases of the same object, such as an ApplicationSet's.
	Name string
	// Namespace is for the objects that name none.
	Namespace string
	// Cluster is the configured cluster that it is addressed to. With "", it goes where its declaration does.
	Cluster string
	// Destination is that of an Argo CD Application, with what a generator fills in. It is nil for other tools.
	Destination *yamldoc.Node
	// Environment is the helmfile environment that it belongs to, or "".
	Environment string
	// MadeFor are the folders whose presence made a generator ask for the release. It may read nothing in them.
	MadeFor []string
	// IsGroup says that it only declares other releases. It becomes a target only if it lists something.
	IsGroup bool
	// ValuesPaths, if set, answers before the tools' ValuesPaths. It reports false for a document that it leaves to them.
	ValuesPaths func(document *yamldoc.Node) ([]yamldoc.Path, bool)
	// Sources are built in order and checked together. Of two objects with one identity, the later counts.
	Sources []Source
	// IsSkipped, if set, recognises the objects that the tool does not apply.
	IsSkipped func(object *model.Object) bool
	// Installer is set if the tool runs hooks in a way of its own.
	Installer model.Installer
	// Unchecked lists the parts that cannot be had offline.
	Unchecked []model.Unchecked
	// Uncertainties each say, as a clause, why the pods may differ from what Sources render.
	Uncertainties []string
	// UncertainFolders are the folders that it may deploy in a way that Sources do not show.
	UncertainFolders []UncertainFolder
	// MissingObjects counts the objects that it needs and Lookup did not find. Another release may yet render them.
	MissingObjects int
}

// Build builds the release's sources as one.
func (r *Release) Build(env Env) *Output {
	env.Release = r
	env.Parser.IsSkipped = r.IsSkipped
	env.Parser.Installation.Installer = r.Installer
	// Several releases may be declared in one file, and each is installed by itself.
	env.Parser.Installation.Name += fmt.Sprintf(" %q %q %v", r.Name, r.Environment, KeyOf(r.Declaration))
	env.Namespace = cmp.Or(r.Namespace, "default")
	out := &Output{
		Unchecked:        slices.Clone(r.Unchecked),
		Uncertainties:    slices.Clone(r.Uncertainties),
		UncertainFolders: slices.Clone(r.UncertainFolders),
	}
	for _, part := range r.Sources {
		built := part.Build(env)
		out.removeObjects(built.Objects)
		out.Append(built)
	}
	return out
}

// Summary joins the summaries of the release's sources.
func (r *Release) Summary(view *files.FS) Summary {
	all := Summary{Identity: []string{r.Name, r.Environment}}
	for _, part := range r.Sources {
		summary := part.Summary(view)
		all.Identity = append(all.Identity, summary.Identity...)
		all.Deploys = append(all.Deploys, summary.Deploys...)
		all.UsesKustomize = all.UsesKustomize || summary.UsesKustomize
	}
	return all
}
