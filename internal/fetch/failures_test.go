package fetch

import (
	"archive/tar"
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
	"github.com/schedlint/schedlint/internal/remote"
)

// An offer puts an archive on a server, and returns its Ref and the path from which it is downloaded.
type offer func(server *fetchtest.Server, archive []byte) (remote.Ref, string)

var offers = map[string]offer{
	"repository": func(server *fetchtest.Server, archive []byte) (remote.Ref, string) {
		return remote.Chart(server.URL, "app", "1.0.0"), server.AddChart("app", "1.0.0", archive)
	},
	"registry": func(server *fetchtest.Server, archive []byte) (remote.Ref, string) {
		_, blob := server.AddOCIChart("app", "1.0.0", archive)
		return remote.OCI("oci://"+server.Host()+"/app", "1.0.0"), blob
	},
	"file": func(server *fetchtest.Server, archive []byte) (remote.Ref, string) {
		server.AddFile("/app.tgz", archive)
		url := strings.Replace(server.URL, "://", "://me:"+secret+"@", 1) + "/app.tgz?token=" + secret
		return remote.Ref{Kind: remote.File, URL: url}, "/app.tgz"
	},
}

func forEachOffer(t *testing.T, test func(u *user, server *fetchtest.Server, offer offer)) {
	t.Helper()
	for name, offer := range offers {
		t.Run(name, func(t *testing.T) { test(newUser(t), fetchtest.NewServer(t), offer) })
	}
}

var goodArchive = fetchtest.Chart("app", "1.0.0")

func TestAWrongDigestLeavesNoEntry(t *testing.T) {
	for _, name := range []string{"repository", "registry"} {
		server := fetchtest.NewServer(t)
		ref, path := offers[name](server, goodArchive)
		changed := bytes.Clone(goodArchive)
		changed[4]++ // This is the time in the gzip header, so the chart would still load.
		server.AddFile(path, changed)
		newUser(t).mustFail(ref, "has the digest")
	}
}

func TestAFailureThatMayPassIsTriedAgainAndThenReported(t *testing.T) {
	for message, fail := range map[string]http.HandlerFunc{
		"cut off after 100 bytes (tried 4 times)": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(goodArchive)))
			_, _ = w.Write(goodArchive[:100])
		},
		"429 Too Many Requests (tried 4 times)": func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		forEachOffer(t, func(u *user, server *fetchtest.Server, offer offer) {
			ref, path := offer(server, goodArchive)
			var count atomic.Int32
			server.Wrap(path, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if count.Add(1) <= maxAttempts+2 {
					next = fail
				}
				next.ServeHTTP(w, r)
			})
			u.mustFail(ref, message)
			u.mustFetch(ref)
		})
	}
}

func TestALongRetryAfterIsReportedAndNotSatOut(t *testing.T) {
	server := fetchtest.NewServer(t)
	server.Handle("/index.yaml", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	newUser(t).mustFail(remote.Chart(server.URL, "app", ""), "429 Too Many Requests, and asks to wait 1h")
	wantRequests(t, server, "", 1)
}

func TestSizeAndTimeAreBounded(t *testing.T) {
	forEachOffer(t, func(u *user, server *fetchtest.Server, offer offer) {
		ref, path := offer(server, goodArchive)
		u.limits.fileSize = 1 << 20
		server.Handle(path, func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				_, _ = w.Write(make([]byte, 1<<16))
			}
		})
		u.mustFail(ref, "larger than the limit of 1 MiB")

		u.limits.attemptTime = 50 * time.Millisecond
		server.Handle(path, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		u.mustFail(ref, "longer than the limit of 50ms")
	})
}

func TestABadArchiveLeavesNoEntry(t *testing.T) {
	const chartFile = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
	with := func(name, content string) []byte {
		return fetchtest.Archive(map[string]string{"app/Chart.yaml": chartFile, name: content})
	}
	for message, archive := range map[string][]byte{
		`"../escaped" leaves its folder`:        with("../escaped", ""),
		`"app/../../escaped" leaves its folder`: with("app/../../escaped", ""),
		`"/escaped" leaves its folder`:          with("/escaped", ""),
		"Chart.yaml file is missing":            fetchtest.Archive(map[string]string{"app/values.yaml": ""}),
		"not a usable chart archive":            []byte("<html>Please log in</html>"),
	} {
		forEachOffer(t, func(u *user, server *fetchtest.Server, offer offer) {
			ref, _ := offer(server, archive)
			u.mustFail(ref, message)
		})
	}
	ref, _ := offers["repository"](fetchtest.NewServer(t), with("app/zeros", string(make([]byte, 101<<20))))
	newUser(t).mustFail(ref, "unpacked, it is larger than the limit of 100 MiB")
}

