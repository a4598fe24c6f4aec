package fix

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/internal/yamledit"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// wholeFile stands for a document's index in an edit of a file that is not YAML.
const wholeFile = -1

// An edit changes one document of a file.
type edit struct {
	// at is the value that it changes.
	at place
	// apply returns the document's text with the edit made.
	apply func(text string) (string, error)
	// item is set if this item of a List stands for the document.
	item yamldoc.Document
	// patch is set if the edit appends this Kustomize patch to the list at its place. patched names what it changes.
	patch   *yamldoc.Node
	patched string

	key        *trial.ValuesKey
	inManifest bool
}

// A proposal is an edit that can be made, with its result.
type proposal struct {
	edit
	fix Fix
	// release is where the release is declared, if the edit lies in that declaration and so reaches no other release.
	release yamldoc.Pos
}

// A slot names what an edit changes. Two edits of one slot cannot both be made.
type slot string

// A proposalID is the same for proposals that make the same change.
type proposalID struct {
	slot slot
	text string
}

func (p *proposal) id() proposalID {
	return proposalID{slot(fmt.Sprintln(p.fix.File, p.fix.Offset, p.at.Paths, p.patched)), p.fix.New}
}

// propose makes an edit the search's current proposal, unless it cannot be made or was tried before.
func (x *Fixer) propose(s *search, e edit) {
	resolved, err := x.files.Resolve(e.at.file)
	if err != nil || !s.Runner.IsUsersFile(e.at.file) || !s.Runner.IsUsersFile(resolved) {
		return
	}
	name := x.files.Name(resolved)
	document, found := x.parsed.document(e.at.file, e.at.document)
	if e.item.Text != "" {
		document = e.item
	}
	if !found || !x.spend(trial.Work(len(document.Text))) {
		return
	}
	text, err := e.apply(document.Text)
	if err == nil {
		err = x.parsed.checkEncoding(e.at.file)
	}
	p := &proposal{edit: e, fix: Fix{
		File: name, Offset: document.Offset, Old: document.Text, New: text, Key: e.key, InManifest: e.inManifest,
	}}
	sharer := x.peers.passingUserOfBase(s.Runner.Target, name)
	switch {
	case err != nil:
		s.reject(Obstacle{Kind: CannotEdit, File: name, Err: err})
	case text == document.Text, s.tried[p.id()]:
	case x.skipsReadOnly && x.files.IsReadOnly(name):
		s.reject(Obstacle{Kind: ReadOnly, File: name})
	case sharer != nil:
		s.reject(Obstacle{Kind: SharedBase, File: name, Peer: sharer})
	default:
		s.tried[p.id()] = true
		s.current = p
		if release := s.Runner.Target.Release; release != nil && len(s.Runner.Target.Charts) > 0 {
			declaration, found := x.parsed.rootAt(release.Pos)
			if found && declaration.file == e.at.file && declaration.document == e.at.document {
				p.release = release.Pos
			}
		}
	}
}

// combine makes all the edits, and returns the new text of each file under every name that it is read by.
func (x *Fixer) combine(proposals []*proposal) (map[string]string, error) {
	byFile := map[string][]*proposal{}
	for _, p := range proposals {
		byFile[p.fix.File] = append(byFile[p.fix.File], p)
	}
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		file, err := x.files.Text(name)
		if err != nil {
			return nil, err
		}
		text, err := editFile(file, byFile[name])
		if err != nil {
			return nil, err
		}
		for _, alias := range x.peers.namesOf(name) {
			texts[alias] = text
		}
	}
	return texts, nil
}

// editFile edits each document by itself, because a file may hold thousands.
func editFile(file *yamldoc.File, proposals []*proposal) (string, error) {
	byOffset := map[int][]*proposal{}
	for _, p := range proposals {
		if p.at.document == wholeFile && len(proposals) > 1 {
			return "", fmt.Errorf("%s takes one edit at a time", file.Name)
		}
		byOffset[p.fix.Offset] = append(byOffset[p.fix.Offset], p)
	}
	var edited strings.Builder
	copied := 0
	for _, offset := range slices.Sorted(maps.Keys(byOffset)) {
		if offset < copied {
			return "", fmt.Errorf("two edits of %s overlap", file.Name)
		}
		text, err := editDocument(byOffset[offset])
		if err != nil {
			return "", err
		}
		edited.WriteString(file.Text[copied:offset] + text)
		copied = offset + len(byOffset[offset][0].fix.Old)
	}
	edited.WriteString(file.Text[copied:])
	return edited.String(), nil
}

// editDocument appends the new patches of one list in one step, because each step parses the document.
func editDocument(proposals []*proposal) (string, error) {
	text := proposals[0].fix.New
	rest := proposals[1:]
	for len(rest) > 0 {
		first := rest[0]
		patches := leadingPatches(rest)
		rest = rest[max(1, len(patches)):]
		var err error
		if len(patches) > 0 {
			text, err = yamledit.Append(text, first.at.Target, patches)
		} else {
			text, err = first.apply(text)
		}
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

// leadingPatches returns the patches that the first proposals append to one list.
func leadingPatches(proposals []*proposal) []*yamldoc.Node {
	var patches []*yamldoc.Node
	for _, p := range proposals {
		if p.patch == nil || !slices.EqualFunc(p.at.Paths, proposals[0].at.Paths, slices.Equal) {
			break
		}
		patches = append(patches, p.patch)
	}
	return patches
}
