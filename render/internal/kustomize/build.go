package kustomize

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
	"github.com/schedlint/schedlint/render/internal/part"
)

// A Builder builds kustomizations. A build depends only on these fields and on the overlay.
type Builder struct {
	Files       *files.FS
	Resolver    Resolver
	RenderChart func(helm.Release) helm.Result
	// AsYAML gives each object as kustomize build prints it, not as JSON, which is quicker.
	AsYAML bool
	// KeepCRDSchemas builds the schemas of CustomResourceDefinitions, which are slow and place no pod.
	KeepCRDSchemas bool
	// Only, if set, is the part to build.
	Only *part.Part
}

// A Result is what became of a kustomization.
type Result struct {
	// Documents hold one object each.
	Documents []yamldoc.Document
	Unchecked []model.Unchecked
	// Uncertainties say why the objects may differ from what kustomize would build.
	Uncertainties []string
	// ObjectUncertainties counts the uncertainties that reach only some objects. UncertaintiesOf reads them.
	ObjectUncertainties int
	// Absent are the objects of the parts that were left out, for which there are local patches.
	Absent []AbsentObject
	// Used are the files that went into the build.
	Used   []string
	Charts []Inflated
}

// An Inflated is an entry of helmCharts.
type Inflated struct {
	helm.Result
	Release helm.Release
	Pos     yamldoc.Pos
}

// Build builds an overlay without its remote parts. If that fails, it gives what its bases build.
func (b *Builder) Build(overlay Overlay) Result { return b.build(overlay, map[string]bool{}) }

func (b *Builder) build(overlay Overlay, tried map[string]bool) Result {
	tried[overlay.Dir] = true
	p, err := b.attempt(overlay, false)
	if err == nil {
		return p.result
	}
	entry := p.describe(overlay, err)
	if p.firstLeftOut != nil && len(p.faults) == 0 {
		entry.Code = model.RemoteResource
		entry.Fatal = false
		entry.Help = p.firstLeftOut.Help
		entry.Reason = "it does not build without the parts that were left out: " + entry.Reason
		if relaxed, err := b.attempt(overlay, true); err == nil {
			relaxed.result.Unchecked = append(relaxed.result.Unchecked, entry)
			return relaxed.result
		}
	}
	result := p.result
	result.Unchecked = append(result.Unchecked, entry)
	result.Uncertainties = []string{
		b.Files.Name(overlay.Dir) + " does not build, so its bases are checked without its changes",
	}
	b.addBases(overlay, &result, tried)
	return result
}

