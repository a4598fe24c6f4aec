package render

import (
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/discover"
	"github.com/schedlint/schedlint/render/internal/source"
)

// markUncertainRoots gives an uncertainty to each discovered root that a plugin, or the like, may deploy with changes
// that cannot be rendered here. A root that the user named is checked as it is.
func markUncertainRoots(units []*unit) {
	var folders []source.UncertainFolder
	for _, u := range units {
		if u.root.Kind != discover.ValuesFile {
			folders = append(folders, u.output.UncertainFolders...)
		}
	}
	for _, u := range units {
		if u.origin != nil || u.root.Named || u.root.Input.HasValues() {
			continue
		}
		for _, folder := range folders {
			applies := !folder.FilesOnly || u.isRoot(discover.Manifest)
			if applies && files.Within(folder.Dir, u.root.Path) {
				u.root.Uncertainties = append(u.root.Uncertainties, folder.Reason)
				u.output.MakeFailuresNonFatal(u.root.Uncertainties)
				break
			}
		}
	}
}

// addUncertainties adds uncertainties to all templates of an output.
func addUncertainties(out *source.Output, uncertainties []string) {
	if len(uncertainties) > 0 {
		addToTemplates(out, func(*model.Template) []string { return uncertainties })
	}
}

// addObjectUncertainties gives each template the uncertainties of its object.
func addObjectUncertainties(out *source.Output) {
	if slices.ContainsFunc(out.Objects, func(o *model.Object) bool { return len(o.Uncertainties) > 0 }) {
		addToTemplates(out, func(template *model.Template) []string { return template.Object.Uncertainties })
	}
}

// addToTemplates replaces the templates with copies that have more uncertainties, since a trial may share them.
func addToTemplates(out *source.Output, uncertaintiesOf func(*model.Template) []string) {
	copies := map[*model.Template]*model.Template{}
	uncertain := func(template *model.Template) *model.Template {
		changed := *template
		changed.Uncertainties = slices.Concat(changed.Uncertainties, uncertaintiesOf(template))
		copies[template] = &changed
		return &changed
	}
	out.Templates = slices.Clone(out.Templates)
	for i, template := range out.Templates {
		out.Templates[i] = uncertain(template)
	}
	out.Upgraded = slices.Clone(out.Upgraded)
	for i, variant := range out.Upgraded {
		out.Upgraded[i] = model.Upgraded{Template: uncertain(variant.Template), Installed: copies[variant.Installed]}
	}
}
