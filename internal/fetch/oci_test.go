package fetch

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"testing"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
	"github.com/schedlint/schedlint/internal/remote"
)

func TestATagIsChosenAsHelmAndFluxDo(t *testing.T) {
	server := fetchtest.NewServer(t)
	digest, _ := server.AddOCIChart("charts/app", "latest", fetchtest.Chart("app", "0.1.0"))
	for _, tag := range []string{"1.0.0", "1.1.0_b7", "v1.2.0", "1.3.0-rc.1"} {
		server.AddOCIChart("charts/app", tag, fetchtest.Chart("app", tagAsVersion(tag)))
	}
	url := "oci://" + server.Host() + "/charts/app"
	u := newUser(t)
	for _, test := range []struct {
		ref    remote.Ref
		want   string
		pinned bool
	}{
		{remote.OCI(url, "1.0.0"), "1.0.0", true},
		{remote.OCI(url, "1.1.0+b7"), "1.1.0_b7", true},
		{remote.OCI(url, "^1"), "1.1.0_b7", false},
		{remote.OCI(url, ""), "1.1.0_b7", false},
		{remote.OCI(url+":1.0.0@"+digest, ""), digest, true},
		{remote.Ref{Kind: remote.OCIChart, URL: url, Tag: "latest"}, "latest", false},
		{remote.Ref{Kind: remote.OCIChart, URL: url, TagRange: "^1"}, "v1.2.0", false},
		{remote.Ref{Kind: remote.OCIChart, URL: url, TagRange: ">=1.0.0-0", TagFilter: "-rc"}, "1.3.0-rc.1", false},
	} {
		if got := u.mustFetch(test.ref); got.Resolved != test.want || got.Pinned != test.pinned {
			t.Errorf("%v: got %+v, want %s, pinned %t", test.ref, got, test.want, test.pinned)
		}
	}
	newUser(t).mustFail(remote.OCI(url, "1.2.0"), "no such chart or version")
	newUser(t).mustFail(remote.OCI(url, "^2"), "no tag that is a version in that range")
}

func TestARegistrysCredentialsGoToItAlone(t *testing.T) {
	for _, file := range []string{"registry.json", "config.json"} {
		archive := fetchtest.Chart("app", "1.0.0")
		server := fetchtest.NewServer(t)
		storage := fetchtest.NewServer(t)
		_, blob := server.AddOCIChart("app", "1.0.0", archive)
		server.RequirePassword("/token", "me", secret)
		server.Redirect(blob, storage)
		storage.AddFile(blob, archive)

		ref := remote.OCI("oci://"+server.Host()+"/app", "1.0.0")
		u := newUser(t)
		u.mustFail(ref, "401 Unauthorized; if the name is right, log in")
		login := base64.StdEncoding.EncodeToString([]byte("me:" + secret))
		u.write(file, fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, server.Host(), login))
		u.mustFetch(ref)
		wantNoCredentials(t, storage)
	}
}

func TestARegistryIsUsedWithoutTLSOnlyIfItHasNoneAndThatIsAllowed(t *testing.T) {
	plain := fetchtest.NewServer(t)
	secure := fetchtest.NewTLSServer(t)
	plain.AddOCIChart("app", "1.0.0", fetchtest.Chart("app", "1.0.0"))
	secure.AddOCIChart("app", "1.0.0", fetchtest.Chart("app", "1.0.0"))
	u := newUser(t)
	u.mustFail(remote.OCI("oci://"+secure.Host()+"/app", "1.0.0"), "certificate signed by unknown authority")
	u.options.PlainHTTP = false
	u.mustFail(remote.OCI("oci://"+plain.Host()+"/app", "1.0.0"), "--plain-http")
	wantRequests(t, plain, "", 0)
	u.options.PlainHTTP = true
	u.trust(secure)
	u.mustFetch(remote.OCI("oci://"+secure.Host()+"/app", "1.0.0"))
}

func TestAManifestIsHeldToTheDigestThatWasAskedFor(t *testing.T) {
	server := fetchtest.NewServer(t)
	digest, _ := server.AddOCIChart("app", "1.0.0", fetchtest.Chart("app", "1.0.0"))
	server.Handle("/v2/app/manifests/"+digest, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Docker-Content-Digest", digest)
		_, _ = w.Write([]byte("{}"))
	})
	newUser(t).mustFail(remote.OCI("oci://"+server.Host()+"/app", digest), "but "+digest+" is stated")
}
