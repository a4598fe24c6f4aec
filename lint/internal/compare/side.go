package compare

import (
	"path"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/placement"
)

// A side is the clusters before or after the change, arranged by workload.
type side struct {
	clusters []Cluster
	// workloads are in the order of their targets.
	workloads   []*workload
	byKey       map[workloadKey]*workload
	byTemplate  map[templateID]*workload
	placementOf map[templateID]*placement.Placement
}

// A templateID has the cluster's name, because two clusters may share a release's templates.
type templateID struct {
	cluster  string
	template *model.Template
}

type targetKey struct{ cluster, name, environment string }

func keyOfTarget(cluster string, target *model.Target) targetKey {
	return targetKey{cluster: cluster, name: target.Name, environment: target.Environment}
}

// A workloadKey is the key of a baseline's entry, without the rule.
type workloadKey struct {
	targetKey
	// workload has the kind, namespace and name, and the name of the template.
	workload string
}

// A workload holds all the templates that have one key, such as those of an installation and of an upgrade.
type workload struct {
	workloadKey
	in        *Cluster
	target    *model.Target
	templates []*model.Template
	findings  []placedFinding
	// previous and next are the same workload on the other side, or nil.
	previous, next *workload
}

// A placedFinding has no placement if it is about a chart, or about a template as only an upgrade renders it.
type placedFinding struct {
	model.Finding
	placement *placement.Placement
}

func newSide(clusters []Cluster) *side {
	s := &side{
		clusters:    clusters,
		byKey:       map[workloadKey]*workload{},
		byTemplate:  map[templateID]*workload{},
		placementOf: map[templateID]*placement.Placement{},
	}
	for i, cluster := range clusters {
		for _, target := range cluster.Targets {
			for _, template := range target.AllTemplates() {
				s.add(&clusters[i], target, template)
			}
			for _, chart := range target.Charts {
				s.add(&clusters[i], target, chart.Subject)
			}
		}
		for _, p := range cluster.Placements {
			s.placementOf[templateID{cluster.Name, p.Template}] = p
		}
		for _, f := range cluster.Findings {
			w := s.byTemplate[templateID{cluster.Name, f.Template}]
			w.findings = append(w.findings, s.placed(cluster.Name, f))
		}
	}
	return s
}

func (s *side) add(cluster *Cluster, target *model.Target, template *model.Template) {
	key := workloadKey{keyOfTarget(cluster.Name, target), template.String()}
	w := s.byKey[key]
	if w == nil {
		w = &workload{workloadKey: key, in: cluster, target: target}
		s.byKey[key] = w
		s.workloads = append(s.workloads, w)
	}
	w.templates = append(w.templates, template)
	s.byTemplate[templateID{cluster.Name, template}] = w
}

func (s *side) placed(cluster string, f model.Finding) placedFinding {
	return placedFinding{Finding: f, placement: s.placementOf[templateID{cluster, f.Template}]}
}

func (s *side) hasCluster(name string) bool {
	return slices.ContainsFunc(s.clusters, func(c Cluster) bool { return c.Name == name })
}

// pairWorkloads pairs those that have the same key. Of the rest, one that has left a target and turned up in
// another has been moved. A copy is new, since the original is still paired.
func (c *Comparison) pairWorkloads() {
	withoutPlace := func(w *workload) workloadKey { return workloadKey{c.withoutName(w.targetKey), w.workload} }
	gone := map[workloadKey][]*workload{}
	for _, old := range c.before.workloads {
		if now := c.after.byKey[old.workloadKey]; now != nil {
			pair(old, now)
		} else {
			gone[withoutPlace(old)] = append(gone[withoutPlace(old)], old)
		}
	}
	// Overlays of one base have workloads of the same name, so the likeliest pairs are made first.
	for _, isLikely := range []func(old, now *workload) bool{
		func(old, now *workload) bool { return path.Base(old.name) == path.Base(now.name) },
		func(old, now *workload) bool { return old.has(now.templates[0]) },
		func(_, _ *workload) bool { return true },
	} {
		for _, now := range c.after.workloads {
			if now.previous != nil {
				continue
			}
			candidates := gone[withoutPlace(now)]
			fits := func(old *workload) bool { return old.next == nil && isLikely(old, now) }
			if i := slices.IndexFunc(candidates, fits); i >= 0 {
				pair(candidates[i], now)
			}
		}
	}
}

func pair(old, now *workload) {
	old.next = now
	now.previous = old
}

// has reports whether one of the workload's templates asks the same of the scheduler as a template of the other side.
func (w *workload) has(other *model.Template) bool {
	return slices.ContainsFunc(w.templates, func(own *model.Template) bool {
		return reflect.DeepEqual(demandsOf(own), demandsOf(other))
	})
}

// demands are what a template says, without the positions where it says so.
type demands struct {
	Replicas                   int
	Suspended                  bool
	Labels                     map[string]string
	Spec                       corev1.PodSpec
	Claims                     []corev1.PersistentVolumeClaimSpec
	Rollout                    model.Rollout
	Waived                     []string
	Misplaced, Faults, Unknown int
}

func demandsOf(t *model.Template) demands {
	d := demands{
		Replicas: t.Replicas, Suspended: t.Suspended, Labels: t.Labels, Spec: t.Spec, Waived: t.Waived,
		Misplaced: len(t.Misplaced), Faults: len(t.Mismatches), Unknown: len(t.Placeholders),
	}
	if t.Rollout != nil {
		d.Rollout = model.Rollout{MaxSurge: t.Rollout.MaxSurge, MaxUnavailable: t.Rollout.MaxUnavailable}
	}
	for _, claim := range t.Claims {
		d.Claims = append(d.Claims, claim.Value.Spec)
	}
	return d
}
