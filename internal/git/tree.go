package git

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// An EntryType says what an entry of a tree is.
type EntryType uint8

// The types of entry.
const (
	File EntryType = iota
	Folder
	Link
	Submodule
)

// An Entry is one name in a tree.
type Entry struct {
	Name string
	Type EntryType
	// Hash names a file's content, a link's target, a folder's tree or a submodule's commit.
	Hash Hash
}

// ErrMissingObject says that a commit needs a tree or a file that the repository lacks, as a partial clone may.
var ErrMissingObject = errors.New("is not in the git repository")

// Tree lists a tree. The zero hash stands for an empty one.
func (r *Repository) Tree(hash Hash) ([]Entry, error) {
	if hash.IsZero() {
		return nil, nil
	}
	encoded, err := r.object(hash)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	if err := tree.Decode(encoded); err != nil {
		return nil, damaged(err)
	}
	types := map[filemode.FileMode]EntryType{filemode.Dir: Folder, filemode.Symlink: Link, filemode.Submodule: Submodule}
	entries := make([]Entry, len(tree.Entries))
	for i, entry := range tree.Entries {
		entries[i] = Entry{Name: entry.Name, Type: types[entry.Mode], Hash: entry.Hash}
	}
	return entries, nil
}

// Blob returns a file's content, or a link's target.
func (r *Repository) Blob(hash Hash) (string, error) {
	encoded, err := r.object(hash)
	if err != nil {
		return "", err
	}
	reader, err := encoded.Reader()
	if err != nil {
		return "", damaged(err)
	}
	defer func() { _ = reader.Close() }()
	content, err := io.ReadAll(reader)
	if err != nil {
		return "", damaged(err)
	}
	return string(content), nil
}

func (r *Repository) object(hash Hash) (plumbing.EncodedObject, error) {
	encoded, err := r.objects.get(hash)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil, ErrMissingObject
	}
	if err != nil {
		return nil, damaged(err)
	}
	return encoded, nil
}

// HashOf returns the hash that a file with this content has in a tree. go-git's own is several times slower,
// since it also looks for forged collisions.
func HashOf(content string) Hash {
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00%s", len(content), content)
	return Hash(sum.Sum(nil))
}
