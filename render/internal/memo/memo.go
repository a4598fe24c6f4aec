// Package memo keeps the results of renders, in memory and on disk, under all that decides them.
//
// Which files a render reads is known only once it has run. So the memo holds two kinds of entry. Under the
// render's settings it lists what such renders have depended on. Under the settings, one such list and the answers
// that the list gets today, it holds a result.
package memo

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
)

// maxLists bounds the lists of dependencies that are kept for the same settings, as for several branches.
const maxLists = 8

type digest = [sha256.Size]byte

// A Memo is safe for concurrent use. A nil Memo keeps nothing.
type Memo struct {
	memory memory
	disk   *disk

	mu    sync.Mutex
	lists map[digest][]dependencies
}

// New returns a memo that also uses a folder on disk, unless dir is "". Other processes may share the folder.
func New(dir string) *Memo {
	return &Memo{disk: newDisk(dir), lists: map[digest][]dependencies{}}
}

// dependencies are what one render used besides its settings.
type dependencies struct {
	Files     []files.Use
	Questions []question
}

// A question is one call of a function that was given to Record.
type question struct {
	Function string
	// Argument is encoded.
	Argument string
}

// A Call is one use of the memo. It records what the render depends on.
type Call struct {
	memo *Memo
	// view is the caller's, which may keep a record of its own.
	view  *files.FS
	reads files.Reads
	// functions holds the recorded functions by name, with their arguments and results encoded.
	functions map[string]func(argument string) string

	mu      sync.Mutex
	answers map[question]string
	asked   []question
	// fault is set if something has no encoded form. The result is then not kept.
	fault error
}

// NewCall prepares a render over a view.
func (m *Memo) NewCall(view *files.FS) *Call {
	return &Call{memo: m, view: view, functions: map[string]func(string) string{}, answers: map[question]string{}}
}

// Files returns the view through which the render must read.
func (c *Call) Files() *files.FS { return c.view.Recording(&c.reads) }

// Record returns a function for the render to call in place of answer. A result is used again only while answer
// gives the same results for the same arguments.
func Record[Q, A any](c *Call, name string, answer func(Q) A) func(Q) A {
	c.functions[name] = func(argument string) string {
		encoded, _ := encode(answer(decode[Q](argument, nil)), nil) // A fault gives "", which no kept result has.
		return encoded
	}
	return func(argument Q) A {
		result := answer(argument)
		encodedArgument, argumentErr := encode(argument, nil)
		encodedResult, resultErr := encode(result, nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fault = cmp.Or(c.fault, argumentErr, resultErr)
		q := question{Function: name, Argument: encodedArgument}
		if !slices.Contains(c.asked, q) {
			c.asked = append(c.asked, q)
		}
		c.answers[q] = encodedResult
		return result
	}
}

// Do returns the result of render, which may use only the settings, c.Files and the functions from Record.
// The caller may change the result. Either way, the caller's view records the files that the render read.
//
// Every field of the settings is part of the key. If the settings or the result hold what cannot be encoded,
// such as a function, nothing is kept.
func Do[S, R any](c *Call, settings S, render func() R) R {
	var key *settingsKey
	if c.memo != nil {
		key = newSettingsKey(c.view, reflect.TypeFor[R](), settings)
	}
	if key != nil {
		if stored, found := c.find(key); found {
			return decode[R](stored, key.references())
		}
	}
	result := render()
	used := dependencies{Files: c.reads.All(), Questions: c.asked}
	c.view.Record(used.Files)
	if key == nil || c.fault != nil {
		return result
	}
	references := key.references()
	encoded, err := encode(result, references)
	if err != nil {
		return result
	}
	id := c.resultID(key, used)
	if references.usesPositions {
		id = key.withPositions(id)
	}
	c.memo.put(id, encoded)
	c.memo.addList(key.id, used)
	// A decoded result shares its text with the memo, and cannot differ from what a later run gets.
	return decode[R](encoded, references)
}

// find returns an encoded result whose dependencies all still hold.
func (c *Call) find(key *settingsKey) (string, bool) {
	for _, used := range c.memo.listsFor(key.id) {
		id := c.resultID(key, used)
		stored, found := c.memo.get(id, key.withPositions(id))
		if found {
			c.view.Record(used.Files)
			return stored, true
		}
	}
	return "", false
}

// resultID names the result of a render with these settings and dependencies, as the dependencies are now.
func (c *Call) resultID(key *settingsKey, used dependencies) digest {
	text := slices.Clone(key.id[:])
	// The questions go first, because an answer may allow files to be read.
	for _, q := range used.Questions {
		answer, known := c.answers[q]
		if !known {
			answer = c.functions[q.Function](q.Argument)
			c.answers[q] = answer
		}
		text = fmt.Appendf(text, "%q %q %q\n", q.Function, q.Argument, answer)
	}
	ofFiles := c.view.Digest(used.Files)
	return sha256.Sum256(append(text, ofFiles[:]...))
}

// listsFor returns what renders with some settings have depended on, the latest first.
func (m *Memo) listsFor(settings digest) []dependencies {
	m.mu.Lock()
	lists, known := m.lists[settings]
	m.mu.Unlock()
	if known {
		return lists
	}
	stored, found := m.disk.get(settings)
	if !found {
		return nil
	}
	lists = decode[[]dependencies](stored, nil)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lists[settings] == nil {
		m.lists[settings] = lists
	}
	return lists
}

func (m *Memo) addList(settings digest, used dependencies) {
	isSame := func(other dependencies) bool {
		return slices.Equal(used.Files, other.Files) && slices.Equal(used.Questions, other.Questions)
	}
	m.mu.Lock()
	lists := m.lists[settings]
	isNew := !slices.ContainsFunc(lists, isSame)
	if isNew {
		lists = append([]dependencies{used}, lists[:min(len(lists), maxLists-1)]...)
		m.lists[settings] = lists
	}
	m.mu.Unlock()
	if isNew && m.disk != nil {
		encoded, _ := encode(lists, nil) // It holds only strings and numbers.
		m.disk.put(settings, encoded)
	}
}

// get returns the entry with one of the ids.
func (m *Memo) get(ids ...digest) (string, bool) {
	for _, id := range ids {
		if stored, found := m.memory.get(id); found {
			return stored, true
		}
	}
	for _, id := range ids {
		if stored, found := m.disk.get(id); found {
			m.memory.put(id, stored)
			return stored, true
		}
	}
	return "", false
}

func (m *Memo) put(id digest, encoded string) {
	m.memory.put(id, encoded)
	m.disk.put(id, encoded)
}
