//go:build integration

package integration_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestARunThatIsKilledWhileItWritesTheCacheChangesNoReport(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "schedlint")
	checkout(t).run("go", "build", "-o", binary, ".")
	repository := newShell(t, t.TempDir())
	repository.write("nodes.yaml", "nodes:\n  - {name: store, taints: [storage:NoSchedule]}\n")
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: '{{ .Chart.Name }}'}\n" +
		"spec: {containers: [{name: app, image: app}]}\n"
	for i := range 200 {
		repository.write(fmt.Sprintf("charts/%d/Chart.yaml", i), fmt.Sprintf("name: app-%d\nversion: 1.0.0\n", i))
		repository.write(fmt.Sprintf("charts/%d/templates/pod.yaml", i), pod)
	}
	arguments := []string{"--nodes", "nodes.yaml", "--format", "json", "charts"}
	want, exit := repository.try(binary, append(arguments, "--no-cache")...)
	wantExit(t, want, exit, 1)

	cache := t.TempDir()
	cached := repository.with("SCHEDLINT_CACHE=" + cache)
	for _, entries := range []int{1, 20, 60, 150} {
		command := exec.CommandContext(t.Context(), binary, arguments...)
		command.Dir = cached.dir
		command.Env = cached.env
		must(t, command.Start())
		waitForEntries(t, cache, entries)
		must(t, command.Process.Signal(os.Kill))
		_ = command.Wait()
	}
	if got, _ := cached.try(binary, arguments...); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func waitForEntries(t *testing.T, cache string, count int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		entries, err := filepath.Glob(filepath.Join(cache, "renders", "*", "*"))
		must(t, err)
		if len(entries) >= count {
			return
		}
	}
	t.Fatalf("the cache never had %d entries", count)
}
