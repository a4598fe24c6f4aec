package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A plan is a tree of kustomizations made safe to build. Kustomize fetches URLs and runs git by
// itself, bypassing any file system that it is given, so it must never see such a reference. To screen a
// kustomization is to replace those references with the paths of their copies, or else to take them out and
// list them as unchecked.
type plan struct {
	*Builder
	files *files.FS
	// layers are the screened kustomizations, by the path at which Kustomize looks for each.
	layers map[string]*layer
	// served are the files that exist only for the build.
	served map[string]string
	// resources are the files that are listed as resources.
	resources map[string]bool
	// open are the folders being screened, outermost first.
	open []string
	// layout and charts are those of the overlay that is built.
	layout Layout
	charts ChartSettings
	// lenient leaves out the patches and replacements that fail if their target is missing.
	lenient bool
	// dropSchemas empties the schemas of CustomResourceDefinitions, and droppedSchemas says that there were some.
	dropSchemas, droppedSchemas bool

	result Result
	// firstLeftOut is the first part that makes objects and was left out, or nil.
	firstLeftOut *model.Unchecked
	// ownSchema says that the build changes Kustomize's global OpenAPI schema.
	ownSchema bool
	// faults are what is broken or missing on disk.
	faults []error
}

// A layer is one kustomization being screened.
type layer struct {
	*plan
	types.Kustomization
	dir string
	// tree is the file as written, for positions; it is nil for a generated kustomization.
	tree *yamldoc.Node
	// namespace is the nearest one that this or an enclosing kustomization sets.
	namespace string
	// isIncomplete says that it, or a kustomization below it, has left something out.
	isIncomplete bool
	// writtenPatches are its patches of every form, if they may be meant for an object that was left out.
	writtenPatches []types.Patch
	// uncertainties are the patches that put a clause on its uncertain objects.
	uncertainties []types.Patch
}

func (p *plan) read(path string) (*yamldoc.File, error) {
	p.result.Used = append(p.result.Used, path)
	if resolved, err := p.files.Resolve(path); err == nil {
		path = resolved
	}
	return p.files.Text(path)
}

// screenTop prepares the overlay that is built.
func (p *plan) screenTop(overlay Overlay) error {
	p.layout = overlay.Layout
	p.charts = overlay.Charts
	return p.screen(overlay, "")
}

// screen prepares a folder's kustomization and all below it.
func (p *plan) screen(overlay Overlay, namespace string) error {
	dir, err := p.files.Resolve(overlay.Dir)
	if err != nil {
		return err
	}
	if first := slices.Index(p.open, dir); first >= 0 {
		var names []string
		for _, member := range append(p.open[first:], dir) {
			names = append(names, p.files.Name(member))
		}
		return fmt.Errorf("these kustomizations form a cycle: %s", strings.Join(names, " -> "))
	}
	if p.layers[filepath.Join(dir, FileNames[0])] != nil {
		return nil
	}
	p.open = append(p.open, dir)
	defer func() { p.open = p.open[:len(p.open)-1] }()

	l, err := p.load(dir, overlay)
	if err != nil {
		return err
	}
	l.namespace = cmp.Or(l.Namespace, namespace)
	if err := l.screenFields(); err != nil {
		return err
	}
	l.finish()
	return nil
}

// finish makes the screened kustomization visible to the build.
func (l *layer) finish() {
	// Kustomize refuses an empty kustomization, which this may have become.
	l.MetaData = &types.ObjectMeta{Name: "screened"}
	l.Patches = slices.Concat(l.Patches, l.uncertainties)
	l.layers[filepath.Join(l.dir, FileNames[0])] = l
}

func (p *plan) load(dir string, overlay Overlay) (*layer, error) {
	l := &layer{plan: p, dir: dir}
	if path := File(p.files, dir); path != "" && overlay.Generated == nil {
		file, err := p.read(path)
		if err != nil {
			return nil, err
		}
		roots, err := yamldoc.ParseAll(file)
		if err != nil {
			return nil, err
		}
		l.tree = &yamldoc.Node{Pos: yamldoc.Pos{File: file}}
		if len(roots) > 0 {
			l.tree = roots[0]
			if err := checkInline(l.tree); err != nil {
				return nil, err
			}
			if err := l.Unmarshal([]byte(yamldoc.Split(file)[0].Text)); err != nil {
				return nil, l.pos(quotedWord(err.Error())).Errorf("%s", model.Shorten(err.Error()))
			}
		}
	} else if overlay.Generated == nil && overlay.Edits == nil {
		return nil, fmt.Errorf("%s has no kustomization.yaml", p.files.Name(dir))
	}
	for _, path := range overlay.Generated {
		relative, err := filepath.Rel(overlay.Dir, path)
		if err != nil {
			return nil, err
		}
		l.Resources = append(l.Resources, "./"+filepath.ToSlash(relative))
	}
	l.FixKustomization()
	if overlay.Edits != nil {
		overlay.applyEdits(&l.Kustomization)
	}
	return l, nil
}

