package fetch

import (
	"fmt"
	"os"
	"testing"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
	"github.com/schedlint/schedlint/internal/remote"
)

func TestAVersionIsChosenAsHelmDoesFromOneReadingOfTheIndex(t *testing.T) {
	server := fetchtest.NewServer(t)
	for _, version := range []string{"1.0.0", "1.0.1+b7", "v1.2.0", "2.0.0", "3.0.0-rc.1"} {
		server.AddChart("app", version, fetchtest.Chart("app", version))
	}
	want := map[remote.Ref]string{}
	var refs []remote.Ref
	for asked, version := range map[string]string{
		"1.0.0": "1.0.0", "1.0.1": "1.0.1+b7", "1.2.0": "v1.2.0", "^1": "v1.2.0", "": "2.0.0", "3.0.0-rc.1": "3.0.0-rc.1",
	} {
		for _, repository := range []string{server.URL, server.URL + "/"} {
			ref := remote.Chart(repository, "app", asked)
			refs = append(refs, ref)
			want[ref] = version
		}
	}
	for ref, result := range newUser(t).fetch(refs...) {
		if result.Err != nil || result.Resolved != want[ref] {
			t.Errorf("%v: got %q and %v, want %q", ref, result.Resolved, result.Err, want[ref])
		}
	}
	wantRequests(t, server, "index.yaml", 1)
}

func TestWhatTheRepositoryLacksIsNamed(t *testing.T) {
	server := fetchtest.NewServer(t)
	server.AddChart("app", "1.0.0", fetchtest.Chart("app", "1.0.0"))
	server.AddFile("/site/index.yaml", []byte("<html>Welcome</html>"))
	u := newUser(t)
	u.mustFail(remote.Chart(server.URL, "other", "1.0.0"), `no chart named "other"`)
	u.mustFail(remote.Chart(server.URL, "app", "2.0.0"), `no such version; its newest is "1.0.0"`)
	u.mustFail(remote.Chart(server.URL+"/none", "app", ""), "answers 404 Not Found")
	u.mustFail(remote.Chart(server.URL+"/site", "app", ""), "not the index of a Helm repository")
	u.mustFail(remote.Chart("@team", "app", ""), "helm repo add")
}

func TestAnArchiveIsFoundByEveryFormOfURL(t *testing.T) {
	archive := fetchtest.Chart("app", "1.0.0")
	server := fetchtest.NewServer(t)
	server.AddOCIChart("charts/app", "1.0.0", archive)
	server.AddFile("/a/b/dl/x", archive)
	server.AddFile("/a/y", archive)
	inRegistry := "oci://" + server.Host() + "/charts/app"
	for _, written := range []string{"dl/x", "../y", "/a/y", server.URL + "/a/y", inRegistry} {
		const index = `{"apiVersion": "v1", "entries": {"app": [7, {"version": "1.0.0", "urls": [%q]}]}}`
		server.AddFile("/a/b/index.yaml", fmt.Appendf(nil, index, written))
		u := newUser(t)
		if record := u.mustFetch(remote.Chart(server.URL+"/a/b?key=1", "app", "")); u.read(record, "") != string(archive) {
			t.Errorf("%s leads to other content", written)
		}
	}
	if query := server.Requests("dl/x")[0].Query; query != "key=1" {
		t.Errorf("the repository's query became %q", query)
	}
}

func TestOnlyAnUpdateResolvesARangeAgain(t *testing.T) {
	server := fetchtest.NewServer(t)
	server.AddChart("app", "1.0.0", fetchtest.Chart("app", "1.0.0"))
	exact := remote.Chart(server.URL, "app", "1.0.0")
	ranged := remote.Chart(server.URL, "app", "^1")
	u := newUser(t)
	u.fetch(exact, ranged)
	server.AddChart("app", "1.1.0", fetchtest.Chart("app", "1.1.0"))
	if got := u.mustFetch(ranged).Resolved; got != "1.0.0" {
		t.Errorf("without an update the range moved to %s", got)
	}
	u.options.Update = true
	u.mustFetch(exact)
	wantRequests(t, server, "index.yaml", 1)
	if got := u.mustFetch(ranged).Resolved; got != "1.1.0" {
		t.Errorf("with an update the range stayed at %s", got)
	}

	server.Close()
	result := u.fetch(ranged)[ranged]
	if _, kept := u.options.Store.Lookup(disk{}, ranged); result.Err == nil || !kept {
		t.Errorf("an update that fails must say so and keep the copy: got %v, kept %t", result.Err, kept)
	}
}

func TestADamagedCopyIsFetchedAgain(t *testing.T) {
	archive := fetchtest.Chart("app", "1.0.0")
	server := fetchtest.NewServer(t)
	server.AddChart("app", "1.0.0", archive)
	ref := remote.Chart(server.URL, "app", "1.0.0")
	u := newUser(t)
	store := u.options.Store
	for _, path := range []string{store.ContentPath(u.mustFetch(ref).Content), store.RecordPath(ref)} {
		if err := os.Truncate(path, 10); err != nil {
			t.Fatal(err)
		}
		if u.read(u.mustFetch(ref), "") != string(archive) {
			t.Errorf("%s was not mended", path)
		}
	}
}

func TestHelmsCredentialsGoToTheirOwnHostAlone(t *testing.T) {
	archive := fetchtest.Chart("app", "1.0.0")
	server := fetchtest.NewServer(t)
	other := fetchtest.NewServer(t)
	server.RequirePassword(server.AddChart("own", "1.0.0", archive), "me", secret)
	server.Redirect(server.AddChart("moved", "1.0.0", archive), other)
	moved := other.AddChart("moved", "1.0.0", archive)
	server.AddIndexEntry("elsewhere", fetchtest.IndexEntry{Version: "1.0.0", URLs: []string{other.URL + moved}})
	server.RequirePassword("/index.yaml", "me", secret)

	u := newUser(t)
	u.mustFail(remote.Chart(server.URL, "own", ""), "401 Unauthorized; give Helm the credentials")
	u.write("repositories.yaml", fmt.Sprintf(
		"repositories: [{name: team, url: %s/, username: me, password: %s, pass_credentials_all: true}]",
		server.URL, secret))
	for _, name := range []string{"own", "moved", "elsewhere"} {
		u.mustFetch(remote.Chart(server.URL, name, ""))
		u.mustFetch(remote.Chart("alias:team", name, ""))
	}
	wantNoCredentials(t, other)
}

func TestHelmsCertificateAuthorityIsUsed(t *testing.T) {
	server := fetchtest.NewTLSServer(t)
	server.AddChart("app", "1.0.0", fetchtest.Chart("app", "1.0.0"))
	ref := remote.Chart(server.URL, "app", "")
	u := newUser(t)
	u.mustFail(ref, "certificate signed by unknown authority")
	const added = "repositories: [{url: %s, caFile: %s}]"
	u.write("repositories.yaml", fmt.Sprintf(added, server.URL, server.CertificateFile()))
	u.mustFetch(ref)
}
