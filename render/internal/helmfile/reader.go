package helmfile

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/resolve"
)

// A reader finds and renders files for one state or one release, and records what it could not know.
type reader struct {
	files    *files.FS
	root     string
	env      map[string]string
	resolver *resolve.Resolver
	unknowns *Unknowns
	// hasPrepareHook says that helmfile would run a program first, which may write files.
	hasPrepareHook bool
}

func (h Helmfile) newReader(unknowns *Unknowns) reader {
	return reader{files: h.Files, root: h.Files.RootOf(h.Path), env: h.Env, resolver: h.Resolver, unknowns: unknowns}
}

// A missingFileError says that a file which a state names does not exist. The path is as it was written.
type missingFileError struct{ noun, path string }

func (e missingFileError) Error() string { return "the " + e.noun + " " + e.path + " does not exist" }

// A fileUse says what a path in a state file is for.
type fileUse struct {
	// noun names the file in messages.
	noun string
	// optional lets the file be absent, as missingFileHandler can.
	optional bool
	// several lets a pattern match more than one file.
	several bool
}

// find returns the files that a path, a pattern or a URL names. It returns none for a file that is optional and
// absent, and none for one that only the deploy job can have, which it lists.
func (r reader) find(dir string, written *yamldoc.Node, use fileUse) ([]string, error) {
	text := written.Text
	if placeholder := r.unknowns.placeholderIn(text); placeholder != "" {
		r.unknowns.addUncertainty(model.Unchecked{
			Code: model.MissingValues, Pos: written.Pos, Help: helpWithVariables,
			Reason: "the path of a " + use.noun + " is unknown, since " + r.unknowns.placeholders[placeholder],
		})
		return nil, nil
	}
	if url.MatchString(text) {
		return r.findRemote(written, use)
	}
	path := join(dir, text)
	var matches []string
	if !r.isOutside(path) {
		matches = r.glob(path)
	}
	if slices.ContainsFunc(append(matches, path), r.isOutside) {
		r.unknowns.addUncertainty(outsideFile(use.noun, text, written.Pos))
		return nil, nil
	}
	switch {
	case len(matches) > 1 && !use.several:
		return nil, written.Errorf("the pattern %s matches several files, and may match only one", text)
	case len(matches) > 0 || use.optional:
		return matches, nil
	case r.listIfGenerated(dir, use.noun, text, written.Pos):
		return nil, nil
	}
	return nil, r.missing(written, use.noun)
}

func outsideFile(noun, path string, pos yamldoc.Pos) model.Unchecked {
	return model.Unchecked{
		Code: model.MissingValues, Pos: pos, Reason: "the " + noun + " " + path + " lies outside the repository",
		Help: "keep what places pods in the repository",
	}
}

// listIfGenerated lists an absent file that is not meant to be in the repository, and reports whether it is one.
func (r reader) listIfGenerated(dir, noun, path string, pos yamldoc.Pos) bool {
	entry := model.Unchecked{
		Code: model.MissingValues, Pos: pos, Reason: "the " + noun + " " + path + " is absent, and ",
		Help: "make the file before the lint, as the deploy job does",
	}
	switch {
	case r.isIgnoredByGit(join(dir, path)):
		entry.Reason += "git ignores it"
	case r.hasPrepareHook:
		entry.Reason += "a prepare hook may write it"
	default:
		return false
	}
	r.unknowns.addUncertainty(entry)
	return true
}

func (r reader) isIgnoredByGit(path string) bool {
	relative, err := filepath.Rel(r.root, path)
	if err != nil || !files.Within(r.root, path) {
		return false
	}
	names := strings.Split(filepath.ToSlash(relative), "/")
	var patterns []gitignore.Pattern
	for i := range names {
		if file, err := r.files.Text(filepath.Join(r.root, filepath.Join(names[:i]...), ".gitignore")); err == nil {
			patterns = append(patterns, files.IgnorePatterns(file.Text, names[:i])...)
		}
	}
	return gitignore.NewMatcher(patterns).Match(names, false)
}

// missing makes the error for an absent file. No variable can explain it if the path is written out in full.
func (r reader) missing(written *yamldoc.Node, noun string) error {
	err := written.Errorf("%w", missingFileError{noun, written.Text})
	source, readErr := r.files.Text(written.File.Name)
	if readErr == nil && strings.Contains(source.Text, written.Text) && len(r.unknowns.Uncertainties) == 0 {
		return definiteError{err}
	}
	return err
}

// isOutside reports whether a path leads to a place that is not part of the checkout, such as the deploy host's /etc.
// That includes .git, which may hold credentials.
func (r reader) isOutside(path string) bool {
	for ; ; path = filepath.Dir(path) {
		resolved, err := r.files.Resolve(path)
		switch {
		case err == nil:
			names := strings.Split(resolved, string(filepath.Separator))
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, ".git") })
		case !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path):
			return errors.Is(err, files.ErrOutside) || !files.Within(r.root, path)
		}
	}
}

func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// glob lists what a pattern matches, in the order of the names.
func (r reader) glob(pattern string) []string {
	if _, err := r.files.Text(pattern); !errors.Is(err, fs.ErrNotExist) {
		return []string{pattern}
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return nil
	}
	var matches []string
	for _, dir := range r.glob(filepath.Dir(pattern)) {
		entries, _ := r.files.ReadDir(dir) // What is no folder holds no match.
		for _, entry := range entries {
			if matched, _ := filepath.Match(filepath.Base(pattern), entry.Name()); matched {
				matches = append(matches, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return matches
}

// readFile reads a file, and renders it if its name ends in .gotmpl. It returns nil for a file that git-crypt
// has locked, which it lists.
func (r reader) readFile(path string, data templateData) (*yamldoc.File, error) {
	file, err := r.files.Text(path)
	if err != nil {
		return nil, definiteError{err}
	}
	if strings.HasPrefix(file.Text, gitCryptHeader) {
		r.unknowns.addUncertainty(encryptedFile(file))
		return nil, nil
	}
	if !isTemplateName(path) {
		return file, nil
	}
	text, err := r.newRenderer(filepath.Dir(path), yamldoc.Pos{File: file, Line: 1}).render(file.Text, data)
	if err != nil || text == file.Text {
		return file, err
	}
	return &yamldoc.File{Name: file.Name, Text: text, Rendered: true}, nil
}

func isTemplateName(path string) bool { return filepath.Ext(path) == ".gotmpl" }

// readValues reads the first document of a file of values, as both helmfile and Helm 3 do. It may return nil.
func (r reader) readValues(path string, data templateData, parse parser) (*yamldoc.Node, error) {
	file, err := r.readFile(path, data)
	if file == nil || err != nil {
		return nil, err
	}
	root := &yamldoc.Node{Pos: yamldoc.Pos{File: file}, Kind: yamldoc.Map}
	if documents := yamldoc.Split(file); len(documents) > 0 {
		first, err := parse(documents[0])
		if err != nil {
			return nil, syntaxError(file, err)
		}
		if !first.IsNull() {
			root = first
		}
	}
	if !root.Is(yamldoc.Map) {
		return nil, syntaxError(file, root.Errorf("values must be a map, not %s", root.Kind))
	}
	return r.withoutSecrets(root), nil
}

// A parser reads a document by the rules of Helm or by those of helmfile.
type parser func(yamldoc.Document) (*yamldoc.Node, error)

// syntaxError marks a fault in YAML as definite, unless a template made the text.
func syntaxError(file *yamldoc.File, err error) error {
	if file.Rendered {
		return err
	}
	return definiteError{err}
}
