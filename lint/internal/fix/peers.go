package fix

import (
	"maps"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A Peer is a target that an edit could reach.
type Peer struct {
	Target *model.Target
	// Cluster names the cluster that it is deployed to, and Check is the check for that cluster.
	Cluster string
	Check   trial.CheckFunc
	// LackedToleration reports whether the template with this index in AllTemplates failed for lack of a toleration,
	// before any fix. No other template may gain one.
	LackedToleration func(index int) bool
}

func (p *Peer) needsFix() bool {
	for i := range p.Target.AllTemplates() {
		if p.LackedToleration(i) {
			return true
		}
	}
	return false
}

// A peerIndex says which peers read a file, directly or through a link.
type peerIndex struct {
	files    *files.FS
	all      []*Peer
	byTarget map[*model.Target]*Peer
	// links returns, for the real path of a file, the other paths under which it is read.
	links func() map[string][]string
	// readers remembers the results of readersOf.
	readers map[string]map[*Peer]bool
}

func newPeerIndex(fs *files.FS, peers []Peer) *peerIndex {
	index := &peerIndex{files: fs, byTarget: map[*model.Target]*Peer{}, readers: map[string]map[*Peer]bool{}}
	for i := range peers {
		index.all = append(index.all, &peers[i])
		index.byTarget[peers[i].Target] = &peers[i]
	}
	index.links = sync.OnceValue(index.findLinks)
	return index
}

func (x *peerIndex) findLinks() map[string][]string {
	links := map[string][]string{}
	seen := map[string]bool{}
	for _, peer := range x.all {
		for _, path := range peer.Target.Inputs() {
			if seen[path] {
				continue
			}
			seen[path] = true
			if resolved, err := x.files.Resolve(path); err == nil && resolved != path {
				links[resolved] = append(links[resolved], path)
			}
		}
	}
	return links
}

// namesOf returns a file's own name, and the names of the links to it.
func (x *peerIndex) namesOf(file string) []string {
	names := []string{file}
	for _, path := range x.links()[x.files.Abs(file)] {
		names = append(names, x.files.Name(path))
	}
	return names
}

func (x *peerIndex) reads(peer *Peer, file string) bool { return x.readersOf(file)[peer] }

// readersOf returns the peers that have pods and are made from a file.
func (x *peerIndex) readersOf(file string) map[*Peer]bool {
	if readers, known := x.readers[file]; known {
		return readers
	}
	readers := map[*Peer]bool{}
	for _, name := range x.namesOf(file) {
		path := x.files.Abs(name)
		for _, peer := range x.all {
			hasPods := len(peer.Target.Templates)+len(peer.Target.Upgraded) > 0
			if hasPods && Reads(peer.Target, path) {
				readers[peer] = true
			}
		}
	}
	x.readers[file] = readers
	return readers
}

// passingUserOfBase returns a peer that builds the same folder as a target and needs no fix, if the file lies in that
// folder. The folder is then their shared base, which must not change for one of them.
func (x *peerIndex) passingUserOfBase(target *model.Target, file string) *Peer {
	dir := target.OverlayDir
	if dir == "" || !files.Within(dir, x.files.Abs(file)) {
		return nil
	}
	for _, peer := range x.all {
		if peer.Target.OverlayDir == dir && x.reads(peer, file) && !peer.needsFix() {
			return peer
		}
	}
	return nil
}

// isOnlyUsedIn reports whether a file lies in an overlay's folder, and no target but that overlay is made from it.
func (x *peerIndex) isOnlyUsedIn(dir, file string) bool {
	for peer := range x.readersOf(file) {
		if peer.Target.OverlayDir != dir {
			return false
		}
	}
	return files.Within(dir, x.files.Abs(file))
}

// reachedBy returns the peers that are made from one of the proposals' files, in a fixed order.
func (x *peerIndex) reachedBy(proposals []*proposal) []*Peer {
	reached := map[*Peer]bool{}
	seen := map[string]bool{}
	for _, p := range proposals {
		if !seen[p.fix.File] {
			seen[p.fix.File] = true
			maps.Copy(reached, x.readersOf(p.fix.File))
		}
	}
	return slices.DeleteFunc(slices.Clone(x.all), func(peer *Peer) bool { return !reached[peer] })
}

// Reads reports whether the file with this absolute path can change a target.
func Reads(target *model.Target, path string) bool {
	// The first test is the cheaper one.
	_, found := slices.BinarySearch(target.Inputs(), path)
	if found {
		_, found = slices.BinarySearch(trial.OwnInputs(target), path)
	}
	return found
}
