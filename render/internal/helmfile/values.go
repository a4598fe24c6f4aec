package helmfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// markSharedValues finds the files and inline maps that are given to more than one chart.
func markSharedValues(releases []*Release) {
	keyOf := func(r *Release, entry *yamldoc.Node) string {
		if entry.IsScalar() {
			return join(r.state.dir, entry.Text)
		}
		return fmt.Sprintf("%p", entry) // An anchor and a template hand the same node to each release.
	}
	charts := map[string][]string{}
	for _, r := range releases {
		for _, entry := range r.spec.Get("values").Items() {
			charts[keyOf(r, entry)] = appendNew(charts[keyOf(r, entry)], r.identity.Chart)
		}
	}
	for _, r := range releases {
		for _, entry := range r.spec.Get("values").Items() {
			if len(charts[keyOf(r, entry)]) > 1 && !strings.Contains(entry.Text, ".Release") {
				r.sharedValues = append(r.sharedValues, entry)
			}
		}
	}
}

// isShared reports whether a layer of values was read from an entry that other charts are given too.
func (r releaseReader) isShared(layer *yamldoc.Node) bool {
	return slices.ContainsFunc(r.sharedValues, func(entry *yamldoc.Node) bool {
		if !entry.IsScalar() {
			return entry.Pos == layer.Pos
		}
		paths, err := r.renderPaths([]*yamldoc.Node{entry})
		return err == nil && r.files.Name(join(r.state.dir, paths[0].Text)) == layer.File.Name
	})
}

// valuesFiles returns the layers that helmfile passes to Helm as files, from the weakest to the strongest.
func (r releaseReader) valuesFiles() ([]helm.Layer, error) {
	var entries []*yamldoc.Node
	for _, entry := range r.spec.Get("valuesTemplate").Items() {
		rendered, err := r.renderMap(entry)
		if err != nil {
			return nil, err
		}
		entries = append(entries, rendered)
	}
	entries, err := r.renderPaths(slices.Concat(entries, r.spec.Get("values").Items()))
	if err != nil {
		return nil, err
	}
	trees, err := r.readEntries(entries, "values file")
	if err != nil {
		return nil, err
	}
	secrets, err := r.renderPaths(r.spec.Get("secrets").Items())
	if err != nil {
		return nil, err
	}
	trees = append(trees, r.readSecrets(r.state.dir, secrets, r.state.skipsMissingFiles(r.spec), r.data)...)
	var layers []helm.Layer
	for _, tree := range trees {
		layers = append(layers, helm.Layer{Tree: tree})
	}
	return layers, nil
}

// renderMap renders an inline map of valuesTemplate. helmfile prints it, renders that text and parses it again.
func (r releaseReader) renderMap(entry *yamldoc.Node) (*yamldoc.Node, error) {
	if !entry.Is(yamldoc.Map) {
		return entry, nil
	}
	text, err := toYAML(templateValue(asYAML12(entry)))
	if err != nil || !strings.Contains(text, "{{") {
		return entry, err
	}
	text, err = r.newRenderer(r.state.dir, entry.Pos).render(text, r.data)
	if err != nil {
		return nil, err
	}
	return parseText(entry.File.Name, text)
}

// renderPaths renders the entries that are paths, and leaves inline maps as they are.
func (r releaseReader) renderPaths(entries []*yamldoc.Node) ([]*yamldoc.Node, error) {
	var rendered []*yamldoc.Node
	for _, entry := range entries {
		entry, err := r.renderScalar(r.state.dir, entry, r.data)
		if err != nil {
			return nil, err
		}
		if entry.IsScalar() {
			entry = withText(entry, r.spec.Get("valuesPathPrefix").Str()+entry.Text)
		}
		rendered = append(rendered, entry)
	}
	return rendered, nil
}

// readEntries reads a list of paths and inline maps.
func (r releaseReader) readEntries(entries []*yamldoc.Node, noun string) ([]*yamldoc.Node, error) {
	var trees []*yamldoc.Node
	for _, entry := range entries {
		if entry.Is(yamldoc.Map) {
			trees = append(trees, r.withoutSecrets(asYAML12(entry)))
			continue
		}
		paths, err := r.findEntry(entry, noun)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			tree, err := r.readValues(path, r.data, yamldoc.Document.Parse)
			if err != nil {
				return nil, err
			}
			if tree != nil {
				trees = append(trees, tree)
			}
		}
	}
	return trees, nil
}

// findEntry returns the file that an entry of one of the release's lists names, if there is one.
func (r releaseReader) findEntry(entry *yamldoc.Node, noun string) ([]string, error) {
	if !entry.IsScalar() {
		return nil, r.Pos.Errorf("each %s of the release %s must be a path or a map", noun, r.Name)
	}
	return r.find(r.state.dir, entry, fileUse{noun: noun, optional: r.state.skipsMissingFiles(r.spec)})
}
