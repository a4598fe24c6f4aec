package pipeline

import (
	"context"
	"fmt"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/fix"
)

// peersOf lists every target of the run, each with the check for its cluster. The original results are for the
// same targets before any fix.
func peersOf(results, original []*Result) []fix.Peer {
	var peers []fix.Peer
	for i, result := range results {
		lacking := sync.OnceValue(original[i].lackingTolerations)
		for j, target := range result.Cluster.Targets {
			before := original[i].Cluster.Targets[j]
			lacked := func(index int) bool { return lacking()[before.AllTemplates()[index]] }
			peers = append(peers, fix.Peer{
				Target: target, Cluster: result.Cluster.Name, Check: result.CheckAlone, LackedToleration: lacked,
			})
		}
	}
	return peers
}

// lackingTolerations returns the templates that fail for lack of a toleration.
func (r *Result) lackingTolerations() map[*model.Template]bool {
	lacking := map[*model.Template]bool{}
	for _, f := range r.Findings {
		if f.NeedsOnlyTolerations() || f.Tolerations != nil && f.IsError() {
			lacking[f.Template] = true
		}
	}
	// The finding of an installed template stands for its upgrade too.
	for _, target := range r.Cluster.Targets {
		for _, upgraded := range target.Upgraded {
			if lacking[upgraded.Installed] {
				lacking[upgraded.Template] = true
			}
		}
	}
	return lacking
}

// checkRest checks the whole repository, if the run is only a part of it. An edit for the run can reach the rest too.
func (p *Project) checkRest(ctx context.Context, results []*Result) ([]*Result, error) {
	clusters, err := p.plan.RenderWhole(ctx, p.settings)
	if err != nil {
		return nil, fmt.Errorf("finding what else the fixes would change: %w", err)
	}
	var rest []*Result
	for _, cluster := range clusters {
		result := p.checker.checkCluster(cluster, cluster.Inventory)
		result.addFindingsOfSamePods(results)
		rest = append(rest, result)
	}
	return rest, nil
}

// addFindingsOfSamePods repeats the findings of the run on this result's copies of their pods. The run may have been
// given other nodes, and it is its verdict that the user wants mended.
func (r *Result) addFindingsOfSamePods(run []*Result) {
	type identity struct{ pod, file, text string }
	identify := func(t *model.Template) identity {
		return identity{t.String(), t.Object.Pos.File.Name, t.Object.Document.Text}
	}
	findingsOf := map[identity][]model.Finding{}
	for _, result := range run {
		isSameCluster := result.Cluster.Name == "" || result.Cluster.Name == r.Cluster.Name
		for _, f := range result.Findings {
			if isSameCluster && f.Tolerations != nil {
				findingsOf[identify(f.Template)] = append(findingsOf[identify(f.Template)], f)
			}
		}
	}
	for _, target := range r.Cluster.Targets {
		for _, template := range target.AllTemplates() {
			for _, f := range findingsOf[identify(template)] {
				f.Template = template
				r.Findings = append(r.Findings, f)
			}
		}
	}
}
