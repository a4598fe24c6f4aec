// Package process changes what belongs to the whole process: it limits time and memory, handles signals, and
// sets the global state of libraries. Only the command uses it, because a library must not do these things to
// the program that imports it.
package process

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net/http" //nolint:depguard // Only to replace the default transport with one that refuses.
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/mattn/go-colorable"

	"github.com/schedlint/schedlint/internal/files"
)

// Guard runs work and exits with the code that it returns. If the run has to be stopped early, Guard calls abort
// with the cause and exits with abort's code. It replaces os.Stdout and os.Stderr, so the caller must save the
// real ones first.
func Guard(work func(*Watchdog) int, abort func(cause error) int) {
	colorable.EnableColorsStdout(nil) // A Windows console has to be asked to obey escape sequences.
	blockNetworkAndPrograms()
	silenceLibraries()
	makeTemplateFunctionsRepeatable()
	boundTemplateFunctions()
	configureRuntime()

	// The lock is never released, so only the first caller of exit prints a message and sets the exit code.
	var exiting sync.Mutex
	exit := func(code func() int) {
		exiting.Lock()
		files.StopWriting()
		os.Exit(code())
	}
	giveUp := func(cause error) { exit(func() int { return abort(cause) }) }
	defer func() {
		if cause := recover(); cause != nil {
			giveUp(fmt.Errorf("internal error, which is a bug in schedlint: %v", cause))
		}
	}()

	go awaitSignal(subscribeToSignals(), exit)
	limit, err := timeLimit()
	if err != nil {
		giveUp(err)
	}
	watchdog := newWatchdog(limit, memoryLimit)
	go func() { giveUp(watchdog.watch()) }()
	code := work(watchdog)
	exit(func() int { return code })
}

type refusingTransport struct{}

func (refusingTransport) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("schedlint makes no connection")
}

// blockNetworkAndPrograms is a second line of defence. The renderers are already set up not to download
// anything or start a program.
func blockNetworkAndPrograms() {
	http.DefaultTransport = refusingTransport{}
	userPath = os.Getenv("PATH")
	_ = os.Setenv("PATH", "") // It fails only for a malformed name.
}

// userPath is the PATH that Guard has emptied, or "" if Guard is not in use.
var userPath string

// AllowPrograms lets work find the user's programs, as fetching needs git and credential helpers. Nothing may be
// rendered meanwhile. The default transport still refuses, because package fetch has its own.
func AllowPrograms(work func()) {
	if userPath != "" {
		_ = os.Setenv("PATH", userPath)
		defer func() { _ = os.Setenv("PATH", "") }()
	}
	work()
}

// silenceLibraries discards what Helm and Kustomize print. Whatever matters in it is also in the report.
func silenceLibraries() {
	log.SetOutput(io.Discard)
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stdout = null
		os.Stderr = null
	}
}

// configureRuntime sets up the garbage collector, unless the user has done so, and the size of the stack.
func configureRuntime() {
	if os.Getenv("GOGC") == "" {
		// Rendering makes much short-lived garbage, so collecting half as often saves CPU time.
		debug.SetGCPercent(200)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(collectorLimit)
	}
	// A stack overflow cannot be recovered from, so endless recursion must reach the watchdog's limit first.
	debug.SetMaxStack(math.MaxInt32)
}

func subscribeToSignals() <-chan os.Signal {
	// A write to a closed pipe then returns an error, and the findings still decide the exit code.
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}

// awaitSignal waits for a signal and sends it to the process again, with the default handler. A shell stops a
// loop or a script only if the command was killed by the signal, not if it merely exited.
func awaitSignal(signals <-chan os.Signal, exit func(code func() int)) {
	received := <-signals
	exit(func() int {
		signal.Reset(received)
		if err := signalSelf(received); err == nil {
			time.Sleep(time.Second) // The signal ends the process during this wait.
		}
		number, _ := received.(syscall.Signal)
		return 128 + int(number)
	})
}

func signalSelf(s os.Signal) error {
	self, err := os.FindProcess(os.Getpid())
	if err != nil {
		return err
	}
	return self.Signal(s)
}

// Windows has its own error numbers for a closed pipe.
const (
	windowsBrokenPipe = syscall.Errno(109)
	windowsNoData     = syscall.Errno(232)
)

// IsClosedPipe reports whether a write failed because the reader has closed the pipe.
func IsClosedPipe(err error) bool {
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) {
		return true
	}
	if runtime.GOOS != "windows" {
		return false
	}
	return errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData)
}
