package fix

import "github.com/schedlint/schedlint/internal/model"

// An Obstacle is the reason why a finding has no fix.
type Obstacle struct {
	Kind ObstacleKind
	// File is the file that the refused edit was in, if there was one.
	File string
	// Peer is the target that the edit would harm, and Pod its pod, where the kind has them.
	Peer *Peer
	Pod  *model.Template
	// Err is set for CannotEdit.
	Err error
}

// An ObstacleKind classifies obstacles. Of several that a finding meets, the later kind says more.
type ObstacleKind uint8

// The kinds of obstacle.
const (
	NoObstacle ObstacleKind = iota
	// NoPlace means that no file of the user's can give the pod a toleration.
	NoPlace
	// NoEffect means that the edit does not reach the pod.
	NoEffect
	// CannotEdit means that the file is written in a way that cannot be edited safely.
	CannotEdit
	// ChangesMore means that the edit breaks a target, or changes more than tolerations.
	ChangesMore
	// StillFails means that the pod has another error too.
	StillFails
	// SharedBase means that a release which passes builds the same folder.
	SharedBase
	// ReachesPassingPod means that the edit also gives tolerations to a pod that did not fail for lack of one.
	ReachesPassingPod
	ReadOnly
	// NotChosen means that the pod never asked for the tainted nodes.
	NotChosen
	// NotStranded means that the pod has a node as it is, or would have none with the toleration either.
	NotStranded
	Uncertain
	PastBudget
)

// obstacleIn returns what rules out a fix before any is tried. The finding must have Tolerations.
func obstacleIn(f model.Finding) Obstacle {
	switch {
	case !f.Tolerations.Sufficient && f.IsError():
		return Obstacle{Kind: StillFails}
	case !f.Tolerations.Sufficient:
		return Obstacle{Kind: NotStranded}
	case !f.Tolerations.Chosen:
		return Obstacle{Kind: NotChosen}
	case len(f.Uncertainties) > 0:
		return Obstacle{Kind: Uncertain}
	case f.Template.TolerationsPath == nil:
		return Obstacle{Kind: NoPlace}
	}
	return Obstacle{}
}
