package cli

import (
	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/report"
	"github.com/schedlint/schedlint/lint/internal/views"
	"github.com/schedlint/schedlint/rules"
)

func (cmd *invocation) rules(c *urfave.Context) error {
	if err := checkArgumentCount(c, 1); err != nil {
		return err
	}
	if c.NArg() == 0 {
		return cmd.stdout.print(views.Rules(rules.All(), cmd.stdout.style()))
	}
	name := c.Args().First()
	rule, found := rules.Lookup(name)
	if !found {
		return usagef("unknown rule %q; did you mean %q?", name, spelling.Nearest(name, ruleNames()))
	}
	return cmd.stdout.print(views.Rule(rule, cmd.stdout.style()))
}

func ruleNames() []string {
	var names []string
	for _, rule := range rules.All() {
		names = append(names, rule.Name)
	}
	return names
}

func ruleInfos() []report.RuleInfo {
	var infos []report.RuleInfo
	for _, rule := range rules.All() {
		infos = append(infos, report.RuleInfo{
			Name: rule.Name, Summary: rule.Summary, Text: rule.Text(), Default: rule.Default,
		})
	}
	return infos
}
