//go:build integration

package integration_test

import (
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/schedlint/schedlint"

// snapshot commits the checkout's files to a new repository, whose tags and history the test controls.
func snapshot(t *testing.T) shell {
	t.Helper()
	source := checkout(t)
	repository := newShell(t, t.TempDir())
	listing := source.run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(listing, "\x00") {
		if info, err := os.Stat(source.path(name)); err == nil && info.Mode().IsRegular() {
			repository.write(name, source.read(name))
		}
	}
	repository.run("git", "init", "--quiet", "--initial-branch=main")
	repository.run("git", "add", "--all")
	repository.run("git", "commit", "--quiet", "--message=Snapshot")
	return repository
}

// checkBinary asks an installed binary for its version, and has it catch the example's incident.
func checkBinary(t *testing.T, binary, version string) {
	t.Helper()
	example := coldTier(t, t.TempDir())
	if got := example.run(binary, "--version"); got != "schedlint "+version {
		t.Errorf("--version says %q, and the version is %s", got, version)
	}
	output, exit := example.try(binary, "--nodes", "nodes.yaml", "chart")
	wantExit(t, output, exit, 1)
	wantAll(t, output, "error[untolerated-taint]", "dedicated=storage:NoSchedule")
}

func TestGoInstallFromAClone(t *testing.T) {
	for _, test := range []struct{ name, flag, version string }{
		{"the version is the tag", "-buildvcs=auto", "v0.7.1"},
		{"with stamping off it claims none", "-buildvcs=false", "(devel)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			clone := snapshot(t)
			bin := t.TempDir()
			clone.run("git", "tag", "v0.7.1")
			clone.with("GOBIN="+bin).run("go", "install", test.flag, ".")
			checkBinary(t, filepath.Join(bin, "schedlint"), test.version)
		})
	}
}

// The commit is not tagged, because the module cache would keep one content for that tag for ever.
func TestGoInstallByModulePath(t *testing.T) {
	origin := snapshot(t)
	bin := t.TempDir()
	commit := origin.run("git", "rev-parse", "HEAD")
	newShell(t, t.TempDir()).with(
		"GOBIN="+bin, "GOPRIVATE=github.com/schedlint",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+origin.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
	).run("go", "install", module+"@"+commit)
	checkBinary(t, filepath.Join(bin, "schedlint"), "v0.0.0-20260101000000-"+commit[:12])
}

func TestTheLinuxArchive(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the archive's binary runs only on Linux")
	}
	dist := newShell(t, t.TempDir())
	checkout(t).with("VERSION=v0.7.1", "DIST="+dist.dir).run("bash", "scripts/release.sh", "linux/"+runtime.GOARCH)

	name := "schedlint_v0.7.1_linux_" + runtime.GOARCH
	sum := sha256.Sum256([]byte(dist.read(name + ".tar.gz")))
	want := fmt.Sprintf("%x  %s.tar.gz\n", sum, name)
	if got := dist.read("checksums.txt"); got != want {
		t.Errorf("the checksums are %q, not %q", got, want)
	}
	dist.run("tar", "-xzf", name+".tar.gz")
	binary := dist.path(name + "/schedlint")
	checkBinary(t, binary, "v0.7.1")

	file, err := elf.Open(binary)
	must(t, err)
	if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Error("the binary is linked dynamically")
	}
	must(t, file.Close())
}

func TestTheReleaseScriptRefusesAnUnknownPlatform(t *testing.T) {
	output, exit := checkout(t).with("DIST="+t.TempDir()).try("bash", "scripts/release.sh", "linux/amd64", "macos")
	wantExit(t, output, exit, 2)
	wantAll(t, output, "'macos' is not a platform")
}