func TestALinkMayNotLeaveItsFolder(t *testing.T) {
	for target, leaves := range map[string]bool{"../values.yaml": false, "../../../x": true, "/x": true} {
		link := &tar.Header{Typeflag: tar.TypeSymlink, Name: "app/files/link", Linkname: target}
		if linkLeaves(link) != leaves {
			t.Errorf("%s: want %t", target, leaves)
		}
	}
}

func TestARedirectIsHeldToTheAllowedHosts(t *testing.T) {
	forEachOffer(t, func(u *user, server *fetchtest.Server, offer offer) {
		ref, path := offer(server, goodArchive)
		other := fetchtest.NewServer(u.t)
		other.AddFile(path, goodArchive)
		server.Redirect(path, other)

		u.options.AllowHosts = []string{other.Host()}
		u.mustFail(ref, "add --allow-host "+server.Host())
		wantRequests(u.t, server, "", 0)
		u.options.AllowHosts = []string{server.Host()}
		u.mustFail(ref, "redirects, but the host "+other.Host()+" is not allowed")
		wantRequests(u.t, other, "", 0)
		u.options.AllowHosts = []string{server.Host(), other.Host()}
		u.mustFetch(ref)
		wantNoCredentials(u.t, other)
	})
}

func TestPlainHTTPNeedsItsFlagAfterARedirectToo(t *testing.T) {
	for _, offer := range offers {
		secure := fetchtest.NewTLSServer(t)
		plain := fetchtest.NewServer(t)
		u := newUser(t)
		u.options.PlainHTTP = false
		u.trust(secure)
		direct, _ := offer(plain, goodArchive)
		redirected, path := offer(secure, goodArchive)
		secure.Redirect(path, plain)
		u.mustFail(direct, "--plain-http")
		u.mustFail(redirected, "--plain-http")
		wantRequests(t, plain, "", 0)
	}
}

func TestAllowedHosts(t *testing.T) {
	policy, err := newPolicy([]string{"Charts.example", "git.example:8443", "*.cdn.example"}, false)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"https://charts.example/x": true, "https://charts.example:444/x": true, "https://git.example:8443": true,
		"https://a.b.cdn.example": true, "https://git.example": false, "https://cdn.example": false,
		"https://charts.example.other.example": false, "https://charts.example@other.example": false,
		"https://xcdn.example": false, "ftp://charts.example": false, "ssh://charts.example": false,
	} {
		target, _ := remote.ParseURL(text)
		if err := policy.check(target); (err == nil) != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
	for _, host := range []string{"", "https://charts.example", "charts.example/x", "a.example,b.example"} {
		if _, err := newPolicy([]string{host}, false); err == nil {
			t.Errorf("%q was taken for a host", host)
		}
	}
}

func TestPruningKeepsWhatARecordLeadsTo(t *testing.T) {
	ref, _ := offers["repository"](fetchtest.NewServer(t), goodArchive)
	u := newUser(t)
	record := u.mustFetch(ref)
	s := store{u.options.Store}
	unused := []string{s.ContentPath(sha256Hex(nil)), filepath.Join(s.TempDir(), "abandoned")}
	for _, path := range unused {
		fetchtest.WriteFile(t, path, "")
	}
	for _, age := range []time.Duration{time.Hour, -time.Hour} {
		s.prune(time.Now().Add(-age))
		for _, path := range unused {
			if _, err := os.Stat(path); (err == nil) != (age > 0) {
				t.Errorf("pruning what is older than %v: %s: %v", age, path, err)
			}
		}
	}
	if u.read(record, "") != string(goodArchive) {
		t.Error("a copy in use was removed")
	}
}
