package render

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/workloads"
)

// targets turns the live jobs into targets, a folder's files into one.
func (r *run) targets() []*model.Target {
	jobs := slices.DeleteFunc(r.live(), func(j *job) bool { return j.hidden })
	addCaveats(jobs)
	var groups [][]*job
	folders := map[string]int{}
	seen := map[[sha256.Size]byte]bool{}
	for _, j := range jobs {
		switch i, known := folders[j.name]; {
		case j.kind == fileJob && known:
			groups[i] = append(groups[i], j)
		case j.kind == fileJob:
			folders[j.name] = len(groups)
			groups = append(groups, []*job{j})
		case j.kind != releaseJob:
			groups = append(groups, []*job{j})
		default:
			if digest := j.digest(); !seen[digest] {
				seen[digest] = true
				groups = append(groups, []*job{j})
			}
		}
	}
	var targets []*model.Target
	for _, group := range groups {
		target := r.assemble(group, func(j *job) *output { return j.out })
		target.Unchanged = r.Changed != nil && !slices.ContainsFunc(group, r.bearsChange)
		if group[0].kind != fileJob || target.ObjectCount+len(target.Unchecked) > 0 {
			targets = append(targets, target)
		}
	}
	return targets
}

// digest is the same for a release that two clusters of one repository deploy alike.
func (j *job) digest() [sha256.Size]byte {
	text := fmt.Appendln(nil, j.name, j.origin.identity(), j.addressee(), j.out.doubts)
	for _, object := range j.out.objects {
		text = fmt.Appendln(text, object.Namespace, object.Document.Text)
	}
	for _, template := range j.out.templates {
		text = fmt.Appendln(text, template.String(), template.Spec.String())
	}
	for _, entry := range j.out.unchecked {
		text = fmt.Appendln(text, entry.Reason)
	}
	return sha256.Sum256(text)
}

func (r *run) assemble(group []*job, outputOf func(*job) *output) *model.Target {
	first := group[0]
	t := &model.Target{Name: first.name, Flags: first.input.Flags}
	var dependent []*model.Object
	var doubts []string
	for _, j := range group {
		out := outputOf(j)
		t.Objects = append(t.Objects, out.objects...)
		t.ObjectCount = t.ObjectCount + out.count
		templates, upgraded := withDoubts(out.templates, out.upgraded, j.caveats)
		t.Templates = append(t.Templates, templates...)
		t.Upgraded = append(t.Upgraded, upgraded...)
		t.Unchecked = append(t.Unchecked, out.unchecked...)
		t.Charts = append(t.Charts, out.charts...)
		t.OverlayDir = out.overlayDir
		t.Overlay = out.overlay
		t.Resources.Append(&out.resources)
		dependent = append(dependent, out.dependent...)
		doubts = append(doubts, out.doubts...)
	}
	for _, object := range dependent {
		templates, unchecked := r.kinds.Templates(object, t.Objects)
		t.Templates = append(t.Templates, templates...)
		t.Unchecked = append(t.Unchecked, unchecked...)
	}
	workloads.NoteWorkloadSpreads(t.Templates, t.Objects)
	if first.origin != nil {
		// What is uncertain about a declaration is so about all that it deploys.
		for _, ancestor := range first.lineage()[1:] {
			doubts = append(doubts, ancestor.out.doubts...)
		}
		t.Release = &model.Release{
			Declaration: first.origin.declaration, Name: first.origin.release().Name, Pos: first.origin.written, Cluster: first.addressee(),
		}
		for i, entry := range t.Unchecked {
			if entry.Pos.File == nil || entry.Pos.File == first.origin.declaration.Pos.File && entry.Pos.File.Rendered {
				t.Unchecked[i].Pos = first.origin.written
			}
		}
	}
	t.Templates, t.Upgraded = withDoubts(t.Templates, t.Upgraded, doubts)
	t.Inputs = sync.OnceValue(func() []string { return inputsOf(group) })
	t.DependsOn = func(changed []string) bool {
		other := &run{Request: Request{Files: r.Files, Changed: changed}}
		return slices.ContainsFunc(group, other.bearsChange)
	}
	t.Editable = r.editable(t)
	t.Retry = func(changes model.Trial) *model.Target { return r.retry(group, changes) }
	return t
}

// withDoubts copies the templates that it changes, since a trial may share them.
func withDoubts(templates []*model.Template, upgraded []model.Upgraded, doubts []string) ([]*model.Template, []model.Upgraded) {
	if len(doubts) == 0 {
		return templates, upgraded
	}
	templates = slices.Clone(templates)
	upgraded = slices.Clone(upgraded)
	copies := map[*model.Template]*model.Template{}
	doubted := func(template *model.Template) *model.Template {
		changed := *template
		changed.Uncertainties = slices.Concat(changed.Uncertainties, doubts)
		copies[template] = &changed
		return &changed
	}
	for i, template := range templates {
		templates[i] = doubted(template)
	}
	for i, variant := range upgraded {
		upgraded[i] = model.Upgraded{Template: doubted(variant.Template), Installed: copies[variant.Installed]}
	}
	return templates, upgraded
}

// sources lists the jobs whose output a job's own depends on, itself first.
func (j *job) sources() []*job {
	all := []*job{j}
	for i := 0; i < len(all); i++ {
		if all[i].origin == nil {
			continue
		}
		next := []*job{all[i].origin.parent}
		for _, found := range all[i].origin.lookups {
			next = append(next, found.job)
		}
		for _, source := range next {
			if !slices.Contains(all, source) {
				all = append(all, source)
			}
		}
	}
	return all
}

func inputsOf(group []*job) []string {
	paths := map[string]bool{}
	for _, j := range group {
		for _, source := range j.sources() {
			for _, reads := range source.allReads() {
				for _, path := range reads.Files() {
					paths[path] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(paths))
}
