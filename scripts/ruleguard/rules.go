//go:build ruleguard

// Package gorules holds the project's own rules for golangci-lint, which keep to one step a statement.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

// A condition may declare the variable that it tests. Any other statement there is easy to overlook.
func stepInCondition(m dsl.Matcher) {
	m.Match(
		`if $step; $_ { $*_ }`,
		`if $step; $_ { $*_ } else { $*_ }`,
		`if $step; $_ { $*_ } else if $*_ { $*_ }`,
		`if $step; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $step; { $*_ }`,
		`switch $step; $_ { $*_ }`,
	).
		Where(!m["step"].Text.Matches(`^[\w\s,]+:=`)).
		At(m["step"]).
		Report(`move this step out of the condition, onto a line of its own`)
}

func severalAssignments(m dsl.Matcher) {
	m.Match(`$a, $b = $c, $d`).
		Where(m["a"].Text != m["d"].Text || m["b"].Text != m["c"].Text).
		Report(`write one assignment a statement, unless two values are swapped`)
	m.Match(`$*_ = $_, $_, $_, $*_`, `$*_ := $_, $_, $*_`).
		Report(`write one assignment a statement`)
}
