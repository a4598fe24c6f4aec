package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/lint/cli"
)

func TestTheReadmesCommandPrintsWhatTheReadmeShows(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	command := regexp.MustCompile(`(?m)^go run \. (.*)$`).FindSubmatch(readme)
	if err != nil || command == nil {
		t.Fatalf("the README has no command: %v", err)
	}
	var output strings.Builder
	code := cli.Run(t.Context(), strings.Fields(string(command[1])), cli.Env{Stdout: &output})
	if code != 1 || !strings.Contains(string(readme), "```text\n"+output.String()+"```") {
		t.Errorf("it exits with %d and prints:\n%s", code, output.String())
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	code := regexp.MustCompile("`[^`\n]*`")
	err := fs.WalkDir(os.DirFS("."), ".", func(page string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(page) != ".md" || strings.Contains(page, "testdata") {
			return err
		}
		text, err := os.ReadFile(page)
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(string(text), ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s links to %s, which is missing", page, match[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
