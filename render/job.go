package render

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/kustomize"
)

type jobKind int

const (
	fileJob jobKind = iota
	stdinJob
	chartJob
	kustomizeJob
	releaseJob
	// obstacleJob stands for a path that cannot be read. It has its output from the start.
	obstacleJob
)

// A job is one piece of rendering. Each is a target, except that a folder's files make one together.
type job struct {
	kind jobKind
	name string
	// path is a seed's file, chart or kustomization file, and root its repository's.
	path, root string
	input      Input
	// named says that the user named it.
	named bool
	// caveats say why a seed's own templates prove nothing when it is judged alone.
	caveats []string

	// origin is set for a release.
	origin   *origin
	children []*job
	// expanded marks the declarations of its output that have been followed.
	expanded map[int]bool
	// dropped says that a release deploys it; hidden, that one of its own descendants does.
	dropped, hidden bool

	out *output
}

func (j *job) configured() bool { return len(j.input.Values)+len(j.input.Flags) > 0 }

func (j *job) runsKustomize() bool {
	return j.kind == kustomizeJob || slices.ContainsFunc(j.origin.release().Sources, func(s gitops.Source) bool { return s.Kustomize != nil })
}

// An output is what a job made.
type output struct {
	objects   []*model.Object
	count     int
	templates []*model.Template
	upgraded  []model.Upgraded
	resources model.Resources
	// dependent are the objects whose templates can be made only once their peers are known.
	dependent    []*model.Object
	declarations []*model.Object
	unchecked    []model.Unchecked
	doubts       []string

	charts              []*model.Chart
	overlayDir, overlay string
	// deploys holds the paths of the charts, kustomizations and manifests that went into it.
	deploys []string
	covers  []gitops.Cover
	reads   *files.Reads
}

// A builder makes one job's output, for real or for a trial.
type builder struct {
	*run
	*output
	job   *job
	files *files.FS
	trial *model.Trial
}

func (r *run) buildAll(ctx context.Context, jobs []*job) {
	if first := slices.IndexFunc(jobs, (*job).runsKustomize); first >= 0 && slices.ContainsFunc(jobs[first+1:], (*job).runsKustomize) {
		kustomize.LoadSchema()
	}
	parallel.Map(jobs, func(j *job) struct{} {
		if ctx.Err() != nil {
			j.out = &output{reads: &files.Reads{}}
		} else if j.out == nil {
			j.out = r.build(j, r.Files, j.origin.release(), nil)
		}
		return struct{}{}
	})
}

func (r *run) build(j *job, fs *files.FS, release gitops.Release, trial *model.Trial) *output {
	reads := &files.Reads{}
	culprit := j.name
	if j.kind == fileJob {
		culprit = r.Files.Name(j.path)
	}
	out, failure := guarded(r, culprit, func() *output {
		b := &builder{run: r, output: &output{reads: reads}, job: j, files: fs.Recording(reads), trial: trial}
		b.addAll(release)
		return b.output
	})
	if failure != nil {
		return &output{reads: reads, unchecked: failure, deploys: deployedBy(r.Files, release)}
	}
	return out
}

// deployedBy lists the charts and kustomizations that a release names, so that one which failed in it is
// not tried again alone.
func deployedBy(fs *files.FS, release gitops.Release) (paths []string) {
	for _, source := range release.Sources {
		if source.Helm != nil {
			paths = append(paths, source.Helm.Chart.Path)
		} else if source.Kustomize != nil {
			paths = append(paths, kustomize.File(fs, source.Kustomize.Dir))
		}
	}
	return paths
}

func (b *builder) addAll(release gitops.Release) {
	j := b.job
	namespace := cmp.Or(j.input.Namespace, "default")
	switch j.kind {
	case fileJob:
		if isHelmfile(j.path) {
			b.addHelmfile(j.path)
		} else {
			b.addFile(j.path, namespace, !j.named)
		}
	case stdinJob:
		b.addStdin(namespace)
	case chartJob:
		b.addNamedChart(namespace)
	case kustomizeJob:
		b.addOverlay(gitops.Source{Kustomize: &kustomize.Overlay{Dir: filepath.Dir(j.path)}}, namespace)
	case releaseJob:
		b.addRelease(release)
	case obstacleJob:
	}
}

func (b *builder) list(entries ...model.Unchecked) { b.unchecked = append(b.unchecked, entries...) }

func unreadable(fs *files.FS, path string, err error) model.Unchecked {
	entry := model.Broken(model.Unreadable, err)
	entry.Help = "repair the path, or exclude it"
	if errors.Is(err, files.ErrTooLarge) {
		entry.Code = model.LimitExceeded
		entry.Help = "split the file, or exclude it"
	}
	if entry.Pos.File == nil {
		entry.Pos.File = &yamldoc.File{Name: fs.Name(path)}
	}
	return entry
}

