package fetch

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
	"github.com/schedlint/schedlint/internal/remote"
)

// A user has an empty cache and a home folder of their own. Each of their fetches is a new run.
type user struct {
	t       *testing.T
	home    string
	options Options
	limits  limits
	trusted *x509.CertPool
}

func newUser(t *testing.T) *user {
	t.Helper()
	u := &user{t: t, home: fetchtest.Isolate(t), limits: defaultLimits, trusted: x509.NewCertPool()}
	u.options = Options{Store: remote.StoreIn(filepath.Join(t.TempDir(), "cache")), PlainHTTP: true}
	u.limits.firstWait = time.Millisecond
	return u
}

func (u *user) write(name, content string) {
	fetchtest.WriteFile(u.t, filepath.Join(u.home, name), content)
}

// trust makes the user, and their git, accept a server's certificate.
func (u *user) trust(server *fetchtest.Server) {
	u.trusted.AddCert(server.Certificate())
	u.t.Setenv("GIT_SSL_CAINFO", server.CertificateFile())
}

func (u *user) fetch(refs ...remote.Ref) map[remote.Ref]Result {
	u.t.Helper()
	fetcher, err := newFetcher(u.options, u.limits)
	if err != nil {
		u.t.Fatal(err)
	}
	defer fetcher.Close()
	fetcher.web.transport.TLSClientConfig = &tls.Config{RootCAs: u.trusted}
	results := map[remote.Ref]Result{}
	fetcher.Fetch(u.t.Context(), refs, func(result Result) { results[result.Ref] = result })
	return results
}

// mustFetch returns the record that a lint would find afterwards.
func (u *user) mustFetch(ref remote.Ref) remote.Record {
	u.t.Helper()
	if err := u.fetch(ref)[ref].Err; err != nil {
		u.t.Fatalf("%v: %v", ref, err)
	}
	record, ok := u.options.Store.Lookup(disk{}, ref)
	if !ok {
		u.t.Fatalf("%v is not in the store", ref)
	}
	return record
}

// read returns a fetched file, or one of a fetched repository, or "" if it is absent.
func (u *user) read(record remote.Record, name string) string {
	data, _ := os.ReadFile(filepath.Join(u.options.Store.ContentPath(record.Content), name))
	return string(data)
}

// mustFail checks that a fetch into an empty store fails with a message, prints no secret and leaves nothing.
func (u *user) mustFail(ref remote.Ref, message string) {
	u.t.Helper()
	err := u.fetch(ref)[ref].Err
	if err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), secret) {
		u.t.Errorf("%v: got the error %v, want one with %q", ref, err, message)
	}
	if left, _ := filepath.Glob(filepath.Join(string(u.options.Store), "*", "*")); len(left) > 0 {
		u.t.Errorf("%v left %q", ref, left)
	}
}

// secret is every password and token that a test's user has.
const secret = "s3cr3t"

func wantNoCredentials(t *testing.T, server *fetchtest.Server) {
	t.Helper()
	requests := server.Requests("")
	if len(requests) == 0 {
		t.Error("the second server was never asked")
	}
	for _, request := range requests {
		if request.Header.Get("Authorization")+request.Header.Get("Referer") != "" {
			t.Errorf("the second server was sent %v for %s", request.Header, request.Path)
		}
	}
}

func wantRequests(t *testing.T, server *fetchtest.Server, inPath string, want int) {
	t.Helper()
	if got := server.Requests(inPath); len(got) != want {
		t.Errorf("got %d requests for %q, want %d: %v", len(got), inPath, want, got)
	}
}
