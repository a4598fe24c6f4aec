// Package cli is the schedlint command: its commands, flags and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/lint/internal/pipeline"
	"github.com/schedlint/schedlint/lint/internal/process"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// The exit codes. If two apply, the higher one wins.
const (
	exitClean    = 0
	exitFindings = 1
	exitFailure  = 2
)

// Env holds the command's working directory, streams and environment variables. The zero value uses the
// process's working directory, with empty input, discarded output and no environment variables.
type Env struct {
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(name string) string
}

// Main runs the command with the process's arguments and streams, and exits. Unlike Run, it also stops a render
// that takes too much time or memory, handles signals, and keeps libraries from printing or opening connections.
func Main() {
	env := Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: getenvWithCache}
	stderr := newStream(env.Stderr, env.Getenv)
	process.Guard(func(watchdog *process.Watchdog) int {
		return run(context.Background(), os.Args[1:], env, watchdog)
	}, func(cause error) int {
		stderr.eraseLine()
		stderr.printError(cause)
		return exitFailure
	})
}

// cacheVariable names the cache folder. Run uses no cache without it, and Main then uses the user's.
const cacheVariable = "SCHEDLINT_CACHE"

func getenvWithCache(name string) string {
	value := os.Getenv(name)
	if name == cacheVariable && value == "" {
		if dir, err := os.UserCacheDir(); err == nil {
			return filepath.Join(dir, "schedlint")
		}
	}
	return value
}

// Run carries out a command line, given without the program's name, and returns the exit code. It
// changes nothing in the process, so several calls may run at once.
func Run(ctx context.Context, args []string, env Env) int { return run(ctx, args, env, nil) }

// An invocation is one run of the command.
type invocation struct {
	Env
	stdout, stderr stream
	// observer is nil if nothing watches the renders.
	observer pipeline.Observer
	exitCode int
}

func run(ctx context.Context, args []string, env Env, observer pipeline.Observer) int {
	if env.Stdin == nil {
		env.Stdin = strings.NewReader("")
	}
	if env.Getenv == nil {
		env.Getenv = func(string) string { return "" }
	}
	cmd := &invocation{
		Env:      env,
		stdout:   newStream(env.Stdout, env.Getenv),
		stderr:   newStream(env.Stderr, env.Getenv),
		observer: observer,
	}
	if cmd.stderr.terminal {
		cmd.observer = newProgress(cmd.stderr, observer)
	}
	if err := cmd.dispatch(ctx, cmd.commands(), args); err != nil {
		cmd.fail(err)
	}
	return cmd.exitCode
}

// dispatch parses the arguments and runs the command that they name.
func (cmd *invocation) dispatch(ctx context.Context, commands []*urfave.Command, args []string) error {
	if len(args) > 0 && args[0] == completeRequest {
		return cmd.stdout.print(complete(commands, args[1:]))
	}
	line, err := parseCommandLine(commands, args)
	if folderLine := cmd.asFolderToLint(commands, args); folderLine != nil {
		line = folderLine
		err = nil
	}
	switch {
	case err != nil:
		return err
	case line.has(flagHelp):
		return cmd.stdout.print(help(commands, line.named))
	case line.has(flagVersion):
		return cmd.printVersion(nil)
	}
	if err := cmd.refuseMisspeltCommand(commands, line); err != nil {
		return err
	}
	// urfave/cli's own help, version and exit handling are off. They use package variables, which runs would share.
	app := &urfave.App{
		Name: "schedlint", Commands: commands, Reader: cmd.Stdin, Writer: io.Discard, ErrWriter: io.Discard,
		HideHelp: true, HideVersion: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*urfave.Context, error) {},
	}
	return app.RunContext(ctx, line.canonical())
}

// raiseExitCode makes the exit code at least this high.
func (cmd *invocation) raiseExitCode(code int) { cmd.exitCode = max(cmd.exitCode, code) }

// fail reports that part of the job could not be done.
func (cmd *invocation) fail(err error) {
	cmd.raiseExitCode(exitFailure)
	cmd.stderr.printError(err)
}

// note tells the user something on standard error, apart from the command's output.
func (cmd *invocation) note(format string, args ...any) {
	fmt.Fprintln(cmd.stderr, report.Printable(fmt.Sprintf(format, args...)))
}

// A usageError is a mistake in the command line.
type usageError struct{ message string }

func (e usageError) Error() string { return e.message }

func usagef(format string, args ...any) error { return usageError{fmt.Sprintf(format, args...)} }

// printError prints an error. Each line after the first starts with a bar, so that input which the error
// quotes cannot look like a line of the report or a command to a CI runner.
func (s stream) printError(err error) {
	prefix := "schedlint: "
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(s, prefix+report.Printable(strings.TrimSuffix(line, "\n")))
		prefix = "  | "
	}
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintln(s, `Run "schedlint --help" for the commands and flags.`)
	}
}