func quotedWord(message string) string {
	_, rest, _ := strings.Cut(message, `"`)
	word, _, _ := strings.Cut(rest, `"`)
	return word
}

// pos finds the key or value with this text in the kustomization, or gives the file alone.
func (l *layer) pos(text string) yamldoc.Pos {
	found := yamldoc.Pos{File: l.tree.Position().File}
	l.tree.Walk(func(_ yamldoc.Path, key, value *yamldoc.Node) bool {
		for _, n := range []*yamldoc.Node{key, value} {
			if found.Line == 0 && text != "" && n.Str() == text {
				found = n.Pos
			}
		}
		return found.Line == 0
	})
	return found
}

func (l *layer) screenFields() (err error) {
	if l.Only != nil {
		l.keepPart()
	}
	l.Resources, err = l.screenEntries(l.Resources, "resource")
	if err != nil {
		return err
	}
	l.Components, err = l.screenEntries(l.Components, "component")
	if err != nil {
		return err
	}
	l.screenFiles()
	for _, plugins := range []*[]string{&l.Generators, &l.Transformers, &l.Validators} {
		*plugins, err = l.screenPlugins(*plugins, plugins == &l.Transformers)
		if err != nil {
			return err
		}
	}
	l.inflateCharts()
	if l.isIncomplete || l.Kind == types.ComponentKind {
		l.writtenPatches = l.allPatches()
		if l.lenient {
			l.relax()
		}
	}
	return nil
}

// screenEntries keeps those of a list of files and folders that are on disk, and screens the folders.
func (l *layer) screenEntries(entries []string, what string) ([]string, error) {
	var kept []string
	for _, entry := range entries {
		local := entry
		onDisk := true
		switch {
		case isRemote(entry) && (strings.Contains(entry, ":") || !l.files.Exists(join(l.dir, entry))):
			local, onDisk = l.localResource(what, entry, what != "resource")
		case isRemote(entry):
			local = "./" + entry
		case leavesFetchedCopy(l.files, l.dir, entry):
			return nil, l.pos(entry).Errorf("%s leads out of the repository that names it", entry)
		default:
			onDisk = l.relocate(&local, what != "resource")
		}
		if !onDisk {
			continue
		}
		if err := l.enter(join(l.dir, local)); err != nil {
			if _, positioned := errors.AsType[*yamldoc.Error](err); !positioned {
				err = l.pos(entry).Errorf("%v", err)
			}
			return nil, err
		}
		kept = append(kept, local)
	}
	return kept, nil
}

func (l *layer) enter(path string) error {
	if l.files.IsDir(path) {
		if err := l.screen(Overlay{Dir: path}, l.namespace); err != nil {
			return err
		}
		l.isIncomplete = l.isIncomplete || l.layerAt(path).isIncomplete
		return nil
	}
	l.resources[path] = true
	_, err := l.read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist", l.files.Name(path))
	}
	return err
}

func (l *layer) generatorArgs() []*types.GeneratorArgs {
	var all []*types.GeneratorArgs
	for i := range l.ConfigMapGenerator {
		all = append(all, &l.ConfigMapGenerator[i].GeneratorArgs)
	}
	for i := range l.SecretGenerator {
		all = append(all, &l.SecretGenerator[i].GeneratorArgs)
	}
	return all
}

// leaveOut lists a part that is not built. One that changes pods can change only those of this layer.
func (l *layer) leaveOut(entry model.Unchecked, changesPods bool) {
	l.isIncomplete = true
	l.firstLeftOut = cmp.Or(l.firstLeftOut, &entry)
	l.result.Unchecked = append(l.result.Unchecked, entry)
	if changesPods {
		l.addUncertainty(nil, entry.Reason+", and may change the pod")
	}
}

// serve adds a file that exists only for the build, and returns its name in the folder.
func (l *layer) serve(text string) string {
	name := fmt.Sprintf(".schedlint-%d.yaml", len(l.served))
	l.served[filepath.Join(l.dir, name)] = text
	return name
}
