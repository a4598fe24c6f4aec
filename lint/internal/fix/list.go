package fix

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
	"github.com/schedlint/schedlint/lint/internal/trace"
)

// inManifest edits a pod that stands in a file as it is.
func (s *search) inManifest() []edit {
	object := s.pod().Object
	index, found := s.parsed.indexOf(object.Document)
	if !found {
		return nil
	}
	within := object.Within
	var item yamldoc.Document
	if len(within) > 0 && s.parsed.itemsOf(object.Document) != nil {
		item = s.parsed.itemsOf(object.Document)[within[1].Index]
		within = yamldoc.Path{}.Index(0).Join(within[2:])
	}
	root := documentRoot(object.Document.File.Name, index, nil).below(within)
	root.node = object.Root()
	var edits []edit
	for _, inherited := range [][]corev1.Toleration{nil, s.pod().Spec.Tolerations} {
		e := inList(s.Finding, root.below(s.pod().TolerationsPath), inherited)
		e.inManifest = true
		e.item = item
		edits = append(edits, e)
	}
	return edits
}

// inList edits the list of tolerations at a place. If there is no list yet, the new one starts with the
// inherited tolerations, because it will replace the list that the pod gets them from now.
func inList(f trace.Finding, list place, inherited []corev1.Toleration) edit {
	if list.node.IsEmpty() {
		return list.appending(tolerationNodes(corrected(f, inherited))...)
	}
	return edit{at: list, apply: func(text string) (string, error) {
		var old []corev1.Toleration
		err := list.node.Decode(&old)
		if err != nil {
			return "", err
		}
		wanted := corrected(f, old)
		for i := range old {
			text, err = repairToleration(text, list.below(yamldoc.Path{}.Index(i)), old[i], wanted[i])
			if err != nil {
				return "", err
			}
		}
		if len(wanted) == len(old) {
			return text, nil
		}
		return yamledit.Append(text, list.Target, tolerationNodes(wanted[len(old):]))
	}}
}

// corrected returns a list of tolerations with the finding's repairs made and its new tolerations added.
// A repair of a toleration that is not in this list is added too.
func corrected(f trace.Finding, list []corev1.Toleration) []corev1.Toleration {
	list = slices.Clone(list)
	repairs := f.Tolerations.Repair
	for _, i := range slices.Sorted(maps.Keys(repairs)) {
		if at := indexOf(list, f.Template.Spec.Tolerations[i]); at >= 0 {
			list[at] = repairs[i]
		} else {
			list = append(list, repairs[i])
		}
	}
	return append(list, f.Tolerations.Add...)
}

func indexOf(list []corev1.Toleration, wanted corev1.Toleration) int {
	return slices.IndexFunc(list, func(t corev1.Toleration) bool { return reflect.DeepEqual(t, wanted) })
}

// repairToleration changes only the fields in which two tolerations differ.
func repairToleration(text string, at place, from, to corev1.Toleration) (string, error) {
	if from.Operator == "" && to.Operator == corev1.TolerationOpEqual {
		to.Operator = "" // Equal is the default.
	}
	old := tolerationNode(from)
	wanted := tolerationNode(to)
	for _, field := range []string{"key", "operator", "value", "effect", "tolerationSeconds"} {
		if old.Get(field).Str() == wanted.Get(field).Str() {
			continue
		}
		var err error
		text, err = yamledit.Set(text, at.below(yamldoc.Keys(field)).Target, wanted.Get(field))
		if err != nil {
			return "", err
		}
	}
	return text, nil
}
