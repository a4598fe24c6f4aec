package fetchtest

import (
	"io"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Repository is a git repository that a server offers through `git http-backend`.
type Repository struct {
	// URL is the one to clone, and Dir is the work tree.
	URL, Dir string
	t        *testing.T
}

// AddRepository serves a new, empty repository under a path such as "/team/app". Its branch is main. The test is
// skipped where there is no git.
func (s *Server) AddRepository(path string) *Repository {
	git, err := exec.LookPath("git")
	if err != nil {
		s.t.Skip("git is not installed")
	}
	root := s.t.TempDir()
	r := &Repository{URL: s.URL + path, Dir: filepath.Join(root, path), t: s.t}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		s.t.Fatal(err)
	}
	r.Git("init", "--quiet", "--initial-branch=main")
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	}
	s.Handle(path+"/", backend.ServeHTTP)
	return r
}

// Git runs git in the work tree, and returns its output.
func (r *Repository) Git(arguments ...string) string {
	r.t.Helper()
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}
	command := exec.CommandContext(r.t.Context(), "git", append(identity, arguments...)...)
	command.Dir = r.Dir
	output, err := command.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(arguments, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

// Commit writes files, commits the whole work tree, and returns the commit.
func (r *Repository) Commit(files map[string]string) string {
	r.t.Helper()
	for name, content := range files {
		WriteFile(r.t, filepath.Join(r.Dir, name), content)
	}
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--message=Change")
	return r.Git("rev-parse", "HEAD")
}
