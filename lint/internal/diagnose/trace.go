package diagnose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Source is where the user wrote a value.
type Source struct {
	// Pos has no line where the value could not be traced.
	Pos yamldoc.Pos
	// Text is the value as it stands there.
	Text string
	// Flag is set if a flag gave the value.
	Flag string
}

// traceBudget is the number of renders that one pass of tracing may spend on a target.
const traceBudget = 16

// A subject is a rendered value to be traced.
type subject struct {
	// template and tree number the template and, among treesOf, the tree that holds it.
	template, tree int
	path           yamldoc.Path
	key, value     string
	// isEmpty tells an empty string from a value of which only the key can be traced.
	isEmpty bool
	// anyWriter says that of several files which write the key, each is as good as another.
	anyWriter bool
	found     *mark
}

// Trace finds where each finding's value was written.
func (d *Doctor) Trace(findings []model.Finding) []Source {
	sources := make([]Source, len(findings))
	subjects := map[int]*subject{}
	var all []*subject
	for i, f := range findings {
		sources[i] = d.untraced(f)
		if at := f.At.Position(); at.File != nil && at.File.Rendered && sources[i].Flag == "" {
			if s := d.subjectOf(f.Template, f.At); s != nil {
				subjects[i] = s
				all = append(all, s)
			}
		}
	}
	if len(all) > 0 {
		(&tracer{Doctor: d, inputs: d.inputs()}).trace(all)
	}
	for i, s := range subjects {
		if s.found != nil {
			sources[i] = d.sourceOf(*s.found)
		}
	}
	return sources
}

// untraced is what is known without a trial.
func (d *Doctor) untraced(f model.Finding) Source {
	at := f.At.Position()
	if at.File == nil {
		at = f.Template.Object.Pos
	}
	switch {
	case at.File == nil:
		return Source{Pos: yamldoc.Pos{File: &yamldoc.File{Name: d.target.Name}}}
	case !at.File.Rendered:
		return Source{Pos: at, Text: f.At.Str()}
	case slices.ContainsFunc(d.target.Flags, func(flag model.Flag) bool { return flag.Name == at.File.Name }):
		return Source{Pos: yamldoc.Pos{File: &yamldoc.File{Name: d.target.Name}}, Flag: at.File.Name}
	case d.target.Release != nil && (f.Template.Object == d.target.Release.Declaration || !d.editable(at.File.Name)):
		at = d.target.Release.Pos // Neither a kustomization nor someone else's chart is where to look.
	}
	return Source{Pos: yamldoc.Pos{File: at.File}}
}

func (d *Doctor) sourceOf(m mark) Source {
	if m.flag < 0 {
		return Source{Pos: m.file.PosAt(m.start), Text: m.file.Text[m.start:m.end]}
	}
	flag := d.target.Flags[m.flag]
	if flag.Pos.File == nil {
		return Source{Pos: yamldoc.Pos{File: &yamldoc.File{Name: d.target.Name}}, Flag: flag.Name}
	}
	text := flag.Pos.File.Text
	if strings.Count(text, flag.Text) != 1 {
		return Source{Pos: yamldoc.Pos{File: flag.Pos.File}}
	}
	offset := strings.Index(text, flag.Text)
	return d.sourceOf(mark{input: input{flag.Pos.File, -1}, start: offset + m.start, end: offset + m.end})
}

// treesOf lists the trees in which a finding on a template may point at a value.
func treesOf(target *model.Target, template int) []*yamldoc.Node {
	trees := make([]*yamldoc.Node, 2)
	if template >= 0 {
		t := target.AllTemplates()[template]
		trees[0], trees[1] = t.Object.Root(), t.Tree()
	}
	for _, chart := range target.Charts {
		trees = append(trees, chart.Values...)
	}
	return trees
}

func (d *Doctor) subjectOf(t *model.Template, at *yamldoc.Node) *subject {
	ordinal, ok := d.ordinals[t]
	if !ok {
		ordinal = -1
	}
	isAt := func(n *yamldoc.Node) bool {
		return n != nil && n.Pos == at.Pos && n.Kind == at.Kind && n.Text == at.Text
	}
	for i, tree := range treesOf(d.target, ordinal) {
		var s *subject
		tree.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
			if s == nil && isAt(key) {
				s = &subject{path: slices.Clone(path), key: key.Text, anyWriter: at == t.At || !value.IsScalar()}
				s.isEmpty = value.Is(yamldoc.String) && value.Text == ""
			} else if s == nil && isAt(value) {
				s = firstScalar(path, key, value)
			}
			return s == nil
		})
		if s != nil {
			s.template = ordinal
			s.tree = i
			return s
		}
	}
	return nil
}

func firstScalar(path yamldoc.Path, key, value *yamldoc.Node) *subject {
	s := &subject{path: slices.Clone(path), key: key.Str(), isEmpty: value.Is(yamldoc.String) && value.Text == ""}
	value.Walk(func(below yamldoc.Path, k, v *yamldoc.Node) bool {
		if s.value == "" && v.Str() != "" {
			s.path = path.Join(below)
			s.value = v.Text
			if len(below) > 0 {
				s.key = k.Str()
			}
		}
		return s.value == ""
	})
	return s
}

