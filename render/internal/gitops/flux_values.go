package gitops

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// fluxValues adds a HelmRelease's valuesFrom in order, then its inline values.
func (d *draft) fluxValues(release *helm.Release, spec *yamldoc.Node) {
	inline := d.field(spec, "values", yamldoc.Map)
	for _, ref := range d.items(spec, "valuesFrom") {
		s := d.store(ref.Get("kind").Str(), d.Declaration.Namespace, ref.Get("name").Str())
		key := cmp.Or(ref.Get("valuesKey").Str(), "values.yaml")
		switch _, listed := s.entries[key]; {
		case !listed && !s.external && ref.Get("optional").IsTrue():
		case ref.Get("targetPath").IsEmpty():
			release.Values = append(release.Values, d.storedValues(ref, s, key)...)
		default:
			release.Values = append(release.Values, d.targetedValue(ref, s, key, inline)...)
		}
	}
	release.Values = append(release.Values, layersOf(inline)...)
	d.doubtSwitches(release.Values)
}

var (
	credentialKey = regexp.MustCompile(`(?i)(pass|secret|token|credential|(api|access|private|licen[cs]e|encryption).?key|user|client.?id|cert|email|url|dsn)[^.]*$`)
	placementKey  = regexp.MustCompile(`(?i)toleration|selector|affinity|topology|resources`)
)

// targetedValue reads one value that valuesFrom puts at a path.
func (d *draft) targetedValue(ref *yamldoc.Node, s store, key string, inline *yamldoc.Node) []helm.Layer {
	target := ref.Get("targetPath")
	value := s.entries[key]
	isCredential := credentialKey.MatchString(target.Str()) && !placementKey.MatchString(target.Str())
	if value == nil && isCredential {
		// No pod is placed by its password, but a chart may refuse to render without one.
		return []helm.Layer{{Set: target.Str() + "=${" + key + "}", Syntax: helm.SetLiteral, SetAt: target.Pos}}
	}
	if value == nil {
		reason, cure := s.whyNot(key)
		d.lackValues(ref, reason, cure)
		return nil
	}
	layer := helm.Layer{Set: target.Str() + "=" + value.Text, Syntax: helm.Set, SetAt: value.Pos}
	if s.secret { // A finding shows the line that it points at.
		layer.SetAt = target.Pos
	}
	if text := value.Text; ref.Get("literal").IsTrue() {
		layer.Syntax = helm.SetLiteral
	} else if len(text) > 1 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
		layer.Set = target.Str() + "=" + strings.Trim(text, `"'`)
		layer.Syntax = helm.SetString
	}
	// Helm's own message for a bad assignment would quote the value.
	if _, err := strvals.Parse(layer.Set); err != nil && layer.Syntax != helm.SetLiteral {
		d.fail(target, model.ParseFailure, fmt.Sprintf("the key %s of %s cannot be assigned to %s by the rules of --set", key, s.title, target.Str()),
			"escape its commas, or add `literal: true`")
		return nil
	}
	if !isCredential && inline.Get(keysOf(target.Str())...) != nil {
		d.doubt("both targetPath and the inline values set " + target.Str() + ", and Flux's manual and code disagree on which wins")
	}
	return []helm.Layer{layer}
}

var pathKey = regexp.MustCompile(`(?:\\.|[^.\\])+`)

// keysOf gives the keys of a --set path, as far as its first list.
func keysOf(path string) []string {
	path, _, _ = strings.Cut(path, "[")
	keys := pathKey.FindAllString(path, -1)
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(key, `\`, "")
	}
	return keys
}

// doubtSwitches notes a switch in the values that is left as a variable. One that reaches a pod shows
// there, but this one does not: any text turns it on.
func (d *draft) doubtSwitches(layers []helm.Layer) {
	for _, layer := range layers {
		layer.Tree.Walk(func(path yamldoc.Path, key, value *yamldoc.Node) bool {
			if name := strings.ToLower(key.Str()); hasVariable(value.Str()) && (strings.Contains(name, "enable") || name == "create") {
				d.doubt("the switch " + path.String() + " is a variable with no known value")
			}
			return true
		})
	}
}
