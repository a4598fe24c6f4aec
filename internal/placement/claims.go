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
	// TooFewVolumes says that there are fewer candidates than replicas.
	TooFewVolumes
	// ConflictingClaims says that there are fewer candidates than claims that compete for them.
	ConflictingClaims
)

// A RejectedVolume is a volume that cannot serve a claim.
type RejectedVolume struct {
	CandidateVolume
	// Problem completes a sentence that starts with the volume.
	Problem string
}

// bindings resolves the pod's claims. A claim that is not declared, and that no volume names, may be made
// elsewhere, so it is left out.
func (s *storage) bindings(t *model.Template, replicas int) []ClaimBinding {
	if !s.complete && len(s.classes)+len(s.volumes)+len(s.claims) == 0 {
		return nil
	}
	var bindings []ClaimBinding
	for i, v := range t.Spec.Volumes {
		// A claim template replaces the volume of its name.
		if slices.ContainsFunc(t.Claims, func(c model.Claim) bool { return c.Value.Name == v.Name }) {
			continue
		}
		path := yamldoc.Keys("volumes").Index(i)
		if source := v.PersistentVolumeClaim; source != nil {
			binding := ClaimBinding{Name: source.ClaimName, Path: path.Key("persistentVolumeClaim", "claimName")}
			key := claimKey{t.Object.Namespace, source.ClaimName}
			if claim, found := s.claims[key]; found {
				binding.Claim = claim
				bindings = append(bindings, s.resolve(binding))
			} else if reserved := s.reservedFor(key); len(reserved) > 0 {
				binding.Candidates = reserved
				binding.Claim.Value = &corev1.PersistentVolumeClaim{}
				binding.bound = true
				bindings = append(bindings, binding)
			}
		} else if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			template := v.Ephemeral.VolumeClaimTemplate
			binding := ClaimBinding{Name: v.Name, Path: path.Key("ephemeral"), perReplica: true}
			binding.Claim.Value = &corev1.PersistentVolumeClaim{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
			bindings = append(bindings, s.resolve(binding))
		}
	}
	for _, claim := range t.Claims {
		bindings = append(bindings, s.resolveTemplate(t, replicas, claim))
	}
	if t.Spec.NodeName != "" {
		ignoreZones(bindings)
	}
	s.findConflicts(t, replicas, bindings)
	for i := range bindings {
		bindings[i].uncertainty = cmp.Or(bindings[i].uncertainty, s.placeholderFor(bindings[i]))
	}
	return bindings
}

// resolveTemplate collects the candidates of all the claims that the replicas make from a claim template.
func (s *storage) resolveTemplate(t *model.Template, replicas int, template model.Claim) ClaimBinding {
	binding := ClaimBinding{Name: template.Value.Name, Claim: template, perReplica: true}
	names := s.ownClaims(t, replicas, template.Value.Name)
	if len(names) < max(replicas, 1) || !claimNamesKnown(t) {
		binding = s.resolve(binding)
	}
	someUndeclared := len(names) > 0 && len(names) < replicas
	if someUndeclared && binding.Unbound == nil && len(binding.Candidates) == 0 {
		return binding // The volume of an undeclared claim may be anywhere.
	}
	for _, name := range names {
		claim, declared := s.claims[claimKey{t.Object.Namespace, name}]
		if !declared {
			claim = model.Claim{Value: new(*template.Value), Tree: template.Tree}
			claim.Value.Namespace = t.Object.Namespace
			claim.Value.Name = name
		}
		own := s.resolve(ClaimBinding{Name: binding.Name, Claim: claim, perReplica: true})
		if len(own.Candidates) == 0 && (own.Unbound == nil || claimNamesKnown(t)) {
			return own
		}
		for _, candidate := range own.Candidates {
			isSame := func(known CandidateVolume) bool { return known.String() == candidate.String() }
			if !slices.ContainsFunc(binding.Candidates, isSame) {
				binding.Candidates = append(binding.Candidates, candidate)
			}
		}
		binding.Unbound = nil
		binding.uncertainty = ""
		binding.bound = false
	}
	if runsAllReplicasAtOnce(t) && binding.onlyStaticVolumes() && len(binding.Candidates) < replicas {
		return s.markUnbound(binding, &Unbound{Cause: TooFewVolumes})
	}
	return binding
}

