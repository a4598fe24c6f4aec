package compare

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
)

// An entryID names one of a target's unchecked entries.
type entryID struct {
	cluster string
	target  *model.Target
	index   int
}

func (id entryID) entry() model.Unchecked { return id.target.Unchecked[id.index] }

// An entryKey holds those parts of an entry that are compared.
type entryKey struct {
	targetKey
	code         model.UncheckedCode
	file, reason string
}

func (id entryID) key() entryKey {
	entry := id.entry()
	key := entryKey{targetKey: keyOfTarget(id.cluster, id.target), code: entry.Code, reason: entry.Reason}
	if entry.Pos.File != nil {
		key.file = entry.Pos.File.Name
	}
	return key
}

// WasUnchecked reports whether the entry at an index of a new target could not be checked on the old side either.
func (c *Comparison) WasUnchecked(cluster string, target *model.Target, index int) bool {
	return c.wasUnchecked[entryID{cluster, target, index}]
}

// hidPodsBefore reports whether a target of the old side had an entry that the new side does not have.
func (c *Comparison) hidPodsBefore(target targetKey) bool {
	return slices.ContainsFunc(c.noLongerUnchecked, func(id entryID) bool {
		return keyOfTarget(id.cluster, id.target) == target && id.entry().Code != model.Unreadable
	})
}

func (s *side) entries() []entryID {
	var ids []entryID
	for _, cluster := range s.clusters {
		for _, target := range cluster.Targets {
			for i := range target.Unchecked {
				ids = append(ids, entryID{cluster.Name, target, i})
			}
		}
	}
	return ids
}

// pairUnchecked pairs each old entry with at most one new entry, in rounds that ask less and less of the pair. So a
// second broken file is new, and a broken file whose lines have moved is not.
func (c *Comparison) pairUnchecked() {
	c.wasUnchecked = map[entryID]bool{}
	c.noLongerUnchecked = c.before.entries()
	c.pairEntries(func(id entryID) (entryKey, bool) { return id.key(), true })
	c.pairEntries(func(id entryID) (entryKey, bool) {
		key := id.key()
		key.reason = ""
		return key, true
	})
	// A chart that does not render reports only its first fault, which may now lie in another file.
	c.pairEntries(func(id entryID) (entryKey, bool) {
		return entryKey{targetKey: id.key().targetKey, code: id.entry().Code}, id.target.ObjectCount == 0
	})
	// What is left over on both sides with the same fault has been moved.
	c.pairEntries(func(id entryID) (entryKey, bool) {
		key := id.key()
		return entryKey{targetKey: c.withoutName(key.targetKey), code: key.code, reason: withoutPaths(key)}, true
	})
}

func (c *Comparison) withoutName(key targetKey) targetKey {
	return targetKey{cluster: c.lastingName(key.cluster), environment: key.environment}
}

// withoutPaths returns an entry's reason without the names of its file and its target.
func withoutPaths(key entryKey) string {
	reason := key.reason
	for _, name := range []string{key.file, key.name} {
		if name != "" && name != "." {
			reason = strings.ReplaceAll(reason, name, "")
		}
	}
	return reason
}

// pairEntries pairs the entries that are left and have the same key. keyOf returns false for one that sits out.
func (c *Comparison) pairEntries(keyOf func(entryID) (entryKey, bool)) {
	waiting := map[entryKey][]entryID{}
	for _, id := range c.after.entries() {
		if key, takesPart := keyOf(id); takesPart && !c.wasUnchecked[id] {
			waiting[key] = append(waiting[key], id)
		}
	}
	c.noLongerUnchecked = slices.DeleteFunc(c.noLongerUnchecked, func(old entryID) bool {
		key, takesPart := keyOf(old)
		isNoWorse := func(id entryID) bool { return !c.wasUnchecked[id] && (old.entry().Fatal || !id.entry().Fatal) }
		i := slices.IndexFunc(waiting[key], isNoWorse)
		if takesPart && i >= 0 {
			c.wasUnchecked[waiting[key][i]] = true
		}
		return takesPart && i >= 0
	})
}
