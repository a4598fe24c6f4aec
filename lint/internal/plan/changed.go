package plan

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/admission"
	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/config"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/inventory"
)

// newChanges returns the files that --changed names, or nil without that flag.
func (p *Plan) newChanges() *files.Changes {
	if !p.Options.Changed {
		return nil
	}
	changes := files.NewChanges(p.Files, p.Options.Paths)
	for _, path := range changes.Paths {
		p.Files.Track(path) // Whoever names a file wants it checked, whatever .gitignore says.
	}
	return changes
}

// keepChanged filters the targets of a whole run by the changes in the request.
func (p *Plan) keepChanged(ctx context.Context, request render.Request, settings RenderSettings) (err error) {
	changes := request.Changes
	if len(changes.Deleted) > 0 {
		p.Notes = append(p.Notes, describeDeleted(p.Files, changes.Deleted))
	}
	p.Unlisted, err = p.findUnlisted(ctx, request, settings)
	if err != nil {
		return err
	}
	isChanged := func(path string) bool { return path != "" && len(changes.At(path)) > 0 }
	lostConfig := slices.ContainsFunc(changes.Deleted, config.IsFileName)
	if lostConfig || isChanged(p.Config.Path) || isChanged(p.baselinePath()) {
		return nil
	}
	for _, c := range p.Clusters {
		if !changesInventory(p.Files, changes, c.InventoryReads) {
			c.markUnchanged(changes)
		}
	}
	return nil
}

// describeDeleted names the paths, since one that was mistyped or badly quoted would otherwise pass in silence.
func describeDeleted(view *files.FS, paths []string) string {
	const maxNamed = 10
	var names []string
	for _, path := range paths[:min(len(paths), maxNamed)] {
		names = append(names, strconv.Quote(view.Name(path)))
	}
	if len(paths) > maxNamed {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-maxNamed))
	}
	return "--changed took for deleted what does not exist: " + strings.Join(names, ", ")
}

func changesInventory(view *files.FS, changes *files.Changes, reads *files.Reads) bool {
	isChanged := func(path string) bool { return len(changes.At(path)) > 0 }
	wouldBeRead := func(path string) bool { return inventory.ReadsChange(view, reads, path) }
	return slices.ContainsFunc(reads.Files(), isChanged) || slices.ContainsFunc(changes.Paths, wouldBeRead)
}

// markUnchanged marks the targets that no change bears on. They stay in the run: the changed ones see their objects,
// and a suggested edit must be safe for them too.
func (c *Cluster) markUnchanged(changes *files.Changes) {
	// A deleted file may have held any object.
	if c.SharesObjects() && len(changes.Deleted) > 0 {
		return
	}
	var namespaces map[string]bool
	changesPods := false
	if c.SharesObjects() {
		namespaces = namespacesOfChangedResources(changes, c.Targets)
		changesPods = slices.ContainsFunc(c.Targets, func(t *model.Target) bool { return len(t.ChangedInputs) > 0 })
	}
	seesChange := func(t *model.Template) bool {
		// Any change may have taken away the pod that an affinity needs.
		needsOtherPod := len((&admission.Pod{Affinity: t.Spec.Affinity}).AffinityTerms()) > 0
		return namespaces[""] || namespaces[t.Object.Namespace] || changesPods && needsOtherPod
	}
	for _, target := range c.Targets {
		target.Unchanged = len(target.ChangedInputs) == 0 && !slices.ContainsFunc(target.AllTemplates(), seesChange)
	}
}

// namespacesOfChangedResources returns the namespaces whose pods see a changed object, such as a LimitRange.
// The key "" stands for all namespaces.
func namespacesOfChangedResources(changes *files.Changes, targets []*model.Target) map[string]bool {
	namespaces := map[string]bool{}
	for _, target := range targets {
		if len(target.ChangedInputs) == 0 {
			continue
		}
		for _, object := range target.Objects {
			file := object.Pos.File
			// Any input may go into a rendered or released object. A loose one depends only on its own file.
			isLoose := target.Release == nil && !file.Rendered
			namespace, isResource := model.ScopeOf(object)
			if isResource && (!isLoose || len(changes.At(file.Name)) > 0) {
				namespaces[namespace] = true
			}
		}
	}
	return namespaces
}
