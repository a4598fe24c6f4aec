package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An Installer is a tool that applies objects in an order of its own.
type Installer uint8

// The installers. With an unknown one, Helm's annotations mean nothing, since kubectl and Flux ignore them.
const (
	UnknownInstaller Installer = iota
	Helm
	ArgoCD
)

// An Installation is a set of objects that one tool applies together.
type Installation struct {
	// Name is that of the target.
	Name      string
	Installer Installer
}

// An Order says when the first installation of a target makes one of its objects.
type Order struct {
	installation string
	phase        phase
	// weight orders the objects of one phase. Argo CD calls it a wave.
	weight int
	// isHook says that the installer waits for the object to finish before it goes on.
	isHook bool
	// runsAgain says that the hook also runs later, when all other objects exist.
	runsAgain bool
}

type phase int8

const (
	beforeMain phase = iota - 1
	mainPhase
	afterMain
)

const (
	helmHook   = "helm.sh/hook"
	helmWeight = "helm.sh/hook-weight"
	argoHook   = "argocd.argoproj.io/hook"
	argoWave   = "argocd.argoproj.io/sync-wave"
)

// OrderOf reads an object's place in the installation from its annotations.
func (in Installation) OrderOf(object *Object) Order {
	annotations := object.Root().Get("metadata", "annotations")
	var order Order
	if in.Installer == Helm {
		order = helmOrder(annotations)
	} else {
		order = argoOrder(annotations, in.Installer == ArgoCD)
	}
	order.installation = in.Name
	order.isHook = order.isHook && (object.Is("batch", "Job") || object.Is("", "Pod"))
	return order
}

func helmOrder(annotations *yamldoc.Node) Order {
	events := hookEvents(annotations.Get(helmHook))
	order := Order{isHook: true, runsAgain: len(events) > 1, weight: hookWeight(annotations.Get(helmWeight))}
	switch {
	case slices.Contains(events, "pre-install"):
		order.phase = beforeMain
	case slices.Contains(events, "post-install"):
		order.phase = afterMain
	default:
		return Order{}
	}
	return order
}

// argoOrder follows Argo CD, which runs every hook on every sync, those of Helm's installation too.
func argoOrder(annotations *yamldoc.Node, readsHelm bool) Order {
	events := hookEvents(annotations.Get(argoHook))
	wave := annotations.Get(argoWave)
	if readsHelm {
		wave = cmp.Or(wave, annotations.Get(helmWeight))
		if len(events) == 0 {
			events = hookEvents(annotations.Get(helmHook))
		}
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(events, func(event string) bool { return slices.Contains(wanted, event) })
	}
	order := Order{isHook: true, runsAgain: true, weight: hookWeight(wave)}
	switch {
	case has("PreSync", "pre-install", "pre-upgrade"):
		order.phase = beforeMain
	case has("Sync"):
	case has("PostSync", "post-install", "post-upgrade"):
		order.phase = afterMain
	default:
		order.isHook = false
	}
	return order
}

func hookEvents(annotation *yamldoc.Node) []string {
	return strings.Fields(strings.ReplaceAll(annotation.Str(), ",", " "))
}

func hookWeight(annotation *yamldoc.Node) int {
	if annotation == nil {
		return 0
	}
	weight, _ := strconv.Atoi(annotation.Str()) // Both tools take any other text for zero.
	return weight
}

// IsHook reports whether the installer waits for the object to finish before it makes the next ones.
func (o *Object) IsHook() bool { return o.Order.isHook }

// Precedes reports whether the object is a hook that must finish before its installation first makes the other
// object.
func (o *Object) Precedes(other *Object) bool {
	if !o.Order.isHook || other == nil || o.Order.installation != other.Order.installation {
		return false
	}
	return cmp.Or(cmp.Compare(o.Order.phase, other.Order.phase), cmp.Compare(o.Order.weight, other.Order.weight)) < 0
}

// NeverMeets reports whether the object is a hook that precedes the other object, and does not run again.
func (o *Object) NeverMeets(other *Object) bool { return !o.Order.runsAgain && o.Precedes(other) }
