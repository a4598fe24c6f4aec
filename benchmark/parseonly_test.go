//go:build bench

package benchmark_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"
)

// parseOnlyArgument makes the test binary the reference that only parses. This package imports nothing
// of schedlint, Helm or Kubernetes, whose start-up would slow the reference and flatter the ratio.
const parseOnlyArgument = "parse-only"

// parseOnly parses each file below a folder into the YAML library's nodes, on all cores, and keeps none.
func parseOnly(dir string) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			group.Go(func() error { return parseFile(path) })
		}
		return err
	})
	return errors.Join(err, group.Wait())
}

func parseFile(path string) error {
	data, err := os.ReadFile(path)
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); err == nil; {
		err = decoder.Decode(new(yaml.Node))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
