package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/schedlint/schedlint/lint/internal/report"
)

var historiesFlag = flag.Uint64("histories", 4, "how many random `series` of changes to try the cache on")

func TestAfterAnyChangesAWarmRunEqualsAColdOneAndChangedFiltersIt(t *testing.T) {
	const steps = 30
	for seed := range *historiesFlag {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			h := newHistory(t, seed)
			before := decodeReport(h.expect("--format json", exitClean))
			for step := 0; step < steps && !t.Failed(); step++ {
				changed := h.step()
				t.Logf("step %d changes %q", step, changed)
				cold := h.run("--format json --no-cache")
				if warm := h.run("--format json"); warm != cold {
					t.Fatalf("cold:\n%v\nwarm:\n%v", cold, warm)
				}
				after := decodeReport(cold)
				checkFilter(t, before, after, decodeReport(h.run("--format json --changed", changed...)), changed)
				before = after
			}
		})
	}
}

// decodeReport gives an empty report for a run that was refused, such as one whose configuration names a deleted path.
func decodeReport(run outcome) (r report.Report) {
	_ = json.Unmarshal([]byte(run.stdout), &r)
	return r
}

// checkFilter checks a report of --changed against the whole runs before and after the change. It may hold nothing
// that the whole run lacks, and must hold all that is new. Explanations are not compared, since the budget goes
// further when there are fewer findings.
func checkFilter(t *testing.T, before, after, filtered report.Report, changed []string) {
	t.Helper()
	has := func(r report.Report, f report.Finding) bool {
		return slices.ContainsFunc(r.Findings, func(other report.Finding) bool {
			return other.Fingerprint == f.Fingerprint && other.Severity == f.Severity
		})
	}
	for _, f := range filtered.Findings {
		if !has(after, f) {
			t.Errorf("the whole run lacks %s: %s", f.Target, f.Message)
		}
	}
	if before.Version == 0 {
		return
	}
	for _, f := range after.Findings {
		if !has(before, f) && !has(filtered, f) && !isUntouchedRoot(f.Target, changed) {
			t.Errorf("--changed misses %s: %s", f.Target, f.Message)
		}
	}
	lists := func(r report.Report, entry report.Unchecked) bool {
		return slices.ContainsFunc(r.Unchecked, func(other report.Unchecked) bool {
			return other.Target == entry.Target && other.Code == entry.Code && other.Fatal == entry.Fatal
		})
	}
	for _, entry := range after.Unchecked {
		if entry.Fatal && !lists(before, entry) && !lists(filtered, entry) && !isUntouchedRoot(entry.Target, changed) {
			t.Errorf("--changed misses %s: %s", entry.Target, entry.Reason)
		}
	}
}

// isUntouchedRoot reports whether a target is a folder that others deploy, and in which nothing has changed. Such a
// folder becomes a target when an edit removes the last reference to it, which only --since can see.
func isUntouchedRoot(target string, changed []string) bool {
	isDeployed := target == "base" || target == "loose" || target == "tolerant" || strings.HasPrefix(target, "charts/")
	liesInside := func(path string) bool { return strings.HasPrefix(path, target+"/") }
	return isDeployed && !slices.ContainsFunc(changed, liesInside)
}

// failingHistory returns a repository with findings in many targets, and its report without a cache.
func failingHistory(t *testing.T) (*history, outcome) {
	t.Helper()
	h := newHistory(t, 0)
	h.set("nodes.yaml", h.versions["nodes.yaml"][2])
	return h, h.expect("--no-cache", exitFindings, "cart", "acme")
}

func (h *history) cachedFiles() []string {
	var paths []string
	err := filepath.WalkDir(h.env[cacheVariable], func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "trim.txt" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		h.Fatal(err)
	}
	return paths
}

func TestADamagedCacheChangesNoReport(t *testing.T) {
	for name, damage := range map[string]func(data []byte) []byte{
		"files are empty":      func([]byte) []byte { return nil },
		"files are cut short":  func(data []byte) []byte { return data[:len(data)/2] },
		"files are zeroed":     func(data []byte) []byte { return make([]byte, len(data)) },
		"a word has changed":   func(data []byte) []byte { return []byte(strings.ReplaceAll(string(data), "web", "sql")) },
		"files have an ending": func(data []byte) []byte { return append(data, "more"...) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, want := failingHistory(t)
			h.run("")
			paths := h.cachedFiles()
			if len(paths) < 20 {
				t.Fatalf("the cache holds only %q", paths)
			}
			for _, path := range paths {
				data, err := os.ReadFile(path)
				if err == nil && h.random.IntN(2) == 0 {
					err = os.WriteFile(path, damage(data), 0o600)
				}
				if err != nil {
					t.Fatal(err)
				}
			}
			for range 2 {
				if got := h.run(""); got != want {
					t.Fatalf("got:\n%v\nwant:\n%v", got, want)
				}
			}
		})
	}
}

func TestACacheThatCannotBeWrittenChangesNoReport(t *testing.T) {
	h, want := failingHistory(t)
	h.env[cacheVariable] = filepath.Join(h.dir, "nodes.yaml", "cache")
	if got := h.run(""); got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

func TestRunsThatShareACacheAtOnceAgree(t *testing.T) {
	h, want := failingHistory(t)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if got := h.run(""); got != want {
				t.Errorf("got:\n%v\nwant:\n%v", got, want)
			}
		})
	}
	runs.Wait()
}

func TestNoCacheWritesNothingAndOnlyTheOwnerCanReadRenders(t *testing.T) {
	h, _ := failingHistory(t)
	if paths := h.cachedFiles(); len(paths) > 0 {
		t.Errorf("--no-cache wrote %q", paths)
	}
	h.run("")
	info, err := os.Stat(filepath.Join(h.env[cacheVariable], "renders"))
	if err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("got %v and %v", info, err)
	}
}

func TestANewTaintRendersNothingAgain(t *testing.T) {
	h := newHistory(t, 0)
	h.expect("", exitClean)
	before := h.cachedFiles()
	h.write("nodes.yaml", h.read("nodes.yaml")+"  - {name: gpu-1, taints: [gpu:NoSchedule]}\n")
	h.expect("", exitClean)
	if after := h.cachedFiles(); !slices.Equal(before, after) {
		t.Errorf("the cache grew from %d files to %d", len(before), len(after))
	}
}
