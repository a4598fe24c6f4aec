package trial

import (
	"slices"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
)

// Work measures a render by the bytes that it reads and writes.
type Work int

// itemWork is what a file or an object costs beside its bytes.
const itemWork Work = 1 << 10

// WorkOf returns the work of one trial of a target, whether or not the cache holds that trial.
func WorkOf(fs *files.FS, target *model.Target) Work {
	work := workOfObjects(target)
	for _, path := range OwnInputs(target) {
		work += workOfFile(fs, path)
	}
	return work
}

// OwnInputs lists the files that can change a target.
func OwnInputs(target *model.Target) []string { return target.Inputs() }

// workOfAll returns the work of rendering the runners' targets together. A file that they share is read once,
// but a chart is rendered for each release.
func workOfAll(runners []*Runner) Work {
	var work Work
	counted := map[string]bool{}
	for _, runner := range runners {
		target := runner.Target
		work += workOfObjects(target)
		for _, path := range OwnInputs(target) {
			holdsPath := func(chart *model.Chart) bool { return chart.Path != "" && files.Within(chart.Path, path) }
			if !counted[path] || slices.ContainsFunc(target.Charts, holdsPath) {
				work += workOfFile(runner.Files, path)
			}
			counted[path] = true
		}
	}
	return work
}

func workOfObjects(target *model.Target) Work {
	work := itemWork * Work(target.ObjectCount)
	for i, object := range target.Objects {
		// The items of a List share one document.
		if i == 0 || len(object.Within) == 0 || object.Document != target.Objects[i-1].Document {
			work += Work(len(object.Document.Text))
		}
	}
	return work
}

func workOfFile(fs *files.FS, path string) Work {
	info, err := fs.Stat(path)
	if err != nil {
		return 0
	}
	return itemWork + Work(info.Size())
}
