// Package repeatable has versions of Sprig's random and clock functions that give the same results on each run.
// With the real ones, a report or a fingerprint could depend on whether its render came from the cache.
//
// What they return only looks like a password or a key. Nothing that is rendered with them may be deployed.
package repeatable

import (
	"crypto/sha256"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
)

// generators holds the *rand.ChaCha8 of each goroutine that is inside Run. Helm takes its functions from one table
// for the whole process and passes them no context, so the goroutine is all that tells one render from another.
var generators sync.Map

// Run calls render, in which the random functions give a series of results that depends only on the name.
func Run(name string, render func()) {
	id := goroutineID()
	generators.Store(id, newGenerator(name))
	defer generators.Delete(id)
	render()
}

func newGenerator(name string) *rand.ChaCha8 { return rand.NewChaCha8(sha256.Sum256([]byte(name))) }

// generator returns the present render's. Outside Run, each call starts the same series again.
func generator() *rand.ChaCha8 {
	stored, _ := generators.Load(goroutineID())
	if found, inRun := stored.(*rand.ChaCha8); inRun {
		return found
	}
	return newGenerator("")
}

// goroutineID returns the start of a stack trace, such as "goroutine 7".
func goroutineID() string {
	trace := make([]byte, 32)
	id, _, _ := strings.Cut(string(trace[:runtime.Stack(trace, false)]), " [")
	return id
}
