package placement

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Unbound says why a claim can get no volume.
type Unbound struct {
	Cause UnboundCause
	// Class is the one that the claim names or gets by default, and Classes are all that are declared.
	Class   string
	Classes []string
	// Rejected are the volumes that it names or that are of its class, and do not suit it.
	Rejected []RejectedVolume
}

// An UnboundCause is a reason for which a claim gets no volume.
type UnboundCause uint8

// The causes.
const (
	UnknownClass UnboundCause = iota
	NoDefaultClass
	// NoProvisioner stands for a class that makes no volumes, and for the empty class name.
	NoProvisioner
	UnknownVolume
	UnsuitableVolume
	// TooFewVolumes says that the Candidates run out before the replicas do.
	TooFewVolumes
	// ConflictingClaims says that the Candidates are fewer than the claims of the VolumeConflict.
	ConflictingClaims
)

// A RejectedVolume is a volume that cannot serve a claim.
type RejectedVolume struct {
	CandidateVolume
	// Problem completes a sentence that starts with the volume.
	Problem string
}

// needs resolves the pod's claims. One that no claim or volume speaks of may come from elsewhere, and is left out.
func (s *storage) needs(t *model.Template) []ClaimBinding {
	if !s.complete && len(s.classes)+len(s.volumes)+len(s.claims) == 0 {
		return nil
	}
	var needs []ClaimBinding
	for i, v := range t.Spec.Volumes {
		// A claim template replaces the volume of its name.
		if slices.ContainsFunc(t.Claims, func(c model.Claim) bool { return c.Value.Name == v.Name }) {
			continue
		}
		path := yamldoc.Keys("volumes").Index(i)
		if source := v.PersistentVolumeClaim; source != nil {
			need := ClaimBinding{Name: source.ClaimName, Path: path.Key("persistentVolumeClaim", "claimName")}
			key := claimKey{t.Object.Namespace, source.ClaimName}
			if claim, found := s.claims[key]; found {
				need.Claim = claim
				needs = append(needs, s.resolve(need))
			} else if need.Candidates = s.setAsideFor(key); len(need.Candidates) > 0 {
				need.Claim.Value = &corev1.PersistentVolumeClaim{}
				need.bound = true
				needs = append(needs, need)
			}
		} else if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			claim := &corev1.PersistentVolumeClaim{ObjectMeta: v.Ephemeral.VolumeClaimTemplate.ObjectMeta, Spec: v.Ephemeral.VolumeClaimTemplate.Spec}
			needs = append(needs, s.resolve(ClaimBinding{Name: v.Name, Path: path.Key("ephemeral"), Claim: model.Claim{Value: claim}, perReplica: true}))
		}
	}
	for _, claim := range t.Claims {
		needs = append(needs, s.resolveTemplate(t, claim))
	}
	if t.Spec.NodeName != "" {
		ignoreZones(needs)
	}
	s.findContests(t, needs)
	for i := range needs {
		needs[i].doubt = cmp.Or(needs[i].doubt, s.unfilledFor(needs[i]))
	}
	return needs
}

// resolveTemplate resolves a claim template to all that any replica's claim can get.
func (s *storage) resolveTemplate(t *model.Template, template model.Claim) ClaimBinding {
	need := ClaimBinding{Name: template.Value.Name, Claim: template, perReplica: true}
	names := s.ownClaims(t, template.Value.Name)
	if len(names) < max(t.Replicas, 1) || !namesAreSure(t) {
		need = s.resolve(need)
	}
	if len(names) > 0 && need.Unbound == nil && len(need.Candidates) == 0 && len(names) < t.Replicas {
		return need // Some replica's volume may be anywhere.
	}
	for _, name := range names {
		claim, declared := s.claims[claimKey{t.Object.Namespace, name}]
		if !declared {
			claim = model.Claim{Value: new(*template.Value), Tree: template.Tree}
			claim.Value.Namespace = t.Object.Namespace
			claim.Value.Name = name
		}
		own := s.resolve(ClaimBinding{Name: need.Name, Claim: claim, perReplica: true})
		if len(own.Candidates) == 0 && (own.Unbound == nil || namesAreSure(t)) {
			return own
		}
		need.Candidates = append(need.Candidates, filtered(own.Candidates, func(o CandidateVolume) bool {
			return !slices.ContainsFunc(need.Candidates, func(known CandidateVolume) bool { return known.String() == o.String() })
		})...)
		need.Unbound = nil
		need.doubt = ""
		need.bound = false
	}
	if counted(t) && need.static() && len(need.Candidates) < t.Replicas {
		return s.unbound(need, &Unbound{Cause: TooFewVolumes})
	}
	return need
}

