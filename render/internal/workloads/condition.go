package workloads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// anyValue in a condition stands for whatever is not empty.
const anyValue = "*"

// A condition holds when its path leads to one of its values.
type condition struct {
	path   *pattern
	values []*yamldoc.Node
}

func (c condition) holds(s scope) bool {
	return slices.ContainsFunc(s.all(c.path), func(at place) bool {
		return slices.ContainsFunc(c.values, func(want *yamldoc.Node) bool { return equals(at.value, want) })
	})
}

func equals(value, want *yamldoc.Node) bool {
	switch {
	case want.Text == anyValue:
		return !value.IsEmpty()
	case want.Is(yamldoc.Bool):
		return value.Is(yamldoc.Bool) && value.IsTrue() == want.IsTrue()
	}
	return strings.EqualFold(value.Str(), want.Text)
}

type conditions []condition

func (cs conditions) all(s scope) bool {
	return !slices.ContainsFunc(cs, func(c condition) bool { return !c.holds(s) })
}

func (cs conditions) any(s scope) bool {
	return slices.ContainsFunc(cs, func(c condition) bool { return c.holds(s) })
}

// undo says what to write so that a rule with these conditions no longer applies, or gives "".
func undo(when, unless conditions) string {
	for _, c := range when {
		if len(c.values) == 1 && c.values[0].Is(yamldoc.Bool) {
			return fmt.Sprintf("set %s: %t", c.path.source.Text, !c.values[0].IsTrue())
		}
	}
	if len(when) > 0 {
		return "remove " + when[0].path.source.Text
	}
	for _, c := range unless {
		if len(c.values) > 0 && c.values[0].Text != anyValue {
			return fmt.Sprintf("set %s: %s", c.path.source.Text, c.values[0].Text)
		}
	}
	return ""
}
