package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestABaselineHoldsFromAnyFolderAndThroughALink(t *testing.T) {
	runs := []struct{ dir, repo, target string }{
		{"repo", ".", "a"}, {".", "repo", "repo/a"}, {"repo", ".", "alias"}, {"repo/a", "..", "."}, {".", "via", "via/a"},
	}
	for _, marker := range []string{"repo/.git/HEAD", "repo/README"} {
		w := newWorkspace(t, repository)
		w.write(marker, "")
		w.write("repo/nodes.yaml", w.read("nodes.yaml"))
		w.write("repo/a/app.yaml", w.read("app.yaml"))
		w.link("repo/alias", "a")
		w.link("via", "repo")
		top := w.dir
		for _, write := range runs {
			w.dir = filepath.Join(top, write.dir)
			w.expect("--nodes "+write.repo+"/nodes.yaml --write-baseline "+write.repo+"/b.json "+write.target, exitClean)
			for _, read := range runs {
				w.dir = filepath.Join(top, read.dir)
				line := "--nodes " + read.repo + "/nodes.yaml --baseline " + read.repo + "/b.json " + read.target
				w.expect(line, exitClean, "1 waived")
			}
		}
	}
}

func TestABaselineHoldsForARandomNameAndForNoOther(t *testing.T) {
	for _, test := range []struct {
		name, recorded string
		exit           int
	}{
		{`migrate-{{ randAlphaNum 5 | lower }}`, "migrate-x7k2q", exitClean},
		{`{{ printf "migrate-%s" (lower (randAlpha 5)) }}`, "migrate-xakbq", exitClean},
		{`migrate-{{ now | date "20060102150405" }}`, "migrate-20240101120000", exitClean},
		{`migrate-{{ uuidv4 }}`, "migrate-1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed", exitClean},
		{`migrate{{ randNumeric 4 }}`, "migrate1234", exitClean},
		{`migrate{{ randNumeric 4 }}`, "restore1234", exitFindings},
		{`migrate-{{ randAlphaNum 5 | lower }}`, "restore-x7k2q", exitFindings},
		{`migrate-{{ randAlphaNum 5 | lower }}`, "migrate-db-x7k2q", exitFindings},
		{`migrate-users{{ $_ := randAlphaNum 5 }}`, "migrate-items", exitFindings},
	} {
		t.Run(test.name+" and "+test.recorded, func(t *testing.T) {
			const job = "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: NAME\nspec:\n  template:\n    spec:\n" +
				"      nodeSelector: {pool: db}\n      containers: [{name: app, image: app}]\n"
			w := newWorkspace(t, repository)
			w.write("rules/templates/job.yaml", strings.Replace(job, "NAME", test.recorded, 1))
			w.expect("check rules --write-baseline b.json", exitClean)
			w.write("rules/templates/job.yaml", strings.Replace(job, "NAME", test.name, 1))
			w.expect("check rules --baseline b.json", test.exit)
		})
	}
}
