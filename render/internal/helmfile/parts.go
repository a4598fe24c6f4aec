package helmfile

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A part is the text between two `---` lines of a state file. Each is rendered with the values of those before it.
type part struct {
	file *yamldoc.File
	// text starts with one empty line for each line before the part, so that positions in it are the file's.
	text       string
	isTemplate bool
}

func (l *loader) splitParts(file *yamldoc.File) []part {
	isTemplate := isTemplateName(file.Name) || l.env["HELMFILE_RENDER_YAML"] == "true" || isOldStyleTemplate(file)
	var parts []part
	linesBefore := 0
	for text := range strings.SplitSeq(strings.ReplaceAll(file.Text, "\r\n", "\n"), "\n---\n") {
		parts = append(parts, part{file, strings.Repeat("\n", linesBefore) + text, isTemplate})
		linesBefore += strings.Count(text, "\n") + 2
	}
	return parts
}

// readPart renders and parses a part.
func (l *loader) readPart(p part, env environment) (*yamldoc.Node, error) {
	if !p.isTemplate {
		return l.parsePart(p, p.text)
	}
	text, err := l.renderPart(p, p.text, env)
	if err != nil && p.mayUseOwnValues() {
		l.unknowns.addFailureCause(p.file.Name + " is written for helmfile 0.x")
		env = l.withOwnValues(p, env)
		text, err = l.renderPart(p, p.text, env)
	}
	// Where state values are known to be missing, the releases can still be checked. They are uncertain already.
	if err != nil && len(l.unknowns.Uncertainties) > 0 {
		if partial, ok := l.renderWithoutFailingLines(p, env); ok {
			l.unknowns.fail(err)
			return l.parsePart(p, partial)
		}
	}
	if err != nil {
		return nil, err
	}
	return l.parsePart(p, text)
}

func (l *loader) renderPart(p part, text string, env environment) (string, error) {
	return l.newRenderer(l.dir, yamldoc.Pos{File: p.file, Line: 1}).render(text, env.stateData())
}

// parsePart parses a part's text after rendering. Where it holds several documents after all, they add up.
func (l *loader) parsePart(p part, text string) (*yamldoc.Node, error) {
	file := &yamldoc.File{Name: p.file.Name, Text: text, Rendered: text != p.text}
	var spec *yamldoc.Node
	for _, document := range yamldoc.Split(file) {
		if !file.Rendered {
			document.File = p.file
		}
		root, err := document.ParseStrict()
		if err == nil {
			err = l.checkKeys(root)
		}
		if err != nil {
			return nil, syntaxError(file, err)
		}
		spec = mergeStates(spec, root, appendLists)
	}
	return spec, nil
}

// mayUseOwnValues reports whether a part has state values and was written for helmfile 0.x, which rendered it twice.
func (p part) mayUseOwnValues() bool {
	keys := topKeys(p.text)
	hasEnvironments := slices.Contains(keys, "environments")
	if isTemplateName(p.file.Name) {
		return hasEnvironments && slices.Contains(keys, "releases")
	}
	return hasEnvironments || slices.Contains(keys, "values") || slices.Contains(keys, "bases")
}

// withOwnValues adds the state values that a part itself declares, as far as they can be read without themselves.
func (l *loader) withOwnValues(p part, env environment) environment {
	var declarations strings.Builder
	keep := true
	for line := range strings.Lines(p.text) {
		if keys := topKeys(line); len(keys) > 0 {
			keep = slices.Contains([]string{"environments", "values", "bases"}, keys[0])
		}
		if keep {
			declarations.WriteString(line)
		}
	}
	p.text = declarations.String()
	text, _ := l.renderWithoutFailingLines(p, env)
	// The second rendering meets any fault again, and reports it.
	spec, _ := l.parsePart(p, text)
	if !slices.Contains(l.bases, l.files.Abs(p.file.Name)) {
		spec, _ = l.addBases(spec, env)
	}
	env, _ = l.addStateValues(env, spec)
	return env
}

// maxFailingLines bounds the attempts to render a part.
const maxFailingLines = 20

var (
	opensBlock  = regexp.MustCompile(`\{\{-?\s*(else )?(if|with|range)\b`)
	closesBlock = regexp.MustCompile(`\{\{-?\s*end\b`)
)

// renderWithoutFailingLines leaves out each line at which the template fails, with the block that the line opens.
func (l *loader) renderWithoutFailingLines(p part, env environment) (string, bool) {
	lines := strings.Split(p.text, "\n")
	for range maxFailingLines {
		text, err := l.renderPart(p, strings.Join(lines, "\n"), env)
		_, isDefinite := errors.AsType[definiteError](err)
		failure, hasPosition := errors.AsType[*yamldoc.Error](err)
		if isDefinite || !hasPosition || int(failure.Pos.Line) > len(lines) {
			return text, err == nil
		}
		line := &lines[failure.Pos.Line-1]
		if opener := opensBlock.FindStringSubmatch(*line); opener != nil && !closesBlock.MatchString(*line) {
			*line = "{{ " + opener[1] + "if false }}"
		} else {
			*line = ""
		}
	}
	return "", false
}
