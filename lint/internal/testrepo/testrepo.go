// Package testrepo writes small repositories for tests.
package testrepo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	// TwoNodes is an inventory in which only the pool db has a taint.
	TwoNodes = `nodes:
  - {name: web-1, labels: {pool: web}}
  - {name: db-1, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
`
	// PinnedPod selects the tainted node, and has no toleration.
	PinnedPod = `apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  nodeSelector: {pool: db}
  containers: [{name: app, image: app}]
`
	// ChartFile is a Chart.yaml.
	ChartFile = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
	// PodTemplate takes its selector and its tolerations from the values.
	PodTemplate = `apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  nodeSelector: {{ toJson .Values.nodeSelector }}
  tolerations: {{ toJson .Values.tolerations }}
  containers: [{name: app, image: app}]
`
)

// A Tree maps paths to contents. A content that starts with "-> " makes a symbolic link.
type Tree map[string]string

// Write writes the files below a folder, and returns the folder.
func (files Tree) Write(t *testing.T, dir string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o750)
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Repository writes the files into a new folder, with TwoNodes as its nodes.yaml, and returns the folder.
func (files Tree) Repository(t *testing.T) string {
	t.Helper()
	return files.Write(t, Tree{"nodes.yaml": TwoNodes}.Write(t, t.TempDir()))
}
