package inventory

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An input holds the parsed files of one inventory. Importers search it for the objects that a definition
// refers to, such as the node class of a NodePool. It does not change after parsing.
type input struct {
	documents []document
	objects   []*model.Object
	// view is nil if the inventory was given as texts.
	view *files.FS
}

// A document is a parsed YAML document and the Kubernetes objects that it holds, if any. For Terraform's source
// and output, it is a root module and the objects that it applies.
type document struct {
	root      *yamldoc.Node
	terraform *terraformRoot
	objects   []*model.Object
	// isRendered says that a chart or a kustomization made the objects. It then has no root.
	isRendered bool
}

func newInput(documents []document, view *files.FS) *input {
	in := &input{documents: documents, view: view}
	for _, d := range documents {
		in.objects = append(in.objects, d.objects...)
	}
	return in
}

// parseFile refuses repeated keys, even in Kubernetes objects. Otherwise, if two dumps were joined without "---",
// the first would be lost in silence. The cluster picks one of those in Terraform's output.
func parseFile(file *yamldoc.File, cluster string) ([]document, error) {
	if strings.Contains(file.Text, `"format_version"`) {
		// Terraform's output holds secrets and is often one line. Its positions point into a copy of the file
		// that is emptied after parsing, so that no report can quote it.
		file = &yamldoc.File{Name: file.Name, Text: file.Text}
		defer func() { file.Text = "" }()
	}
	var documents []document
	for _, text := range yamldoc.Split(file) {
		root, err := text.ParseStrict()
		if err != nil {
			return nil, err
		}
		switch {
		case isTerraformOutput(root):
			plan, err := readTerraformOutput(root, cluster)
			if err != nil {
				return nil, err
			}
			documents = append(documents, plan.document())
		case cluster != "":
			return nil, root.Errorf("`cluster` applies to Terraform's source and output, and this file is neither")
		case !root.IsNull():
			documents = append(documents, document{root: root, objects: model.Objects(text, root, "default")})
		}
	}
	if len(documents) == 0 {
		return nil, yamldoc.Pos{File: file}.Errorf("the file is empty; an inventory needs at least one node or pool")
	}
	return documents, nil
}

// find returns the root of the object with this group, kind and name, or nil.
func (in *input) find(group, kind, name string) *yamldoc.Node {
	for _, object := range in.objects {
		if object.Name == name && object.Is(group, kind) {
			return object.Root()
		}
	}
	return nil
}

// readBeside reads a file that another one names, by a path that is relative to that one.
func (in *input) readBeside(naming *yamldoc.File, path string) (*yamldoc.File, error) {
	if in.view == nil {
		return nil, fs.ErrNotExist
	}
	return in.view.Text(filepath.Join(filepath.Dir(naming.Name), path))
}
