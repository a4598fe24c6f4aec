// Package process holds what only a process of its own may do: bound its time and memory, handle
// signals, and change the global state of its libraries.
package process

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http" //nolint:depguard // Only to replace the default transport with one that refuses.
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/mattn/go-colorable"

	"github.com/schedlint/schedlint/internal/files"
)

// Guard runs the work and exits with its code. If the work has to be cut short, it calls abort with the
// cause and exits with abort's code. The caller must already hold the real os.Stdout and os.Stderr.
func Guard(work func(*Watchdog) int, abort func(cause error) int) {
	colorable.EnableColorsStdout(nil) // A Windows console has to be asked to obey escape sequences.
	seal()
	boundTemplateFunctions()
	tuneCollector()

	// Whichever ending comes first keeps the lock, so that two are never mixed.
	var ending sync.Mutex
	end := func(code func() int) {
		ending.Lock()
		files.StopWriting()
		os.Exit(code())
	}
	giveUp := func(cause error) { end(func() int { return abort(cause) }) }
	defer func() {
		if cause := recover(); cause != nil {
			giveUp(fmt.Errorf("internal error, which is a bug in schedlint: %v", cause))
		}
	}()

	go awaitSignal(subscribe(), end)
	limit, err := timeLimit()
	if err != nil {
		giveUp(err)
	}
	watchdog := newWatchdog(limit, memoryLimit)
	go func() { giveUp(watchdog.watch()) }()
	code := work(watchdog)
	end(func() int { return code })
}

type refusal struct{}

func (refusal) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("schedlint makes no connection")
}

// seal is a backstop. The renderers are already kept from fetching and from starting programs, and
// what they print is in the report where it matters.
func seal() {
	http.DefaultTransport = refusal{}
	_ = os.Setenv("PATH", "") // It fails only for a malformed name.
	log.SetOutput(io.Discard)
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout = null
		os.Stderr = null
	}
}

func subscribe() <-chan os.Signal {
	signal.Ignore(syscall.SIGPIPE) // The write fails instead, and the exit code stays the verdict's.
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}

// awaitSignal ends the process by the signal itself where it can, since a shell stops a loop or a script
// only for a command that died of Ctrl-C.
func awaitSignal(signals <-chan os.Signal, end func(code func() int)) {
	received := <-signals
	end(func() int {
		signal.Reset(received)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(received) == nil {
			time.Sleep(time.Second)
		}
		number, _ := received.(syscall.Signal)
		return 128 + int(number)
	})
}

// IsClosedPipe reports whether a write failed because the reader has gone.
func IsClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // Windows has its own numbers.
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) ||
		runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
