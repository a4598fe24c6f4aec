package pipeline

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func utf16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(text))
		return encoded
	}
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// savings are the ways in which editors and shells save a text.
var savings = map[string]func(string) string{
	"with a byte order mark":  func(text string) string { return "\ufeff" + text },
	"by PowerShell":           utf16(unicode.LittleEndian),
	"as big-endian UTF-16":    utf16(unicode.BigEndian),
	"after an empty document": strings.NewReplacer("# first\n# second\n", "---\n---\n").Replace,
	"with CRLF":               crlf,
	"without a last newline":  func(text string) string { return strings.TrimSuffix(text, "\n") },
}

var savedRepository = tree{
	".schedlint.yaml": "# 설정\nclusters:\n  prod:\n    nodes: [노드.yaml]\n" +
		"    targets: [{path: 차트, values: [값.YML]}, 덮개, 날것]\n",
	"노드.yaml":               "# 노드 목록\n" + twoNodes,
	"값.YML":                 "note: 한글\nnodeSelector: {pool: db} # 디스크\n",
	"차트/Chart.yaml":         "# first\n# second\n" + chartFile,
	"차트/values.yaml":        "# first\n# second\n" + "tolerations: []\n",
	"차트/templates/pod.yaml": podTemplate,
	"덮개/kustomization.yaml": "# first\n# second\n" + "namePrefix: k-\nresources: [pod.yaml]\n",
	"덮개/pod.yaml":           pinnedPod,
	"날것/POD.YML":            "---\n# 빈 문서\n---\n" + strings.Replace(pinnedPod, "name: p", "name: raw", 1) + "...\n",
	"날것/tabs.json": "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"Pod\",\n" +
		"\t\"metadata\": {\"name\": \"json\"},\n" +
		"\t\"spec\": {\n\t\t\"nodeSelector\": {\"pool\": \"db\"},\n" +
		"\t\t\"containers\": [{\"name\": \"a\", \"image\": \"a\"}]\n\t}\n}\n",
}

func TestFilesAsPeopleSaveThemGiveTheSameResultAndKeepTheirForm(t *testing.T) {
	clean := savedRepository.Write(t, t.TempDir())
	r := reportOf(t, mustLoad(t, Options{Dir: clean}))
	want := written(t, "text", r)
	if r.Summary.Errors != 4 || len(r.Unchecked) != 0 || writeFixes(t, Options{Dir: clean}) != 4 {
		t.Fatalf("the clean files give:\n%s", want)
	}
	for name, save := range savings {
		t.Run(name, func(t *testing.T) {
			saved := tree{}
			for path, text := range savedRepository {
				saved[path] = save(text)
			}
			dir := saved.Write(t, t.TempDir())
			if got := written(t, "text", reportOf(t, mustLoad(t, Options{Dir: dir}))); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			writeFixes(t, Options{Dir: dir})
			for path := range saved {
				if got := read(t, dir, path); got != save(read(t, clean, path)) {
					t.Errorf("%s is fixed as %q", path, got)
				}
			}
		})
	}
}

func TestAFileInAnOldCodePageIsCheckedButNotRewritten(t *testing.T) {
	text := "# \xc7\xd1\xb1\xdb\n" + pinnedPod
	dir := tree{"pod.yaml": text}.Repository(t)
	r := reportOf(t, mustLoad(t, Options{Dir: dir}))
	if r.Summary.Errors != 1 || writeFixes(t, Options{Dir: dir}) != 0 || read(t, dir, "pod.yaml") != text {
		t.Errorf("got:\n%s", written(t, "text", r))
	}
}
