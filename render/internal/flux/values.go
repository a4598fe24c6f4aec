package flux

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
	"github.com/schedlint/schedlint/render/internal/helm"
)

// fluxValues adds a HelmRelease's valuesFrom in order, then its inline values, then each targetPath that wins.
func (b builder) fluxValues(release *helm.Release, spec *yamldoc.Node) {
	inline := b.Field(spec, "values", yamldoc.Map)
	// earlier holds what Flux has merged so far, as far as that decides which of the inline maps it shares.
	var earlier *yamldoc.Node
	var overInline []helm.Layer
	for _, ref := range b.Items(spec, "valuesFrom") {
		s := b.ReadStore(ref.Get("kind").Str(), b.Declaration.Namespace, ref.Get("name").Str())
		key := cmp.Or(ref.Get("valuesKey").Str(), "values.yaml")
		switch _, listed := s.Entries[key]; {
		case !listed && !s.External && ref.Get("optional").IsTrue():
		case ref.Get("targetPath").IsEmpty():
			if layers := b.StoredValues(ref, s, key); len(layers) > 0 { // Flux reads only the first document.
				release.Values = append(release.Values, layers[0])
				earlier = yamldoc.Merge(earlier, layers[0].Tree)
			}
		case changesInlineValues(ref.Get("targetPath").Str(), inline, earlier):
			overInline = append(overInline, b.targetedValue(ref, s, key)...)
			earlier = yamldoc.Merge(earlier, inline)
		default:
			release.Values = append(release.Values, b.targetedValue(ref, s, key)...)
			earlier = yamldoc.Merge(earlier, inline)
		}
	}
	release.Values = slices.Concat(release.Values, gitops.LayersOf(inline), overInline)
	b.NoteUnknownSwitches(release.Values)
}

// changesInlineValues reports whether a targetPath wins over the inline values. Flux merges those in, sets the
// value, and merges them in again. So it wins only where it changes them in place: in a list of theirs, or in a map
// that the first merge did not copy, because there was nothing to merge it with.
func changesInlineValues(target string, inline, earlier *yamldoc.Node) bool {
	keys := keysOf(target)
	if strings.Contains(target, "[") && inline.Get(keys...).Is(yamldoc.List) {
		return true
	}
	for depth := 1; depth < len(keys); depth++ {
		if inline.Get(keys[:depth]...).Is(yamldoc.Map) && !earlier.Get(keys[:depth]...).Is(yamldoc.Map) {
			return true
		}
	}
	return false
}

var (
	credentialKey = regexp.MustCompile(`(?i)(pass|secret|token|credential|(api|access|private|licen[cs]e|` +
		`encryption).?key|user|client.?id|cert|email|url|dsn)[^.]*$`)
	placementKey = regexp.MustCompile(`(?i)toleration|selector|affinity|topology|resources`)
)

// targetedValue reads one value that valuesFrom puts at a path.
func (b builder) targetedValue(ref *yamldoc.Node, s gitops.Store, key string) []helm.Layer {
	target := ref.Get("targetPath")
	value := s.Entries[key]
	isCredential := credentialKey.MatchString(target.Str()) && !placementKey.MatchString(target.Str())
	if value == nil && isCredential {
		// A password does not affect scheduling, but a chart may refuse to render without one.
		return []helm.Layer{{Set: literalAssignment(target, "${"+key+"}"), Syntax: helm.SetString, SetAt: target.Pos}}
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
		layer.Set = literalAssignment(target, text)
		layer.Syntax = helm.SetString
	} else if len(text) > 1 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
		layer.Set = target.Str() + "=" + strings.Trim(text, `"'`)
		layer.Syntax = helm.SetString
	}
	// Helm's own message for a bad assignment would quote the value.
	if _, err := strvals.Parse(layer.Set); err != nil {
		b.Fail(target, model.ParseFailure,
			fmt.Sprintf("the key %s of %s cannot be assigned to %s by the rules of --set", key, s.Title, target.Str()),
			"escape its commas, or add `literal: true`")
		return nil
	}
	return []helm.Layer{layer}
}

var assignmentSyntax = regexp.MustCompile(`[\\,\[\]{}]`)

// literalAssignment escapes a value for --set-string. Unlike --set-literal, that still reads the escapes in the path.
func literalAssignment(target *yamldoc.Node, value string) string {
	return target.Str() + "=" + assignmentSyntax.ReplaceAllString(value, `\$0`)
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