// resolve finds a claim's candidates. It finds none if too little is known of the storage.
func (s *storage) resolve(binding ClaimBinding) ClaimBinding {
	claim := new(*binding.Claim.Value)
	className, classKnown := s.classOf(claim)
	claim.Spec.StorageClassName = &className
	switch {
	case model.Unfilled(className + claim.Spec.VolumeName), s.mayBeReserved(claim):
		return binding
	case claim.Spec.VolumeName != "":
		return s.resolveNamed(binding, claim, classKnown)
	}
	c := s.classes[className]
	binding.bound = c == nil || c.VolumeBindingMode == nil || *c.VolumeBindingMode == storagev1.VolumeBindingImmediate
	// A class that is not declared may bind late.
	surelyBound := binding.bound && (c != nil || className == "" || s.complete)
	var rejected []RejectedVolume
	for _, v := range s.volumes {
		problem := v.mismatch(claim, true)
		switch {
		case problem == "" && v.released:
			rejected = append(rejected, RejectedVolume{v.candidate, "is released, and no new claim can have it"})
		case problem == "" && v.Spec.ClaimRef != nil:
			binding.Candidates = []CandidateVolume{v.onceBound}
			binding.bound = true
			return binding
		case problem == "" && surelyBound:
			binding.Candidates = append(binding.Candidates, v.onceBound)
		case problem == "":
			binding.Candidates = append(binding.Candidates, v.candidate)
		case volume.GetPersistentVolumeClass(v.PersistentVolume) == className:
			rejected = append(rejected, RejectedVolume{v.candidate, problem})
		}
	}
	if c.provisions() {
		binding.Candidates = append(binding.Candidates, c.candidate)
	}
	switch {
	case !classKnown && (len(binding.Candidates) > 0 || len(s.defaults) > 1):
		binding.Candidates = nil // Whichever class is the default may serve it anywhere.
		return binding
	case len(binding.Candidates) > 0:
		return binding
	}
	cause := NoProvisioner
	if !volume.PersistentVolumeClaimHasClass(binding.Claim.Value) && className == "" {
		cause = NoDefaultClass
	} else if c == nil && className != "" {
		cause = UnknownClass
	}
	return s.markUnbound(binding, &Unbound{Cause: cause, Class: className, Classes: s.classNames(), Rejected: rejected})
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
func (s *storage) resolveNamed(binding ClaimBinding, claim *corev1.PersistentVolumeClaim,
	classKnown bool) ClaimBinding {
	binding.bound = true
	i, found := slices.BinarySearchFunc(s.volumes, claim.Spec.VolumeName, func(v *staticVolume, name string) int {
		return cmp.Compare(v.Name, name)
	})
	if !found {
		// A claim that was read from a cluster names a volume that was made for it.
		if claim.Status.Phase == corev1.ClaimBound || s.classes[*claim.Spec.StorageClassName].provisions() {
			return binding
		}
		return s.markUnbound(binding, &Unbound{Cause: UnknownVolume})
	}
	v := s.volumes[i]
	claim.Spec.Selector = nil
	problem := v.mismatch(claim, classKnown)
	if problem != "" && !volume.IsVolumeBoundToClaim(v.PersistentVolume, claim) {
		binding.Unbound = &Unbound{Cause: UnsuitableVolume, Rejected: []RejectedVolume{{v.candidate, problem}}}
		return binding
	}
	binding.Candidates = []CandidateVolume{v.onceBound}
	return binding
}

const incompleteStorage = "the inventory does not say storageComplete, so a class or volume may be left out"

// markUnbound records that a claim matches nothing. That is a proof if the inventory says storageComplete, and
// uncertain if it only declares a class. Otherwise it is no failure.
func (s *storage) markUnbound(binding ClaimBinding, why *Unbound) ClaimBinding {
	switch {
	case s.complete:
		binding.Unbound = why
	case s.partial:
		binding.Unbound = why
		binding.uncertainty = incompleteStorage
	default:
		binding.Candidates = nil
	}
	return binding
}

// mismatch says why the volume cannot serve a claim, or gives "" if it can.
func (v *staticVolume) mismatch(claim *corev1.PersistentVolumeClaim, compareClass bool) string {
	class := volume.GetPersistentVolumeClass(v.PersistentVolume)
	if !compareClass {
		claim = new(*claim)
		claim.Spec.StorageClassName = &class
	}
	// An error means that the claim's selector is invalid, and so matches nothing.
	match, _ := volume.FindMatchingVolume(claim, []*corev1.PersistentVolume{v.PersistentVolume}, nil, nil, false, true)
	size := v.Spec.Capacity.Storage()
	wanted := claim.Spec.Resources.Requests.Storage()
	switch ref := v.Spec.ClaimRef; {
	case !volume.CheckAccessModes(claim, v.PersistentVolume):
		return "lacks an access mode that the claim asks for"
	case match != nil:
		return ""
	case ref != nil && !volume.IsVolumeBoundToClaim(v.PersistentVolume, claim):
		return "is reserved for the claim " + ref.Namespace + "/" + ref.Name
	case size.Cmp(*wanted) < 0:
		return "holds " + size.String() + ", and the claim asks for " + wanted.String()
	case volume.CheckVolumeModeMismatches(&claim.Spec, &v.Spec):
		return "has another volumeMode"
	case class != volume.GetPersistentVolumeClaimClass(claim):
		return "is of the class " + strconv.Quote(class) + ", and the claim of " +
			strconv.Quote(volume.GetPersistentVolumeClaimClass(claim))
	}
	return "does not match the claim's selector or attributes class"
}
