package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

const everyKey = `version: 1
nodes: nodes.yaml
clusters:
  staging:
  prod:
    nodes: [clusters/prod.yaml, /etc/pools.yaml]
    server: https://prod.example.com
    labels: {tier: 1.10}
    targets:
      - overlays/prod
      - {path: charts/web, values: [운영.yaml], set: ["a=1,b=2"], release: web, namespace: no}
exclude: [./archive/**, /old/]
chartDirs: [vendor/charts]
rules: {daemonset-gap: error, mixed-os: off}
ignore:
  - {rule: untolerated-taint, workload: logging/Elasticsearch/logs-*#cold, reason: Never run here.}
  - {unchecked: remote-chart, cluster: prod, path: apps/, reason: Vendored later.}
kinds: [{group: example.com, kind: Queue}]
baseline: baseline.json
`

// tree writes the files and returns a view from a folder among them.
func tree(t *testing.T, from string, texts map[string]string) *files.FS {
	t.Helper()
	root := t.TempDir()
	texts[filepath.Join(from, ".keep")] = ""
	for name, text := range texts {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	fs, err := files.New(filepath.Join(root, from))
	if err != nil {
		t.Fatal(err)
	}
	return fs
}

func TestEveryKeyIsRead(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everyKey)
	for name, text := range map[string]string{
		"as typed":                    everyKey,
		"with a byte order mark":      "\ufeff" + everyKey,
		"with CRLF":                   strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"as PowerShell saves it":      utf16,
		"between document boundaries": "# head\n---\n" + everyKey + "...\n---\n",
	} {
		t.Run(name, func(t *testing.T) {
			fs := tree(t, ".", map[string]string{FileName: text})
			got, err := Load(fs, "")
			if err != nil {
				t.Fatal(err)
			}
			if kind := got.Kinds.Items()[0].Get("kind").Str(); kind != "Queue" {
				t.Errorf("the declared kind is %q", kind)
			}
			got.Kinds = nil
			got.ruleNames = nil
			got.Nodes[0].Pos = yamldoc.Pos{}
			for i := range 2 {
				got.Clusters[1].Nodes[i].Pos = yamldoc.Pos{}
				got.Ignore[i].Pos = yamldoc.Pos{}
				got.Clusters[1].Targets[i].Pos = yamldoc.Pos{}
			}
			want := &Config{
				Path: fs.Abs(FileName), Dir: fs.Dir(), Nodes: model.NodeSources(fs.Abs("nodes.yaml")),
				Clusters: []Cluster{
					{Cluster: model.Cluster{Name: "staging"}, Nodes: model.NodeSources(fs.Abs("nodes.yaml"))},
					{
						Cluster: model.Cluster{
							Name: "prod", Server: "https://prod.example.com", Labels: map[string]string{"tier": "1.10"},
						},
						Nodes: model.NodeSources(fs.Abs("clusters/prod.yaml"), fs.Abs("/etc/pools.yaml")),
						Targets: []Target{
							{Path: fs.Abs("overlays/prod")},
							{
								Path: fs.Abs("charts/web"), Values: []string{fs.Abs("운영.yaml")},
								Set: []string{"a=1,b=2"}, Release: "web", Namespace: "no",
							},
						},
					},
				},
				Exclude: []string{"archive/**", "old"}, ChartDirs: []string{fs.Abs("vendor/charts")},
				Rules: map[string]model.Severity{"daemonset-gap": model.Error, "mixed-os": model.Off},
				Ignore: []Ignore{
					{
						Rule: "untolerated-taint", Workload: "logging/Elasticsearch/logs-*#cold",
						Reason:    "Never run here.",
						Namespace: "logging", Kind: "Elasticsearch", Name: "logs-*", Template: "cold",
					},
					{Unchecked: model.RemoteChart, Cluster: "prod", Path: "apps", Reason: "Vendored later."},
				},
				Baseline: fs.Abs("baseline.json"),
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v\nwant %+v", got, want)
			}
		})
	}
}

