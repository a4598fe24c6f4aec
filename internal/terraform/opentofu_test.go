//go:build opentofu

package terraform

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// Each line of expressions.txt becomes an output of a configuration that needs no provider.
func TestEvaluatorAgreesWithOpenTofu(t *testing.T) {
	listed, err := os.ReadFile("testdata/opentofu/expressions.txt")
	check(t, err)
	compareWithOpenTofu(t, strings.Split(strings.TrimSpace(string(listed)), "\n"))
}

func compareWithOpenTofu(t *testing.T, expressions []string) {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/opentofu")))
	var outputs strings.Builder
	for i, expression := range expressions {
		// The list keeps an output that is null, which OpenTofu would drop.
		fmt.Fprintf(&outputs, "output \"line_%d\" {\n  value = [%s]\n}\n", i+1, expression)
	}
	check(t, os.WriteFile(filepath.Join(dir, "outputs.tf"), []byte(outputs.String()), 0o600))

	tofu(t, dir, "init")
	tofu(t, dir, "workspace", "new", "prod")
	tofu(t, dir, "apply", "-auto-approve", "-input=false",
		"-var-file=named.tfvars", "-var=from_flag=1.30", `-var=list_from_flag=[1, "2"]`)
	var want map[string]struct{ Value any }
	check(t, json.Unmarshal(tofu(t, dir, "output", "-json"), &want))

	view, err := files.New(dir)
	check(t, err)
	vars := yamldoc.First(&yamldoc.File{Text: `{from_flag: 1.30, list_from_flag: '[1, "2"]'}`})
	root, err := loadRoot(view, Root{Dir: ".", VarFiles: []string{"named.tfvars"}, Vars: vars, Workspace: "prod"})
	check(t, err)
	for i, expression := range expressions {
		name := fmt.Sprintf("line_%d", i+1)
		v := root.output(name, yamldoc.Pos{})
		encoded, err := ctyjson.SimpleJSONValue{Value: v.plain}.MarshalJSON()
		if err != nil {
			t.Errorf("%s is unknown because of %s", expression, v.Cause())
			continue
		}
		var got any
		check(t, json.Unmarshal(encoded, &got))
		if !reflect.DeepEqual(got, want[name].Value) {
			t.Errorf("%s\n     got %#v\nOpenTofu %#v", expression, got, want[name].Value)
		}
	}
	t.Logf("compared %d expressions", len(expressions))
}

func tofu(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	settings := filepath.Join(t.TempDir(), "tofurc")
	check(t, os.WriteFile(settings, nil, 0o600))
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "tofu", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), "TF_CLI_CONFIG_FILE="+settings, "TF_CLI_ARGS=-no-color")
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("tofu %s: %v\n%s", args[0], err, stderr.String())
	}
	return output
}