// resolve finds a claim's offers. It leaves the need without any if nothing is known.
func (s *storage) resolve(need ClaimBinding) ClaimBinding {
	claim := new(*need.Claim.Value)
	className, classKnown := s.classOf(claim)
	claim.Spec.StorageClassName = &className
	switch {
	case model.Unfilled(className + claim.Spec.VolumeName), s.mayBeSetAside(claim):
		return need
	case claim.Spec.VolumeName != "":
		return s.resolveNamed(need, claim, classKnown)
	}
	c := s.classes[className]
	need.bound = c == nil || c.VolumeBindingMode == nil || *c.VolumeBindingMode == storagev1.VolumeBindingImmediate
	var misfits []RejectedVolume
	for _, v := range s.volumes {
		problem := v.misfit(claim, true)
		switch {
		case problem == "" && v.released:
			misfits = append(misfits, RejectedVolume{v.offer, "is released, and no new claim can have it"})
		case problem == "" && v.Spec.ClaimRef != nil:
			need.Candidates = []CandidateVolume{v.onceBound}
			need.bound = true
			return need
		case problem == "" && need.bound && (c != nil || className == "" || s.complete): // An undeclared class may bind late.
			need.Candidates = append(need.Candidates, v.onceBound)
		case problem == "":
			need.Candidates = append(need.Candidates, v.offer)
		case volume.GetPersistentVolumeClass(v.PersistentVolume) == className:
			misfits = append(misfits, RejectedVolume{v.offer, problem})
		}
	}
	if c.provisions() {
		need.Candidates = append(need.Candidates, c.offer)
	}
	switch {
	case !classKnown && (len(need.Candidates) > 0 || len(s.defaults) > 1):
		need.Candidates = nil // Whichever class is the default may serve it anywhere.
		return need
	case len(need.Candidates) > 0:
		return need
	}
	cause := NoProvisioner
	if !volume.PersistentVolumeClaimHasClass(need.Claim.Value) && className == "" {
		cause = NoDefaultClass
	} else if c == nil && className != "" {
		cause = UnknownClass
	}
	return s.unbound(need, &Unbound{Cause: cause, Class: className, Classes: s.classNames(), Rejected: misfits})
}

// classOf returns the class that a claim has after admission, and whether that is certain.
func (s *storage) classOf(claim *corev1.PersistentVolumeClaim) (string, bool) {
	switch {
	case volume.PersistentVolumeClaimHasClass(claim):
		return volume.GetPersistentVolumeClaimClass(claim), true
	case len(s.defaults) == 1:
		return s.defaults[0], true
	}
	return "", s.complete && len(s.defaults) == 0
}

// resolveNamed resolves a claim that names its volume.
func (s *storage) resolveNamed(need ClaimBinding, claim *corev1.PersistentVolumeClaim, classKnown bool) ClaimBinding {
	need.bound = true
	i, found := slices.BinarySearchFunc(s.volumes, claim.Spec.VolumeName, func(v *staticVolume, name string) int { return cmp.Compare(v.Name, name) })
	if !found {
		// A claim that was read from a cluster names a volume that was made for it.
		if claim.Status.Phase == corev1.ClaimBound || s.classes[*claim.Spec.StorageClassName].provisions() {
			return need
		}
		return s.unbound(need, &Unbound{Cause: UnknownVolume})
	}
	v := s.volumes[i]
	claim.Spec.Selector = nil
	if problem := v.misfit(claim, classKnown); problem != "" && !volume.IsVolumeBoundToClaim(v.PersistentVolume, claim) {
		need.Unbound = &Unbound{Cause: UnsuitableVolume, Rejected: []RejectedVolume{{v.offer, problem}}}
		return need
	}
	need.Candidates = []CandidateVolume{v.onceBound}
	return need
}

const incompleteStorage = "the inventory does not say storageComplete, so a class or volume may be left out"

// unbound marks a claim that matches nothing, as far as the inventory's word on storage allows.
func (s *storage) unbound(need ClaimBinding, why *Unbound) ClaimBinding {
	switch {
	case s.complete:
		need.Unbound = why
	case s.partial:
		need.Unbound = why
		need.doubt = incompleteStorage
	default:
		need.Candidates = nil
	}
	return need
}

// misfit says why the volume cannot serve a claim, or gives "" if it can.
func (v *staticVolume) misfit(claim *corev1.PersistentVolumeClaim, compareClass bool) string {
	class := volume.GetPersistentVolumeClass(v.PersistentVolume)
	if !compareClass {
		claim = new(*claim)
		claim.Spec.StorageClassName = &class
	}
	match, _ := volume.FindMatchingVolume(claim, []*corev1.PersistentVolume{v.PersistentVolume}, nil, nil, false, true) // A bad selector matches nothing.
	size := v.Spec.Capacity.Storage()
	wanted := claim.Spec.Resources.Requests.Storage()
	switch ref := v.Spec.ClaimRef; {
	case !volume.CheckAccessModes(claim, v.PersistentVolume):
		return "lacks an access mode that the claim asks for"
	case match != nil:
		return ""
	case ref != nil && !volume.IsVolumeBoundToClaim(v.PersistentVolume, claim):
		return "is set aside for the claim " + ref.Namespace + "/" + ref.Name
	case size.Cmp(*wanted) < 0:
		return "holds " + size.String() + ", and the claim asks for " + wanted.String()
	case volume.CheckVolumeModeMismatches(&claim.Spec, &v.Spec):
		return "has another volumeMode"
	case class != volume.GetPersistentVolumeClaimClass(claim):
		return "is of the class " + strconv.Quote(class) + ", and the claim of " + strconv.Quote(volume.GetPersistentVolumeClaimClass(claim))
	}
	return "does not match the claim's selector or attributes class"
}
