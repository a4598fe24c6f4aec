package argocd

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A row holds the parameters of one Application, as templates see them.
type row map[string]any

// A syntax is one of the two template languages of an ApplicationSet.
type syntax interface {
	// shape gives nested parameters the form in which the language names them.
	shape(nested row) row
	fill(text string, r row) (string, error)
}

// fillTree fills in every string of a tree, keys included. Each value keeps the position of its template.
func fillTree(s syntax, n *yamldoc.Node, r row) (*yamldoc.Node, error) {
	if n == nil || len(n.Content) == 0 && !strings.Contains(n.Text, "{{") {
		return n, nil
	}
	filled := *n
	filled.Content = slices.Clone(n.Content)
	var err error
	for i, child := range n.Content {
		filled.Content[i], err = fillTree(s, child, r)
		if err != nil {
			return nil, err
		}
	}
	if n.Is(yamldoc.String) {
		filled.Text, err = s.fill(n.Text, r)
		if err != nil {
			return nil, n.Errorf("%v", err)
		}
		if strings.Count(filled.Text, "\n") != strings.Count(n.Text, "\n") {
			filled.Style = yamldoc.Quoted // Its lines are no longer those of the file.
		}
	}
	return &filled, nil
}

// flatSyntax is the default language, in which {{a.b}} names the parameter "a.b".
type flatSyntax struct{}

func (flatSyntax) shape(nested row) row {
	flat := row{}
	for name, value := range flatten(nested) {
		flat[name] = value
	}
	return flat
}

var flatTag = regexp.MustCompile(`\{\{[^{}]*\}\}`)

// fill leaves a tag that names no parameter, since it may be meant for Helm.
func (flatSyntax) fill(text string, r row) (string, error) {
	return flatTag.ReplaceAllStringFunc(text, func(tag string) string {
		if value, ok := r[strings.TrimSpace(tag[2:len(tag)-2])].(string); ok {
			return value
		}
		return tag
	}), nil
}

// flatten gives each scalar of a row as text, under its dotted path.
func flatten(r row) map[string]string {
	flat := map[string]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		switch v := value.(type) {
		case map[string]any:
			for key, inner := range v {
				add(name+"."+key, inner)
			}
		case map[string]string:
			for key, inner := range v {
				add(name+"."+key, inner)
			}
		case []any:
			for i, inner := range v {
				add(name+"."+strconv.Itoa(i), inner)
			}
		default:
			flat[name] = fmt.Sprint(v)
		}
	}
	for name, value := range r {
		add(name, value)
	}
	return flat
}

// goSyntax is the language of `goTemplate: true`.
type goSyntax struct {
	options   []string
	functions template.FuncMap
	// parsed holds each text's template, since every row fills in the same texts.
	parsed map[string]*template.Template
}

const (
	// noValue is what a Go template writes for a missing key.
	noValue = "<no value>"
	// maxFilled is several times the largest object that Kubernetes stores.
	maxFilled = 8 << 20
)

var (
	unknownFunction = regexp.MustCompile(`function "\w+" not defined`)
	errTooLong      = fmt.Errorf("its output is over the limit of %d MiB", maxFilled>>20)
)

func newGoSyntax(options []string) goSyntax {
	// The hermetic set cannot read the environment or the clock, or ask DNS.
	functions := sprig.HermeticTxtFuncMap()
	maps.Copy(functions, repeatableFunctions())
	maps.Copy(functions, template.FuncMap{
		"normalize": normalize, "slugify": slugify, "toYaml": toYAML,
		"fromYaml": fromYAML[map[string]any], "fromYamlArray": fromYAML[[]any],
	})
	known := []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}
	options = slices.DeleteFunc(options, func(option string) bool { return !slices.Contains(known, option) })
	return goSyntax{options: options, functions: functions, parsed: map[string]*template.Template{}}
}

// repeatableFunctions stand in for Sprig's functions of the clock and of chance, so that every run has one result.
func repeatableFunctions() template.FuncMap {
	functions := template.FuncMap{
		"now":     func() time.Time { return time.Date(2026, time.January, 1, 12, 0, 0, 0, time.UTC) },
		"uuidv4":  func() string { return "00000000-0000-4000-8000-000000000000" },
		"randInt": func(least, _ int) int { return least },
	}
	for name, letter := range map[string]string{
		"randAlphaNum": "a", "randAlpha": "a", "randAscii": "a", "randNumeric": "1", "randBytes": "A",
	} {
		functions[name] = func(count int) string { return strings.Repeat(letter, min(max(count, 0), maxFilled)) }
	}
	// These only format or shift the time that they are given.
	all := sprig.TxtFuncMap()
	for _, name := range []string{
		"date", "date_in_zone", "date_modify", "dateInZone", "dateModify", "htmlDate", "htmlDateInZone",
	} {
		functions[name] = all[name]
	}
	return functions
}

func (goSyntax) shape(nested row) row { return nested }

var templatePrefix = regexp.MustCompile(`^template: :[\d:]+ (executing "" )?`)

func (g goSyntax) fill(text string, r row) (string, error) {
	var err error
	parsed := g.parsed[text]
	if parsed == nil {
		parsed, err = template.New("").Funcs(g.functions).Option(g.options...).Parse(text)
		g.parsed[text] = parsed
	}
	var out boundedText
	if err == nil {
		err = parsed.Execute(&out, map[string]any(r))
	}
	if err != nil {
		return "", errors.New(templatePrefix.ReplaceAllString(err.Error(), ""))
	}
	return out.text.String(), nil
}

type boundedText struct{ text strings.Builder }

func (b *boundedText) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxFilled {
		return 0, errTooLong
	}
	return b.text.Write(p)
}

var (
	notInName = regexp.MustCompile(`[^-a-z0-9.]`)
	notInSlug = regexp.MustCompile(`[^a-z0-9_]+`)
)

// normalize makes a text fit to be an object's name.
func normalize(text string) string {
	const maxLength = 253
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), maxLength)], "-.")
}

// slugify takes an optional length, whether to cut between words, and the text.
func slugify(arguments ...any) string {
	length := 50
	betweenWords := true
	text := ""
	for _, argument := range arguments {
		switch value := argument.(type) {
		case int:
			length = value
		case bool:
			betweenWords = value
		case string:
			text = value
		}
	}
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(text), "-"), "-_")
	if length <= 0 || len(slug) <= length {
		return slug
	}
	if last := strings.LastIndexByte(slug[:length+1], '-'); betweenWords && last > 0 {
		length = last
	}
	return strings.TrimRight(slug[:length], "-")
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string) (T, error) {
	var value T
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}
