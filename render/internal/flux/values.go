package flux

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// fluxValues adds a HelmRelease's valuesFrom in order, then its inline values.
func (b builder) fluxValues(release *helm.Release, spec *yamldoc.Node) {
	inline := b.Field(spec, "values", yamldoc.Map)
	for _, ref := range b.Items(spec, "valuesFrom") {
		s := b.ReadStore(ref.Get("kind").Str(), b.Declaration.Namespace, ref.Get("name").Str())
		key := cmp.Or(ref.Get("valuesKey").Str(), "values.yaml")
		switch _, listed := s.Entries[key]; {
		case !listed && !s.External && ref.Get("optional").IsTrue():
		case ref.Get("targetPath").IsEmpty():
			release.Values = append(release.Values, b.StoredValues(ref, s, key)...)
		default:
			release.Values = append(release.Values, b.targetedValue(ref, s, key, inline)...)
		}
	}
	release.Values = append(release.Values, gitops.LayersOf(inline)...)
	b.NoteUnknownSwitches(release.Values)
}

var (
	credentialKey = regexp.MustCompile(`(?i)(pass|secret|token|credential|(api|access|private|licen[cs]e|` +
		`encryption).?key|user|client.?id|cert|email|url|dsn)[^.]*$`)
	placementKey = regexp.MustCompile(`(?i)toleration|selector|affinity|topology|resources`)
)

// targetedValue reads one value that valuesFrom puts at a path.
func (b builder) targetedValue(ref *yamldoc.Node, s gitops.Store, key string, inline *yamldoc.Node) []helm.Layer {
	target := ref.Get("targetPath")
	value := s.Entries[key]
	isCredential := credentialKey.MatchString(target.Str()) && !placementKey.MatchString(target.Str())
	if value == nil && isCredential {
		// A password does not affect scheduling, but a chart may refuse to render without one.
		return []helm.Layer{{Set: target.Str() + "=${" + key + "}", Syntax: helm.SetLiteral, SetAt: target.Pos}}
	}
	if value == nil {
		reason, help := s.WhyUnavailable(key)
		b.MissingValues(ref, reason, help)
		return nil
	}
	layer := helm.Layer{Set: target.Str() + "=" + value.Text, Syntax: helm.Set, SetAt: value.Pos}
	if s.Secret { // A finding shows the line that it points at.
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
		b.Fail(target, model.ParseFailure,
			fmt.Sprintf("the key %s of %s cannot be assigned to %s by the rules of --set", key, s.Title, target.Str()),
			"escape its commas, or add `literal: true`")
		return nil
	}
	if !isCredential && inline.Get(keysOf(target.Str())...) != nil {
		b.AddUncertainty("both targetPath and the inline values set " + target.Str() +
			", and Flux's manual and code disagree on which wins")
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
