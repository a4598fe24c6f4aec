package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/model"
)

// Grouping holds what is needed to show a finding in one block with the others of its cause.
type Grouping struct {
	Cause Cause
	// Help is the finding's help without Where.
	Help string
	// Where says where this workload's tolerations can be added, such as "add at line 18". It may be empty.
	Where string
	// OwnNotes are those of the finding's notes that only name the workload or what deploys it. A block's list of
	// workloads takes their place.
	OwnNotes []string
	// PastBudget says that the run could not afford the finding's line or fix.
	PastBudget bool
}

// A Cause is equal for the findings of one rule, on the same nodes, that have one cause.
type Cause struct {
	// Headline follows the workload's name: "can never be scheduled".
	Headline string
	// Added and Repaired list the tolerations that the pod lacks, and those that it has nearly right.
	Added, Repaired string
	// Note and Help are the rule's first note and its help. They are set only if the cause is not a taint, since no
	// field then names it.
	Note, Help string
}

// A block is the findings of one cause, in the report's order. The formats for people show it as one.
type block []Finding

// blocksOf orders the blocks by their first findings.
func blocksOf(findings []Finding) []block {
	type key struct {
		Cause
		rule      string
		severity  model.Severity
		firstNode string
	}
	var blocks []block
	candidates := map[key][]int{}
	for _, f := range findings {
		if f.Grouping == nil {
			blocks = append(blocks, block{f})
			continue
		}
		k := key{Cause: f.Grouping.Cause, rule: f.Rule, severity: f.Severity}
		if len(f.Nodes) > 0 {
			k.firstNode = f.Nodes[0]
		}
		found := slices.IndexFunc(candidates[k], func(i int) bool { return slices.Equal(blocks[i][0].Nodes, f.Nodes) })
		if found < 0 {
			candidates[k] = append(candidates[k], len(blocks))
			blocks = append(blocks, block{f})
			continue
		}
		index := candidates[k][found]
		blocks[index] = append(blocks[index], f)
	}
	return blocks
}

// allSame reports whether a function gives the same for every item.
func allSame[T any, V comparable](items []T, value func(T) V) bool {
	first := value(items[0])
	return !slices.ContainsFunc(items, func(item T) bool { return value(item) != first })
}

func (b block) title() string {
	if len(b) == 1 {
		return b[0].Title
	}
	return fmt.Sprintf("each of %d workloads %s", len(b), b[0].Grouping.Cause.Headline)
}

// example returns the finding whose line the block shows: the first that has one.
func (b block) example() Finding {
	return b[max(0, slices.IndexFunc(b, Finding.hasSnippet))]
}

func (f Finding) hasSnippet() bool { return f.Snippet != nil && f.Location.Line > 0 }

func (b block) hasOneHelp() bool { return allSame(b, func(f Finding) string { return f.Help }) }

func (b block) help() string {
	if b.hasOneHelp() {
		return b[0].Help
	}
	return b[0].Grouping.Help
}

// sharedDetails returns the details that hold for every finding.
func (b block) sharedDetails() []string {
	shared := b[0].details()
	for _, f := range b[1:] {
		own := f.details()
		shared = slices.DeleteFunc(shared, func(detail string) bool { return !slices.Contains(own, detail) })
	}
	if len(b) > 1 && slices.ContainsFunc(b, func(f Finding) bool { return f.Grouping.PastBudget }) {
		shared = append(shared, "the run's budget for explanations is spent: `schedlint explain KIND/NAME` gives the rest")
	}
	return shared
}

// A member is what sets one finding apart from the others of its block. What all of them share is left empty.
type member struct {
	Finding
	place, origin, where string
	details              []string
}

func (b block) members() []member {
	if len(b) == 1 {
		return []member{{Finding: b[0]}}
	}
	shared := b.sharedDetails()
	onePlace := allSame(b, Finding.shownLocation)
	oneHelp := b.hasOneHelp()
	oneTarget := allSame(b, func(f Finding) string { return f.Target })
	oneCluster := allSame(b, func(f Finding) string { return f.Cluster })
	oneEnvironment := allSame(b, func(f Finding) string { return f.Environment })
	members := make([]member, len(b))
	for i, f := range b {
		at := f.shownLocation()
		at.Column = 0
		members[i] = member{
			Finding: f,
			place:   unless(onePlace, at.withFlag()),
			where:   unless(oneHelp, f.Grouping.Where),
			origin: joinNonEmpty(", ",
				origin(at.File, unless(oneTarget, f.Target), unless(oneCluster, f.Cluster)),
				unless(oneEnvironment || f.Environment == "", "environment "+f.Environment)),
			details: slices.DeleteFunc(f.causeDetails(), func(detail string) bool {
				return slices.Contains(shared, detail) || slices.Contains(f.Grouping.OwnNotes, detail)
			}),
		}
	}
	return members
}

func unless(condition bool, text string) string {
	if condition {
		return ""
	}
	return text
}

func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// footnotes numbers the details that only some members have, so that each is written once.
type footnotes struct {
	lines   []string
	numbers map[string]int
}

// mark returns the marks for some details, such as "[1][3]".
func (n *footnotes) mark(details []string) string {
	if n.numbers == nil {
		n.numbers = map[string]int{}
	}
	var marks strings.Builder
	for _, detail := range details {
		number := cmp.Or(n.numbers[detail], len(n.lines)+1)
		if number > len(n.lines) {
			n.numbers[detail] = number
			n.lines = append(n.lines, fmt.Sprintf("[%d] %s", number, detail))
		}
		fmt.Fprintf(&marks, "[%d]", number)
	}
	return marks.String()
}

// describe gives all that sets the member apart, except its name.
func (m member) describe(notes *footnotes) string {
	return joinNonEmpty(" ", joinNonEmpty("; ", joinNonEmpty(" ", m.place, m.origin), m.where), notes.mark(m.details))
}
