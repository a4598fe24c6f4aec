package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
)

func isArchive(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

// checkChartArchive refuses an archive that is no chart, that unpacks to more than Helm allows, or that holds a
// path or link which leaves its folder. The archive is stored as it is, and only ever unpacked in memory.
func checkChartArchive(data []byte) error {
	err := checkEntries(data)
	if err == nil {
		_, err = loader.LoadArchive(bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("it is not a usable chart archive: %w", err)
	}
	return nil
}

func checkEntries(data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	bounded := &io.LimitedReader{R: unzipped, N: loader.MaxDecompressedChartSize}
	entries := tar.NewReader(bounded)
	for {
		entry, err := entries.Next()
		switch {
		case bounded.N == 0:
			return fmt.Errorf("unpacked, %w", tooLarge(loader.MaxDecompressedChartSize))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !filepath.IsLocal(entry.Name):
			return fmt.Errorf("the entry %q leaves its folder", entry.Name)
		case entry.Linkname != "" && linkLeaves(entry):
			return fmt.Errorf("the link %q leaves its folder", entry.Name)
		}
	}
}

func linkLeaves(link *tar.Header) bool {
	if link.Typeflag == tar.TypeLink {
		return !filepath.IsLocal(link.Linkname)
	}
	return path.IsAbs(link.Linkname) || !filepath.IsLocal(path.Join(path.Dir(link.Name), link.Linkname))
}
