package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/model"
)

func TestCaretsStandUnderTheValue(t *testing.T) {
	long := strings.Repeat("x", 50)
	for _, test := range []struct {
		name    string
		snippet Snippet
		want    []string
	}{
		{"Hangul takes two cells", Snippet{Before: "구역: ", Value: "서울"}, []string{"구역: 서울", "      ^^^^"}},
		{"so does decomposed Hangul", Snippet{Value: "\u1112\u1161\u11ab"}, []string{"\u1112\u1161\u11ab", "^^"}},
		{"an accent takes none", Snippet{Before: "e\u0301: ", Value: "a"}, []string{"e\u0301: a", "   ^"}},
		{"a tab becomes spaces", Snippet{Before: "\ta: ", Value: "b"}, []string{"    a: b", "       ^"}},
		{"an escape counts as it is shown", Snippet{Before: "\x1b ", Value: "b"}, []string{`\x1b b`, "     ^"}},
		{"an empty value gets one caret", Snippet{Before: "a:", After: "\r"}, []string{"a:", "  ^"}},
		{
			"a long line is cut around the value", Snippet{Before: long, Value: "value", After: long},
			[]string{"..." + long[:24] + "value...", strings.Repeat(" ", 27) + "^^^^^"},
		},
		{
			"a long value is cut last", Snippet{Before: "a: ", Value: long},
			[]string{"a: " + long[:29] + "...", "   " + strings.Repeat("^", 32)},
		},
		{
			"a label that does not fit goes below", Snippet{Before: long[:20], Value: "v", Label: "selects 1 of 5 nodes"},
			[]string{long[:20] + "v", strings.Repeat(" ", 20) + "^", strings.Repeat(" ", 15) + "selects 1 of 5 nodes"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := clean()
			r.Findings = []Finding{coldTier()}
			r.Findings[0].Snippet = &test.snippet
			var got []string
			for line := range strings.SplitSeq(written(t, Text, r, Settings{Width: 40}), "\n") {
				if _, shown, ok := strings.Cut(line, " | "); ok {
					got = append(got, shown)
				}
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got  %q\nwant %q", got, test.want)
			}
		})
	}
}

func TestWrap(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"what fits is untouched", "a  b", "a  b"},
		{"lines break at spaces", "one two three four five", "one two\nthree four\nfive"},
		{"a taint is never broken", "has dedicated=db:NoSchedule now", "has\ndedicated=db:NoSchedule\nnow"},
		{"nor is flow YAML", "add {key: a, value: b}, then", "add\n{key: a, value: b},\nthen"},
		{"nor a command", "run `helm dependency build` now", "run\n`helm dependency build`\nnow"},
		{"nor a path with a space", "add at my chart/a.yaml:3", "add at\nmy chart/a.yaml:3"},
		{"an unclosed quote holds nothing together", `one "two three four`, "one \"two\nthree four"},
		{"wide characters count double", "가나다 라마바", "가나다\n라마바"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := strings.Join(wrap(test.text, 10, 10, []string{"my chart/a.yaml", ""}), "\n"); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestTextFitsATerminal(t *testing.T) {
	for line := range strings.SplitSeq(written(t, Text, sample(), Settings{Width: 80}), "\n") {
		if DisplayWidth(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestALongListOfOneCauseDoesNotHideAnother(t *testing.T) {
	r := withRemoteCharts(20)
	r.Unchecked[15].Fatal = true
	r.Unchecked[18].Code = model.MissingValues
	got := written(t, Text, r, Settings{})
	for _, want := range []string{
		"15 more", "fatal[remote-chart]: the chart app-15", "unchecked[missing-values]: the chart app-18",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("it lacks %q:\n%s", want, got)
		}
	}
}

func TestARelatedPlaceIsGivenOnce(t *testing.T) {
	for note, want := range map[string]int{"see nodes.yaml:6": 1, "see nodes.yaml:61": 2, "see elsewhere": 2} {
		f := Finding{Notes: []string{note}, Related: coldTier().Related}
		if got := f.details(); len(got) != want {
			t.Errorf("got %q", got)
		}
	}
}

func TestALocationThatStartsTheReasonIsNotRepeated(t *testing.T) {
	r := withRemoteCharts(1)
	r.Unchecked[0].Reason = "apps/app-0.yaml:9: no such chart"
	if got := written(t, Text, r, Settings{}); strings.Count(got, "apps/app-0.yaml:9") != 1 {
		t.Error(got)
	}
}

func TestATargetThatANoteNamesIsNotRepeated(t *testing.T) {
	f := Finding{
		Target: "apps/web.yaml", Cluster: "prod", Location: Location{File: "values/web.yaml"},
		Notes: []string{"deployed at apps/web.yaml:1"},
	}
	want := []string{f.Notes[0], "in cluster prod"}
	if got := f.details(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
