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

// claimNamesKnown reports whether it is known what the claims that a template makes are called.
func claimNamesKnown(t *model.Template) bool { return admission.IsWholePod(t) && t.FirstOrdinal >= 0 }

// isReplicaClaim reports whether a claim's name is the prefix and the ordinal of a replica that is to run.
func isReplicaClaim(t *model.Template, replicas int, prefix, name string) bool {
	suffix, prefixed := strings.CutPrefix(name, prefix)
	if !prefixed {
		return false
	}
	ordinal, _ := strconv.Atoi(suffix) // Any other text fails the comparison below.
	index := ordinal - int(t.FirstOrdinal)
	return strconv.Itoa(ordinal) == suffix && index >= 0 && index < max(replicas, 1)
}

// ownClaims returns the names of the replicas' claims that are declared or that a volume's claimRef names.
// An operator chooses its own names, so any claim whose name contains the object's may be one.
func (s *storage) ownClaims(t *model.Template, replicas int, template string) []string {
	var names []string
	prefix := template + "-" + t.Object.Name + "-"
	sure := claimNamesKnown(t)
	consider := func(namespace, name string) {
		mayBeOwn := isReplicaClaim(t, replicas, prefix, name) || !sure && strings.Contains(name, t.Object.Name)
		if namespace == t.Object.Namespace && mayBeOwn {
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

// reservedFor returns the volumes whose claimRef names a claim.
func (s *storage) reservedFor(key claimKey) []CandidateVolume {
	var candidates []CandidateVolume
	for _, v := range s.volumes {
		if ref := v.Spec.ClaimRef; ref != nil && !v.released && key == (claimKey{ref.Namespace, ref.Name}) {
			candidates = append(candidates, v.onceBound)
		}
	}
	return candidates
}

// mayBeReserved reports whether a volume's claimRef may turn out to name the claim, or one made from it
// as a template, once a placeholder is filled in.
func (s *storage) mayBeReserved(claim *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(s.volumes, func(v *staticVolume) bool {
		ref := v.Spec.ClaimRef
		if ref == nil || ref.Namespace == claim.Namespace && ref.Name == claim.Name {
			return false
		}
		openName := model.Unfilled(ref.Name) || model.Unfilled(claim.Name)
		if ref.Namespace == claim.Namespace {
			return openName
		}
		openNamespace := model.Unfilled(ref.Namespace) || model.Unfilled(claim.Namespace)
		return openNamespace && (openName || strings.HasPrefix(ref.Name, claim.Name))
	})
}

// placeholderFor describes a placeholder in a class or volume that may serve the claim once it is filled in.
// It returns "" if there is none.
func (s *storage) placeholderFor(binding ClaimBinding) string {
	if binding.Unbound == nil && len(binding.Candidates) == 0 {
		return ""
	}
	describe := func(candidate CandidateVolume, text string) string {
		return fmt.Sprintf("a %s (%s) holds %s, which is filled in later", candidate.Kind, candidate.Pos, text)
	}
	failsWith := func(cause UnboundCause) bool { return binding.Unbound != nil && binding.Unbound.Cause == cause }
	wanted := binding.Claim.Value.Spec.VolumeName
	for _, v := range s.volumes {
		class := volume.GetPersistentVolumeClass(v.PersistentVolume)
		classMatters := wanted == "" || wanted == v.Name && binding.Unbound != nil
		if model.Unfilled(class) && classMatters {
			return describe(v.candidate, class)
		}
		if model.Unfilled(v.Name) && failsWith(UnknownVolume) {
			return describe(v.candidate, v.Name)
		}
	}
	if !failsWith(UnknownClass) && !failsWith(NoDefaultClass) {
		return ""
	}
	for _, name := range s.classNames() {
		c := s.classes[name]
		if model.Unfilled(name) && failsWith(UnknownClass) {
			return describe(c.candidate, name)
		}
		if mark := c.Annotations[defaultClassAnnotation]; model.Unfilled(mark) && failsWith(NoDefaultClass) {
			return describe(c.candidate, mark)
		}
	}
	return ""
}
