package cli

import (
	"slices"

	urfave "github.com/urfave/cli/v2"
)

// commands lists the commands as help shows them. The first is the default. A name of two words is one
// command, so that "nodes -- import" still reaches a folder of that name.
func (s *session) commands() []*urfave.Command {
	commands := []*urfave.Command{
		{
			Name: "check", ArgsUsage: "[PATH...]", Usage: "lint charts, overlays and manifests",
			Description: "Reports each pod template that could never be scheduled on the inventory's nodes. " +
				"A path is a chart, a kustomization, a file, a tree, or - for standard input. " +
				"With none, it lints the configuration's targets, else the working directory. " +
				"A folder that is named like a command is reached as ./rules.",
			Flags:  slices.Concat(clusterFlags(), renderFlags(), ruleFlags(), reportFlags(), checkFlags()),
			Action: s.check,
		},
		{
			Name: "explain", ArgsUsage: "[NAMESPACE/]KIND/NAME [PATH...]", Usage: "show one workload against every node",
			Description: "Prints the pod as admission leaves it, and a table of nodes against the scheduler's steps. " +
				"The kind is written as for kubectl, and #TEMPLATE after the name picks one of several templates. " +
				"Exits 1 if the workload cannot be scheduled.",
			Flags:  slices.Concat(clusterFlags(), renderFlags(), ruleFlags(), reportFlags()),
			Action: s.explain,
		},
		{
			Name: "impact", ArgsUsage: "[PATH...]", Usage: "report what a change to the nodes would newly strand",
			Description: "The change is --taint, --label or --drain on the nodes that --node or -l chooses; " +
				"or the difference --from an older inventory; or, with --each-node, the loss of each node in turn. " +
				"Paths, formats and exit codes are those of check.",
			Flags:  slices.Concat(changeFlags(), clusterFlags(), renderFlags(), ruleFlags(), reportFlags()),
			Action: s.impact,
		},
		{
			Name: "nodes", ArgsUsage: "[PATH...]", Usage: "show the inventory as a table",
			Description: "With paths, it also says which workloads each node can take, and which have no other.",
			Flags:       slices.Concat(clusterFlags(), renderFlags(), formatFlags()),
			Action:      s.nodes,
		},
		{
			Name: "nodes import", ArgsUsage: "FILE...", Usage: "print a short, stable inventory made from other files",
			Description: "A file is a node dump, a definition from Karpenter, eksctl, kOps, kind, Talos or Terraform, " +
				"or - for standard input. What was dropped or assumed is listed on standard error.",
			Action: s.importNodes,
		},
		{
			Name: "rules", ArgsUsage: "[RULE]", Usage: "list the rules, or explain one",
			Action: s.rules,
		},
		{
			Name: "init", Usage: "write a commented .schedlint.yaml and nodes.yaml",
			Description: "Writes them in the working directory. A file that is already there is left as it is.",
			Action:      s.init,
		},
		{
			Name: "completion", ArgsUsage: "bash|zsh|fish", Usage: "print a shell's completion script",
			Description: "For bash or zsh, put source <(schedlint completion SHELL) in the shell's start-up file. " +
				"For fish, save the script as ~/.config/fish/completions/schedlint.fish.",
			Action: s.completion,
		},
		{Name: "version", Usage: "print the version", Action: s.printVersion},
		{Name: "help", ArgsUsage: "[COMMAND]", Usage: "print the flags of a command", Action: s.help},
	}
	for _, command := range commands {
		command.HideHelp = true
		command.Flags = append(command.Flags, generalFlags()...)
	}
	return commands
}

// atMost refuses more operands than a command has use for.
func atMost(c *urfave.Context, count int) error {
	if c.NArg() > count {
		return usagef("unexpected argument %q to %s", c.Args().Get(count), c.Command.Name)
	}
	return nil
}
