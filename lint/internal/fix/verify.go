package fix

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A Peer is a target of the run, with the check for the cluster that it is deployed to.
type Peer struct {
	Target *model.Target
	Check  trial.CheckFunc
}

// An editedFile is a file's text after an edit.
type editedFile struct {
	name, text string
	// confinesPod says that this file holds the pod's selector. Every target that reads the file has then
	// chosen the same nodes.
	confinesPod bool
}

func (e editedFile) texts() map[string]string { return map[string]string{e.name: e.text} }

// An outcome is what trials have shown about an edit.
type outcome uint8

const (
	// A rejected edit leaves a finding in place, or harms something else.
	rejected outcome = iota
	// A wide edit works, but also gives the tolerations to pods of the target that did not need them.
	wide
	// A narrow edit works, and changes only pods of the target that needed it.
	narrow
)

// A verifier decides whether an edit may be offered.
type verifier struct {
	runner *trial.Runner
	check  trial.CheckFunc
	peers  []Peer
}

// verify renders the target with the edit, and then each other target that reads the edited file.
func (v verifier) verify(edited editedFile, findings []trace.Finding) outcome {
	result := v.onOwnTarget(edited, findings)
	if result == rejected || slices.ContainsFunc(v.peers, func(peer Peer) bool { return v.harms(edited, peer) }) {
		return rejected
	}
	return result
}

// onOwnTarget requires that the findings' pods pass, and that nothing but tolerations changes in any pod.
func (v verifier) onOwnTarget(edited editedFile, findings []trace.Finding) outcome {
	target := v.runner.Target
	rendered := v.runner.Render(model.Trial{Texts: edited.texts()})
	if rendered == nil || rendered.ObjectCount != target.ObjectCount {
		return rejected
	}
	after := rendered.AllTemplates()
	var fixed []*model.Template
	var repaired []corev1.Toleration
	for _, f := range findings {
		fixed = append(fixed, after[v.runner.Index(f.Template)])
		for i := range f.Tolerations.Repair {
			repaired = append(repaired, f.Template.Spec.Tolerations[i])
		}
	}
	result := narrow
	for i, before := range target.AllTemplates() {
		if before == after[i] || reflect.DeepEqual(before.Spec, after[i].Spec) {
			continue
		}
		if !onlyGainsTolerations(before, after[i], repaired) {
			return rejected
		}
		if result == narrow && !slices.ContainsFunc(v.check(target, []*model.Template{before}), Fixable) {
			result = wide
		}
	}
	if v.check.Fails(rendered, fixed...) {
		return rejected
	}
	return result
}

// onlyGainsTolerations reports whether a template has kept its tolerations, except for the repaired ones,
// and is the same in everything else.
func onlyGainsTolerations(before, after *model.Template, repaired []corev1.Toleration) bool {
	for _, old := range before.Spec.Tolerations {
		if indexOf(after.Spec.Tolerations, old) < 0 && indexOf(repaired, old) < 0 {
			return false
		}
	}
	if before.Replicas != after.Replicas || len(after.Mismatches) > len(before.Mismatches) {
		return false
	}
	rest := after.Spec
	rest.Tolerations = before.Spec.Tolerations
	return reflect.DeepEqual(before.Spec, rest)
}

// harms reports whether an edit breaks another target, or changes a pod of it that was passing.
func (v verifier) harms(edited editedFile, peer Peer) bool {
	own := v.runner.Target
	other := peer.Target
	path := v.runner.Files.Abs(edited.name)
	if other == own || len(other.Templates) == 0 || !Reads(other, path) {
		return false
	}
	// A folder that several releases build is their shared base. It may change only if they all need that.
	isSharedBase := own.OverlayDir != "" && other.OverlayDir == own.OverlayDir && files.Within(own.OverlayDir, path)
	if isSharedBase && !slices.ContainsFunc(peer.Check(other, other.Templates), Fixable) {
		return true
	}
	rendered := v.runner.RenderOther(other, edited.texts())
	if len(rendered.Templates) != len(other.Templates) || len(rendered.Unchecked) > len(other.Unchecked) {
		return true
	}
	for i, before := range other.Templates {
		after := rendered.Templates[i]
		if reflect.DeepEqual(before.Spec, after.Spec) || peer.Check.Fails(other, before) {
			continue
		}
		if !edited.confinesPod || peer.Check.Fails(rendered, after) {
			return true
		}
	}
	return false
}

// Reads reports whether a target was made from the file with this absolute path.
func Reads(target *model.Target, path string) bool {
	_, found := slices.BinarySearch(target.Inputs(), path)
	return found
}
