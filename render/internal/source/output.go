package source

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/render/internal/part"
)

// An Output is what a build made.
type Output struct {
	// Objects lacks CustomResourceDefinitions, which are counted in ObjectCount but never parsed.
	Objects     []*model.Object
	ObjectCount int
	Templates   []*model.Template
	Upgraded    []model.Upgraded
	Resources   model.Resources
	// NeedPeers are the objects whose templates can be made only once all objects of the target are known.
	NeedPeers    []*model.Object
	Declarations []*Declaration
	Unchecked    []model.Unchecked
	Unread       []Unread
	// Uncertainties each say, as a clause, why the real pods may differ from Templates.
	Uncertainties []string

	Charts []*model.Chart
	// OverlayDir is the folder that Kustomize built, and Overlay its kustomization file, if it has one.
	OverlayDir, Overlay string
	// Deploys holds the absolute paths of the charts, kustomizations and manifests that went into the output.
	// These are then not checked on their own.
	Deploys          []string
	UncertainFolders []UncertainFolder
	// Origins has a function for each source that can leave files out of a build of a part. It says where the
	// source's objects come from, or returns nil if it must be built whole after all.
	Origins []func() []part.Origin
}

// An Unread is an object or file that may place pods which this build did not check. It is listed as unchecked
// unless another target uses it, as a release does its values.
type Unread struct {
	// Object is nil if the entry is about the whole file.
	Object *model.Object
	Entry  model.Unchecked
}

// An UncertainFolder is a folder that is deployed in a form which cannot be rendered here. What it holds
// is still checked on its own, but the findings are warnings.
type UncertainFolder struct {
	Dir string
	// Reason is a clause.
	Reason string
	// FilesOnly limits the uncertainty to plain manifests, and spares the charts and kustomizations.
	FilesOnly bool
}

// An ObjectKey identifies an object in a cluster.
type ObjectKey struct{ Group, Kind, Namespace, Name string }

// KeyOf returns an object's key.
func KeyOf(object *model.Object) ObjectKey {
	return ObjectKey{object.Group(), object.Kind, object.Namespace, object.Name}
}

// List adds unchecked entries.
func (o *Output) List(entries ...model.Unchecked) { o.Unchecked = append(o.Unchecked, entries...) }

// Append adds all that another output holds.
func (o *Output) Append(other *Output) {
	o.Objects = append(o.Objects, other.Objects...)
	o.ObjectCount += other.ObjectCount
	o.Templates = append(o.Templates, other.Templates...)
	o.Upgraded = append(o.Upgraded, other.Upgraded...)
	o.Resources.Append(&other.Resources)
	o.NeedPeers = append(o.NeedPeers, other.NeedPeers...)
	o.Declarations = append(o.Declarations, other.Declarations...)
	o.List(other.Unchecked...)
	o.Unread = append(o.Unread, other.Unread...)
	o.Uncertainties = append(o.Uncertainties, other.Uncertainties...)
	o.Charts = append(o.Charts, other.Charts...)
	o.Deploys = append(o.Deploys, other.Deploys...)
	o.UncertainFolders = append(o.UncertainFolders, other.UncertainFolders...)
	o.Origins = append(o.Origins, other.Origins...)
	if other.OverlayDir != "" {
		o.OverlayDir = other.OverlayDir
		o.Overlay = other.Overlay
	}
}

// Find returns the first object with the key, or nil.
func (o *Output) Find(key ObjectKey) *model.Object {
	for _, object := range o.Objects {
		if KeyOf(object) == key {
			return object
		}
	}
	return nil
}

// MakeFailuresNonFatal makes the failures to render not fatal if anything is uncertain, since a chart may need
// just what cannot be had offline.
func (o *Output) MakeFailuresNonFatal(uncertainties []string) {
	for i := range o.Unchecked {
		if entry := &o.Unchecked[i]; entry.Code == model.RenderFailure && entry.Fatal && len(uncertainties) > 0 {
			entry.Fatal = false
			entry.Reason += "; but " + uncertainties[0]
		}
	}
}

// removeObjects drops the objects that have the key of one of these, and what was read from them.
func (o *Output) removeObjects(replacements []*model.Object) {
	if len(o.Objects) == 0 {
		return
	}
	keys := map[ObjectKey]bool{}
	for _, object := range replacements {
		keys[KeyOf(object)] = true
	}
	replaced := map[*model.Object]bool{}
	for _, object := range o.Objects {
		replaced[object] = keys[KeyOf(object)]
	}
	isReplaced := func(object *model.Object) bool { return replaced[object] }
	o.Objects = slices.DeleteFunc(o.Objects, isReplaced)
	o.NeedPeers = slices.DeleteFunc(o.NeedPeers, isReplaced)
	o.Unread = slices.DeleteFunc(o.Unread, func(u Unread) bool { return replaced[u.Object] })
	o.Declarations = slices.DeleteFunc(o.Declarations, func(d *Declaration) bool { return replaced[d.Object] })
	o.Templates = slices.DeleteFunc(o.Templates, func(t *model.Template) bool { return replaced[t.Object] })
}
