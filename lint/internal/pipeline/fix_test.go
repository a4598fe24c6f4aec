package pipeline

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

func TestTwoPodsThatShareAKeyGetTheTolerationOnce(t *testing.T) {
	const values = "nodeSelector: {pool: db}\ntolerations: [{key: spot, operator: Exists}"
	options := Options{Dir: tree{
		"app/Chart.yaml":       chartFile,
		"app/values.yaml":      values + "]\n",
		"app/templates/a.yaml": podTemplate,
		"app/templates/b.yaml": strings.Replace(podTemplate, "name: p}", "name: q}", 1),
	}.Repository(t)}
	changed := writeFixes(t, options)
	got := read(t, options.Dir, "app/values.yaml")
	if changed != 1 || got != values+", {key: dedicated, operator: Equal, value: db, effect: NoSchedule}]\n" {
		t.Errorf("%d files changed; got:\n%s", changed, got)
	}
	if writeFixes(t, options) != 0 {
		t.Error("a second run changes more")
	}
}

func TestAFixThatLeavesThePodStuckIsNotWritten(t *testing.T) {
	dir := tree{
		"nodes.yaml": "nodes: [{name: a, labels: {pool: db}, taints: [dedicated=db:NoSchedule], capacity: {cpu: 1}}]",
		"pod.yaml":   strings.Replace(pinnedPod, "image: app", "image: app, resources: {requests: {cpu: 2}}", 1),
	}.Write(t, t.TempDir())
	if writeFixes(t, Options{Dir: dir}) != 0 {
		t.Error("the fix was written")
	}
}

func TestASharedFileIsNotChangedForOneReleasesFault(t *testing.T) {
	release := func(pool string) string {
		return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n" +
			"metadata:\n  name: " + pool + "\nspec:\n  path: ./app\n" +
			"  sourceRef: {kind: GitRepository, name: flux-system}\n" +
			"  postBuild:\n    substitute: {POOL: " + pool + "}\n"
	}
	shared := strings.Replace(pinnedPod, "{pool: db}", "{pool: '${POOL}'}", 1)
	files := tree{"app/pod.yaml": shared, "clusters/db.yaml": release("db"), "clusters/web.yaml": release("web")}
	options := Options{Dir: files.Repository(t)}
	writeFixes(t, options)
	failing := read(t, options.Dir, "clusters/db.yaml")
	if read(t, options.Dir, "app/pod.yaml") != shared || !strings.Contains(failing, "dedicated") {
		t.Errorf("the failing release should have got a patch:\n%s", failing)
	}
}

// A style writes one manifest in one of the ways that people write YAML.
type style struct {
	t                    *rapid.T
	indent               int
	indentless, comments bool
}

func (s style) scalar(text string) string {
	quote := rapid.SampledFrom([]string{"", "", `"`, "'"}).Draw(s.t, "quote")
	return quote + text + quote
}

