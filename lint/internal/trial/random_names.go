package trial

import (
	"regexp"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
)

// RandomNames knows which parts of the names of a target's workloads come from chance or from the clock.
type RandomNames struct {
	runner *Runner
	// withoutChance returns the templates of a trial in which such functions give other results, or nil.
	withoutChance func() []*model.Template
}

// NewRandomNames makes no trial until it is asked about a name.
func NewRandomNames(runner *Runner) *RandomNames {
	n := &RandomNames{runner: runner}
	n.withoutChance = sync.OnceValue(n.render)
	return n
}

var (
	randomCall = regexp.MustCompile(`([\s({|])(rand(?:AlphaNum|Alpha|Numeric|Ascii|Bytes|Int)|uuidv4|now)\b`)
	// fixedCalls take the same arguments as the functions that they stand for. The others take a length.
	fixedCalls = map[string]string{
		"randInt": "add 700000",
		"uuidv4":  `(print "` + Marker(0) + `-x-x-x-x")`,
		"now":     `(toDate "2006-01-02 15:04:05" "1999-02-28 23:58:57")`,
	}
)

func (n *RandomNames) render() []*model.Template {
	if len(n.runner.Target.Charts) == 0 {
		return nil
	}
	texts := map[string]string{}
	for _, path := range OwnInputs(n.runner.Target) {
		file, err := n.runner.Files.Text(path)
		if IsTextFile(path) && err == nil && strings.Contains(file.Text, "{{") && randomCall.MatchString(file.Text) {
			texts[file.Name] = randomCall.ReplaceAllStringFunc(file.Text, fixCall)
		}
	}
	if len(texts) == 0 {
		return nil
	}
	if rendered := n.runner.Render(model.Trial{Texts: texts}); rendered != nil {
		return rendered.AllTemplates()
	}
	return nil
}

// fixCall replaces a match of randomCall, which starts with the character in front of the function's name.
func fixCall(match string) string {
	if call, found := fixedCalls[match[1:]]; found {
		return match[:1] + call
	}
	return match[:1] + "print `" + Marker(0) + "`"
}

// CouldBe reports whether another render could have given a template's object this name.
func (n *RandomNames) CouldBe(template *model.Template, name string) bool {
	own := strings.Split(template.Object.Name, "-")
	asked := strings.Split(name, "-")
	index := n.runner.Index(template)
	if len(asked) != len(own) || index < 0 || n.withoutChance() == nil {
		return false
	}
	fixed := strings.Split(n.withoutChance()[index].Object.Name, "-")
	if len(fixed) != len(own) {
		return false
	}
	for i, word := range own {
		if word == fixed[i] && word != asked[i] {
			return false
		}
		// A random word may start with text that does not change.
		start, _, isMarked := strings.Cut(fixed[i], Marker(0))
		if isMarked && !strings.HasPrefix(asked[i], start) {
			return false
		}
	}
	return true
}
