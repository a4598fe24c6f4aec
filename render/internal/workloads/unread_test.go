package workloads

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

const someSelector = "nodeSelector: {a: b}"

// configMap writes a ConfigMap named x whose key app.yaml holds the text.
func configMap(text string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\ndata: {app.yaml: %q}\n", text)
}

func TestFieldsThatNoPodAccountsFor(t *testing.T) {
	const kind = "a.b/v1 Broker"
	runTemplateCases(t, &Table{}, []templateCase{
		{
			"an object is listed once", object(kind, "{"+someSelector+", a: [{tolerations: [{key: k}]}]}"),
			lines(unread("Broker", "spec.nodeSelector and 1 more")),
		},
		{"empty fields are not listed", object(kind, "{nodeSelector: {}, tolerations: [], affinity: {}}"), nil},
		{"nor is a part that is switched off", object(kind, "{a: {enabled: false, "+someSelector+"}}"), nil},
		{"nor an affinity of sessions", object(kind, "{affinity: cookie}"), nil},
		{"nor a schema", object(kind, "{properties: {nodeSelector: {type: object}}}"), nil},
		{
			"nor an object with the annotation",
			namedObject(kind, "{name: x, annotations: {schedlint/ignore: unread-placement}}", "{"+someSelector+"}"), nil,
		},
		{
			"a pod spec accounts only for its own fields",
			object(kind, "{pod: {"+someSelector+", APP}, exporter: {"+someSelector+"}}"),
			lines("# selects a=b uncertain", unread("Broker", "spec.exporter.nodeSelector")),
		},
		{
			"JSON in a ConfigMap is searched", configMap(`{"pods": {"nodeSelector": {"a": "b"}}}`),
			lines(unread("ConfigMap", "data.app.yaml.pods.nodeSelector")),
		},
		{
			"so is a script", configMap("cat <<EOF\nkind: Job\n  tolerations:\n  - key: a\nEOF"),
			lines(unread("ConfigMap", "tolerations in data.app.yaml")),
		},
		{"a template that only passes a field on is not listed", configMap("{{ if .a }}\naffinity: {{ .a }}\n"), nil},
		{"nor is prose", configMap("Set tolerations and a nodeSelector here."), nil},
		{"nor a Secret", strings.NewReplacer("ConfigMap", "Secret", "data", "stringData").Replace(
			configMap(someSelector)), nil},
		{
			"a real field that the table does not read is not misplaced",
			object("kafka.strimzi.io/v1 Kafka", "{cruiseControl: {}, jmxTrans: {template: {pod: {tolerations: [{key: k}]}}}}"),
			lines("#cruiseControl", unread("Kafka", "spec.jmxTrans.template.pod.tolerations")),
		},
		{
			"a field that a known kind lacks is misplaced at any depth",
			object("monitoring.coreos.com/v1 Prometheus", "{a: {b: [{"+someSelector+"}]}}"),
			lines("# misplaced spec.a.b[0].nodeSelector>spec.nodeSelector"),
		},
		{
			"a part of a known kind that is switched off is accounted for",
			object("k8s.mariadb.com/v1 MaxScale", "{metrics: {exporter: {"+someSelector+"}}}"), lines("#"),
		},
	})
}

// The entry that the help shows must make the pod checked, and leave nothing listed.
func TestTheHelpShowsAnEntryThatWorks(t *testing.T) {
	suggestion := regexp.MustCompile(`add (\{.*\}) to ` + "`kinds`")
	for _, manifest := range []string{
		object("a.b/v1 Broker", "{"+someSelector+"}"),
		object("a.b/v1 Broker", "{pools: [{'odd key': {nodeSelector: {matchLabels: {a: b}}}}]}"),
		object("a.b/v1 Broker", `{config: "node_selector: {a: b}"}`),
		object("operator.victoriametrics.com/v1 VMCluster", "{vminsert: {}, requestsLoadBalancer: {spec: {"+
			someSelector+"}}}"),
		configMap("jobs: [{" + someSelector + "}]"),
		configMap("- pod: {" + someSelector + "}"),
	} {
		_, unchecked := readFirst(t, &Table{}, manifest)
		table, err := NewTable(parse(t, "- "+suggestion.FindStringSubmatch(unchecked[0].Help)[1]))
		if err != nil {
			t.Fatalf("%s: %v", unchecked[0].Help, err)
		}
		templates, left := readFirst(t, table, manifest)
		if len(left) > 0 || templates[0].Spec.NodeSelector["a"] != "b" {
			t.Errorf("%s: got %v and %v", unchecked[0].Help, summaries(templates), left)
		}
	}
}

func TestDecodedTexts(t *testing.T) {
	table, err := NewTable(parse(t, `
- {group: a.b, kind: Farm, templates: [{at: "spec.pools[]", decode: .config, podSpec: .}]}
- {group: a.b, kind: Queue, templates: [{name: jobs, decode: spec.config, format: toml, placement: .pod}]}
- {group: "", kind: ConfigMap, templates: [{when: {metadata.name: other}, decode: data.*, placement: .}]}`))
	if err != nil {
		t.Fatal(err)
	}
	runTemplateCases(t, table, []templateCase{
		{
			"each item has its own text, and misspelt fields in it are found",
			object("a.b/v1 Farm", `{pools: [{config: "`+someSelector+`"}, {config: "toleration: [{key: k}]"}]}`),
			lines("#config selects a=b", "#spec.pools[1].config misplaced "+
				"spec.pools[1].config.toleration>spec.pools[1].config.tolerations"),
		},
		{"TOML is read", object("a.b/v1 Queue", `{config: "pod.nodeSelector.a = 'b'"}`), lines("#jobs selects a=b")},
		{
			"a text that does not parse is listed, and not quoted", object("a.b/v1 Queue", `{config: "token ="}`),
			lines("unchecked: Queue ns/x has text at spec.config that cannot be parsed"),
		},
		{
			"describing one ConfigMap does not hide the pods of others",
			configMap("{kind: Pod, spec: {" + someSelector + "}}"), lines("#app.yaml selects a=b uncertain"),
		},
	})
}

func TestALineOfAFileThatDoesNotParseIsFound(t *testing.T) {
	for text, line := range map[string]int32{
		"a: {{ b }} c\r\nnodeSelector: {}\r\ntolerations:\r\n- key: a\r\n": 3,
		"a: {{ b }} c\nnodeSelector:\nb: c\ntolerations: [] # none\n":      0,
	} {
		var got int32
		for _, entry := range UnreadIn(yamldoc.Split(&yamldoc.File{Text: text})[0], nil) {
			got = entry.Pos.Line
		}
		if got != line {
			t.Errorf("%q is listed at line %d, not %d", text, got, line)
		}
	}
}
