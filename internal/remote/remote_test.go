package remote

import (
	"io/fs"
	"strings"
	"testing"
)

func TestSplitGitURLReadsAsKustomizeDoes(t *testing.T) {
	for text, want := range map[string]string{
		"https://git.example/team/app/deploy/base?ref=v1":  "https://git.example/team/app v1 deploy/base",
		"https://git.example/a/b/app//deploy?version=v1":   "https://git.example/a/b/app v1 deploy",
		"git::https://git.example/a/b/app.git/deploy":      "https://git.example/a/b/app.git  deploy",
		"https://git.example/a/b/_git/app/deploy":          "https://git.example/a/b/_git/app  deploy",
		"github.com/team/app?version=v1&ref=v2":            "https://github.com/team/app v2 .",
		"github.com:team/app/deploy":                       "https://github.com/team/app  deploy",
		"git@git.example:team/app.git//deploy":             "git@git.example:team/app.git  deploy",
		"git@git.example/team/app/deploy":                  "git@git.example:team/app  deploy",
		"ssh://git@git.example:2222/team/app//deploy/../x": "ssh://git@git.example:2222/team/app  x",
		"https://git.example/team/app//../other":           "",
		"https://git.example/app":                          "",
		"file:///srv/app.git":                              "",
		"../base":                                          "",
	} {
		got := ""
		if repository, folder, ok := SplitGitURL(text); ok {
			got = repository.URL + " " + repository.Version + " " + folder
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if Resource("github.com/a/b?submodules=false").Submodules || !Resource("github.com/a/b").Submodules {
		t.Error("submodules are on unless the URL turns them off")
	}
}

func TestAKeyTellsOriginsApartAndNotSpellings(t *testing.T) {
	key := Chart("https://charts.example/stable", "app", "").Key()
	for ref, same := range map[Ref]bool{
		Chart("https://me:password@Charts.example/stable/", "app", "*"): true,
		Chart("https://charts.example/other", "app", ""):                false,
		Chart("https://charts.example:8443/stable", "app", ""):          false,
		Chart("http://charts.example/stable", "app", ""):                false,
		Chart("oci://charts.example/stable", "app", ""):                 false,
		Chart("https://charts.example/stable", "web", ""):               false,
		Chart("https://charts.example/stable", "app", "^1"):             false,
	} {
		if (ref.Key() == key) != same {
			t.Errorf("%v: want the same key to be %t", ref, same)
		}
	}
}

func TestAnOCIURLMayHoldTheVersionAndTheDigest(t *testing.T) {
	want := Ref{Kind: OCIChart, URL: "oci://host:5000/charts/app", Name: "app", Version: "1.0.0", Digest: "sha256:ab"}
	for _, got := range []Ref{
		OCI("oci://host:5000/charts/app:1.0.0@sha256:ab", ""),
		Chart("oci://host:5000/charts/", "app", "1.0.0@sha256:ab"),
	} {
		if got != want {
			t.Errorf("got %#v", got)
		}
	}
}

func TestTheURLsOfOneRepositoryHaveOneAddress(t *testing.T) {
	for _, text := range []string{
		"https://me@Git.example/team/app/", "git@git.example:team/app.git", "ssh://git@git.example:22/team/app",
	} {
		if got := Address(text); got != "git.example/team/app" {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

type disk map[string]string

func (d disk) Exists(path string) bool { return d[path] != "" }

func (d disk) Bytes(path string) ([]byte, error) {
	if !d.Exists(path) {
		return nil, fs.ErrNotExist
	}
	return []byte(d[path]), nil
}

func TestOnlyAWholeEntryIsFound(t *testing.T) {
	store := StoreIn("cache")
	ref := Chart("https://charts.example", "app", "")
	id := strings.Repeat("a", 64)
	for record, want := range map[string]bool{
		`{"content": "` + id + `"}`:                      true,
		`{"content": "` + strings.Repeat("b", 64) + `"}`: false,
		`{"content": "../outside"}`:                      false,
		`{"content": "`:                                  false,
		"":                                               false,
	} {
		files := disk{store.RecordPath(ref): record, store.ContentPath(id): "x", store.ContentPath("../outside"): "x"}
		if _, found := store.Lookup(files, ref); found != want {
			t.Errorf("%s: got %t", record, found)
		}
	}
}

func TestOnlyAFullVersionOrACommitNamesARelease(t *testing.T) {
	commit := strings.Repeat("a1", 20)
	for text, want := range map[string]bool{
		"v1.2.3": true, "app-1.2.3": true, "v1": false, "stable": false,
		"https://git.example/a/b/releases/download/v1.2.3/x.yaml": true,
		"https://git.example/a/b?ref=" + commit:                   true,
		"https://127.0.0.1/a/b/main/x.yaml":                       false,
	} {
		if NamesRelease(text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}

func TestARefWithAVariableOrNoURLCannotBeFetched(t *testing.T) {
	for _, ref := range []Ref{
		{}, Chart("", "app", "1.0.0"), Chart("https://${HOST}", "app", ""), OCI("oci://host/app", "${VERSION}"),
		{Kind: File, URL: "https://%{KUBERNETES_API}%/app.tgz"}, {Kind: Git, URL: "https://host/{{ .name }}"},
	} {
		if ref.CanFetch() {
			t.Errorf("%v can be fetched", ref)
		}
	}
}
