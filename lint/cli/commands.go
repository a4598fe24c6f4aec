package cli

import (
	"slices"

	urfave "github.com/urfave/cli/v2"
)

// commands lists the commands in the order that help shows them. The first is the default. "nodes import" is a
// command with a name of two words, not a subcommand, so that "nodes -- import" can still mean a folder.
func (cmd *invocation) commands() []*urfave.Command {
	commands := []*urfave.Command{
		{
			Name: "check", ArgsUsage: "[PATH...]", Usage: "lint charts, overlays and manifests",
			Description: "Reports each pod template that could never be scheduled on the inventory's nodes. " +
				"A path is a chart, a kustomization, a file, a folder, or - for standard input. " +
				"With no path, it lints the configuration's targets, or else the working directory. " +
				"To lint a folder that has the name of a command, write it as a path, such as ./rules.",
			Flags:  slices.Concat(clusterFlags(), renderFlags(), ruleFlags(), reportFlags(), checkFlags()),
			Action: cmd.check,
		},
		{
			Name: "fetch", ArgsUsage: "[PATH...]", Usage: "download the remote charts, bases and files of the targets",
			Description: "Puts them in the cache, where later lints find them. It uses your Helm, Docker and git " +
				"logins, and is the only command that opens a connection. Exits 2 if any download fails.",
			Flags:  slices.Concat(fetchFlags(), clusterFlags(), renderFlags()),
			Action: cmd.fetch,
		},
		{
			Name: "list", ArgsUsage: "[PATH...]", Usage: "list every pod template, with the nodes that it can use",
			Description: "Prints the cluster, the target and the workload, and marks those that have a single node " +
				"or pool. With --format json, it adds them to the report as \"workloads\". " +
				"Findings do not change the exit code.",
			Flags:  slices.Concat(listFlags(), clusterFlags(), renderFlags(), formatFlags()),
			Action: cmd.list,
		},
		{
			Name: "explain", ArgsUsage: "[NAMESPACE/]KIND/NAME [PATH...]", Usage: "show one workload against every node",
			Description: "Prints the pod as it is after admission, and which nodes pass each scheduling check. " +
				"Write the kind as for kubectl. If the object has several pod templates, " +
				"add #TEMPLATE to choose one. " +
				"Exits 1 if the workload cannot be scheduled.",
			Flags:  slices.Concat(clusterFlags(), renderFlags(), ruleFlags(), reportFlags()),
			Action: cmd.explain,
		},
		{
			Name: "impact", ArgsUsage: "[PATH...]", Usage: "report the pods that a change would leave with no node",
			Description: "Give --taint, --label or --drain, and choose the nodes with --node or -l. " +
				"Or give an older inventory to --from, or try the loss of each node in turn with --each-node. " +
				"Paths, formats and exit codes are those of check.",
			Flags:  slices.Concat(changeFlags(), clusterFlags(), renderFlags(), ruleFlags(), reportFlags()),
			Action: cmd.impact,
		},
		{
			Name: "nodes", ArgsUsage: "[PATH...]", Usage: "show the inventory as a table",
			Description: "With paths, it also lists the workloads that each node can take, " +
				"and those that can run nowhere else.",
			Flags:  slices.Concat(clusterFlags(), renderFlags(), formatFlags()),
			Action: cmd.nodes,
		},
		{
			Name: "nodes import", ArgsUsage: "PATH...", Usage: "print a short, stable inventory made from other files",
			Description: "A path is a node dump, a definition from Karpenter, eksctl, kOps, kind, Talos or Terraform, " +
				"a folder of Terraform source, or - for standard input. " +
				"What was dropped or assumed is listed on standard error.",
			Action: cmd.importNodes,
		},
		{
			Name: "rules", ArgsUsage: "[RULE]", Usage: "list the rules, or explain one",
			Action: cmd.rules,
		},
		{
			Name: "init", Usage: "write a .schedlint.yaml and a nodes.yaml for this repository",
			Description: "Looks at the working directory, and writes a configuration with the clusters that it finds. " +
				"Sources of nodes, and paths that cannot be rendered, are written as comments for you to confirm. " +
				"A file that is already there is left as it is.",
			Action: cmd.init,
		},
		{
			Name: "completion", ArgsUsage: "bash|zsh|fish", Usage: "print a shell's completion script",
			Description: "For bash or zsh, put source <(schedlint completion SHELL) in the shell's start-up file. " +
				"For fish, save the script as ~/.config/fish/completions/schedlint.fish.",
			Action: cmd.completion,
		},
		{Name: "version", Usage: "print the version", Action: cmd.printVersion},
		{Name: "help", ArgsUsage: "[COMMAND]", Usage: "print the flags of a command", Action: cmd.help},
	}
	for _, command := range commands {
		command.HideHelp = true
		command.Flags = append(command.Flags, generalFlags()...)
	}
	return commands
}

// checkArgumentCount refuses more arguments than the command takes.
func checkArgumentCount(c *urfave.Context, count int) error {
	if c.NArg() > count {
		return usagef("unexpected argument %q to %s", c.Args().Get(count), c.Command.Name)
	}
	return nil
}
