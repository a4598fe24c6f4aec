package workloads

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// noteReadFields records the paths of the scheduling fields that a layout reads. A part of an object that is
// switched off makes no pod, so its fields count as read too. But a text that fails `when` is some other text.
func (r *objectReader) noteReadFields(l *layout, s scope) {
	if isBuiltIn(r.object) || l.decode != nil && !(condition{when: l.condition.when}).holds(s) {
		return
	}
	specs := []place{s.one(l.podSpec)}
	for _, p := range [...]*pattern{l.podTemplate, l.override} {
		specs = append(specs, s.one(p).child("spec"))
	}
	fields := []place{s.one(l.labelSelector)}
	for _, field := range separateFields {
		for _, spec := range specs {
			fields = append(fields, spec.child(keysInSpec(field)...))
		}
		for _, p := range l.fields[field] {
			fields = append(fields, s.one(p))
		}
		for _, p := range l.placement {
			if l.blockHolds(field) {
				fields = append(fields, s.one(p).child(field))
			}
		}
	}
	for _, at := range fields {
		if !at.value.IsNull() {
			r.noteRead(at)
		}
	}
}

// noteRead records that all scheduling fields at or below a place are accounted for.
func (r *objectReader) noteRead(at place) { r.readPaths = append(r.readPaths, at.path) }

// readsFieldAt reports whether something was read at, above or below a path.
func (r *objectReader) readsFieldAt(path yamldoc.Path) bool { return overlapsAny(path, r.readPaths) }

func overlapsAny(path yamldoc.Path, others []yamldoc.Path) bool {
	return slices.ContainsFunc(others, func(other yamldoc.Path) bool {
		return path.HasPrefix(other) || other.HasPrefix(path)
	})
}

// kindHasFieldAt reports whether the entry says that the kind has a scheduling field at a path.
func (r *objectReader) kindHasFieldAt(path yamldoc.Path) bool {
	unread := pathsOf(r.root, slices.Concat(r.entry.otherFields, r.entry.ignoredFields))
	return r.entry.hasFieldAt(path) || slices.ContainsFunc(unread, path.HasPrefix)
}

// pathsOf returns the paths of the values that some patterns lead to.
func pathsOf(root place, patterns []*pattern) []yamldoc.Path {
	var paths []yamldoc.Path
	for _, p := range patterns {
		for _, at := range root.follow(p.steps) {
			paths = append(paths, at.path)
		}
	}
	return paths
}

// reportUnreadFields handles the scheduling fields that no template read. Where the kind is known to have no such
// field, it is misplaced. If any others remain, the object is listed once. The builders must have been built.
func (r *objectReader) reportUnreadFields(builders []*templateBuilder) {
	// An object that is listed for another reason needs no second entry.
	if isBuiltIn(r.object) && r.entry != nil || len(r.unchecked) > 0 {
		return
	}
	accounted := slices.Concat(r.readPaths, r.misplacedPaths)
	if r.entry != nil {
		accounted = append(accounted, pathsOf(r.root, r.entry.ignoredFields)...)
	}
	var unread []foundField
	for _, field := range searchFields(r.root.value, nil, nil) {
		if !overlapsAny(field.path, accounted) && !r.reportMisplaced(field, builders) {
			unread = append(unread, field)
		}
	}
	waived := waivedNames(r.root.value.Get("metadata", "annotations", ignoreAnnotation).Str())
	if len(unread) > 0 && !slices.Contains(waived, string(model.UnreadPlacement)) {
		r.unchecked = append(r.unchecked, model.Unchecked{
			Code: model.UnreadPlacement, Reason: r.sentence(describeFields(unread)), Help: r.helpFor(unread[0]),
			Pos: unread[0].key.Position(),
		})
	}
}

// reportMisplaced gives a field that the kind does not have to the nearest template. It reports whether it did.
func (r *objectReader) reportMisplaced(field foundField, builders []*templateBuilder) bool {
	isPlainField := field.textPath == nil && !field.value.IsScalar() && slices.Contains(schedulingNames, field.name)
	if !isPlainField || !r.entry.knowsAllFields() || r.kindHasFieldAt(field.path) {
		return false
	}
	var nearest *templateBuilder
	longest := -1
	for _, b := range builders {
		want := b.location.pathOf(field.name)
		if common := commonSteps(want, field.path); want != nil && !b.isDetached && common > longest {
			nearest = b
			longest = common
		}
	}
	if nearest != nil {
		misplaced := model.Misplaced{Key: field.key, Path: field.path, Want: nearest.location.pathOf(field.name)}
		nearest.template.Misplaced = append(nearest.template.Misplaced, misplaced)
	}
	return nearest != nil
}

// commonSteps counts the steps with which two paths both start.
func commonSteps(a, b yamldoc.Path) int {
	count := 0
	for count < min(len(a), len(b)) && a[count] == b[count] {
		count++
	}
	return count
}

// UnreadIn lists a document that is no Kubernetes object, if it has scheduling fields. The root is nil if the
// document does not parse.
func UnreadIn(document yamldoc.Document, root *yamldoc.Node) []model.Unchecked {
	if !mentionsPlacement(document.Text) {
		return nil
	}
	var fields []foundField
	if root != nil && len(root.Content) > 0 {
		fields = searchFields(root, nil, nil)
	} else if name, line := searchLines(document.Text); name != "" {
		pos := document.Pos()
		pos.Line += int32(line) //nolint:gosec // A file's size is limited.
		fields = []foundField{{name: name, place: place{key: &yamldoc.Node{Pos: pos}}}}
	}
	if len(fields) == 0 {
		return nil
	}
	return []model.Unchecked{{
		Code: model.UnreadPlacement, Pos: fields[0].key.Position(), Help: helpForDocument(fields[0]),
		Reason: "no target reads this file, and it " + describeFields(fields),
	}}
}
