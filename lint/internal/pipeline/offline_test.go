package pipeline

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// listen counts the connections to a loopback port that stands in for a remote host.
func listen(t *testing.T) (address string, connections *atomic.Int32) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	connections = new(atomic.Int32)
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			connections.Add(1)
			_ = connection.Close()
		}
	}()
	return listener.Addr().String(), connections
}

// trapPrograms makes the only programs on PATH ones that leave a trace, and returns its path.
func trapPrograms(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	trace := filepath.Join(dir, "started")
	for _, name := range []string{"git", "helm", "kustomize", "docker", "plugin"} {
		script := []byte("#!/bin/sh\necho $0 >> " + trace + "\nexit 1\n")
		if err := os.WriteFile(filepath.Join(dir, name), script, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	return trace
}

func TestRemoteReferencesMakeNoConnectionAndStartNoProcess(t *testing.T) {
	address, connections := listen(t)
	trace := trapPrograms(t)
	overlay := func(fields string) tree { return tree{"app/kustomization.yaml": fields, "app/pod.yaml": pinnedPod} }
	withPod := func(fields string) tree { return overlay("resources: [pod.yaml]\n" + fields) }
	transformer := `{"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "t"}, `
	for name, files := range map[string]tree{
		"a remote schema reference": {
			"app/Chart.yaml": chartFile, "app/templates/pod.yaml": pinnedPod,
			"app/values.schema.json": `{"$ref": "http://HOST/schema.json"}`,
		},
		"a remote file":           overlay("resources: [pod.yaml, 'http://HOST/app.yaml']"),
		"a remote base":           overlay("resources: [pod.yaml, 'HTTP://HOST/team/repo//base?ref=v1']"),
		"a base by ssh":           overlay("resources: [pod.yaml]\nbases: ['ssh://git@HOST/team/repo.git']"),
		"a base in scp's syntax":  overlay("resources: [pod.yaml, 'git@HOST/team/repo.git']"),
		"a base in a local clone": overlay("resources: [pod.yaml, 'file:///no/such/repo.git']"),
		"a remote component":      withPod("components: ['git::http://HOST/team/repo//part']"),
		"a remote patch":          withPod("patches: [{path: 'http://HOST/p.yaml'}]"),
		"a remote old-style patch": withPod("patchesStrategicMerge: ['http://HOST/p.yaml']\n" +
			"patchesJson6902: [{path: 'http://HOST/j.yaml', target: {name: p}}]"),
		"remote generator input": withPod("configMapGenerator: [{name: c, files: ['a=http://HOST/a', 'http://HOST/b'], " +
			"envs: ['http://HOST/e']}]"),
		"remote schemas": withPod("openapi: {path: 'http://HOST/o'}\ncrds: ['http://HOST/c']\n" +
			"configurations: ['http://HOST/f']"),
		"a remote replacement": withPod("replacements: [{path: 'http://HOST/r'}]"),
		"a remote transformer": withPod("transformers: ['http://HOST/t.yaml']"),
		"a remote chart":       withPod("helmCharts: [{name: c, repo: 'http://HOST', valuesFile: 'http://HOST/v'}]"),
		"a URL in a plugin":    withPod("transformers: ['" + transformer + `"Path": "http://HOST/p"}']`),
		"a plugin that is a program": withPod(`generators: ['{"apiVersion": "x/v1", "kind": "G", ` +
			`"metadata": {"name": "g", "annotations": ` +
			`{"config.kubernetes.io/function": "exec: {path: plugin}"}}}']`),
		"a URL that a folder builds into a plugin": {
			"app/kustomization.yaml": "resources: [pod.yaml]\ntransformers: [t]", "app/pod.yaml": pinnedPod,
			"app/t/t.yaml": transformer + `"path": "ab.yaml"}`,
			"app/t/kustomization.yaml": "resources: [t.yaml]\npatches:\n  - target: {name: t}\n" +
				"    patch: '[{\"op\": \"replace\", \"path\": \"/path\", \"value\": \"http://HOST/p\"}]'",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for path, content := range files {
				files[path] = strings.ReplaceAll(content, "HOST", address)
			}
			r := reportOf(t, mustLoad(t, Options{Dir: files.Repository(t), Paths: []string{"app"}}))
			if _, isChart := files["app/Chart.yaml"]; len(r.Findings) != 1 || isChart != (len(r.Unchecked) == 0) {
				t.Errorf("the local pod must be checked and the remote part listed:\n%s", written(t, "text", r))
			}
			for _, entry := range r.Unchecked {
				if entry.Fatal {
					t.Errorf("fatal: %s", entry.Reason)
				}
			}
			if started, err := os.ReadFile(trace); err == nil || connections.Load() > 0 {
				t.Fatalf("%d connections; started %q", connections.Load(), started)
			}
		})
	}
}
