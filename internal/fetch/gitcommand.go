package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// maxGitOutput bounds what is kept of git's output, such as a list of refs.
const maxGitOutput = 64 << 20

// gitSettings keep git to the one URL that was checked, and end a transfer that has stalled.
var gitSettings = []string{
	"-c", "http.followRedirects=false",
	"-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60",
	"-c", "fetch.recurseSubmodules=false", "-c", "fetch.uriProtocols=", "-c", "transfer.bundleURI=false",
	"-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// checkoutVariables are set while a git hook runs, and would turn git to the user's checkout.
var checkoutVariables = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_SHALLOW_FILE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
}

// A scratchRepository is an empty, bare repository in which the user's git is run. It has no work tree, so no
// filter or hook that the remote names is ever run.
type scratchRepository struct {
	dir       string
	plainHTTP bool
}

func newScratchRepository(ctx context.Context, dir string, plainHTTP bool) (scratchRepository, error) {
	r := scratchRepository{dir: dir, plainHTTP: plainHTTP}
	if _, err := r.output(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return r, err
	}
	if err := os.MkdirAll(filepath.Join(dir, "info"), 0o700); err != nil {
		return r, err
	}
	// These win over the remote's attributes, by which `git archive` would leave out or change files.
	const asCommitted = "* -export-ignore -export-subst -filter -text -ident -working-tree-encoding\n"
	return r, os.WriteFile(filepath.Join(dir, "info", "attributes"), []byte(asCommitted), 0o600)
}

// stream runs git and lets read take its output. If read fails, git is stopped.
func (r scratchRepository) stream(ctx context.Context, read func(io.Reader) error, arguments ...string) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := exec.CommandContext(running, "git", slices.Concat(gitSettings, arguments)...)
	command.Dir = r.dir
	command.Env = r.environment()
	command.WaitDelay = time.Second
	var messages lastBytes
	command.Stderr = &messages
	output, input := io.Pipe()
	command.Stdout = input
	if err := command.Start(); err != nil {
		return fmt.Errorf("it needs git, which cannot be started: %w", err)
	}
	go func() {
		err := command.Wait()
		// An SSH connection that is kept for later use holds git's pipes open.
		if err == nil || errors.Is(err, exec.ErrWaitDelay) {
			_ = input.Close()
			return
		}
		_ = input.CloseWithError(gitFailure(string(messages), err))
	}()
	err := read(output)
	if err != nil {
		stop()
	}
	_, gitErr := io.Copy(io.Discard, output)
	if err == nil {
		return gitErr
	}
	return err
}

func (r scratchRepository) output(ctx context.Context, arguments ...string) (string, error) {
	var data []byte
	err := r.stream(ctx, func(output io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(output, maxGitOutput))
		if len(data) == maxGitOutput {
			return tooLarge(maxGitOutput)
		}
		return err
	}, arguments...)
	return string(data), err
}

func (r scratchRepository) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(checkoutVariables, name)
	})
	protocols := "https:ssh"
	if r.plainHTTP {
		protocols += ":http"
	}
	return append(inherited, "GIT_DIR="+r.dir, "GIT_ALLOW_PROTOCOL="+protocols, "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
}

// fetch runs `git fetch`, and stops it once the repository outgrows the limit, which git cannot do by itself.
func (r scratchRepository) fetch(ctx context.Context, limit int64, arguments ...string) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for r.size() <= limit {
			select {
			case <-running.Done():
				return
			case <-time.After(250 * time.Millisecond):
			}
		}
		stop()
	}()
	_, err := r.output(running, append([]string{"fetch", "--quiet", "--no-tags"}, arguments...)...)
	if r.size() > limit {
		return tooLarge(limit)
	}
	return err
}

func (r scratchRepository) size() int64 {
	var total int64
	_ = filepath.WalkDir(r.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // git renames its files as it goes.
		}
		if info, err := entry.Info(); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(data []byte) (int, error) {
	const most = 2000
	all := slices.Concat(*b, data)
	*b = bytes.Clone(all[max(0, len(all)-most):])
	return len(data), nil
}

var transientGitMessage = regexp.MustCompile(
	`returned error: (408|429|5\d\d)|early EOF|RPC failed|unexpected disconnect|Connection reset|timed out|` +
		`Empty reply|transfer closed`)

// gitFailure makes one line of git's messages. It leaves out the server's own, which may quote a token.
func gitFailure(messages string, exit error) error {
	var kept []string
	for line := range strings.Lines(messages) {
		if !strings.HasPrefix(line, "remote:") {
			kept = append(kept, strings.Fields(strings.TrimPrefix(line, "fatal: "))...)
		}
	}
	if len(kept) == 0 {
		return fmt.Errorf("git: %w", exit)
	}
	err := errors.New("git: " + strings.Join(kept, " "))
	if transientGitMessage.MatchString(messages) {
		return transientError{error: err}
	}
	return err
}
