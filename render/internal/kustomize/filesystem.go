package kustomize

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A view is the file system that Kustomize gets: read-only, inside the repository, and with each
// kustomization in its screened form.
type view struct {
	// FileSystem is an empty one, which answers the calls that a build never makes.
	filesys.FileSystem
	*plan
}

func (v view) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, ok := v.served[path]; ok {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	resolved, err := v.files.Resolve(path)
	if err != nil {
		return "", "", err
	}
	if v.files.IsDir(resolved) {
		return filesys.ConfirmedDir(resolved), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(resolved)), filepath.Base(resolved), nil
}

func (v view) IsDir(path string) bool { return v.files.IsDir(path) }

func (v view) Exists(path string) bool {
	_, served := v.served[path]
	return served || v.layers[path] != nil || v.files.Exists(path)
}

func (v view) ReadFile(path string) ([]byte, error) {
	if l := v.layers[path]; l != nil {
		return json.Marshal(l.Kustomization)
	}
	if text, ok := v.served[path]; ok {
		return []byte(text), nil
	}
	// Kustomize tries each name for a kustomization, and each resource as a file before as a folder.
	if slices.Contains(FileNames, filepath.Base(path)) || v.files.IsDir(path) {
		return nil, fs.ErrNotExist
	}
	file, err := v.read(path)
	if err != nil {
		v.faults = append(v.faults, err)
		return nil, err
	}
	if v.Only != nil && v.resources[path] {
		file = &yamldoc.File{Name: file.Name, Text: joinDocuments(v.Only.Filter(yamldoc.Split(file))), Rendered: true}
	}
	if v.dropSchemas && v.resources[path] {
		if short, cut := withoutSchemas(file); cut {
			file = short
			v.droppedSchemas = true
		}
	}
	if err := checkAliases(file); err != nil {
		v.faults = append(v.faults, err)
		return nil, err
	}
	return []byte(file.Text), nil
}

// checkAliases refuses a file that Kustomize, which has no bound of its own, would expand for ever.
func checkAliases(file *yamldoc.File) error {
	if !strings.Contains(file.Text, "&") || !strings.Contains(file.Text, "*") {
		return nil
	}
	if _, err := yamldoc.ParseAll(file); errors.Is(err, yamldoc.ErrLimit) {
		return err
	}
	return nil
}

// checkInline does the same for the patches and plugins that a kustomization holds as text.
func checkInline(tree *yamldoc.Node) (err error) {
	tree.Walk(func(_ yamldoc.Path, _, value *yamldoc.Node) bool {
		if err == nil && value.Is(yamldoc.String) {
			err = checkAliases(&yamldoc.File{Name: value.File.Name, Text: value.Text, Rendered: true})
		}
		return err == nil
	})
	return err
}

// withoutSchemas empties the schemas of a file's CustomResourceDefinitions. They are most of the bytes
// in real repositories, and place no pod.
func withoutSchemas(file *yamldoc.File) (*yamldoc.File, bool) {
	const key = "openAPIV3Schema:"
	if !strings.Contains(file.Text, key) {
		return file, false
	}
	var short strings.Builder
	done := 0
	for _, document := range yamldoc.Split(file) {
		if !document.IsCRD() {
			continue
		}
		short.WriteString(file.Text[done:document.Offset])
		done = document.Offset + len(document.Text)
		schemaIndent := -1
		for line := range strings.Lines(document.Text) {
			content := strings.TrimLeft(line, " ")
			indent := len(line) - len(content)
			if schemaIndent >= 0 && (indent > schemaIndent || strings.TrimSpace(content) == "" || content[0] == '#') {
				continue
			}
			schemaIndent = -1
			if strings.TrimSpace(content) == key {
				schemaIndent = indent
				line = line[:indent] + key + " {}\n"
			}
			short.WriteString(line)
		}
	}
	short.WriteString(file.Text[done:])
	return &yamldoc.File{Name: file.Name, Text: short.String(), Rendered: true}, done > 0
}
