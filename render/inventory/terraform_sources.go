package inventory

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/terraform"
)

// A namedModule is a root module as the user names it.
type namedModule struct {
	terraform.Root
	cluster string
}

// splitTerraformSources returns the root modules among the sources, and the rest. A .tf file stands for its
// folder. A variable file belongs to the module named before it, or to the first one.
func splitTerraformSources(view *files.FS, sources []model.NodeSource) ([]*namedModule, []model.NodeSource, error) {
	var modules []*namedModule
	var others []model.NodeSource
	var waiting []string
	for _, source := range sources {
		source.VarFiles = locateVarFiles(view, source)
		isFile := terraform.IsSourceFile(source.Path) && !view.IsDir(source.Path)
		switch {
		case terraform.IsVariableFile(source.Path) && hasTerraformInputs(source):
			return nil, nil, source.Pos.Errorf("path must name the module's folder; put the variable file in varFiles")
		case terraform.IsVariableFile(source.Path):
			waiting = append(waiting, source.Path)
		case isFile:
			if _, err := view.Text(source.Path); err != nil {
				return nil, nil, unreadableError(view, source.Path, err)
			}
			modules = addModule(modules, source, filepath.Dir(view.Abs(source.Path)), filepath.Base(source.Path))
		case terraform.HasSource(view, source.Path):
			modules = addModule(modules, source, view.Abs(source.Path))
		case hasTerraformInputs(source) && isReadable(view, source.Path):
			return nil, nil, source.Pos.Errorf(
				"varFiles, vars and workspace apply to Terraform source, and %s has no .tf file", view.Name(source.Path))
		default:
			others = append(others, source)
		}
		if len(modules) > 0 {
			last := modules[len(modules)-1]
			last.VarFiles = slices.Concat(last.VarFiles, waiting)
			waiting = nil
		}
	}
	if len(waiting) == 0 {
		return modules, others, nil
	}
	dir := filepath.Dir(view.Abs(waiting[0]))
	if !terraform.HasSource(view, dir) {
		return nil, nil, fmt.Errorf("%s is a variable file: name the folder of its root module too", view.Name(waiting[0]))
	}
	return []*namedModule{{Root: terraform.Root{Dir: dir, VarFiles: waiting}}}, others, nil
}

// locateVarFiles looks in the module's folder, as Terraform would, for a variable file that is not beside the
// configuration.
func locateVarFiles(view *files.FS, source model.NodeSource) []string {
	located := slices.Clone(source.VarFiles)
	for i, file := range located {
		if source.Pos.File == nil || view.Exists(file) {
			continue
		}
		written, _ := filepath.Rel(filepath.Dir(view.Abs(source.Pos.File.Name)), file) // Both are absolute.
		if inModule := filepath.Join(source.Path, written); isReadable(view, inModule) {
			located[i] = inModule
		}
	}
	return located
}

func isReadable(view *files.FS, path string) bool {
	_, err := view.Stat(path)
	return err == nil
}

// WithInputsOf makes sources of paths that hold another version of the current sources. If one of those is
// Terraform source with inputs, the other version gets them too, so that the two differ only by their files.
// A variable file is taken from the same place beside the other folder, if it is there.
func WithInputsOf(view *files.FS, paths []string, current []model.NodeSource) []model.NodeSource {
	sources := model.NodeSources(paths...)
	modules, _, _ := splitTerraformSources(view, current) // The current sources have been read.
	if len(modules) != 1 {
		return sources
	}
	module := modules[0]
	for i, path := range paths {
		if !terraform.HasSource(view, path) {
			continue
		}
		sources[i] = model.NodeSource{Path: path, Vars: module.Vars, Workspace: module.Workspace, Cluster: module.cluster}
		if slices.ContainsFunc(paths, terraform.IsVariableFile) {
			continue
		}
		for _, file := range module.VarFiles {
			relative, _ := filepath.Rel(module.Dir, view.Abs(file)) // Both are absolute.
			if other := filepath.Join(view.Abs(path), relative); isReadable(view, other) {
				file = other
			}
			sources[i].VarFiles = append(sources[i].VarFiles, file)
		}
	}
	return sources
}

func hasTerraformInputs(source model.NodeSource) bool {
	return len(source.VarFiles) > 0 || source.Vars != nil || source.Workspace != ""
}

// addModule joins the sources that name one folder, or files in it, and give no inputs of their own.
func addModule(modules []*namedModule, source model.NodeSource, dir string, fileNames ...string) []*namedModule {
	i := slices.IndexFunc(modules, func(m *namedModule) bool { return m.Dir == dir })
	if i >= 0 && !hasTerraformInputs(source) && source.Cluster == "" {
		modules[i].Files = append(modules[i].Files, fileNames...)
		return modules
	}
	root := terraform.Root{
		Dir: dir, Files: fileNames, VarFiles: source.VarFiles, Vars: source.Vars, Workspace: source.Workspace,
	}
	return append(modules, &namedModule{root, source.Cluster})
}

// A TerraformModule is a root module that declares clusters or pools.
type TerraformModule struct {
	Dir string
	// Clusters are the values for `cluster`, if the module has several.
	Clusters []string
}

// FindTerraformModules returns the root modules among the folders that declare clusters or pools, evaluated with
// no more than their own variable files. A module that cannot be evaluated is left out.
func FindTerraformModules(view *files.FS, dirs []string) []TerraformModule {
	var found []TerraformModule
	for _, dir := range terraform.RootModules(view, dirs) {
		resources, err := terraform.Evaluate(view, terraform.Root{Dir: dir}, isReadType)
		root := &terraformRoot{resources: resources}
		root.findManifests()
		hasNodePool := slices.ContainsFunc(root.manifests, terraformManifest.isNodePool)
		if err != nil || len(root.ofType(slices.Concat(clusterTypes, poolTypes)...)) == 0 && !hasNodePool {
			continue
		}
		module := TerraformModule{Dir: dir}
		if clusters := root.clusters(); len(clusters) > 1 {
			for _, cluster := range clusters {
				module.Clusters = append(module.Clusters, cluster.String())
			}
		}
		found = append(found, module)
	}
	return found
}

// ReadsChange reports whether a change to the file at an absolute path can change an inventory that made these
// reads. The file need not have been read: it may be deleted, or be a variable file beside the source.
func ReadsChange(view *files.FS, reads *files.Reads, path string) bool {
	isTerraform := terraform.IsSourceFile(path) || terraform.IsVariableFile(path)
	return reads.HasFile(path) || reads.HasListed(filepath.Dir(path)) && (isTerraform || !view.Exists(path))
}
