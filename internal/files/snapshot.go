package files

import (
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
)

// A snapshot asks a store each question once. A render and its digest then see the same files, even if somebody
// changes them meanwhile, and the many renders that share a folder do not each look at the disk.
type snapshot struct {
	Store
	lstats, stats firstAnswers[fs.FileInfo]
	links         firstAnswers[string]
	listings      firstAnswers[[]fs.DirEntry]
}

func (s *snapshot) Lstat(path string) (fs.FileInfo, error) { return s.lstats.get(path, s.Store.Lstat) }

func (s *snapshot) Stat(path string) (fs.FileInfo, error) {
	if info, isPlain := s.plain(path); isPlain {
		return info, nil
	}
	return s.stats.get(path, s.Store.Stat)
}

func (s *snapshot) EvalSymlinks(path string) (string, error) {
	return s.links.get(path, func(path string) (string, error) {
		dir := filepath.Dir(path)
		// On Windows, only the store can tell how a name is really spelt.
		if _, isPlain := s.plain(path); !isPlain || dir == path || filepath.Separator != '/' {
			return s.Store.EvalSymlinks(path)
		}
		resolved, err := s.EvalSymlinks(dir)
		if err != nil || resolved == dir {
			return path, err
		}
		return filepath.Join(resolved, filepath.Base(path)), nil
	})
}

// plain describes a file or folder that is no link.
func (s *snapshot) plain(path string) (fs.FileInfo, bool) {
	info, err := s.Lstat(path)
	return info, err == nil && (info.IsDir() || info.Mode().IsRegular())
}

func (s *snapshot) ReadDir(path string) ([]fs.DirEntry, error) {
	entries, err := s.listings.get(path, s.Store.ReadDir)
	return slices.Clone(entries), err
}

// firstAnswers holds the first answer that each path got.
type firstAnswers[T any] struct {
	mu     sync.RWMutex
	byPath map[string]answer[T]
}

type answer[T any] struct {
	value T
	err   error
}

func (a *firstAnswers[T]) get(path string, ask func(string) (T, error)) (T, error) {
	a.mu.RLock()
	first, known := a.byPath[path]
	a.mu.RUnlock()
	if known {
		return first.value, first.err
	}
	value, err := ask(path)
	a.mu.Lock()
	defer a.mu.Unlock()
	if first, known := a.byPath[path]; known {
		return first.value, first.err
	}
	if a.byPath == nil {
		a.byPath = map[string]answer[T]{}
	}
	a.byPath[path] = answer[T]{value, err}
	return value, err
}
