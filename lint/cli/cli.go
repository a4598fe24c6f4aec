// Package cli is the schedlint command: its commands, flags and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/process"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// The exit codes. Of two that apply, the higher wins.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// Env is all that the command knows of its surroundings. The zero value is the process's working
// directory, with empty input, discarded output and no environment variables.
type Env struct {
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(name string) string
}

// Main runs the command as a process of its own, and exits. Beyond what Run does, it ends a render that
// takes too much time or memory, handles signals, and keeps libraries from printing or connecting.
func Main() {
	env := Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}
	stderr := newStream(env.Stderr, env.Getenv)
	process.Guard(func(watchdog *process.Watchdog) int {
		return run(context.Background(), os.Args[1:], env, watchdog)
	}, func(cause error) int {
		stderr.eraseLine()
		stderr.complain(cause)
		return exitFailure
	})
}

// Run carries out a command line, given without the program's name, and returns the exit code. It
// changes nothing in the process, so several calls may run at once.
func Run(ctx context.Context, args []string, env Env) int { return run(ctx, args, env, nil) }

// A session is one run of the command.
type session struct {
	Env
	stdout, stderr stream
	// observer is nil if nothing watches the renders.
	observer pipeline.Observer
	exit     int
}

func run(ctx context.Context, args []string, env Env, observer pipeline.Observer) int {
	if env.Stdin == nil {
		env.Stdin = strings.NewReader("")
	}
	if env.Getenv == nil {
		env.Getenv = func(string) string { return "" }
	}
	s := &session{Env: env, stdout: newStream(env.Stdout, env.Getenv), stderr: newStream(env.Stderr, env.Getenv), observer: observer}
	if s.stderr.terminal {
		s.observer = newProgress(s.stderr, observer)
	}
	if err := s.dispatch(ctx, s.commands(), args); err != nil {
		s.fail(err)
	}
	return s.exit
}

func (s *session) dispatch(ctx context.Context, commands []*urfave.Command, args []string) error {
	if len(args) > 0 && args[0] == completeRequest {
		return s.stdout.print(complete(commands, args[1:]))
	}
	line, err := parseLine(commands, args)
	switch {
	case err != nil:
		return err
	case line.has(flagHelp):
		return s.stdout.print(help(commands, line.named))
	case line.has(flagVersion):
		return s.printVersion(nil)
	}
	if err := s.refuseMisspeltCommand(commands, line); err != nil {
		return err
	}
	// The library's own help, version and exit handling all work through package variables.
	app := &urfave.App{
		Name: "schedlint", Commands: commands, Reader: s.Stdin, Writer: io.Discard, ErrWriter: io.Discard,
		HideHelp: true, HideVersion: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*urfave.Context, error) {},
	}
	return app.RunContext(ctx, line.canonical())
}

// raise makes the exit code at least this high.
func (s *session) raise(code int) { s.exit = max(s.exit, code) }

// fail reports that part of the job could not be done.
func (s *session) fail(err error) {
	s.raise(exitFailure)
	s.stderr.complain(err)
}

// note tells the user something that is no part of the command's output.
func (s *session) note(format string, args ...any) {
	fmt.Fprintln(s.stderr, report.Printable(fmt.Sprintf(format, args...)))
}

// A usageError is a fault in the command line.
type usageError struct{ message string }

func (e usageError) Error() string { return e.message }

func usagef(format string, args ...any) error { return usageError{fmt.Sprintf(format, args...)} }

// complain prints an error. Its further lines are marked, so that input quoted in it cannot pass for
// a line of the report or a command to a CI runner.
func (s stream) complain(err error) {
	prefix := "schedlint: "
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(s, prefix+report.Printable(strings.TrimSuffix(line, "\n")))
		prefix = "  | "
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintln(s, `Run "schedlint --help" for the commands and flags.`)
	}
}
