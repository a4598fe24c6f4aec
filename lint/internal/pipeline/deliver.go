package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render"
)

func addressee(t *model.Target) string {
	if t.Release == nil {
		return ""
	}
	return t.Release.Cluster
}

// deliver hands each release to the cluster that it is addressed to. One Argo CD often deploys to many
// clusters, whose own targets need not lead to its Applications.
func (p *Project) deliver(ctx context.Context, request render.Request) error {
	for _, hub := range p.Clusters {
		for _, spoke := range p.Clusters {
			if spoke == hub || !slices.ContainsFunc(hub.Targets, spoke.lacks) {
				continue
			}
			// Charts must see the version of the cluster that they go to.
			again, err := p.render(ctx, request, spoke, hub.inputs)
			if err != nil {
				return err
			}
			spoke.Targets = append(spoke.Targets, slices.DeleteFunc(again, func(t *model.Target) bool { return !spoke.lacks(t) })...)
		}
	}
	for _, c := range p.Clusters {
		c.Targets = slices.DeleteFunc(c.Targets, func(t *model.Target) bool { return p.sendAway(c, t) })
	}
	return nil
}

// lacks reports whether a release is addressed to the cluster and is not yet among its targets.
func (c *Cluster) lacks(t *model.Target) bool {
	return c.Name != "" && addressee(t) == c.Name && !slices.ContainsFunc(c.Targets, func(own *model.Target) bool {
		return addressee(own) == c.Name && own.Name == t.Name && own.Release.Name == t.Release.Name &&
			own.Release.Declaration.Name == t.Release.Declaration.Name
	})
}

// sendAway reports whether a target is another cluster's, and notes it if this run leaves that cluster out.
func (p *Project) sendAway(c *Cluster, t *model.Target) bool {
	name := addressee(t)
	if c.Name == "" || name == "" || name == c.Name {
		return false
	}
	note := fmt.Sprintf("releases addressed to the cluster %s were left out; a run over all clusters judges them", name)
	if !slices.ContainsFunc(p.Clusters, func(other *Cluster) bool { return other.Name == name }) && !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
	return true
}
