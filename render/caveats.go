package render

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render/internal/gitops"
)

// addCaveats marks the seeds that were only found, and that something deploys in a form not seen here.
func addCaveats(jobs []*job) {
	var covers []gitops.Cover
	for _, j := range jobs {
		covers = append(covers, j.out.covers...)
	}
	for _, j := range jobs {
		if j.origin != nil || j.named || j.configured() {
			continue
		}
		if i := slices.IndexFunc(covers, func(c gitops.Cover) bool {
			return files.Within(c.Dir, j.path) && (!c.FilesOnly || j.kind == fileJob)
		}); i >= 0 {
			j.caveats = append(j.caveats, covers[i].Doubt)
			excuse(j.out.unchecked, j.caveats)
		}
	}
}

func isHelmfile(path string) bool {
	path = strings.TrimSuffix(path, ".gotmpl")
	return isManifestName(path) && (strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) == "helmfile" || filepath.Base(filepath.Dir(path)) == "helmfile.d")
}

var helmfileChart = regexp.MustCompile(`(?m)^[ \t-]*chart:\s*["']?([^\s"'{#]+)`)

// addHelmfile lists a helmfile, whose templates can run commands and so are not evaluated.
func (b *builder) addHelmfile(path string) {
	file, err := b.files.Text(path)
	if err != nil {
		b.list(unreadable(b.files, path, err))
		return
	}
	b.list(model.Unchecked{
		Code: model.Unsupported, Pos: yamldoc.Pos{File: file},
		Reason: "the releases of a helmfile are not rendered", Help: "pipe `helmfile template` into `schedlint -`",
	})
	for _, match := range helmfileChart.FindAllStringSubmatch(file.Text, -1) {
		if dir := filepath.Join(filepath.Dir(path), match[1]); IsChart(b.files, dir) {
			b.covers = append(b.covers, gitops.Cover{Dir: dir, Doubt: file.Name + " deploys the chart with values of its own"})
		}
	}
}
