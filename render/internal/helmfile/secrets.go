package helmfile

import (
	"errors"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const gitCryptHeader = "\x00GITCRYPT"

func encryptedFile(file *yamldoc.File) model.Unchecked {
	return model.Unchecked{
		Code: model.MissingValues, Pos: yamldoc.Pos{File: file}, Reason: file.Name + " is encrypted",
		Help: "keep the values that place pods in a file that is not encrypted",
	}
}

// readSecrets reads the entries of a `secrets` list as far as that needs no key. Such files are often kept out of
// the repository, so one that is absent or unreadable is listed and is no fault.
func (r reader) readSecrets(dir string, entries []*yamldoc.Node, optional bool, data templateData) []*yamldoc.Node {
	var trees []*yamldoc.Node
	unavailable := func(entry *yamldoc.Node, why string) {
		r.unknowns.addUncertainty(model.Unchecked{
			Code: model.MissingValues, Pos: entry.Pos, Reason: "the secrets file " + entry.Text + " " + why,
			Help: "add the encrypted file to the checkout; its keys are read without decrypting it",
		})
	}
	for _, entry := range entries {
		if entry.Is(yamldoc.Map) {
			trees = append(trees, r.withoutSecrets(entry))
			continue
		}
		paths, err := r.find(dir, entry, fileUse{"secrets file", optional, true})
		if _, isMissing := errors.AsType[missingFileError](err); isMissing {
			unavailable(entry, "is not in the checkout")
		}
		for _, path := range paths {
			tree, err := r.readValues(path, data, parseYAML12)
			if err != nil {
				unavailable(entry, "cannot be read without its key")
			} else if tree != nil {
				trees = append(trees, tree)
			}
		}
	}
	return trees
}

// withoutSecrets puts placeholders where values are encrypted by SOPS or refer to a secret store. SOPS leaves the
// keys readable, so the uncertainty reaches only the values that the file sets.
func (r reader) withoutSecrets(tree *yamldoc.Node) *yamldoc.Node {
	key, metadata := tree.Entry("sops")
	if metadata.Get("mac") != nil {
		r.unknowns.list(encryptedFile(tree.File))
		tree = tree.With(key, nil)
		// SOPS encrypts a file that is not YAML as one value, so it may set anything.
		if len(tree.Content) == 2 && tree.Get("data").IsScalar() {
			r.unknowns.addUncertainty(encryptedFile(tree.File))
		}
	}
	return mapScalars(tree, func(scalar *yamldoc.Node) *yamldoc.Node {
		if !strings.HasPrefix(scalar.Text, "ENC[") {
			return withText(scalar, r.withoutReferences(scalar.Text))
		}
		// A template takes any placeholder for true, so an unknown switch can change anything.
		if strings.HasSuffix(scalar.Text, "type:bool]") {
			r.unknowns.addUncertainty(encryptedFile(scalar.File))
		}
		return withText(scalar, r.unknowns.placeholder("ENCRYPTED_VALUE", "a value is encrypted"))
	})
}

// withoutReferences returns a placeholder for a text that helmfile would look up in a secret store.
func (r reader) withoutReferences(text string) string {
	_, reference, found := strings.Cut(text, "ref+")
	if !found || !url.MatchString(reference) {
		return text
	}
	return r.storedSecret()
}

func (r reader) storedSecret() string {
	return r.unknowns.placeholder("STORED_SECRET", "a value comes from a secret store")
}
