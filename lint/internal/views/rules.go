package views

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/rules"
)

// Rules lists the rules with their default severities.
func Rules(all []rules.Rule, style Style) string {
	p := &page{Style: style}
	width := 0
	for _, rule := range all {
		width = max(width, len(rule.Name))
	}
	for _, rule := range all {
		p.line(fmt.Sprintf("%-*s  %-7s  ", width, rule.Name, rule.Default), rule.Summary)
	}
	return p.String()
}

// Rule gives a rule's page, with its paragraphs wrapped to the width. Code and tables stay as they are.
func Rule(rule rules.Rule, style Style) string {
	if style.Width == 0 {
		return rule.Text()
	}
	p := &page{Style: style}
	inCode := false
	for block := range strings.SplitSeq(strings.TrimSpace(rule.Text()), "\n\n") {
		p.gap()
		fences := strings.Count(block, "```")
		isCode := inCode || fences > 0 || strings.HasPrefix(block, "    ")
		isTable := strings.HasPrefix(block, "|")
		switch {
		case isCode || isTable:
			p.WriteString(block + "\n")
		case strings.HasPrefix(block, "#"):
			p.heading(strings.TrimLeft(block, "# "))
		case strings.HasPrefix(block, "- "):
			for item := range strings.SplitSeq(block[2:], "\n- ") {
				p.line("- ", strings.ReplaceAll(item, "\n", " "))
			}
		default:
			p.line("", strings.ReplaceAll(block, "\n", " "))
		}
		if fences%2 == 1 {
			inCode = !inCode
		}
	}
	return p.String()
}