func (s style) keys(entries map[string]any) []string {
	var keys []string
	for key := range entries {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return rapid.Permutation(keys).Draw(s.t, "order")
}

func (s style) flow(value any) string {
	var parts []string
	switch v := value.(type) {
	case map[string]any:
		for _, key := range s.keys(v) {
			parts = append(parts, key+": "+s.flow(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range v {
			parts = append(parts, s.flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		return s.scalar(v)
	}
	return "null"
}

func (s style) lineEnd() string {
	if s.comments {
		return rapid.SampledFrom([]string{"\n", " # 주석\n", "\n\n", "\n# note\n"}).Draw(s.t, "end")
	}
	return "\n"
}

// block writes what follows a key's colon.
func (s style) block(value any, column int) string {
	var text string
	asBlock := rapid.IntRange(0, 3).Draw(s.t, "block") > 0
	if entries, ok := value.(map[string]any); ok && asBlock {
		return s.lineEnd() + s.entries(entries, column+s.indent)
	}
	items, _ := value.([]any)
	if !asBlock || len(items) == 0 {
		return " " + s.flow(value) + s.lineEnd()
	}
	if !s.indentless {
		column += s.indent
	}
	for _, item := range items {
		entries, _ := item.(map[string]any)
		text += strings.Repeat(" ", column) + "- " + s.entries(entries, column+2)[column+2:]
	}
	return s.lineEnd() + text
}

func (s style) entries(entries map[string]any, column int) (text string) {
	for _, key := range s.keys(entries) {
		text += strings.Repeat(" ", column) + key + ":" + s.block(entries[key], column)
	}
	return text
}

func decode(t *rapid.T, text string) (manifest map[string]any, tolerations []any) {
	if err := yaml.Unmarshal([]byte(text), &manifest); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	spec := manifest
	for spec["containers"] == nil {
		inner, ok := spec["spec"].(map[string]any)
		if !ok {
			inner, _ = spec["template"].(map[string]any)
		}
		spec = inner
	}
	tolerations, _ = spec["tolerations"].([]any)
	delete(spec, "tolerations")
	return manifest, tolerations
}

func drawManifest(t *rapid.T) string {
	type m = map[string]any
	spec := m{"nodeSelector": m{"pool": "db"}, "containers": []any{m{"name": "app", "image": "app"}}}
	spot := m{"key": "spot", "operator": "Exists"}
	if rapid.Bool().Draw(t, "has tolerations") {
		spec["tolerations"] = rapid.SampledFrom([]any{
			nil, []any{}, []any{spot}, []any{spot, m{"key": "dedicated", "value": "db", "effect": "NoExecute"}},
		}).Draw(t, "tolerations")
	}
	manifest := m{"apiVersion": "v1", "kind": "Pod", "metadata": m{"name": "p"}, "spec": spec}
	if rapid.Bool().Draw(t, "job") {
		jobSpec := m{"template": m{"spec": spec}}
		manifest = m{"apiVersion": "batch/v1", "kind": "Job", "metadata": m{"name": "p"}, "spec": jobSpec}
	}
	s := style{
		t:          t,
		indent:     rapid.IntRange(1, 4).Draw(t, "indent"),
		indentless: rapid.Bool().Draw(t, "indentless"),
		comments:   rapid.Bool().Draw(t, "comments"),
	}
	text := s.entries(manifest, 0)
	if rapid.IntRange(0, 7).Draw(t, "json") == 0 {
		data, _ := json.MarshalIndent(manifest, "", strings.Repeat(" ", s.indent))
		text = string(data)
	}
	if rapid.Bool().Draw(t, "crlf") {
		return crlf(text)
	}
	return text
}

func TestAFixedManifestPassesAndDiffersOnlyInItsTolerations(t *testing.T) {
	options := Options{Dir: tree{}.Repository(t)}
	rapid.Check(t, func(rt *rapid.T) {
		before := drawManifest(rt)
		tree{"app.yaml": before}.Write(t, options.Dir)
		writeFixes(t, options)
		after := read(t, options.Dir, "app.yaml")
		r := reportOf(t, mustLoad(t, options))
		if len(r.Findings)+len(r.Unchecked) > 0 || writeFixes(t, options) != 0 {
			rt.Fatalf("it does not pass, or is fixed again:\n%s", after)
		}
		oldRest, old := decode(rt, before)
		newRest, gained := decode(rt, after)
		keptFirst := len(old) == 0 || reflect.DeepEqual(old[0], gained[0])
		if !reflect.DeepEqual(oldRest, newRest) || len(gained) > len(old)+1 || !keptFirst {
			rt.Fatalf("more than the tolerations changed:\n%s\n%s", before, after)
		}
		loneLF := func(text string) bool { return strings.Count(text, "\n") > strings.Count(text, "\r\n") }
		sameComments := strings.Count(before, "#") == strings.Count(after, "#")
		sameFormat := json.Valid([]byte(before)) == json.Valid([]byte(after))
		if !sameComments || !sameFormat || loneLF(before) != loneLF(after) {
			rt.Fatalf("comments, line ends or the format changed:\n%q\n%q", before, after)
		}
	})
}
