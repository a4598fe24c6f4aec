package gitops

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// HelpForHiddenValues is the help for values that are encrypted or kept elsewhere.
const HelpForHiddenValues = "keep the scheduling values in plain text in the repository, apart from the secret ones"

// isEncrypted recognises a value, or a whole file, that SOPS or git-crypt has encrypted.
func isEncrypted(text string) bool {
	return strings.Contains(text, "ENC[AES256_GCM,") || files.IsLocked(text)
}

// LayersOf makes a layer of each tree.
func LayersOf(trees ...*yamldoc.Node) []helm.Layer {
	var layers []helm.Layer
	for _, tree := range trees {
		if tree != nil {
			layers = append(layers, helm.Layer{Tree: tree})
		}
	}
	return layers
}

// ReadMaps parses a file whose every document is a map.
func (b *ReleaseBuilder) ReadMaps(at *yamldoc.Node, path string) []*yamldoc.Node {
	file, err := b.Env.Files.Text(path)
	if err != nil {
		b.FailOn(at, err)
		return nil
	}
	if isEncrypted(file.Text) {
		b.MissingValues(at, "the values in "+file.Name+" are encrypted", HelpForHiddenValues)
		return nil
	}
	return b.Maps(yamldoc.ParseAll(file))
}

// Maps returns the documents that are maps, and lists a failure to parse or a document of another kind.
func (b *ReleaseBuilder) Maps(documents []*yamldoc.Node, err error) []*yamldoc.Node {
	if err != nil {
		b.FailOn(nil, err)
	}
	var maps []*yamldoc.Node
	for _, document := range documents {
		switch {
		case document.Is(yamldoc.Map):
			maps = append(maps, document)
		case HasVariable(document.Str()):
			b.MissingValues(document, "the values are a variable with no known value", HelpForVariable)
		case !document.IsNull():
			b.Fail(document, model.ParseFailure, fmt.Sprintf("values must be a map, not %s", document.Kind), "correct the YAML")
		}
	}
	return maps
}

// A Store is the content of a ConfigMap or Secret.
type Store struct {
	// Title names it in messages.
	Title  string
	Secret bool
	// Found says that Entries has every key. A nil entry is encrypted.
	Found   bool
	Entries map[string]*yamldoc.Node
	// External says that an operator will make it from something outside the repository.
	External bool
}

// ReadStore reads a ConfigMap or Secret that the declaration refers to.
func (b *ReleaseBuilder) ReadStore(kind, namespace, name string) Store {
	s := Store{Title: kind + " " + name, Secret: kind == "Secret", Entries: map[string]*yamldoc.Node{}}
	if object := b.Need("", kind, namespace, name); object != nil {
		s.Found = true
		s.add(object.Root().Get("data"), s.Secret)
		s.add(object.Root().Get("stringData"), false)
		return s
	}
	if !s.Secret {
		return s
	}
	if sealed := b.Lookup("bitnami.com", "SealedSecret", namespace, name); sealed != nil {
		s.Found = true
		for key := range sealed.Root().Get("spec", "encryptedData").Entries() {
			s.Entries[key.Text] = nil
		}
		for key := range sealed.Root().Get("spec", "template", "data").Entries() {
			s.Entries[key.Text] = nil
		}
		return s
	}
	s.External = b.Lookup("external-secrets.io", "ExternalSecret", namespace, name) != nil
	return s
}

func (s Store) add(data *yamldoc.Node, encoded bool) {
	for key, value := range data.Entries() {
		s.Entries[key.Text] = nil
		text := &yamldoc.Node{Pos: value.Pos, Kind: yamldoc.String, Style: value.Style, Text: value.Str()}
		if encoded {
			plain, err := base64.StdEncoding.DecodeString(text.Text)
			if err != nil { // It is encrypted, or a placeholder for a tool to fill in.
				continue
			}
			text.Style = yamldoc.Quoted
			text.Text = string(plain)
		}
		if !isEncrypted(text.Text) {
			s.Entries[key.Text] = text
		}
	}
}

// WhyUnavailable says, as a clause, why a key's value cannot be had.
func (s Store) WhyUnavailable(key string) (reason, help string) {
	switch _, listed := s.Entries[key]; {
	case listed:
		return fmt.Sprintf("the values in %s are encrypted", s.Title), HelpForHiddenValues
	case s.Found:
		return fmt.Sprintf("%s has no key %s", s.Title, key), "add the key, or correct its name"
	}
	return fmt.Sprintf("the values in %s are not among these manifests", s.Title),
		"lint it together with the release, or keep the scheduling values inline"
}

// StoredValues parses the values that a key of a ConfigMap or Secret holds.
func (b *ReleaseBuilder) StoredValues(at *yamldoc.Node, s Store, key string) []helm.Layer {
	text := s.Entries[key]
	if text == nil {
		reason, help := s.WhyUnavailable(key)
		b.MissingValues(at, reason, help)
		return nil
	}
	documents, err := text.Embedded()
	if err != nil && s.Secret { // The parser's message may quote the content.
		err = text.Errorf("the key %s of %s is not valid YAML", key, s.Title)
	}
	return LayersOf(b.Maps(documents, err)...)
}

var bareComma = regexp.MustCompile(`\\?,`)

// Assignment joins a name and a value as an argument of --set. Commas are kept from ending the value,
// unless it is a list in braces.
func Assignment(name, value string) string {
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
		value = bareComma.ReplaceAllLiteralString(value, `\,`)
	}
	return name + "=" + value
}

// NoteUnknownSwitches notes each on/off value that is still a variable. Any text turns such a switch on,
// so the rendered pods do not show that it was unknown.
func (b *ReleaseBuilder) NoteUnknownSwitches(layers []helm.Layer) {
	for _, layer := range layers {
		layer.Tree.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
			name := strings.ToLower(key.Str())
			isSwitch := strings.Contains(name, "enable") || name == "create"
			if isSwitch && HasVariable(value.Str()) {
				b.AddUncertainty("the switch " + path.String() + " is a variable with no known value")
			}
			return true
		})
	}
}

// FailMissingFile lists a values file that is not in the repository.
func (b *ReleaseBuilder) FailMissingFile(entry *yamldoc.Node) {
	if name := entry.Str(); HasVariable(name) || strings.Contains(name, "{{") {
		b.MissingValues(entry, "the name of the values file "+name+" holds a variable with no known value",
			"give the variable a value")
		return
	}
	b.Fail(entry, model.MissingValues, "the values file "+entry.Str()+" is not in the repository",
		"add the file, or correct its name")
}
