package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

func (r *rendering) fail(err error) {
	entry := r.describe(err)
	_, cause := r.locate(err)
	missing := slices.IndexFunc(r.result.Unchecked, func(listed model.Unchecked) bool {
		return listed.Code == model.MissingDependency
	})
	switch {
	case undefinedHelm4Function.MatchString(cause):
		entry.Code = model.Unsupported
		entry.Fatal = false
		entry.Reason = "the chart needs a function that only Helm 4 has: " + entry.Reason
		entry.Help = "pipe Helm 4's `helm template` into `schedlint -`"
	case missing >= 0 && r.mayNeedMissingDependency(cause):
		r.result.Unchecked[missing].Reason += ", and the chart does not render without it: " + entry.Reason
		return
	case len(r.loader.locked) > 0:
		entry.Fatal = false
		entry.Reason += "; but " + r.loader.locked[0] + " is encrypted"
	}
	r.result.Unchecked = append(r.result.Unchecked, entry)
}

var (
	templatePlace = regexp.MustCompile(`([^\s()"]+/templates/[^\s:()"]+):(\d+)(?::\d+)?`)
	// quotedSource is the whole text given to tpl, which may be any of the values.
	quotedSource = regexp.MustCompile(`(tpl function execution for|cannot parse template) "(?:[^"\\]|\\.)*"`)
	// quotedValue is a value that the engine repeats after its complaint.
	quotedValue = regexp.MustCompile(
		`(?s)(can't iterate over|unable to cast|non-comparable types?|can't print|can't compute value of type) .*`)
	enginePrefix = regexp.MustCompile(
		`^(?:template: |(?:execution|parse) error (?:at|in) \()[^\s()]+\)?: (?:executing "[^"]*" )?`)
)

// describe turns an error into an entry that points at the template on disk.
func (r *rendering) describe(err error) model.Unchecked {
	entry := model.Broken(model.RenderFailure, err)
	entry.Help = "correct the chart, or give it the values that it needs"
	if _, positioned := errors.AsType[*yamldoc.Error](err); positioned {
		return entry
	}
	pos, cause := r.locate(err)
	if pos.File != nil {
		entry.Pos = pos
		cause = pos.String() + ": " + cause
	}
	entry.Reason = model.Shorten(cause)
	return entry
}

// locate splits an error of the engine into the template on disk, if it names one, and the cause.
func (r *rendering) locate(err error) (pos yamldoc.Pos, cause string) {
	text := quotedSource.ReplaceAllString(err.Error(), "$1 a value")
	text = quotedValue.ReplaceAllString(text, "$1 this value")
	// Each include wraps the error once more; the innermost place and cause say the most.
	for _, match := range slices.Backward(templatePlace.FindAllStringSubmatchIndex(text, -1)) {
		source := r.sources[text[match[2]:match[3]]]
		if source == "" {
			continue
		}
		pos = yamldoc.Pos{File: &yamldoc.File{Name: source, Rendered: IsArchive(source)}}
		if line, err := strconv.ParseInt(text[match[4]:match[5]], 10, 32); err == nil {
			pos.Line = int32(line)
		}
		return pos, enginePrefix.ReplaceAllString("template: "+text[match[0]:], "")
	}
	return yamldoc.Pos{}, text
}

// listMissing records the dependencies that take part but are not on disk. Helm's engine would
// leave them out without a word.
func (r *rendering) listMissing(c *chart.Chart, key yamldoc.Path) {
	for _, wanted := range c.Metadata.Dependencies {
		if slices.ContainsFunc(c.Dependencies(), func(have *chart.Chart) bool { return have.Name() == wanted.Name }) {
			continue
		}
		r.missing = append(r.missing, missingDependency{wanted, key.Key(wanted.Name)})
		entry := model.Unchecked{
			Code: model.MissingDependency, Fatal: true,
			Reason: fmt.Sprintf("the dependency %s of the chart %s is not on disk",
				strings.TrimSpace(wanted.Name+" "+wanted.Version), c.Name()),
			Help: "put the chart in a folder given to --chart-dir",
		}
		if r.Files.IsDir(r.result.Path) && r.result.Path != "" && !r.Files.IsFetched(r.result.Path) {
			entry.Help = "run `helm dependency build " + shellWord(r.Files.Name(r.result.Path)) + "`, or " + entry.Help
			entry.Pos = r.dependencyPos(wanted)
		}
		source := r.loader.remoteDependencies[keyOf(wanted)].ref.Source()
		r.result.Unchecked = append(r.result.Unchecked, entry.WithRemote(source))
	}
}

// listLocked records the chart's own files that are encrypted. A template hides only its own objects.
func (r *rendering) listLocked() {
	for _, name := range r.loader.locked {
		entry := model.Locked(name)
		r.result.Unchecked = append(r.result.Unchecked, entry)
		if !strings.Contains("/"+name, "/templates/") {
			r.result.Uncertainties = append(r.result.Uncertainties, entry.Reason)
		}
	}
}

func (r *rendering) dependencyPos(wanted *chart.Dependency) yamldoc.Pos {
	file, _ := r.Files.Text(filepath.Join(r.result.Path, "Chart.yaml")) // It was read to get here.
	for _, entry := range yamldoc.First(file).Get("dependencies").Items() {
		if cmp.Or(entry.Get("alias").Str(), entry.Get("name").Str()) == wanted.Name {
			return entry.Pos
		}
	}
	return yamldoc.Pos{File: file}
}

var plainWord = regexp.MustCompile(`^[\w./:@+=,][\w./:@+=,-]*$`)

// shellWord quotes what came from the input, since the command is there to be pasted.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
