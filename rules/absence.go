package rules

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/catalog"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
	"github.com/schedlint/schedlint/internal/spelling"
)

const claimKind = "PersistentVolumeClaim"

// An absence says that an object which a pod needs is declared nowhere.
type absence struct {
	ref catalog.Ref
	// later is the object itself, if the pod is a hook that must finish before the object is made.
	later *model.Object
	// others are the declared objects of the same kind, and nearMiss is one of them with nearly the same name.
	others   []*model.Object
	nearMiss *model.Object
	// uncertainty is "" if the absence is a proof.
	uncertainty string
}

// coverageUncertainties say, for each coverage, why an object may exist that the run has not seen.
var coverageUncertainties = map[catalog.Coverage]string{
	catalog.NotComplete:    "the inventory does not say complete, so the cluster may hold more than is declared",
	catalog.PartialRun:     "this run reads only a part of the cluster's manifests",
	catalog.PartsUnchecked: "some of the cluster's manifests were not checked",
	catalog.NamesGuessed:   "a chart was checked without its real release name and namespace",
}

func (pass *Pass) absenceOf(ref catalog.Ref) *absence {
	return findAbsence(ref, pass.Placement.Template.Object, pass.Declared)
}

// findAbsence returns nil if the object is declared, or if nothing suggests that it should be.
func findAbsence(ref catalog.Ref, user *model.Object, declared catalog.View) *absence {
	if ref.Name == "" || model.Unfilled(ref.Namespace+ref.Name) {
		return nil
	}
	a := &absence{ref: ref, uncertainty: coverageUncertainties[declared.Coverage()]}
	for object := range declared.Find(ref) {
		if !user.Precedes(object) {
			return nil
		}
		a.later = object
	}
	if declared.Coverage() == catalog.NamesGuessed && (a.later != nil || ref.Namespace == "") {
		a.uncertainty = ""
	}
	if a.later != nil {
		return a
	}
	if a.uncertainty == "" && ref.Namespace != "" {
		if operated := declared.OperatedIn(ref.Namespace); operated != nil {
			a.uncertainty = "the operator of " + operated.Kind + " " + operated.Name + " may make it"
		}
	}
	a.others = slices.Collect(declared.Find(catalog.Ref{Kind: ref.Kind, Namespace: ref.Namespace}))
	if i := slices.IndexFunc(a.others, func(o *model.Object) bool { return isNearMiss(ref, o, declared) }); i >= 0 {
		a.nearMiss = a.others[i]
	}
	// Claims are often made by hand, so other claims say nothing about this one.
	othersSuggestIt := len(a.others) > 0 && ref.Kind != claimKind
	if a.uncertainty != "" && a.nearMiss == nil && !othersSuggestIt {
		return nil
	}
	return a
}

func isNearMiss(ref catalog.Ref, other *model.Object, declared catalog.View) bool {
	addsSuffix := strings.HasPrefix(ref.Name, other.Name+"-") || strings.HasPrefix(other.Name, ref.Name+"-")
	if !addsSuffix && !spelling.Close(ref.Name, other.Name) {
		return false
	}
	return ref.Kind != claimKind || !declared.MountsClaim(ref.Namespace, other.Name)
}

// policiesThatMay returns an uncertainty for each declared policy that holds all the words. Policies are never run, so
// their words are all that shows what they do.
func policiesThatMay(p *placement.Placement, effect string, words ...string) []string {
	var uncertainties []string
	for _, policy := range p.Objects().Policies {
		object := policy.Object
		isAbsent := func(word string) bool { return !strings.Contains(object.Document.Text, word) }
		if !slices.ContainsFunc(words, isAbsent) {
			uncertainties = append(uncertainties, withPosition(object.Kind+" "+object.Name, object.Pos)+" may "+effect)
		}
	}
	return uncertainties
}

// noteAbsence says what is absent and what to do. A policy that changes the field could name another object.
func (finding *findingBuilder) noteAbsence(a *absence, field admission.Field) {
	wanted := a.ref.Kind + " " + a.ref.Name
	if a.ref.Namespace != "" {
		wanted += " in the namespace " + a.ref.Namespace
	}
	finding.Label = "is not declared"
	finding.Help = "declare " + wanted + ", or name one that exists"
	if a.uncertainty != "" {
		finding.addUncertainties(a.uncertainty)
	}
	finding.addUncertainties(finding.placement.MutationsOf(field)...)
	finding.addUncertainties(policiesThatMay(finding.placement, "make it", "generate", a.ref.Kind)...)
	if a.later != nil {
		finding.Label = "does not exist yet"
		finding.note("the pod is a hook, and %s is made only after it has finished", finding.citeObject(a.later))
		finding.Help = "make " + wanted + " a hook too, with a lower weight"
		return
	}
	finding.note("no %s is declared", wanted)
	switch {
	case a.nearMiss != nil:
		finding.note("%s has nearly that name", finding.citeObject(a.nearMiss))
		finding.Help = "write " + a.nearMiss.Name + " if that is meant, or declare " + wanted
	case len(a.others) > 0 && a.ref.Kind != claimKind:
		var names []string
		for _, other := range a.others {
			names = append(names, other.Name)
		}
		finding.note("the declared ones are %s", joinFew(sortedUnique(names)))
	}
}
