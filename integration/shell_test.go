//go:build integration

// Package integration_test installs and runs schedlint as its users do. It needs git, bash, tar,
// pre-commit and shellcheck.
package integration_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A shell runs programs in one folder, with variables beyond the test's own.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// newShell keeps git from the developer's hooks and signing, and from the repository of a hook that
// runs these tests. It keeps schedlint from the developer's cache.
func newShell(t *testing.T, dir string) shell {
	t.Helper()
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") || strings.HasPrefix(variable, "GITHUB_")
	})
	return shell{t: t, dir: dir, env: env}.with(
		"SCHEDLINT_CACHE="+t.TempDir(),
		"GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z",
	)
}

// checkout is a shell at the root of this repository.
func checkout(t *testing.T) shell {
	t.Helper()
	root, err := filepath.Abs("..")
	must(t, err)
	return newShell(t, root)
}

func (s shell) with(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

// try returns what a program printed on both streams, and its exit code.
func (s shell) try(program string, args ...string) (output string, exit int) {
	s.t.Helper()
	command := exec.CommandContext(s.t.Context(), program, args...)
	command.Dir = s.dir
	command.Env = s.env
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(s.t, err)
	}
	return strings.TrimSpace(string(printed)), command.ProcessState.ExitCode()
}

// run is try for a program that must succeed.
func (s shell) run(program string, args ...string) string {
	s.t.Helper()
	output, exit := s.try(program, args...)
	if exit != 0 {
		s.t.Fatalf("%s %q exits with %d:\n%s", program, args, exit, output)
	}
	return output
}

func (s shell) path(name string) string { return filepath.Join(s.dir, name) }

func (s shell) write(name, text string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(s.t, os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s shell) read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.path(name))
	must(s.t, err)
	return string(data)
}

// coldTier copies the README's example into a folder outside the checkout.
func coldTier(t *testing.T, dir string) shell {
	t.Helper()
	must(t, os.CopyFS(dir, os.DirFS("../fixtures/examples/cold-tier")))
	return newShell(t, dir)
}

func wantAll(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("%q is not in:\n%s", text, output)
		}
	}
}

func wantExit(t *testing.T, output string, got, want int) {
	t.Helper()
	if got != want {
		t.Fatalf("the exit code is %d, not %d:\n%s", got, want, output)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
