package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/fetch/fetchtest"
)

const (
	guideExamples = "../../fixtures/examples/guides"
	// shownRepository is the chart repository that the guides name. A server on the loopback stands in for it.
	shownRepository = "https://charts.example.com"
	importCommand   = "kubectl get nodes -o yaml | schedlint nodes import - > nodes.yaml"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	shownCommit = regexp.MustCompile(`\([0-9a-f]{7}\)`)
)

// Each guide is followed from top to bottom, in its example repository. A YAML block is saved under the name in its
// first line, a diff is applied, and the commands of a console block must print what the block shows.
func TestEachGuideShowsWhatItsStepsPrint(t *testing.T) {
	pages, err := filepath.Glob("../../docs/guides/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no guide: %v", err)
	}
	for _, page := range pages {
		name := strings.TrimSuffix(filepath.Base(page), ".md")
		t.Run(name, func(t *testing.T) {
			reader := newGuideReader(t, name)
			shown := readFile(t, page)
			fresh := codeBlock.ReplaceAllStringFunc(shown, reader.follow)
			if !reader.sawFinding {
				t.Error("no command of the guide reports a finding")
			}
			if *update {
				fetchtest.WriteFile(t, page, fresh)
			} else if fresh != shown {
				t.Errorf("the guide is stale; run go test ./lint/cli -update. It should be:\n%s", fresh)
			}
		})
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A guideReader does what a guide says.
type guideReader struct {
	*workspace
	serverURL, kubectlNodes string
	sawFinding              bool
}

func newGuideReader(t *testing.T, name string) *guideReader {
	t.Helper()
	fetchtest.Isolate(t)
	shared := map[string]string{}
	for _, file := range txtar.Parse([]byte(readFile(t, filepath.Join(guideExamples, "shared.txtar")))).Files {
		shared[file.Name] = string(file.Data)
	}
	nodes := shared["kubectl/nodes.yaml"]
	delete(shared, "kubectl/nodes.yaml")
	server := fetchtest.NewServer(t)
	server.AddChart("redis", "1.0.0", fetchtest.Archive(shared))

	example := readFile(t, filepath.Join(guideExamples, name+".txtar"))
	w := newWorkspace(t, strings.ReplaceAll(example, shownRepository, server.URL))
	w.env = map[string]string{"SCHEDLINT_CACHE": t.TempDir()}
	reader := &guideReader{workspace: w, serverURL: server.URL, kubectlNodes: nodes}
	reader.runGit("init --quiet --initial-branch=main")
	reader.runGit("add .")
	reader.runGit("commit --quiet --message=start")
	return reader
}

// follow does what a code block says, and returns the block as the guide should show it.
func (r *guideReader) follow(block string) string {
	match := codeBlock.FindStringSubmatch(block)
	text := match[2]
	firstLine, rest, _ := strings.Cut(text, "\n")
	switch language := match[1]; language {
	case "yaml":
		r.write(strings.TrimPrefix(firstLine, "# "), text)
	case "diff":
		r.applyDiff(strings.TrimPrefix(firstLine, "--- "), rest)
	case "console":
		return "```console\n" + r.transcriptOf(text) + "```"
	default:
		r.Errorf("a block of %s cannot be followed", language)
	}
	return block
}

func (r *guideReader) applyDiff(name, diff string) {
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	text := r.read(name)
	if strings.Count(text, before) != 1 {
		r.Fatalf("the diff does not fit %s:\n%s", name, diff)
	}
	r.write(name, strings.Replace(text, before, after, 1))
}

func (r *guideReader) transcriptOf(shown string) string {
	var transcript string
	for line := range strings.Lines(shown) {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			transcript += line + r.outputOf(strings.TrimSpace(command))
		}
	}
	transcript = strings.ReplaceAll(transcript, r.serverURL, shownRepository)
	return shownCommit.ReplaceAllString(transcript, "(1a2b3c4)")
}

func (r *guideReader) outputOf(command string) string {
	program, arguments, _ := strings.Cut(command, " ")
	switch {
	case command == importCommand:
		r.stdin = r.kubectlNodes
		imported := r.expect("nodes import -", 0)
		r.write("nodes.yaml", imported.stdout)
		return imported.stderr
	case program == "git":
		return r.runGit(arguments)
	case arguments == "fetch":
		fetched := r.expect("fetch --plain-http", 0)
		return fetched.stderr + fetched.stdout
	}
	screen, exit := r.onTerminal(arguments, nil)
	if exit == 2 {
		r.Errorf("%s could not do its job:\n%s", command, screen)
	}
	r.sawFinding = r.sawFinding || exit == 1
	return screen
}

func (r *guideReader) runGit(arguments string) string {
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.com"}
	git := exec.CommandContext(r.Context(), "git", append(identity, strings.Fields(arguments)...)...)
	git.Dir = r.dir
	output, err := git.CombinedOutput()
	if err != nil {
		r.Fatalf("git %s: %v\n%s", arguments, err, output)
	}
	return string(output)
}
