package waiver

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/report"
)

const baselineVersion = 1

// An entry identifies a finding. It has no line number, so it still matches when lines move. Its target is
// relative to the repository's root, so it matches from any working directory.
type entry struct {
	Cluster     string `json:"cluster,omitempty"`
	Target      string `json:"target"`
	Environment string `json:"environment,omitempty"`
	Kind        string `json:"kind"`
	Namespace   string `json:"namespace"`
	Name        string `json:"name"`
	Template    string `json:"template,omitempty"`
	Rule        string `json:"rule"`
}

func entryOf(fs *files.FS, f report.Finding) entry {
	return entry{
		Cluster: f.Cluster, Target: relative(fs, fs.Root(), f.Target), Environment: f.Environment, Rule: f.Rule,
		Kind: f.Workload.Kind, Namespace: f.Workload.Namespace, Name: f.Workload.Name, Template: f.Workload.Template,
	}
}

// portableEntry is entryOf with a target that depends neither on the working directory nor on links. The target is
// relative to the git repository that holds it. Outside git, it is relative to the fallback folder if it lies there.
func portableEntry(fs *files.FS, f report.Finding, baselineDir, fallback string) entry {
	e := entryOf(fs, f)
	target, err := fs.Resolve(f.Target)
	if err != nil {
		return e // It is standard input, or the name of a release.
	}
	// The baseline's repository comes first, since the target may lie in a submodule of it.
	for _, root := range []string{fs.RootOf(baselineDir), fs.Root(), fs.RootOf(target)} {
		if files.Within(root, target) && fs.Exists(filepath.Join(root, ".git")) {
			e.Target = relative(fs, root, target)
			return e
		}
	}
	if !files.Within(fallback, target) {
		fallback = fs.Root()
	}
	e.Target = relative(fs, fallback, target)
	return e
}

// folderOf returns the real folder of a file that need not exist, and need not lie in the repository.
func folderOf(fs *files.FS, name string) string {
	dir := filepath.Dir(fs.Abs(name))
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

func (e entry) withoutName() entry {
	e.Name = ""
	return e
}

func (e entry) String() string {
	return fmt.Sprintf("%s on %s %s/%s", e.Rule, e.Kind, e.Namespace, e.Name)
}

func (e entry) encode() []byte {
	text, _ := json.Marshal(e) // A struct of strings always encodes.
	return text
}

// Fingerprint identifies a finding by its rule, cluster, target, environment and workload.
func Fingerprint(fs *files.FS, f report.Finding) string {
	sum := sha256.Sum256(entryOf(fs, f).encode())
	return hex.EncodeToString(sum[:16])
}

// Baseline returns the text of a file, at this path, that waives the findings. It is JSON, sorted, with one
// finding a line.
func Baseline(fs *files.FS, path string, findings []report.Finding) []byte {
	dir := folderOf(fs, path)
	fallback := dir
	liesElsewhere := func(f report.Finding) bool {
		target, err := fs.Resolve(f.Target)
		return err == nil && !files.Within(dir, target)
	}
	if slices.ContainsFunc(findings, liesElsewhere) {
		fallback = fs.Root()
	}
	lines := make([][]byte, len(findings))
	for i, f := range findings {
		lines[i] = append([]byte("\n    "), portableEntry(fs, f, dir, fallback).encode()...)
	}
	slices.SortFunc(lines, bytes.Compare)
	list := bytes.Join(slices.CompactFunc(lines, bytes.Equal), []byte(","))
	if len(list) > 0 {
		list = append(list, "\n  "...)
	}
	return fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"baseline\": [%s]\n}\n", baselineVersion, list)
}

// IsBaseline reports whether a file is a baseline, even one that cannot be read whole.
func IsBaseline(file *yamldoc.File) bool {
	root := yamldoc.First(file)
	isBaseline := root.Get("version") != nil && root.Get("baseline") != nil && root.Get("kind") == nil
	return isBaseline || strings.HasPrefix(file.Text, "{\n  \"version\": 1,\n  \"baseline\": [")
}

func readBaseline(file *yamldoc.File) ([]entry, error) {
	roots, err := yamldoc.ParseAll(file)
	if err != nil {
		return nil, err
	}
	roots = slices.DeleteFunc(roots, (*yamldoc.Node).IsNull)
	notBaseline := fmt.Errorf("%s is not a baseline; write one with --write-baseline", file.Name)
	if len(roots) != 1 {
		return nil, notBaseline
	}
	stated := roots[0].Get("version")
	list := roots[0].Get("baseline")
	version, _ := stated.Integer()
	if version > baselineVersion {
		return nil, stated.Errorf("the baseline is of version %d, but this schedlint reads version %d: upgrade schedlint",
			version, baselineVersion)
	}
	if version != baselineVersion || !list.Is(yamldoc.List) {
		return nil, notBaseline
	}
	entries := make([]entry, len(list.Content))
	for i, item := range list.Content {
		err = item.Decode(&entries[i])
		if err == nil && (entries[i].Rule == "" || entries[i].Kind == "") {
			err = item.Errorf("an entry of the baseline needs a rule and a kind")
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}
