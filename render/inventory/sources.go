package inventory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
)

// stdinPath names standard input.
const stdinPath = "-"

// Sources are the parsed files and root modules of one inventory.
type Sources struct {
	names     []string
	documents []document
	notes     notes
	// view is nil if the sources were given as texts.
	view *files.FS
}

// Read reads files, Terraform source, charts and kustomizations. The request gives the view of the files, standard
// input, and the settings for rendering.
func Read(request render.Request, named []model.NodeSource) (*Sources, error) {
	view := request.Files
	modules, others, err := splitTerraformSources(view, named)
	if err != nil {
		return nil, err
	}
	sources := &Sources{view: view}
	for _, source := range others {
		if err := sources.add(request, source); err != nil {
			return nil, err
		}
	}
	for _, module := range modules {
		root, err := readTerraformSource(view, module.Root, module.cluster)
		if err != nil {
			return nil, err
		}
		sources.names = append(sources.names, root.name)
		sources.documents = append(sources.documents, root.document())
	}
	return sources, nil
}

func (s *Sources) add(request render.Request, source model.NodeSource) error {
	if len(source.Values) > 0 && !render.IsChart(s.view, source.Path) {
		return source.Pos.Errorf("values apply to a chart, and %s is not one", s.view.Name(source.Path))
	}
	if buildFile(s.view, source.Path) != "" {
		return s.addRendered(request, source)
	}
	file, err := readFile(s.view, request.Stdin, source.Path)
	if err != nil {
		return err
	}
	return s.addFile(file, source.Cluster)
}

func readFile(view *files.FS, stdin func() (*yamldoc.File, error), path string) (*yamldoc.File, error) {
	if path == stdinPath {
		return stdin()
	}
	if view.IsDir(path) {
		return nil, fmt.Errorf("the inventory %s is a folder with no .tf file, chart or kustomization: "+
			"name each of its files", view.Name(path))
	}
	file, err := view.Text(path)
	return file, unreadableError(view, path, err)
}

func unreadableError(view *files.FS, path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the inventory %s does not exist", view.Name(path))
	case err != nil:
		return fmt.Errorf("the inventory %w", err)
	}
	return nil
}

func parseFiles(texts []*yamldoc.File) (*Sources, error) {
	sources := &Sources{}
	for _, file := range texts {
		if err := sources.addFile(file, ""); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func (s *Sources) addFile(file *yamldoc.File, cluster string) error {
	documents, err := parseFile(file, cluster)
	s.names = append(s.names, file.Name)
	s.documents = append(s.documents, documents...)
	return err
}

// AllowNamed lets the view read the sources that the user named on the command line, wherever they lie. A folder
// of another repository opens that repository, for its modules and templates. A folder in this one opens nothing,
// since it may be a link that a pull request planted.
func AllowNamed(view *files.FS, paths []string) {
	for _, path := range paths {
		info, err := os.Stat(view.Abs(path))
		switch {
		case err != nil || !info.IsDir():
			view.Allow(path)
		case !files.Within(view.Root(), view.Abs(path)):
			view.Allow(view.RootOf(path))
		}
	}
}
