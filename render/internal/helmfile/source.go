package helmfile

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/chart"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/kustomize"
	"github.com/schedlint/schedlint/render/internal/overlay"
	"github.com/schedlint/schedlint/render/internal/source"
)

// Tool opens helmfiles. A helmfile declares one source for each of its environments, and each of those declares
// its releases. A trial therefore evaluates only the environment and the values files that it needs.
var Tool = source.Tool{Open: open}

func open(view *files.FS, root discover.Root) source.Source {
	if IsRoot(view, root) {
		return stateSource{root}
	}
	return nil
}

// IsRoot reports whether discovery has found a helmfile.
func IsRoot(view *files.FS, root discover.Root) bool {
	if root.Kind != discover.Manifest || !HasStateExtension(root.Path) {
		return false
	}
	file, err := view.Text(root.Path)
	return err == nil && IsState(file)
}

// A stateSource is a helmfile that the inputs name or hold.
type stateSource struct{ root discover.Root }

func (stateSource) Summary(*files.FS) source.Summary { return source.Summary{} }

func (s stateSource) Build(env source.Env) *source.Output {
	input := s.root.Input
	file, err := env.Files.Text(s.root.Path)
	if err != nil {
		return &source.Output{Unchecked: []model.Unchecked{discover.Unreadable(env.Files, s.root.Path, err)}}
	}
	out := &source.Output{}
	names, complete := New(env.Files, env.Resolver, s.root).Environments()
	for _, name := range []string{input.Environment, input.OnlyEnvironment} {
		if name != "" && !slices.Contains(names, name) && (!complete || name == DefaultEnvironment) {
			names = append(names, name)
		}
	}
	if s.root.Named && input.Environment != "" && !slices.Contains(names, input.Environment) {
		out.List(model.Unchecked{
			Code: model.RenderFailure, Fatal: true, Pos: yamldoc.Pos{File: file},
			Reason: file.Name + " has no environment " + input.Environment,
			Help:   "give the target one of these: " + strings.Join(names, ", "),
		})
	}
	for _, name := range names {
		isOther := func(chosen string) bool { return chosen != "" && chosen != name }
		part := environmentSource{
			root: s.root, name: name, namespace: env.Namespace,
			isLeftOut:  isOther(input.Environment) || isOther(input.OnlyEnvironment),
			isOptional: input.Environment+input.OnlyEnvironment == "" && (len(names) > 1 || !complete),
		}
		object := &model.Object{Kind: "Helmfile", Name: name, Pos: yamldoc.Pos{File: file}}
		release := source.Release{Environment: name, Sources: []source.Source{part}, IsGroup: true}
		declaration := source.Declare(object, release)
		// The nested helmfiles and the charts must be known as deployed before any release is rendered.
		declaration.DeploysFolders = true
		out.Declarations = append(out.Declarations, declaration)
	}
	return out
}

// An environmentSource is a helmfile in one environment.
type environmentSource struct {
	root discover.Root
	name string
	// namespace is for the releases that name none.
	namespace string
	// isLeftOut says that the user chose another environment. It is evaluated all the same, so that the charts
	// which only it deploys are not rendered with their defaults.
	isLeftOut bool
	// isOptional says that it is one of several and that the user chose none. Its values may be kept elsewhere.
	isOptional bool
}

func (s environmentSource) Summary(*files.FS) source.Summary {
	return source.Summary{Identity: []string{s.root.Path}}
}

func (s environmentSource) Build(env source.Env) *source.Output {
	evaluation := New(env.Files, env.Resolver, s.root).Evaluate(s.name)
	out := &source.Output{Deploys: evaluation.States}
	for _, path := range evaluation.Charts {
		out.Deploys = append(out.Deploys, rootsAt(env.Files, path)...)
	}
	for _, path := range evaluation.MentionedCharts {
		reason := env.Target + " may deploy it with values of its own"
		out.UncertainFolders = append(out.UncertainFolders, source.UncertainFolder{Dir: path, Reason: reason})
	}
	if s.isLeftOut {
		return out
	}
	for _, entry := range evaluation.Unchecked {
		if s.isOptional && entry.Fatal && entry.Code == model.MissingValues {
			entry.Fatal = false
			entry.Help = "add the file, or choose the environments to check with `environment` on the target"
		}
		out.List(inEnvironment(entry, s.name))
	}
	var releases []source.Release
	for _, release := range evaluation.Releases {
		releases = append(releases, s.sourceOf(release))
	}
	out.Declarations = []*source.Declaration{source.Declare(env.Release.Declaration, releases...)}
	return out
}

func (s environmentSource) sourceOf(release *Release) source.Release {
	placed := *release
	if placed.Namespace == "" {
		placed.Namespace = s.namespace
	}
	return source.Release{
		Declaration: &model.Object{Kind: "Release", Name: release.Name, Namespace: placed.Namespace, Pos: release.Pos},
		Namespace:   placed.Namespace,
		Environment: s.name,
		Sources:     []source.Source{releaseSource{&placed}},
		ValuesPaths: release.valuesPaths,
	}
}

// inEnvironment adds the environment to an entry, since the others may give one that is otherwise the same.
func inEnvironment(entry model.Unchecked, name string) model.Unchecked {
	if name != DefaultEnvironment {
		entry.Reason += " (environment " + name + ")"
	}
	return entry
}

// rootsAt lists the paths under which discovery may know a chart, a kustomization or a folder of manifests.
func rootsAt(view *files.FS, path string) []string {
	if discover.ChartAt(view, path) == path {
		return []string{path}
	}
	if file := kustomize.File(view, path); file != "" {
		return []string{file}
	}
	paths, _ := manifestsBelow(view, path) // The release reports a folder that cannot be read.
	return paths
}

// A releaseSource renders one release.
type releaseSource struct{ release *Release }

func (s releaseSource) Summary(*files.FS) source.Summary {
	return source.Summary{Identity: []string{s.release.Namespace, s.release.identity.KubeContext}}
}

func (s releaseSource) Build(env source.Env) *source.Output {
	deployment := s.release.Read(env.Files)
	out := &source.Output{}
	switch {
	case deployment.Chart != nil:
		out = chart.Source{Release: *deployment.Chart, PostRenderers: deployment.PostRenderers}.Build(env)
		for i, rendered := range out.Charts {
			marked := *rendered
			marked.SharedValues = deployment.SharedValues
			out.Charts[i] = &marked
		}
	case deployment.Overlay != nil:
		out = overlay.Source{Overlay: *deployment.Overlay, PostRenderers: deployment.PostRenderers}.Build(env)
	default:
		documents, err := chart.PostRender(env, deployment.Manifests, deployment.PostRenderers)
		if err != nil {
			out.List(model.Broken(model.RenderFailure, err))
		}
		out.Add(env.Parser.Parse(documents, env.Namespace))
	}
	deployment.makeFailuresNonFatal(out.Unchecked)
	out.List(deployment.Unchecked...)
	out.Uncertainties = append(out.Uncertainties, deployment.Uncertainties...)
	for i, entry := range out.Unchecked {
		if entry.Guess {
			continue // It is listed once, for all the releases of that chart.
		}
		entry.Reason = "release " + s.release.Name + ": " + entry.Reason
		out.Unchecked[i] = inEnvironment(entry, s.release.state.environment.name)
	}
	return out
}
