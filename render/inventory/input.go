package inventory

import (
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An input holds the parsed files of one inventory. Importers search it for the objects that a definition
// refers to, such as the node class of a NodePool. It does not change after parsing.
type input struct {
	documents []document
	objects   []*model.Object
}

// A document is a parsed YAML document and the Kubernetes objects that it holds, if any.
type document struct {
	root    *yamldoc.Node
	objects []*model.Object
}

func parseFiles(files []*yamldoc.File) (*input, error) {
	in := &input{}
	for _, file := range files {
		documents, err := parseFile(file)
		if err != nil {
			return nil, err
		}
		in.documents = append(in.documents, documents...)
	}
	for _, d := range in.documents {
		in.objects = append(in.objects, d.objects...)
	}
	return in, nil
}

// parseFile refuses repeated keys, even in Kubernetes objects. Otherwise, if two dumps were joined without "---",
// the first would be lost in silence.
func parseFile(file *yamldoc.File) ([]document, error) {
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
		if !root.IsNull() {
			documents = append(documents, document{root, model.Objects(text, root, "default")})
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
