package helmfile

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/render/internal/helm"
)

var (
	writtenChart = regexp.MustCompile(`(?:^[ \t-]*|[{,][ \t]*)chart:[ \t]*["']?([^\s"'{},#]+)`)
	writtenState = regexp.MustCompile(`[^\s"'{}\[\],#]+\.ya?ml(?:\.gotmpl)?`)
)

// addMentions records a state file, and the charts and state files that its text names. That includes those which
// the evaluation does not reach, because it fails or a condition is false. The paths in the file start at dir.
func (e *evaluator) addMentions(r reader, dir, path string) {
	file, err := r.files.Text(path)
	if err != nil || e.scanned[path] {
		return
	}
	e.scanned[path] = true
	e.result.States = append(e.result.States, path)
	section := ""
	for line := range strings.Lines(file.Text) {
		line, _, _ = strings.Cut(line, "#")
		if keys := topKeys(line); len(keys) > 0 {
			section = keys[0]
		}
		for _, match := range writtenChart.FindAllStringSubmatch(line, -1) {
			// A path that goes on in an action may be no more than "../", which says nothing.
			if chart := join(dir, match[1]); !files.Within(chart, dir) || helm.IsChart(r.files, chart) {
				e.result.MentionedCharts = append(e.result.MentionedCharts, chart)
			}
		}
		if section != "bases" && section != "helmfiles" {
			continue
		}
		for _, written := range writtenState.FindAllString(line, -1) {
			for _, other := range r.glob(join(dir, written)) {
				if section == "bases" {
					e.addMentions(r, dir, other)
				} else {
					e.addMentions(r, filepath.Dir(other), other)
				}
			}
		}
	}
}
