package placement

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A ClaimBinding is a claim of the pod, with the volumes that it could be bound to.
type ClaimBinding struct {
	Name string
	// Path leads from the pod spec to the volume. It is nil for a claim template.
	Path  yamldoc.Path
	Claim model.Claim
	// Candidates are the volumes and the class that could serve it. It needs one of them on its node.
	Candidates []CandidateVolume
	// Unbound is set if it can get no volume anywhere.
	Unbound *Unbound
	// Conflict is set if other claims of the pod compete for its candidates.
	Conflict *VolumeConflict

	// perReplica says that each pod has a claim of its own.
	perReplica bool
	// bound says that the claim has its volume before the scheduler sees the pod.
	bound bool
	// uncertainty names what may be missing from the candidates.
	uncertainty string
}

// A CandidateVolume is a PersistentVolume, or a StorageClass that makes them.
type CandidateVolume struct {
	Kind, Name string
	Pos        yamldoc.Pos
	// Terms say which nodes can use it. With none, all can.
	Terms []corev1.NodeSelectorTerm

	dynamic bool
	// unzoned is the same candidate without the terms that come from its zone and region labels. It is nil if there
	// are none.
	unzoned *CandidateVolume
	matches matcher
}

// String gives "PersistentVolume one".
func (o CandidateVolume) String() string { return o.Kind + " " + o.Name }

func (o CandidateVolume) reaches(v variant) bool { return len(o.Terms) == 0 || o.matches(v) }

// reaches reports whether a node can use enough of the candidates for one pod.
func (n ClaimBinding) reaches(v variant) bool {
	each, shared := n.volumesTaken()
	wanted := each + shared
	for i := 0; i < len(n.Candidates) && wanted > 0; i++ {
		if n.Candidates[i].reaches(v) {
			wanted--
		}
	}
	return wanted == 0 || len(n.Candidates) == 0
}

// onlyStaticVolumes reports whether only the volumes that exist can serve the claim.
func (n ClaimBinding) onlyStaticVolumes() bool {
	return len(n.Candidates) > 0 && !slices.ContainsFunc(n.Candidates, func(o CandidateVolume) bool {
		return o.dynamic
	})
}

// storage is the declared classes, volumes and claims of a scope.
type storage struct {
	classes  map[string]*class
	defaults []string
	volumes  []*staticVolume
	claims   map[claimKey]model.Claim
	// complete says that nothing else exists, and partial that the inventory holds some class.
	complete, partial bool
}

type claimKey struct{ namespace, name string }

type class struct {
	*storagev1.StorageClass
	candidate CandidateVolume
}

func (c *class) provisions() bool { return c != nil && c.Provisioner != volume.NotSupportedProvisioner }

type staticVolume struct {
	*corev1.PersistentVolume
	// candidate applies while the scheduler may still choose the volume, and onceBound when a claim has it.
	candidate, onceBound CandidateVolume
	// released says that the claim in its claimRef was deleted. A new claim of that name does not get the volume.
	released bool
}

const defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

func newStorage(inv *model.Inventory, declared *model.Resources) *storage {
	s := &storage{
		classes:  map[string]*class{},
		claims:   map[claimKey]model.Claim{},
		complete: inv.StorageComplete,
		partial:  len(inv.Resources.StorageClasses) > 0,
	}
	for _, c := range declared.StorageClasses {
		if earlier := s.classes[c.Value.Name]; earlier != nil {
			c.Value = new(*c.Value)
			c.Value.Annotations = labels.Merge(earlier.Annotations, c.Value.Annotations)
		}
		s.classes[c.Value.Name] = newClass(c)
	}
	s.defaults = filtered(s.classNames(), func(name string) bool {
		annotations := s.classes[name].Annotations
		return annotations[defaultClassAnnotation] == "true" ||
			annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
	})
	volumes := map[string]*staticVolume{}
	for _, v := range declared.Volumes {
		if earlier := volumes[v.Value.Name]; earlier != nil {
			v.Value = new(*v.Value)
			v.Value.Labels = labels.Merge(earlier.Labels, v.Value.Labels)
			v.Value.Spec.ClaimRef = cmp.Or(v.Value.Spec.ClaimRef, earlier.Spec.ClaimRef)
		}
		volumes[v.Value.Name] = newStaticVolume(v)
	}
	s.volumes = slices.SortedFunc(maps.Values(volumes), func(a, b *staticVolume) int {
		return strings.Compare(a.Name, b.Name)
	})
	for _, claim := range declared.Claims {
		s.claims[claimKey{claim.Value.Namespace, claim.Value.Name}] = claim
	}
	return s
}

func (s *storage) classNames() []string { return slices.Sorted(maps.Keys(s.classes)) }

func newCandidate(kind, name string, tree *yamldoc.Node, terms []corev1.NodeSelectorTerm,
	termsAt ...string) CandidateVolume {
	at := tree
	if len(terms) > 0 {
		at = tree.Nearest(yamldoc.Keys(termsAt...))
	}
	// A value that is yet to be filled in may name any node.
	if slices.ContainsFunc(terms, hasPlaceholder) {
		terms = nil
	}
	return CandidateVolume{Kind: kind, Name: name, Pos: at.Position(), Terms: terms, matches: termsMatcher(terms...)}
}

func newClass(declared model.Declared[storagev1.StorageClass]) *class {
	var terms []corev1.NodeSelectorTerm
	for _, topology := range declared.Value.AllowedTopologies {
		var term corev1.NodeSelectorTerm
		for _, e := range topology.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions,
				corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOpIn, Values: e.Values})
		}
		terms = append(terms, term)
	}
	c := &class{declared.Value,
		newCandidate("StorageClass", declared.Value.Name, declared.Tree, terms, "allowedTopologies")}
	c.candidate.dynamic = true
	return c
}

func newStaticVolume(declared model.Declared[corev1.PersistentVolume]) *staticVolume {
	// A manifest has no status, and a claim in one has no UID.
	pv := *declared.Value
	pv.Status.Phase = corev1.VolumeAvailable
	if ref := pv.Spec.ClaimRef; ref != nil {
		pv.Spec.ClaimRef = &corev1.ObjectReference{Namespace: ref.Namespace, Name: ref.Name}
	}
	var terms []corev1.NodeSelectorTerm
	if affinity := pv.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		terms = slices.Clone(affinity.Required.NodeSelectorTerms)
	}
	// The scheduler matches a volume's terms against labels alone, and skips their matchFields.
	for i, term := range terms {
		terms[i].MatchFields = nil
		if len(term.MatchExpressions) == 0 && len(term.MatchFields) > 0 {
			terms = nil
			break
		}
	}
	terms = withMigratedTerms(&pv.Spec.PersistentVolumeSource, terms)
	candidate := newCandidate("PersistentVolume", pv.Name, declared.Tree, terms, "spec", "nodeAffinity")
	v := &staticVolume{&pv, candidate, candidate, declared.Value.Status.Phase == corev1.VolumeReleased}
	if zonal := zoneTerms(pv.Labels); zonal != nil {
		v.onceBound = newCandidate(candidate.Kind, pv.Name, declared.Tree, intersectTerms(candidate.Terms, zonal),
			"metadata", "labels")
		v.onceBound.unzoned = &v.candidate
		if len(candidate.Terms) > 0 {
			v.onceBound.Pos = candidate.Pos
		}
	}
	return v
}

func hasPlaceholder(term corev1.NodeSelectorTerm) bool {
	return slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
		return model.Unfilled(e.Key) || slices.ContainsFunc(e.Values, model.Unfilled)
	})
}