func (b *Builder) addBases(overlay Overlay, result *Result, tried map[string]bool) {
	paths := slices.Clone(overlay.Generated)
	tree := readTree(b.Files, File(b.Files, overlay.Dir))
	for _, entry := range slices.Concat(tree.Get("resources").Strings(), tree.Get("bases").Strings()) {
		path := join(overlay.Dir, entry)
		if isRemote(entry) && !b.Files.Exists(path) {
			path, _ = b.Resolver.Resource(entry)
		}
		if path != "" && !leavesFetchedCopy(b.Files, overlay.Dir, entry) {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if resolved, err := b.Files.Resolve(path); err != nil || tried[resolved] {
			continue
		} else if b.Files.IsDir(resolved) {
			base := b.build(Overlay{Dir: resolved, Layout: overlay.Layout, Charts: overlay.Charts}, tried)
			result.Documents = append(result.Documents, base.Documents...)
			result.Used = append(result.Used, base.Used...)
		} else if file, err := b.Files.Text(resolved); err == nil {
			result.Documents = append(result.Documents, slices.DeleteFunc(yamldoc.Split(file), isBroken)...)
			result.Used = append(result.Used, path)
		}
	}
}

func isBroken(document yamldoc.Document) bool {
	if document.IsCRD() {
		return false
	}
	_, err := document.Parse()
	return err != nil
}

func (b *Builder) newPlan() *plan {
	return &plan{
		Builder: b, files: b.Files, dropSchemas: !b.KeepCRDSchemas,
		layers: map[string]*layer{}, served: map[string]string{}, resources: map[string]bool{},
	}
}

func (b *Builder) attempt(overlay Overlay, lenient bool) (*plan, error) {
	p := b.newPlan()
	p.lenient = lenient
	err := p.screenTop(overlay)
	if err != nil {
		p.faults = append(p.faults, err)
		return p, err
	}
	p.result.Documents, err = p.run(overlay.Dir)
	if err != nil {
		p.findSyntaxFault()
		return p, err
	}
	p.result.Absent = p.absentObjects(overlay.Dir)
	return p, nil
}

// PostRender applies a kustomization that has no resources of its own to rendered objects.
func (b *Builder) PostRender(
	documents []yamldoc.Document, changes types.Kustomization, name string,
) ([]yamldoc.Document, error) {
	p := b.newPlan()
	l := &layer{plan: p, Kustomization: changes, dir: b.Files.Dir()}
	l.Patches = slices.DeleteFunc(slices.Clone(l.Patches), func(patch types.Patch) bool { return patch.Path != "" })
	l.Resources = []string{l.serve(joinDocuments(documents))}
	l.finish()
	built, err := p.run(l.dir)
	if err != nil {
		return nil, errors.New(p.cause(err))
	}
	for _, document := range built {
		document.File.Name = name
	}
	return built, nil
}

// run builds a screened folder.
func (p *plan) run(dir string) ([]yamldoc.Document, error) {
	var built resmap.ResMap
	var err error
	build := func() {
		options := krusty.MakeDefaultOptions()
		// Flux has no restrictor and Argo CD's can be lifted; the view keeps the build in the repository.
		options.LoadRestrictions = types.LoadRestrictionsNone
		built, err = krusty.MakeKustomizer(options).Run(view{filesys.MakeFsInMemory(), p}, dir)
	}
	withSchema(p.ownSchema, build)
	// A patch may need a schema that was dropped.
	if err != nil && p.droppedSchemas && len(p.faults) == 0 && !lacksPatchTarget(err) {
		p.dropSchemas = false
		withSchema(p.ownSchema, build)
	}
	if err != nil {
		return nil, err
	}
	return p.documents(built, dir)
}

func lacksPatchTarget(err error) bool {
	return strings.Contains(err.Error(), "failed to find unique target for patch")
}

func (p *plan) documents(built resmap.ResMap, dir string) ([]yamldoc.Document, error) {
	name := p.files.Name(dir)
	if path := File(p.files, dir); path != "" {
		name = p.files.Name(path)
	}
	type printed struct {
		text []byte
		err  error
	}
	var documents []yamldoc.Document
	objects := built.Resources()
	for i, result := range parallel.Map(objects, func(object *resource.Resource) (result printed) {
		result.text, result.err = p.print(object)
		return result
	}) {
		if result.err != nil {
			return nil, fmt.Errorf("%s %s: %w", objects[i].GetKind(), objects[i].GetName(), result.err)
		}
		documents = append(documents, yamldoc.Split(&yamldoc.File{Name: name, Text: string(result.text), Rendered: true})...)
	}
	return documents, nil
}

func (p *plan) print(object *resource.Resource) ([]byte, error) {
	switch {
	case object.GetKind() == "CustomResourceDefinition" && !p.KeepCRDSchemas:
		return fmt.Appendf(nil, "apiVersion: %s\nkind: %s\n", object.GetApiVersion(), object.GetKind()), nil
	case p.AsYAML:
		return object.AsYAML()
	}
	return object.MarshalJSON()
}

// findSyntaxFault looks for a resource that does not parse, whose line Kustomize does not give.
func (p *plan) findSyntaxFault() {
	for _, path := range p.result.Used {
		if file, err := p.files.Text(path); err == nil && p.resources[path] {
			for _, document := range yamldoc.Split(file) {
				if isBroken(document) {
					_, err := document.Parse()
					p.faults = append(p.faults, err)
					return
				}
			}
		}
	}
}

func (p *plan) describe(overlay Overlay, err error) model.Unchecked {
	if len(p.faults) > 0 {
		err = p.faults[0]
	} else {
		err = errors.New(p.cause(err))
	}
	entry := model.Broken(model.RenderFailure, err)
	entry.Help = "correct it until `kustomize build` succeeds, or exclude the folder"
	if file, err := p.files.Text(File(p.files, overlay.Dir)); entry.Pos.File == nil && err == nil {
		entry.Pos.File = file
	}
	return entry
}

var (
	// wrapping is what each enclosing kustomization adds to an error.
	wrapping = regexp.MustCompile(
		`(?s)^.*(?:recursed (?:accumulation of|merging from) path '[^']*': |accumulating (?:resources|components): )`)
	// quotedConfig is a plugin's whole configuration, which for a generator holds a Secret's literals.
	quotedConfig = regexp.MustCompile("(?s) with config: `.*`")
	// quotedText is a patch or a literal that an error goes on to repeat.
	quotedText = regexp.MustCompile(
		`(?s)(literal source|unable to parse SM or JSON patch|illegally qualifies as both|\[patch:).*`)
	// goResourceID is an object's identity in Go's syntax, and goPointer a struct that is printed by its addresses.
	goResourceID = regexp.MustCompile(
		`(?:id )?resid\.ResId\{Gvk:resid\.Gvk\{[^}]*Kind:"([^"]*)"[^}]*\}, Name:"([^"]*)", Namespace:"[^"]*"\}`)
	goPointer = regexp.MustCompile(` ?(?:&\{[^{}]*0x[0-9a-f]+[^{}]*\}|\(\*[\w.]+\)\(0x[0-9a-f]+\)|\b0x[0-9a-f]{8,}\b)`)
)

func (p *plan) cause(err error) string {
	text := wrapping.ReplaceAllString(err.Error(), "")
	text = quotedText.ReplaceAllString(quotedConfig.ReplaceAllString(text, ""), "$1 ...")
	text = goPointer.ReplaceAllString(goResourceID.ReplaceAllString(text, "$1 $2"), "")
	if fetched := p.files.FetchedPath(""); fetched != "" {
		text = strings.ReplaceAll(text, fetched, strings.TrimSuffix(p.files.Name(fetched), "/."))
	}
	return model.Shorten(strings.ReplaceAll(text, p.files.Dir()+string(filepath.Separator), ""))
}
