// Package compatibility_test keeps the promises made to users of the first release: their programs,
// command lines and stored files work with every later one.
package compatibility_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const programOutput = `untolerated-taint true Deployment default/db apps/base/workloads.yaml:9:32
"      nodeSelector: {disktype: " "ssd" "}" true
parse-failure 4
1 true
true error true invalid-pod-spec
dedicated db NoSchedule
- <stdin> piped
true false
true
`

func TestAProgramInAnotherModuleStillWorks(t *testing.T) {
	program := buildProgram(t)
	dir := copyStored(t)

	library := exec.CommandContext(t.Context(), program)
	library.Dir = dir
	library.Env = append(os.Environ(), "SCHEDLINT_CACHE="+t.TempDir())
	output, err := library.CombinedOutput()
	if err != nil || string(output) != programOutput {
		t.Errorf("it ends with %v and prints\n%s\nnot\n%s", err, output, programOutput)
	}

	output, err = exec.CommandContext(t.Context(), program, "--version").CombinedOutput()
	if err != nil || !strings.HasPrefix(string(output), "schedlint ") {
		t.Errorf("cli.Main ends with %v and prints %q", err, output)
	}
}

// buildProgram builds in a workspace, so that the program imports this checkout.
func buildProgram(t *testing.T) string {
	t.Helper()
	checkout, err := filepath.Abs("..")
	must(t, err)
	source, err := filepath.Abs("testdata/program")
	must(t, err)
	scratch := t.TempDir()
	workspace := filepath.Join(scratch, "go.work")
	program := filepath.Join(scratch, "program.exe")
	for _, args := range [][]string{
		{"work", "init", checkout, source},
		{"build", "-ldflags=-s -w", "-o", program, "."},
	} {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Dir = source
		command.Env = append(os.Environ(), "GOWORK="+workspace)
		if output, err := command.CombinedOutput(); err != nil {
			must(t, fmt.Errorf("go %s: %w\n%s", args[0], err, output))
		}
	}
	return program
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
