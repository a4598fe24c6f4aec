package pipeline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
)

// withoutFlagValues hides the values of --set and its like in the reason for a failure. Helm and a chart's own
// messages may quote them, and CI jobs pass passwords in that way.
func withoutFlagValues(entry model.Unchecked, flags []model.Flag) model.Unchecked {
	if entry.Code != model.RenderFailure && entry.Code != model.ParseFailure {
		return entry
	}
	var position string
	if entry.Pos.File != nil && strings.HasPrefix(entry.Reason, entry.Pos.String()) {
		position = entry.Pos.String()
	}
	reason := strings.TrimPrefix(entry.Reason, position)
	for _, value := range valuesIn(flags) {
		pattern := regexp.QuoteMeta(strings.ToValidUTF8(value, ""))
		// A short value may be a part of an ordinary word.
		const shortestAnywhere = 8
		if len(value) < shortestAnywhere {
			reason = regexp.MustCompile(`(^|\W)`+pattern+`(\W|$)`).ReplaceAllString(reason, "$1***$2")
		} else {
			reason = strings.ReplaceAll(reason, value, "***")
		}
	}
	entry.Reason = position + reason
	return entry
}

// valuesIn lists the values in the flags' arguments, and their parts, the longest first. It does not rely on Helm's
// parser, because an argument that does not parse is the likeliest to be quoted.
func valuesIn(flags []model.Flag) []string {
	isPunctuation := func(r rune) bool { return strings.ContainsRune(`{}[]":=\ `, r) }
	var values []string
	for _, flag := range flags {
		if flag.Name == "--set-file" {
			continue // Its values are paths.
		}
		for assignment := range strings.SplitSeq(flag.Text, ",") {
			// With no equals sign, it is the rest of a value that holds a comma.
			value := assignment[strings.IndexByte(assignment, '=')+1:]
			values = append(values, value)
			values = append(values, strings.FieldsFunc(value, isPunctuation)...)
		}
	}
	const shortest = 3
	values = slices.DeleteFunc(values, func(value string) bool {
		return len(value) < shortest || value == "true" || value == "false" || value == "null"
	})
	slices.SortStableFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return values
}
