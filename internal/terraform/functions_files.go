package terraform

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// resolve returns the absolute form of a path, which Terraform takes from the folder of the root module.
// It refuses a path outside the repository, without looking whether anything is there, and one in .git.
func (e *evaluation) resolve(name string) (string, bool) {
	absolute := filepath.Clean(name)
	if !filepath.IsAbs(name) {
		absolute = filepath.Join(e.rootDir, name)
	}
	if strings.HasPrefix(name, "~") || !files.Within(e.repository, absolute) {
		return "", false
	}
	target, err := e.view.Resolve(absolute)
	inGit := slices.Contains(strings.Split(filepath.ToSlash(absolute+"/"+target), "/"), ".git")
	return absolute, !inGit && !errors.Is(err, files.ErrOutside)
}

// path returns the first argument as an absolute path, or else the result of the call.
func (c call) path() (string, *Value) {
	if c.args[0].kind != scalarKind {
		return "", c.unknownOrInvalid()
	}
	absolute, allowed := c.resolve(c.args[0].Text())
	if !allowed {
		return "", unknown(c.pos, "a path outside the repository at "+c.pos.String())
	}
	return absolute, nil
}

func (c call) absPath() *Value {
	absolute, refusal := c.path()
	if refusal != nil {
		return refusal
	}
	return text(c.pos, filepath.ToSlash(absolute)).from(c.args...)
}

func (c call) file() *Value {
	absolute, refusal := c.path()
	if refusal != nil {
		return refusal
	}
	file, err := c.view.Text(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return failure(c.pos, "there is no such file").from(c.args...)
	}
	if err != nil || len(file.Text) > maxFileSize {
		return unknown(c.pos, "a file that cannot be read at "+c.pos.String())
	}
	start := yamldoc.Pos{File: quotable(file), Line: 1}
	content := text(start, file.Text)
	content.pieces = []piece{{text: file.Text, pos: start, verbatim: true}}
	c.spend(c.pos, content.size)
	return content.from(c.args...)
}

func (c call) fileExists() *Value {
	absolute, refusal := c.path()
	if refusal != nil {
		return refusal
	}
	_, err := c.view.Bytes(absolute) // Reading it records that the result depends on the file.
	return boolean(c.pos, !errors.Is(err, fs.ErrNotExist)).from(c.args...)
}

func (c call) fileSet() *Value {
	if c.args[0].kind != scalarKind || c.args[1].kind != scalarKind {
		return c.unknown()
	}
	pattern := path.Clean(c.args[1].Text())
	if !doublestar.ValidatePattern(pattern) {
		return c.invalid()
	}
	base, rest := doublestar.SplitPattern(pattern)
	dir, allowed := c.resolve(path.Join(c.args[0].Text(), base))
	if !allowed {
		return unknown(c.pos, "a path outside the repository at "+c.pos.String())
	}
	levels := strings.Count(rest, "/")
	if strings.Contains(rest, "**") {
		levels = maxNesting
	}
	var names []*Value
	for _, name := range c.filesBelow(dir, levels) {
		if doublestar.MatchUnvalidated(rest, name) {
			names = append(names, text(c.pos, path.Join(base, name)))
		}
	}
	return newList(c.pos, names...).convertTo(cty.Set(cty.String)).from(c.args...)
}

// filesBelow lists the files in a folder and in as many levels of folders below it. It follows no link to a folder.
func (c call) filesBelow(dir string, levels int) []string {
	entries, _ := c.view.ReadDir(dir) // Terraform finds no file in a folder that does not exist.
	if !c.spend(c.pos, len(entries)) {
		return nil
	}
	var names []string
	for _, entry := range entries {
		inner := filepath.Join(dir, entry.Name())
		if !c.view.IsDir(inner) {
			names = append(names, entry.Name())
		} else if entry.IsDir() && levels > 0 && entry.Name() != ".git" {
			for _, name := range c.filesBelow(inner, levels-1) {
				names = append(names, entry.Name()+"/"+name)
			}
		}
	}
	return names
}

func (c call) templateFile() *Value { return c.render(c.file(), c.args[1]) }

func (c call) templateString() *Value { return c.render(c.args[0], c.args[1]) }

// render evaluates a text as a template, which sees the given variables and nothing of the module.
func (c call) render(source, variables *Value) *Value {
	if source.Unknown() {
		return source
	}
	template, err := c.parseTemplate(source)
	if errors.Is(err, yamldoc.ErrLimit) {
		c.fail(err)
	}
	if err != nil {
		return failure(c.pos, "the template is not valid")
	}
	inner := scope{module: &module{evaluation: c.evaluation, templateVariables: variables}}
	return inner.eval(template).from(source)
}
