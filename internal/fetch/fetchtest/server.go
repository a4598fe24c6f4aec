// Package fetchtest serves a chart repository, a registry and git repositories on the loopback, for tests.
package fetchtest

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Server answers on the loopback, and remembers what it was asked.
type Server struct {
	*httptest.Server
	t *testing.T

	mu       sync.Mutex
	routes   map[string]http.Handler
	requests []Request
	index    map[string][]IndexEntry
	tags     map[string][]string
}

// A Request is what a server saw of one request.
type Request struct {
	Path, Query string
	Header      http.Header
}

// NewServer starts a server without TLS, which ends with the test.
func NewServer(t *testing.T) *Server {
	t.Helper()
	s := newServer(t)
	s.Start()
	return s
}

// NewTLSServer starts a server with TLS. Its certificate is in CertificateFile.
func NewTLSServer(t *testing.T) *Server {
	t.Helper()
	s := newServer(t)
	s.StartTLS()
	return s
}

func newServer(t *testing.T) *Server {
	t.Helper()
	s := &Server{
		t: t, routes: map[string]http.Handler{}, index: map[string][]IndexEntry{}, tags: map[string][]string{},
	}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	t.Cleanup(s.Close)
	return s
}

// Host is the server's address and port.
func (s *Server) Host() string { return s.Listener.Addr().String() }

// CertificateFile writes the server's certificate to a file, and returns its path.
func (s *Server) CertificateFile() string {
	path := filepath.Join(s.t.TempDir(), "ca.pem")
	WriteFile(s.t, path, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
	return path
}

// Handle answers a path, or all below one that ends with a slash. It replaces an earlier handler.
func (s *Server) Handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routes[path] = handler
}

// Wrap puts a handler in front of the one that a path has.
func (s *Server) Wrap(path string, wrapper func(w http.ResponseWriter, r *http.Request, next http.Handler)) {
	next := s.route(path)
	s.Handle(path, func(w http.ResponseWriter, r *http.Request) { wrapper(w, r, next) })
}

// AddFile answers a path with fixed content.
func (s *Server) AddFile(path string, content []byte) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
}

// RequirePassword makes a path ask for basic authentication.
func (s *Server) RequirePassword(path, user, password string) {
	s.Wrap(path, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if gotUser, gotPassword, _ := r.BasicAuth(); gotUser != user || gotPassword != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Redirect sends a path, with its query, on to the same path of another server.
func (s *Server) Redirect(path string, to *Server) {
	s.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, to.URL+r.URL.RequestURI(), http.StatusFound)
	})
}

// Requests returns the requests so far whose path holds a text.
func (s *Server) Requests(inPath string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !strings.Contains(r.Path, inPath) })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, Request{Path: r.URL.Path, Query: r.URL.RawQuery, Header: r.Header.Clone()})
	s.mu.Unlock()
	s.route(r.URL.Path).ServeHTTP(w, r)
}

func (s *Server) route(path string) http.Handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	for end := len(path); end > 0; end = strings.LastIndex(path[:end-1], "/") + 1 {
		if handler := s.routes[path[:end]]; handler != nil {
			return handler
		}
	}
	return http.NotFoundHandler()
}

// WriteFile writes a file, and the folders that lead to it.
func WriteFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// Isolate hides the Helm, Docker and git set-up of whoever runs the test, and returns an empty home folder. The
// files that stand in for them there are repositories.yaml, registry.json, config.json and gitconfig.
func Isolate(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(home, "repositories.yaml"))
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(home, "registry.json"))
	t.Setenv("HELM_CACHE_HOME", filepath.Join(home, "helm"))
	t.Setenv("DOCKER_CONFIG", home)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return home
}
