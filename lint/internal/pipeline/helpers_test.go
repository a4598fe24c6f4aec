package pipeline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint/internal/report"
)

const (
	twoNodes = `nodes:
  - {name: web-1, labels: {pool: web}}
  - {name: db-1, labels: {pool: db}, taints: [dedicated=db:NoSchedule]}
`
	pinnedPod = `apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  nodeSelector: {pool: db}
  containers: [{name: app, image: app}]
`
	chartFile   = "apiVersion: v2\nname: web\nversion: 1.0.0\n"
	podTemplate = `apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  nodeSelector: {{ toJson .Values.nodeSelector }}
  tolerations: {{ toJson .Values.tolerations }}
  containers: [{name: app, image: app}]
`
)

// A tree maps paths to contents. A content that starts with "-> " makes a symbolic link.
type tree map[string]string

func (files tree) write(t *testing.T, dir string) string {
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

// repository writes the files beside the usual inventory.
func (files tree) repository(t *testing.T) string {
	t.Helper()
	return files.write(t, tree{"nodes.yaml": twoNodes}.write(t, t.TempDir()))
}

func mustLoad(t *testing.T, options Options) *Project {
	t.Helper()
	p, err := Load(t.Context(), options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func reportOf(t *testing.T, p *Project) report.Report {
	t.Helper()
	r, err := p.Report(t.Context(), p.Check(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func written(t *testing.T, format report.Format, r report.Report) string {
	t.Helper()
	var text strings.Builder
	if err := report.Write(&text, format, r, report.Settings{}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// writeFixes writes the fixes, and returns how many files they changed.
func writeFixes(t *testing.T, options Options) int {
	t.Helper()
	p := mustLoad(t, options)
	changes, _, err := p.Fix(t.Context(), p.Check(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		if err := p.Files.Rewrite(change.File, change.New); err != nil {
			t.Fatal(err)
		}
	}
	return len(changes)
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
