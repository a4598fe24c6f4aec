package placement

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/model"
)

// namesAreSure reports whether it is known what the claims that a template makes are called.
func namesAreSure(t *model.Template) bool { return admission.IsWholePod(t) && t.FirstOrdinal >= 0 }

// isReplicas reports whether a claim's name is the prefix and the ordinal of a replica that is to run.
func isReplicas(t *model.Template, prefix, name string) bool {
	suffix, prefixed := strings.CutPrefix(name, prefix)
	if !prefixed {
		return false
	}
	ordinal, _ := strconv.Atoi(suffix) // Any other text fails the comparison below.
	index := ordinal - int(t.FirstOrdinal)
	return strconv.Itoa(ordinal) == suffix && index >= 0 && index < max(t.Replicas, 1)
}

// ownClaims returns the names of the replicas' claims that are declared or have a volume set aside.
// An operator names its claims as it likes, so any that holds the object's name may be one.
func (s *storage) ownClaims(t *model.Template, template string) []string {
	var names []string
	prefix := template + "-" + t.Object.Name + "-"
	sure := namesAreSure(t)
	consider := func(namespace, name string) {
		if namespace == t.Object.Namespace && (isReplicas(t, prefix, name) || !sure && strings.Contains(name, t.Object.Name)) {
			names = append(names, name)
		}
	}
	for key := range s.claims {
		consider(key.namespace, key.name)
	}
	for _, v := range s.volumes {
		if ref := v.Spec.ClaimRef; ref != nil {
			consider(ref.Namespace, ref.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// setAsideFor returns the volumes whose claimRef names a claim.
func (s *storage) setAsideFor(key claimKey) []CandidateVolume {
	var offers []CandidateVolume
	for _, v := range s.volumes {
		if ref := v.Spec.ClaimRef; ref != nil && !v.released && key == (claimKey{ref.Namespace, ref.Name}) {
			offers = append(offers, v.onceBound)
		}
	}
	return offers
}

// mayBeSetAside reports whether a volume's claimRef may turn out to name the claim, or one made from it
// as a template, once a placeholder is filled in.
func (s *storage) mayBeSetAside(claim *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(s.volumes, func(v *staticVolume) bool {
		ref := v.Spec.ClaimRef
		if ref == nil || ref.Namespace == claim.Namespace && ref.Name == claim.Name {
			return false
		}
		openName := model.Unfilled(ref.Name) || model.Unfilled(claim.Name)
		if ref.Namespace == claim.Namespace {
			return openName
		}
		return (model.Unfilled(ref.Namespace) || model.Unfilled(claim.Namespace)) && (openName || strings.HasPrefix(ref.Name, claim.Name))
	})
}

// unfilledFor names a placeholder in a class or volume that may yet serve the need, or gives "".
func (s *storage) unfilledFor(need ClaimBinding) string {
	if need.Unbound == nil && len(need.Candidates) == 0 {
		return ""
	}
	holds := func(offer CandidateVolume, text string) string {
		return fmt.Sprintf("a %s (%s) holds %s, which is filled in later", offer.Kind, offer.Pos, text)
	}
	named := need.Claim.Value.Spec.VolumeName
	for _, v := range s.volumes {
		if class := volume.GetPersistentVolumeClass(v.PersistentVolume); model.Unfilled(class) && (named == "" || named == v.Name && need.Unbound != nil) {
			return holds(v.offer, class)
		}
		if model.Unfilled(v.Name) && need.Unbound != nil && need.Unbound.Cause == UnknownVolume {
			return holds(v.offer, v.Name)
		}
	}
	if need.Unbound == nil || need.Unbound.Cause != UnknownClass && need.Unbound.Cause != NoDefaultClass {
		return ""
	}
	for _, name := range s.classNames() {
		c := s.classes[name]
		if model.Unfilled(name) && need.Unbound.Cause == UnknownClass {
			return holds(c.offer, name)
		}
		if mark := c.Annotations[defaultClassAnnotation]; model.Unfilled(mark) && need.Unbound.Cause == NoDefaultClass {
			return holds(c.offer, mark)
		}
	}
	return ""
}
