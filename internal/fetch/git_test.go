package fetch

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
	"github.com/schedlint/schedlint/internal/remote"
)

type tree = map[string]string

func gitRef(url, version string) remote.Ref {
	return remote.Ref{Kind: remote.Git, URL: url, Version: version}
}

func TestEveryKindOfRevisionIsFetched(t *testing.T) {
	u := newUser(t)
	server := fetchtest.NewServer(t)
	repository := server.AddRepository("/team/app")
	first := repository.Commit(tree{"a": "first"})
	repository.Commit(tree{"a": "tagged"})
	repository.Git("tag", "--annotate", "--message=Release", "v1.2.0")
	repository.Commit(tree{"a": "newest"})
	want := map[remote.Ref]string{
		gitRef(repository.URL, ""):                               "newest",
		gitRef(repository.URL, "HEAD"):                           "newest",
		gitRef(repository.URL, "main"):                           "newest",
		gitRef(repository.URL, "refs/heads/main"):                "newest",
		gitRef(repository.URL, "v1.2.0"):                         "tagged",
		gitRef(repository.URL, first):                            "first",
		gitRef(repository.URL, first[:8]):                        "first",
		{Kind: remote.Git, URL: repository.URL, TagRange: "1.x"}: "tagged",
	}
	for ref, content := range want {
		if got := u.read(u.mustFetch(ref), "a"); got != content {
			t.Errorf("%v: got %q, want %q", ref, got, content)
		}
	}

	requests := len(server.Requests(""))
	repository.Commit(tree{"a": "later"})
	u.mustFetch(gitRef(repository.URL, "main"))
	u.options.Update = true
	u.fetch(gitRef(repository.URL, "v1.2.0"), gitRef(repository.URL, first))
	wantRequests(t, server, "", requests)
	if got := u.read(u.mustFetch(gitRef(repository.URL, "main")), "a"); got != "later" {
		t.Errorf("after an update the branch has %q", got)
	}

	u = newUser(t)
	u.mustFail(gitRef(repository.URL, "other"), "no such branch or tag")
	u.mustFail(gitRef(repository.URL, strings.Repeat("1", 40)), "no such branch, tag or commit")
	u.mustFail(gitRef(server.URL+"/team/none", ""), "not found")
	u.write("gitconfig", "[protocol]\nversion = 0\n") // In this one a server hands out only what a ref names.
	u.mustFetch(gitRef(repository.URL, first))
}

func TestFilesArriveAsCommittedAndNoLinkLeavesTheTree(t *testing.T) {
	u := newUser(t)
	outside := filepath.Join(u.home, "outside")
	u.write("outside", "private")
	repository := fetchtest.NewServer(t).AddRepository("/team/app")
	links := tree{"inside": "deploy/a", "absolute": outside, "up": "..", "here": ".", "through": "here/.."}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(repository.Dir, name)); err != nil {
			t.Skip("links cannot be made here")
		}
	}
	repository.Commit(tree{"deploy/a": "$Format:%H$", ".gitattributes": "deploy export-ignore\na export-subst\n"})
	record := u.mustFetch(gitRef(repository.URL, ""))
	if got := u.read(record, "inside"); got != "$Format:%H$" {
		t.Errorf("got %q", got)
	}
	for _, name := range []string{"absolute", "up", "through", ".git"} {
		if (disk{}).Exists(filepath.Join(u.options.Store.ContentPath(record.Content), name)) {
			t.Errorf("%s is in the store", name)
		}
	}
}

func TestARepositorysSizeIsBounded(t *testing.T) {
	u := newUser(t)
	u.limits.gitSize = 1 << 20
	repository := fetchtest.NewServer(t).AddRepository("/team/app")
	random := make([]byte, 2<<20)
	_, _ = rand.Read(random)
	for _, content := range [][]byte{random, make([]byte, 2<<20)} {
		repository.Commit(tree{"large": string(content)})
		u.mustFail(gitRef(repository.URL, ""), "larger than the limit of 1 MiB")
	}
}

func TestNoURLOrRefBecomesAnOptionOrATransport(t *testing.T) {
	u := newUser(t)
	server := fetchtest.NewServer(t)
	repository := server.AddRepository("/team/app")
	repository.Commit(tree{"a": ""})
	trace := filepath.Join(u.home, "started")
	t.Setenv("GIT_SSH_COMMAND", "touch "+trace+"; false")
	for url, message := range map[string]string{
		"--upload-pack=touch " + trace:         "not a URL",
		"ext::touch " + trace:                  "not a URL",
		repository.Dir:                         "not a URL",
		"file://" + repository.Dir:             "not a URL",
		"git://" + server.Host() + "/team/app": `the scheme "git" is not allowed`,
		"ssh://-oProxyCommand=x/team/app":      "not passed to git",
		"-F@git.invalid:team/app":              "not passed to git",
		"git@git.invalid:--help":               "not passed to git",
	} {
		u.mustFail(gitRef(url, ""), message)
	}
	wantRequests(t, server, "", 0)
	u.mustFail(gitRef(repository.URL, "--upload-pack=touch "+trace), "no such branch or tag")
	if (disk{}).Exists(trace) {
		t.Error("a program was started")
	}
}

