package gitops

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

const cureHiddenValues = "keep the scheduling values in plain text in the repository, apart from the secret ones"

// isEncrypted recognises a value, or a whole file, that SOPS has encrypted.
func isEncrypted(text string) bool { return strings.Contains(text, "ENC[AES256_GCM,") }

// layersOf makes a layer of each tree.
func layersOf(trees ...*yamldoc.Node) []helm.Layer {
	var layers []helm.Layer
	for _, tree := range trees {
		if tree != nil {
			layers = append(layers, helm.Layer{Tree: tree})
		}
	}
	return layers
}

// readMaps parses a file whose every document is a map.
func (d *draft) readMaps(at *yamldoc.Node, path string) []*yamldoc.Node {
	file, err := d.env.Files.Text(path)
	if err != nil {
		d.failOn(at, err)
		return nil
	}
	if isEncrypted(file.Text) {
		d.lackValues(at, "the values in "+file.Name+" are encrypted", cureHiddenValues)
		return nil
	}
	return d.maps(yamldoc.ParseAll(file))
}

// maps passes on the documents that are maps, and lists a failure to parse or a document of another kind.
func (d *draft) maps(documents []*yamldoc.Node, err error) []*yamldoc.Node {
	if err != nil {
		d.failOn(nil, err)
	}
	var maps []*yamldoc.Node
	for _, document := range documents {
		switch {
		case document.Is(yamldoc.Map):
			maps = append(maps, document)
		case hasVariable(document.Str()):
			d.lackValues(document, "the values are a variable with no known value", cureVariable)
		case !document.IsNull():
			d.fail(document, model.ParseFailure, fmt.Sprintf("values must be a map, not %s", document.Kind), "correct the YAML")
		}
	}
	return maps
}

// A store is the content of a ConfigMap or Secret.
type store struct {
	// title names it in messages.
	title  string
	secret bool
	// found says that entries has every key. A nil entry is encrypted.
	found   bool
	entries map[string]*yamldoc.Node
	// external says that an operator will make it from something outside the repository.
	external bool
}

func (d *draft) store(kind, namespace, name string) store {
	s := store{title: kind + " " + name, secret: kind == "Secret", entries: map[string]*yamldoc.Node{}}
	if object := d.need("", kind, namespace, name); object != nil {
		s.found = true
		s.add(object.Root().Get("data"), s.secret)
		s.add(object.Root().Get("stringData"), false)
		return s
	}
	if !s.secret {
		return s
	}
	if sealed := d.lookup("bitnami.com", "SealedSecret", namespace, name); sealed != nil {
		s.found = true
		for key := range sealed.Root().Get("spec", "encryptedData").Entries() {
			s.entries[key.Text] = nil
		}
		for key := range sealed.Root().Get("spec", "template", "data").Entries() {
			s.entries[key.Text] = nil
		}
		return s
	}
	s.external = d.lookup("external-secrets.io", "ExternalSecret", namespace, name) != nil
	return s
}

func (s store) add(data *yamldoc.Node, encoded bool) {
	for key, value := range data.Entries() {
		s.entries[key.Text] = nil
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
			s.entries[key.Text] = text
		}
	}
}

// whyNot says, as a clause, why a key's value cannot be had.
func (s store) whyNot(key string) (reason, cure string) {
	switch _, listed := s.entries[key]; {
	case listed:
		return fmt.Sprintf("the values in %s are encrypted", s.title), cureHiddenValues
	case s.found:
		return fmt.Sprintf("%s has no key %s", s.title, key), "add the key, or correct its name"
	}
	return fmt.Sprintf("the values in %s are not among these manifests", s.title),
		"lint it together with the release, or keep the scheduling values inline"
}

// storedValues parses the values that a key of a ConfigMap or Secret holds.
func (d *draft) storedValues(at *yamldoc.Node, s store, key string) []helm.Layer {
	text := s.entries[key]
	if text == nil {
		reason, cure := s.whyNot(key)
		d.lackValues(at, reason, cure)
		return nil
	}
	documents, err := text.Embedded()
	if err != nil && s.secret { // The parser's message may quote the content.
		err = text.Errorf("the key %s of %s is not valid YAML", key, s.title)
	}
	return layersOf(d.maps(documents, err)...)
}

var bareComma = regexp.MustCompile(`\\?,`)

// assignment joins a name and a value as an argument of --set. Commas are kept from ending the value,
// unless it is a list in braces.
func assignment(name, value string) string {
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
		value = bareComma.ReplaceAllLiteralString(value, `\,`)
	}
	return name + "=" + value
}

// splitOCI parts the URL of a chart in a registry into the repository and the chart's name.
func splitOCI(url, version string) helm.ChartRef {
	url = strings.TrimRight(shown(url), "/")
	cut := strings.LastIndexByte(url, '/')
	name, tag, tagged := strings.Cut(url[cut+1:], ":")
	if tagged && version == "" && !strings.Contains(name, "@") {
		version = tag
	}
	name, _, _ = strings.Cut(name, "@")
	// A tag cannot hold the plus sign of a version's build part, so Helm writes an underscore.
	return helm.ChartRef{Name: name, Repository: url[:max(cut, 0)], Version: anyVersion(strings.ReplaceAll(version, "_", "+"))}
}

// anyVersion turns the ways of not choosing a version into "".
func anyVersion(version string) string {
	if version == "*" || version == "latest" || version == "HEAD" || strings.HasPrefix(version, "sha256:") || hasVariable(version) {
		return ""
	}
	return version
}
