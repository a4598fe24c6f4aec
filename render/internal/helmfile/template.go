package helmfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// maxCallDepth bounds include and tpl, since a recursion without end would overflow the stack.
const maxCallDepth = 200

// The names under which texts are parsed. Errors quote them.
const (
	mainTemplate = "main"
	tplTemplate  = "tpl"
)

// A renderer executes templates that were written at one place.
type renderer struct {
	reader
	// dir is where the paths in templates start, and where their helpers lie.
	dir string
	// pos is where the text starts.
	pos yamldoc.Pos
	// allowsMissingKeys is set for raw manifests, which helmfile renders with the default options of Go.
	allowsMissingKeys bool
	depth             int
}

func (r reader) newRenderer(dir string, pos yamldoc.Pos) *renderer {
	return &renderer{reader: r, dir: dir, pos: pos}
}

// templateData is what a template sees: a stateData or a releaseData.
type templateData interface{ hasStateValues() bool }

// render executes a text. Its error has a position.
func (r *renderer) render(text string, data templateData) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	parsed, err := r.parse(mainTemplate, text)
	if err != nil {
		return "", definiteError{r.describe(err)}
	}
	output, err := r.execute(parsed, mainTemplate, data)
	if err == nil {
		return output, nil
	}
	if !data.hasStateValues() && strings.Contains(err.Error(), "map has no entry for key") {
		r.unknowns.addFailureCause("the helmfile has no state values, so a parent or the command line may give them")
	}
	return "", r.describe(err)
}

// renderScalar executes the template that a field of a release holds.
func (r reader) renderScalar(dir string, scalar *yamldoc.Node, data templateData) (*yamldoc.Node, error) {
	if !scalar.Is(yamldoc.String) {
		return scalar, nil
	}
	text, err := r.newRenderer(dir, scalar.Pos).render(scalar.Text, data)
	return withText(scalar, text), err
}

func (r *renderer) parse(name, text string) (*template.Template, error) {
	parsed := template.New(name)
	if !r.allowsMissingKeys {
		parsed.Option("missingkey=error")
	}
	parsed.Funcs(r.functions(parsed))
	for _, path := range slices.DeleteFunc(r.glob(filepath.Join(r.dir, "_*.tpl")), r.isOutside) {
		helper, err := r.files.Text(path)
		if err != nil {
			return nil, err
		}
		if _, err := parsed.New(helper.Name).Parse(helper.Text); err != nil {
			return nil, err
		}
	}
	return parsed.Parse(text)
}

var errTooDeep = fmt.Errorf("the depth of include and tpl is %w of %d", yamldoc.ErrLimit, maxCallDepth)

func (r *renderer) execute(parsed *template.Template, name string, data any) (string, error) {
	if r.depth >= maxCallDepth {
		return "", errTooDeep
	}
	r.depth++
	defer func() { r.depth-- }()
	var output boundedText
	err := parsed.ExecuteTemplate(&output, name, data)
	if errors.Is(err, errTooDeep) {
		return "", errTooDeep // Each level would wrap it once more.
	}
	return output.text.String(), err
}

// A boundedText refuses more output than a file may hold.
type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > files.MaxSize {
		return 0, fmt.Errorf("the output is %w of %d MiB", yamldoc.ErrLimit, files.MaxSize>>20)
	}
	return b.text.Write(data)
}

var (
	mainLine    = regexp.MustCompile(`^template: ` + mainTemplate + `:(\d+)(?::\d+)?: `)
	executing   = regexp.MustCompile(`executing "[^"]*" `)
	quotedValue = regexp.MustCompile(`(?s)(can't iterate over|unable to cast|non-comparable types?|can't print) .*`)
)

// describe gives a template's error the position in the file, and removes any value that it quotes.
func (r *renderer) describe(err error) error {
	if errors.Is(err, yamldoc.ErrLimit) {
		return r.pos.Errorf("%w", err)
	}
	pos := r.pos
	message := err.Error()
	if match := mainLine.FindStringSubmatch(message); match != nil {
		line, _ := strconv.ParseInt(match[1], 10, 32) // The pattern admits only digits.
		pos.Line += int32(line) - 1
		pos.Column = 0
		message = message[len(match[0]):]
	}
	message = executing.ReplaceAllString(message, "")
	return pos.Errorf("%s", quotedValue.ReplaceAllString(message, "$1 this value"))
}