// A tracer marks every place where a value may have been written, renders, and reads which mark came
// through. That works alike for values files, templates, patches and substitutions.
type tracer struct {
	*Doctor
	inputs []input
	marks  int
}

// naming matches the start of a line whose value names an object. Marking those tends to break a build.
var naming = regexp.MustCompile(`(?i)(name|namespace|kind|app|instance|component|path|chart)["']?:\s*["']?$`)

func (t *tracer) trace(subjects []*subject) {
	likeliestFirst := []func(s *subject, m mark) bool{
		func(s *subject, m mark) bool {
			return m.flag >= 0 || s.key != "" && strings.Contains(m.before(), s.key)
		},
		func(_ *subject, m mark) bool { return !naming.MatchString(m.before()) },
		func(_ *subject, m mark) bool { return naming.MatchString(m.before()) },
	}
	for _, fits := range likeliestFirst {
		t.pass(subjects, false, fits)
	}
	// A value that a template computes stands nowhere, but its key does.
	t.pass(subjects, true, func(_ *subject, m mark) bool { return m.flag < 0 })
}

func (t *tracer) pass(all []*subject, asKey bool, fits func(*subject, mark) bool) {
	var subjects []*subject
	var marks []mark
	searched := map[[2]string]bool{}
	marked := map[mark]bool{}
	for _, s := range all {
		words := s.words(asKey)
		if s.found != nil || len(words) == 0 {
			continue
		}
		subjects = append(subjects, s)
		if searched[[2]string{s.key, words[0]}] {
			continue
		}
		searched[[2]string{s.key, words[0]}] = true
		for _, m := range t.find(words, asKey) {
			if !marked[m] && fits(s, m) && (!s.isEmpty || asKey || strings.Contains(m.before(), s.key)) {
				marked[m] = true
				t.marks++
				m.id = t.marks
				marks = append(marks, m)
			}
		}
	}
	budget := traceBudget
	bisect(marks, &budget, func(marks []mark) bool { return t.try(subjects, marks) })
}

// words lists the ways in which the subject's key or value may be written.
func (s *subject) words(asKey bool) []string {
	switch {
	case asKey && s.key != "":
		return []string{s.key}
	case !asKey && s.isEmpty:
		return []string{`""`, `''`}
	case !asKey && s.value != "":
		return []string{s.value}
	}
	return nil
}

func (t *tracer) find(words []string, asKey bool) (found []mark) {
	for _, in := range t.inputs {
		for _, word := range words {
			found = append(found, occurrences(in, word, asKey)...)
		}
	}
	return found
}

// try renders with the marks and settles the subjects that show one. It reports whether any other was disturbed.
func (t *tracer) try(subjects []*subject, marks []mark) bool {
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.found != nil })
	if len(subjects) == 0 {
		return false
	}
	shown, disturbed := t.observe(subjects, marks)
	if len(shown) == 0 {
		return disturbed
	}
	// Another mark may have changed which source wins, so those that showed must show alone too.
	var few []mark
	for _, s := range subjects {
		if m, ok := shown[s]; ok && !slices.Contains(few, m) {
			few = append(few, m)
		}
	}
	confirmed := shown
	if len(few) < len(marks) {
		confirmed, _ = t.observe(subjects, few)
	}
	for s, m := range shown {
		if confirmed[s] == m {
			s.found = &m
		} else {
			disturbed = true
		}
	}
	return disturbed
}

func (t *tracer) observe(subjects []*subject, marks []mark) (shown map[*subject]mark, disturbed bool) {
	again := t.retry(markedTrial(marks))
	if again == nil {
		return nil, true
	}
	byID := map[int]mark{}
	for _, m := range marks {
		byID[m.id] = m
	}
	shown = map[*subject]mark{}
	for _, s := range subjects {
		trees := treesOf(again, s.template)
		if s.tree >= len(trees) || trees[s.tree].At(s.path) == nil {
			disturbed = true
			continue
		}
		hits := s.hits(trees[s.tree], byID, marks[0].isKey)
		if len(hits) == 1 || len(hits) > 1 && s.anyWriter {
			shown[s] = hits[0]
		} else if !marks[0].isKey {
			disturbed = disturbed || trees[s.tree].At(s.path).Str() != s.value
		}
	}
	return shown, disturbed
}

// hits returns the marks of the subject's own word that show at its place.
func (s *subject) hits(tree *yamldoc.Node, byID map[int]mark, asKey bool) []mark {
	texts := []string{tree.At(s.path).Str()}
	word := s.value
	if asKey {
		texts = nil
		word = s.key
		for key := range tree.At(s.path[:max(0, len(s.path)-1)]).Entries() {
			texts = append(texts, key.Text)
		}
	}
	var hits []mark
	for _, text := range texts {
		id, ok := markIn(text)
		if m, known := byID[id]; ok && known && strings.Trim(m.file.Text[m.start:m.end], `"'`) == word {
			hits = append(hits, m)
		}
	}
	return hits
}
