package fetchtest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// Archive packs files, by their paths, into a .tgz.
func Archive(files map[string]string) []byte {
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Writing to memory does not fail.
		_ = entries.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(files[name]))})
		_, _ = entries.Write([]byte(files[name]))
	}
	_ = entries.Close()
	_ = zipped.Close()
	return packed.Bytes()
}

// Chart packs a chart with one Pod, which is named after the chart and takes nodeSelector from the values.
func Chart(name, version string) []byte {
	return Archive(map[string]string{
		name + "/Chart.yaml":  fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version),
		name + "/values.yaml": "nodeSelector: {}\n",
		name + "/templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata: {name: "{{ .Chart.Name }}"}
spec:
  nodeSelector: {{ toJson .Values.nodeSelector }}
  containers: [{name: app, image: app}]
`,
	})
}

// Digest is the digest of some content, as registries write it.
func Digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// An IndexEntry is one version of a chart in a repository's index.
type IndexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
	Digest  string   `json:"digest,omitempty"`
}

// AddChart adds an archive to the Helm repository at the server's URL, and returns the archive's path.
func (s *Server) AddChart(name, version string, archive []byte) string {
	file := "archives/" + name + "-" + version + ".tgz"
	s.AddFile("/"+file, archive)
	digest := strings.TrimPrefix(Digest(archive), "sha256:")
	s.AddIndexEntry(name, IndexEntry{Version: version, URLs: []string{file}, Digest: digest})
	return "/" + file
}

// AddIndexEntry adds an entry to /index.yaml.
func (s *Server) AddIndexEntry(name string, entry IndexEntry) {
	s.index[name] = append(s.index[name], entry)
	text, _ := yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": s.index})
	s.AddFile("/index.yaml", text)
}

// Token is what the registry hands out at /token, and then wants with every request.
const Token = "registry-token"

// AddOCIChart adds an archive to the registry at the server's host. It returns the manifest's digest, and the
// path of the archive.
func (s *Server) AddOCIChart(repository, tag string, archive []byte) (digest, blobPath string) {
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	manifest, _ := json.Marshal(map[string]any{
		"schemaVersion": 2, "mediaType": manifestType,
		"layers": []map[string]any{
			{"mediaType": "application/vnd.cncf.helm.chart.provenance.v1.prov", "digest": Digest(nil), "size": 0},
			{
				"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
				"digest":    Digest(archive), "size": len(archive),
			},
		},
	})
	s.tags[repository] = append(s.tags[repository], tag)
	tags, _ := json.Marshal(map[string]any{"name": repository, "tags": s.tags[repository]})

	prefix := "/v2/" + repository
	blobPath = prefix + "/blobs/" + Digest(archive)
	s.AddFile("/token", []byte(`{"token": "`+Token+`"}`))
	s.addToRegistry(prefix+"/manifests/"+tag, manifestType, manifest)
	s.addToRegistry(prefix+"/manifests/"+Digest(manifest), manifestType, manifest)
	s.addToRegistry(prefix+"/tags/list", "application/json", tags)
	s.addToRegistry(blobPath, "application/octet-stream", archive)
	return Digest(manifest), blobPath
}

func (s *Server) addToRegistry(path, mediaType string, content []byte) {
	s.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="test"`, s.URL))
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		w.Header().Set("Docker-Content-Digest", Digest(content))
		_, _ = w.Write(content)
	})
}
