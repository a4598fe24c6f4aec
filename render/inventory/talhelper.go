package inventory

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// talhelperImporter reads talconfig.yaml, from which talhelper makes the Talos configuration of each machine.
var talhelperImporter = importer{
	recognises:   func(root *yamldoc.Node) bool { return root.Get("clusterName") != nil && root.Get("nodes") != nil },
	readDocument: readTalhelper,
}

func readTalhelper(l *loader, root *yamldoc.Node) {
	l.implied.addVersion(l.Text(root, "kubernetesVersion"))
	for _, entry := range l.Maps(root, "nodes") {
		role := "worker"
		defaults := l.Map(root, "worker")
		if l.Bool(entry, "controlPlane", false) {
			role = "controlplane"
			defaults = l.Map(root, "controlPlane")
		}
		m := talhelperMachine(root, entry, defaults, role)
		patches := l.List(entry, "patches")
		if !l.Bool(entry, "overridePatches", false) {
			patches = slices.Concat(l.List(defaults, "patches"), patches)
		}
		for _, patch := range slices.Concat(patches, l.List(root, "patches")) {
			if err := m.applyPatch(l.input, patch); err != nil {
				m.incomplete = true
				l.notes.addToReports("%s: the patch cannot be read, so its nodes may have any label, "+
					"and taints may be missing", patch.Pos)
			}
		}
		addTalosMachine(l, m)
	}
}

// talhelperMachine returns a node's configuration before any patch. A node's own labels or taints replace those
// of its role.
func talhelperMachine(root, entry, defaults *yamldoc.Node, role string) talosMachine {
	main := &yamldoc.Node{Pos: entry.Pos, Kind: yamldoc.Map}
	set := func(value *yamldoc.Node, keys ...string) {
		if value != nil {
			main = withPath(main, value, keys...)
		}
	}
	set(yamldoc.FromValue(role, cmp.Or(entry.Get("controlPlane"), entry).Pos), "machine", "type")
	if !entry.Get("ignoreHostname").IsTrue() {
		set(entry.Get("hostname"), "machine", "network", "hostname")
	}
	for _, key := range []string{"nodeLabels", "nodeTaints"} {
		set(cmp.Or(entry.Get(key), defaults.Get(key)), "machine", key)
	}
	for _, key := range []string{"allowSchedulingOnMasters", "allowSchedulingOnControlPlanes"} {
		if root.Get(key).IsTrue() {
			set(root.Get(key), "cluster", key)
		}
	}
	return talosMachine{main: main, byKind: map[string]*yamldoc.Node{}}
}

// applyPatch applies a patch that is written in place, or that lies in the file named after an @.
func (m *talosMachine) applyPatch(in *input, patch *yamldoc.Node) error {
	documents, err := patchDocuments(in, patch)
	for _, document := range documents {
		kind := document.Get("kind").Str()
		switch {
		case document.Get("sops") != nil:
			return errors.New("it is encrypted")
		case document.Is(yamldoc.List):
			m.applyOperations(document.Items())
		case kind != "":
			m.byKind[kind] = mergeTalos(m.byKind[kind], document)
		case document.Is(yamldoc.Map):
			m.main = cmp.Or(mergeTalos(m.main, document), m.main)
		}
	}
	return err
}

func patchDocuments(in *input, patch *yamldoc.Node) ([]*yamldoc.Node, error) {
	path, inFile := strings.CutPrefix(patch.Str(), "@")
	if !inFile {
		return patch.Embedded()
	}
	file, err := in.readBeside(patch.File, path)
	if err != nil {
		return nil, err
	}
	return yamldoc.ParseAll(file)
}

// applyOperations applies a JSON patch. Of its operations on lists, only the adding of an item can matter here.
func (m *talosMachine) applyOperations(operations []*yamldoc.Node) {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for _, operation := range operations {
		pointer, appends := strings.CutSuffix(operation.Get("path").Str(), "/-")
		var keys []string
		for key := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
			keys = append(keys, unescape.Replace(key))
		}
		value := operation.Get("value")
		if appends && value != nil {
			items := append(slices.Clip(m.main.Get(keys...).Items()), value)
			value = &yamldoc.Node{Pos: value.Pos, Kind: yamldoc.List, Content: items}
		}
		if slices.Contains([]string{"add", "replace", "remove"}, operation.Get("op").Str()) {
			m.main = withPath(m.main, value, keys...)
		}
	}
}

// mergeTalos is Talos's strategic merge: maps merge, lists are joined, and "$patch: delete" removes an entry.
// talhelper's users write "$$patch", because it substitutes variables first.
func mergeTalos(base, patch *yamldoc.Node) *yamldoc.Node {
	switch {
	case cmp.Or(patch.Get("$patch"), patch.Get("$$patch")).Str() == "delete":
		return nil
	case patch.Is(yamldoc.List):
		return &yamldoc.Node{Pos: patch.Pos, Kind: yamldoc.List, Content: slices.Concat(base.Items(), patch.Content)}
	case !patch.Is(yamldoc.Map):
		return patch
	}
	for key, value := range patch.Entries() {
		base = base.With(key, mergeTalos(base.Get(key.Text), value))
	}
	return base
}