// refusals are invalid files. The schema must refuse them too, unless it cannot express the rule.
var refusals = []struct {
	name, text, want string
	beyondSchema     bool
}{
	{
		name: "a misspelt key names the nearest", text: "nodes: [a]\nexclued: [b]",
		want: `:2: unknown key "exclued" in the configuration; did you mean "exclude"?`,
	},
	{
		name: "so does one in a cluster", text: "clusters:\n  prod: {target: [a]}",
		want: `:2: unknown key "target" in the cluster prod; did you mean "targets"?`,
	},
	{
		name: "and one in a target", text: "clusters: {prod: {targets: [{path: a, value: [b]}]}}",
		want: `did you mean "values"?`,
	},
	{name: "a target needs a path", text: "clusters: {prod: {targets: [{release: a}]}}", want: "a target needs a path"},
	{
		name: "a target is local or remote", text: "clusters: {prod: {targets: [{path: a, chart: b/c}]}}",
		want: "a path or a chart, not both",
	},
	{
		name: "a version needs a chart", text: "clusters: {prod: {targets: [{path: a, version: 1.0.0}]}}",
		want: "repo and version go with chart",
	},
	{
		name: "a chart needs a repo", text: "clusters: {prod: {targets: [{chart: ./web}]}}",
		want: "a chart on disk is given as path", beyondSchema: true,
	},
	{
		name: "a repo is a URL", text: "clusters: {prod: {targets: [{chart: web, repo: charts.example.com}]}}",
		want: "repo must be a URL", beyondSchema: true,
	},
	{
		name: "set is not a map", text: "clusters: {prod: {targets: [{path: a, set: {a: b}}]}}",
		want: "set must be a list, not a map",
	},
	{name: "clusters is not a list", text: "clusters: [prod]", want: "clusters must be a map, not a list"},
	{
		name: "a newer version is named before its keys", text: "future: 1\nversion: 2",
		want: `:2: this schedlint reads version 1 of the configuration, not "2"`,
	},
	{
		name: "an inventory is not a configuration", text: "nodes: [{name: a}]",
		want: "nodes lists the inventory's files",
	},
	{name: "an empty path is no path", text: `nodes: [""]`, want: "nodes has an empty entry"},
	{
		name: "a severity is one of three", text: "rules: {mixed-os: false}",
		want: `must be error, warning or off, not "false"`,
	},
	{
		name: "a misspelt rule names the nearest", text: "rules:\n  mixed-oss: error",
		want: `:2: unknown rule "mixed-oss"; did you mean "mixed-os"?`,
	},
	{name: "so does one in an ignore", text: "ignore: [{rule: mixedos, reason: r}]", want: `did you mean "mixed-os"?`},
	{
		name: "a misspelt code names the nearest", text: "ignore: [{unchecked: remote-charts, reason: r}]",
		want: `did you mean "remote-chart"?`,
	},
	{name: "an ignore needs a reason", text: "ignore:\n  - rule: mixed-os", want: ":2: an ignore entry needs a reason"},
	{name: "a reason alone would waive everything", text: "ignore: [{reason: r}]", want: "needs a rule, workload"},
	{
		name: "so would a blank field", text: "ignore:\n  - rule: mixed-os\n    workload:\n    reason: r",
		want: ":3: workload is empty",
	},
	{
		name: "an unchecked entry has no rule", text: "ignore: [{unchecked: remote-chart, rule: mixed-os, reason: r}]",
		want: "unchecked goes with cluster and path only",
	},
	{name: "a list is no configuration", text: "- nodes.yaml", want: "the configuration must be a map, not a list"},
	{
		name: "a workload has a slash, not a space", text: "ignore: [{workload: Job default/a, reason: r}]",
		want: "workload must be KIND/NAME", beyondSchema: true,
	},
	{name: "a pattern must be whole", text: `exclude: ["a/[b"]`, want: "is not a valid pattern", beyondSchema: true},
	{name: "a pattern cannot be negated", text: `exclude: ["!a"]`, want: "cannot be negated", beyondSchema: true},
	{name: "a repeated key would lose the first", text: "exclude: [a]\nexclude: [b]", want: ":2: ", beyondSchema: true},
	{
		name: "a second document would be lost", text: "nodes: [a]\n---\nexclude: [b]", want: ":3: a second document",
		beyondSchema: true,
	},
}

