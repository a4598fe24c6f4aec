package helmfile

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Unknowns records what a deploy job has and a lint has not, such as variables, keys and the output of programs.
type Unknowns struct {
	Unchecked []model.Unchecked
	// Uncertainties each say, as a clause, why any pod may differ from what is rendered here.
	Uncertainties []string
	// FailureCauses each say, as a clause, why something may fail here and yet work when it is deployed.
	FailureCauses []string

	// placeholders maps each text that stands for an unknown one to the clause that explains it.
	placeholders map[string]string
	// lacksVariable says that a template asked for a variable that is not set.
	lacksVariable bool
}

// handDown returns a copy for a nested helmfile or a release. It lists nothing a second time.
func (u *Unknowns) handDown() *Unknowns {
	return &Unknowns{
		Uncertainties: slices.Clone(u.Uncertainties),
		FailureCauses: slices.Clone(u.FailureCauses),
		placeholders:  maps.Clone(u.placeholders),
		lacksVariable: u.lacksVariable,
	}
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

func (u *Unknowns) list(entries ...model.Unchecked) {
	for _, entry := range entries {
		isSame := func(other model.Unchecked) bool { return other.Reason == entry.Reason }
		if !slices.ContainsFunc(u.Unchecked, isSame) {
			u.Unchecked = append(u.Unchecked, entry)
		}
	}
}

func (u *Unknowns) addFailureCause(clause string) {
	u.FailureCauses = appendNew(u.FailureCauses, clause)
}

// addUncertainty lists something that is missing and that could change any pod.
func (u *Unknowns) addUncertainty(entry model.Unchecked) {
	u.list(entry)
	u.Uncertainties = appendNew(u.Uncertainties, entry.Reason)
	u.addFailureCause(entry.Reason)
}

var notInName = regexp.MustCompile(`^\d|\W`)

// placeholder returns a text that stands for an unknown one. The form $NAME is a plain scalar anywhere in YAML,
// and a scheduling field that holds it is checked as unknown.
func (u *Unknowns) placeholder(name, clause string) string {
	text := "$" + notInName.ReplaceAllString(name, "_")
	if u.placeholders == nil {
		u.placeholders = map[string]string{}
	}
	u.placeholders[text] = clause
	u.addFailureCause(clause)
	return text
}

// placeholderIn returns the longest placeholder that a text holds, or "".
func (u *Unknowns) placeholderIn(text string) string {
	found := ""
	if !strings.Contains(text, "$") {
		return found
	}
	for _, placeholder := range slices.Sorted(maps.Keys(u.placeholders)) {
		if len(placeholder) > len(found) && strings.Contains(text, placeholder) {
			found = placeholder
		}
	}
	return found
}

// noteDecision records that a choice is made by a text, and reports whether that text is unknown.
func (u *Unknowns) noteDecision(text string, pos yamldoc.Pos) bool {
	placeholder := u.placeholderIn(text)
	if placeholder == "" {
		return false
	}
	u.addUncertainty(model.Unchecked{
		Code: model.MissingValues, Pos: pos, Help: helpWithVariables,
		Reason: u.placeholders[placeholder] + ", and " + pos.File.Name + " makes a choice by it",
	})
	return true
}

const helpWithVariables = "give the variables of the deploy job under `env` on the helmfile's target"

// A definiteError is a fault that no unknown variable or file can explain.
type definiteError struct{ error }

func (e definiteError) Unwrap() error { return e.error }

// fail lists an error. It is fatal unless something unknown may explain it.
func (u *Unknowns) fail(err error) {
	entry := model.Broken(model.RenderFailure, err)
	entry.Reason = model.Shorten(entry.Reason)
	entry.Help = "correct the helmfile or the file that it names"
	if _, isMissing := errors.AsType[missingFileError](err); isMissing {
		entry.Help = "add the file, or correct the path"
	}
	if _, isOwn := errors.AsType[missingEnvironmentError](err); isOwn {
		entry.Code = model.MissingValues
	}
	if _, isDefinite := errors.AsType[definiteError](err); !isDefinite {
		entry = u.asNonFatal(entry)
	}
	u.list(entry)
}

// makeFailuresNonFatal applies to the failures of a chart or a kustomization that something unknown may explain.
func (u *Unknowns) makeFailuresNonFatal(entries []model.Unchecked) {
	for i, entry := range entries {
		isRendered := entry.Pos.File == nil || entry.Pos.File.Rendered
		if entry.Fatal && (entry.Code == model.RenderFailure || entry.Code == model.ParseFailure && isRendered) {
			entries[i] = u.asNonFatal(entry)
		}
	}
}

func (u *Unknowns) asNonFatal(entry model.Unchecked) model.Unchecked {
	// The latest cause is the nearest to the failure.
	if causes := slices.Concat(u.FailureCauses, u.Uncertainties); len(causes) > 0 {
		entry.Fatal = false
		entry.Reason += "; but " + causes[len(causes)-1]
	}
	if u.lacksVariable {
		entry.Help += ", or " + helpWithVariables
	}
	return entry
}