func TestSSHIsLeftToTheUsersGit(t *testing.T) {
	u := newUser(t)
	repository := fetchtest.NewServer(t).AddRepository("/team/app")
	repository.Commit(tree{"a": "by ssh"})
	t.Setenv("GIT_SSH_VARIANT", "simple")
	t.Setenv("GIT_SSH_COMMAND", "git upload-pack "+repository.Dir+" #")
	ref := gitRef("git@git.invalid:team/app.git", "main")
	u.options.AllowHosts = []string{"other.invalid"}
	u.mustFail(ref, "add --allow-host git.invalid")
	u.options.AllowHosts = []string{"git.invalid"}
	if got := u.read(u.mustFetch(ref), "a"); got != "by ssh" {
		t.Errorf("got %q", got)
	}
}

func TestGitsCredentialsAreUsedAndDoNotFollowARedirect(t *testing.T) {
	u := newUser(t)
	server := fetchtest.NewTLSServer(t)
	other := fetchtest.NewServer(t)
	u.trust(server)
	private := server.AddRepository("/team/private")
	private.Commit(tree{"a": ""})
	server.RequirePassword("/team/private/", "me", secret)
	other.AddRepository("/team/moved").Commit(tree{"a": ""})
	server.Redirect("/team/moved/", other)
	moved := gitRef(server.URL+"/team/moved", "")

	u.mustFail(gitRef(private.URL, ""), "could not read Username")
	login := &http.Request{Header: http.Header{}}
	login.SetBasicAuth("me", secret)
	u.write("gitconfig", fmt.Sprintf("[http %q]\nextraHeader = Authorization: %s\n",
		server.URL, login.Header.Get("Authorization")))
	u.options.PlainHTTP = false
	u.mustFail(moved, "--plain-http")
	u.options.PlainHTTP = true
	u.options.AllowHosts = []string{server.Host()}
	u.mustFail(moved, "add --allow-host "+other.Host())
	wantRequests(t, other, "", 0)

	u.options.AllowHosts = nil
	u.mustFetch(gitRef(private.URL, ""))
	u.mustFetch(moved)
	wantNoCredentials(t, other)
}

func TestSubmodulesPassThePolicyToo(t *testing.T) {
	u := newUser(t)
	server := fetchtest.NewServer(t)
	other := fetchtest.NewServer(t)
	near := server.AddRepository("/team/near").Commit(tree{"a": "near"})
	far := other.AddRepository("/team/far").Commit(tree{"a": "far"})
	repository := server.AddRepository("/team/app")
	repository.Commit(tree{".gitmodules": "[submodule \"x\"]\npath = lib/near\nurl = ../near\n" +
		"[submodule \"y\"]\npath = far\nurl = " + other.URL + "/team/far\n"})
	repository.Git("update-index", "--add", "--cacheinfo", "160000,"+near+",lib/near")
	repository.Git("update-index", "--add", "--cacheinfo", "160000,"+far+",far")
	repository.Git("commit", "--message=Add submodules")

	ref := remote.Ref{Kind: remote.Git, URL: repository.URL, Submodules: true}
	u.options.AllowHosts = []string{server.Host()}
	u.mustFail(ref, `its submodule "far": the host `+other.Host())
	u.mustFetch(gitRef(repository.URL, ""))
	u.options.AllowHosts = nil
	record := u.mustFetch(ref)
	if got := u.read(record, "lib/near/a") + u.read(record, "far/a"); got != "nearfar" {
		t.Errorf("got %q", got)
	}
}

func TestAResourceIsAFileOrElseARepository(t *testing.T) {
	u := newUser(t)
	server := fetchtest.NewServer(t)
	server.AddRepository("/team/app").Commit(tree{"deploy/a": "from git"})
	server.AddFile("/team/app", []byte("<html>The repository's page</html>"))
	server.AddFile("/releases/v1.0.0/app.yaml", []byte("---\n# A comment\n---\nkind: Pod\n"))
	u.mustFail(remote.Resource(server.URL+"/releases/none/app.yaml"), "as a file, "+server.Host()+" answers 404")

	file := u.mustFetch(remote.Resource(server.URL + "/releases/v1.0.0/app.yaml"))
	if file.Kind != remote.File || !file.Pinned {
		t.Errorf("got %+v, want a pinned file", file)
	}
	for _, path := range []string{"/team/app", "/team/app/deploy?ref=main", "/team/app//deploy"} {
		record := u.mustFetch(remote.Resource(server.URL + path))
		if record.Kind != remote.Git || u.read(record, "deploy/a") != "from git" {
			t.Errorf("%s: got %+v, want the repository", path, record)
		}
	}
}