func TestFaultsAreRefusedWithLineAndCause(t *testing.T) {
	for _, test := range refusals {
		t.Run(test.name, func(t *testing.T) {
			config, err := parse(&yamldoc.File{Name: FileName, Text: test.text}, FileName)
			if err == nil {
				err = config.CheckRules([]string{"untolerated-taint", "mixed-os"})
			}
			if err == nil || !strings.HasPrefix(err.Error(), FileName+":") || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestTheFileIsFound(t *testing.T) {
	for _, test := range []struct {
		name, from, named string
		texts             map[string]string
		want, wantErr     string
	}{
		{name: "none is no fault", from: ".", texts: map[string]string{}},
		{
			name: "one of comments only is empty", from: ".", texts: map[string]string{FileName: "# later"},
			want: FileName,
		},
		{
			name: "the nearest wins", from: "a/b", texts: map[string]string{FileName: "", "a/.schedlint.yml": ""},
			want: "../.schedlint.yml",
		},
		{
			name: "a named one wins", from: ".", named: "ci.yaml",
			texts: map[string]string{FileName: "", "ci.yaml": ""}, want: "ci.yaml",
		},
		{
			name: "a named one must exist", from: ".", named: "ci.yaml", texts: map[string]string{},
			wantErr: "reading the configuration: ci.yaml",
		},
		{
			name: "both spellings at once are ambiguous", from: ".",
			texts: map[string]string{FileName: "", ".schedlint.yml": ""}, wantErr: "keep one",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			fs := tree(t, test.from, test.texts)
			config, err := Load(fs, test.named)
			switch {
			case test.wantErr != "" || err != nil:
				if err == nil || test.wantErr == "" || !strings.Contains(err.Error(), test.wantErr) {
					t.Errorf("got %v, want %q", err, test.wantErr)
				}
			case test.want == "" && config.Path != "", test.want != "" && fs.Name(config.Path) != test.want:
				t.Errorf("found %q, want %q", config.Path, test.want)
			}
		})
	}
}

func TestOnlyAFileOutsideTheRepositoryOpensWhatLiesOutside(t *testing.T) {
	for name, test := range map[string]struct {
		at, text string
		readable bool
	}{
		"one above the repository does": {FileName, "nodes: [nodes.yaml]", true},
		"one inside does not":           {"repo/" + FileName, "nodes: [../nodes.yaml]", false},
	} {
		t.Run(name, func(t *testing.T) {
			fs := tree(
				t, "repo",
				map[string]string{test.at: test.text, "repo/.git/HEAD": "", "nodes.yaml": "", "other.yaml": ""},
			)
			config, err := Load(fs, "")
			if err != nil {
				t.Fatal(err)
			}
			if _, err := fs.Text(config.Nodes[0].Path); (err == nil) != test.readable {
				t.Errorf("reading the inventory: %v", err)
			}
			if _, err := fs.Text("../other.yaml"); err == nil {
				t.Error("a file that was not named can be read")
			}
		})
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := strings.Split(string(manual), "```yaml\n")[1:]
	if len(blocks) == 0 {
		t.Error("the manual has no example")
	}
	for _, block := range blocks {
		text, _, _ := strings.Cut(block, "```")
		if _, err := parse(&yamldoc.File{Name: FileName, Text: text}, FileName); err != nil {
			t.Errorf("%v in\n%s", err, text)
		}
	}
}