func (b *builder) addRelease(release gitops.Release) {
	b.list(release.Unchecked...)
	b.doubts = append(b.doubts, release.Uncertainties...)
	b.covers = append(b.covers, release.Covers...)
	namespace := cmp.Or(release.Namespace, "default")
	for _, source := range release.Sources {
		earlier := len(b.objects)
		switch {
		case source.Helm != nil:
			listed := len(b.unchecked)
			b.addChart(source, release.Declaration)
			excuse(b.unchecked[listed:], release.Uncertainties)
		case source.Kustomize != nil:
			b.addOverlay(source, namespace)
		}
		for _, path := range source.Files {
			b.deploys = append(b.deploys, path)
			b.addFile(path, namespace, true)
		}
		b.supersede(earlier)
	}
}

// excuse keeps a chart's failure from being fatal, since it may want just what cannot be had offline.
func excuse(entries []model.Unchecked, doubts []string) {
	for i := range entries {
		if entry := &entries[i]; entry.Code == model.RenderFailure && len(doubts) > 0 {
			entry.Fatal = false
			entry.Reason = entry.Reason + "; but " + doubts[0]
		}
	}
}

// supersede drops the first objects where a later source has rendered them again.
func (b *builder) supersede(earlier int) {
	if earlier == 0 {
		return
	}
	later := map[objectKey]bool{}
	for _, object := range b.objects[earlier:] {
		later[keyOf(object)] = true
	}
	old := map[*model.Object]bool{}
	for _, object := range b.objects[:earlier] {
		old[object] = later[keyOf(object)]
	}
	isOld := func(object *model.Object) bool { return old[object] }
	b.objects = slices.DeleteFunc(b.objects, isOld)
	b.dependent = slices.DeleteFunc(b.dependent, isOld)
	b.declarations = slices.DeleteFunc(b.declarations, isOld)
	b.templates = slices.DeleteFunc(b.templates, func(t *model.Template) bool { return old[t.Object] })
}

func (b *builder) addOverlay(source gitops.Source, namespace string) {
	builder := kustomize.Builder{Files: b.files, RenderChart: b.renderChart, AsYAML: source.Substitute != nil || b.Plain, Whole: b.Plain}
	built := builder.Build(*source.Kustomize)
	b.overlayDir = source.Kustomize.Dir
	b.overlay = kustomize.File(b.files, source.Kustomize.Dir)
	b.list(built.Unchecked...)
	b.doubts = append(b.doubts, built.Uncertainties...)
	b.deploys = append(b.deploys, built.Used...)
	for _, chart := range built.Charts {
		b.noteChart(chart.Result, inflatedObject(chart, namespace))
	}
	if source.Substitute != nil {
		built.Documents = b.substitute(built.Documents, source.Substitute)
	}
	b.add(b.parse(built.Documents, namespace, b.listBroken))
}

func (b *builder) substitute(documents []yamldoc.Document, rewrite func(yamldoc.Document) (string, error)) []yamldoc.Document {
	var rewritten []yamldoc.Document
	for _, document := range documents {
		text, err := rewrite(document)
		if err != nil {
			b.list(model.Broken(model.RenderFailure, err))
			continue
		}
		rewritten = append(rewritten, yamldoc.Split(&yamldoc.File{Name: document.File.Name, Text: text, Rendered: true})...)
	}
	return rewritten
}

// inflatedObject stands for an entry of helmCharts, which is no object, in what is said of its values.
func inflatedObject(chart kustomize.Inflated, namespace string) *model.Object {
	return &model.Object{
		APIVersion: "kustomize.config.k8s.io/v1beta1", Kind: "HelmChart", Name: chart.Release.Chart.Name,
		Namespace: cmp.Or(chart.Release.Namespace, namespace), Pos: chart.Pos,
	}
}

func (b *builder) renderChart(release helm.Release) helm.Result {
	renderer := helm.Renderer{Files: b.files, Finder: b.finder(b.job.root), RealKeys: b.Plain}
	if b.VersionsFor != nil {
		renderer.KubeVersion, renderer.APIVersions = b.VersionsFor(cmp.Or(b.job.addressee(), b.Cluster))
	} else {
		renderer.KubeVersion, renderer.APIVersions = b.Versions()
	}
	if b.trial != nil {
		renderer.Changes = b.trial.Values
	} else if b.job.kind == chartJob {
		renderer.Wanted = b.wantsChart
	}
	return renderer.Render(release)
}
