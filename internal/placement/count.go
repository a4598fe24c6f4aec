package placement

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// A Count says how many pods a workload has. Rules read it in place of the template's replicas, which an autoscaler
// overrides. For a DaemonSet it is per node.
type Count struct {
	// Min is the number of pods that must be able to run at once, and Max the most that an autoscaler may ask for.
	// Both are 0 for a suspended workload.
	Min, Max int
	// At is where Min is written, or nil.
	At *yamldoc.Node
	// Autoscaler sets the range. It is nil if none does.
	Autoscaler *model.Autoscaler
}

// Unfilled reports whether Min is a placeholder. The real number may be higher.
func (c Count) Unfilled() bool { return model.Unfilled(c.At.Str()) }

// MayBeIdle reports whether an autoscaler stops all pods while there is no work.
func (c Count) MayBeIdle() bool { return c.Autoscaler != nil && c.Autoscaler.Min == 0 }

// autoscalers holds the autoscalers of a scope by the workload that they scale.
type autoscalers map[model.ScaleTarget]*model.Autoscaler

func newAutoscalers(declared *model.Resources) autoscalers {
	byTarget := autoscalers{}
	for _, d := range declared.Autoscalers {
		if a := model.ReadAutoscaler(d.Object, d.Tree); a != nil {
			byTarget[a.Target] = a
		}
	}
	return byTarget
}

func (all autoscalers) count(t *model.Template) Count {
	if t.Suspended {
		return Count{}
	}
	o := t.Object
	a := all[model.ScaleTarget{Group: o.Group(), Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}]
	// Of an object with several templates, it is not known which one the autoscaler counts.
	isScaled := a != nil && t.Name == "" && runsAllReplicasAtOnce(t) && (t.Replicas > 0 || a.StartsFromZero)
	if !isScaled {
		return Count{Min: t.Replicas, Max: t.Replicas, At: t.ReplicasAt}
	}
	return Count{Min: min(max(a.Min, 1), a.Max), Max: a.Max, At: a.MinAt, Autoscaler: a}
}

// WithReplicas places the same template with another number of replicas, such as its autoscaler's maximum.
func (p *Placement) WithReplicas(replicas int) *Placement {
	return p.scope.place(p.Template, Count{Min: replicas, Max: replicas})
}
