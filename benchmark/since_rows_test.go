//go:build bench

package benchmark_test

import (
	"os"
	"os/exec"
)

// sinceRows compare a cold run under --since with a plain one, after one file has changed.
func sinceRows() []row {
	newRow := func(name, work string, maxRatio float64, write func(folder) int) row {
		return row{
			name: name, work: work + ", cold, under `--since`", against: "a plain run", maxRatio: maxRatio,
			setUp: func(f folder) (command, command) {
				f.untaintedInventory(fewNodes)
				templates := write(f)
				f.commitAll()
				f.write("added.yaml", f.expand("deployment", newApp(99_999)))
				return passing(templates+1, "--since", "HEAD", "."), passing(templates+1, ".")
			},
		}
	}
	return []row{
		newRow("since", "400 targets", 1.3, func(f folder) int { return f.mixedRepository(400) }),
		newRow("since-plain", "5,000 Deployments in plain files", 1.3, func(f folder) int {
			return f.deployments("apps", 5000)
		}),
	}
}

// commitAll makes the folder a git repository with packed objects, as a clone has.
func (f folder) commitAll() {
	for _, arguments := range [][]string{
		{"init", "--quiet"},
		{"add", "--all"},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--allow-empty", "--message=All"},
		{"gc", "--quiet"},
	} {
		git := exec.CommandContext(f.tb.Context(), "git", arguments...)
		git.Dir = f.dir
		git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		must(f.tb, git.Run())
	}
}
