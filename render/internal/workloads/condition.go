package workloads

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/yamldoc"
)

// anyValue in a comparison matches every value that is not empty.
const anyValue = "*"

// A comparison holds if its path leads to one of its values.
type comparison struct {
	path   *pattern
	values []*yamldoc.Node
}

func (c comparison) holds(s scope) bool {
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

// A condition is the `when` and `unless` of a template, a claim or a rule. An empty condition always holds.
type condition struct {
	when, unless []comparison
}

// holds reports whether all comparisons of when hold, and none of unless.
func (c condition) holds(s scope) bool {
	for _, wanted := range c.when {
		if !wanted.holds(s) {
			return false
		}
	}
	return !slices.ContainsFunc(c.unless, func(unwanted comparison) bool { return unwanted.holds(s) })
}

// outsideText returns the part of the condition that can be tested before a text is decoded.
func (c condition) outsideText() condition {
	isRelative := func(c comparison) bool { return c.path.relative }
	return condition{when: slices.DeleteFunc(slices.Clone(c.when), isRelative)}
}

// howToDisable says what a user can write so that the condition no longer holds. It returns "" if nothing helps.
func (c condition) howToDisable() string {
	for _, wanted := range c.when {
		if len(wanted.values) == 1 && wanted.values[0].Is(yamldoc.Bool) {
			return fmt.Sprintf("set %s: %t", wanted.path.source.Text, !wanted.values[0].IsTrue())
		}
	}
	if len(c.when) > 0 {
		return "remove " + c.when[0].path.source.Text
	}
	for _, unwanted := range c.unless {
		if len(unwanted.values) > 0 && unwanted.values[0].Text != anyValue {
			return fmt.Sprintf("set %s: %s", unwanted.path.source.Text, unwanted.values[0].Text)
		}
	}
	return ""
}
