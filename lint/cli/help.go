package cli

import (
	"fmt"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/lint/internal/views"
)

const (
	helpWidth = 80
	// The descriptions of flags and of commands start at these columns.
	flagColumn    = 32
	commandColumn = 16
)

func (cmd *invocation) help(c *urfave.Context) error {
	name := strings.Join(c.Args().Slice(), " ")
	if name != "" {
		if err := checkOneOf("command", name, commandNames(c.App.Commands)); err != nil {
			return err
		}
	}
	return cmd.stdout.print(help(c.App.Commands, c.App.Command(name)))
}

func commandNames(commands []*urfave.Command) []string {
	names := make([]string, len(commands))
	for i, command := range commands {
		names[i] = command.Name
	}
	return names
}

// help describes a command, or the whole program if command is nil.
func help(commands []*urfave.Command, command *urfave.Command) string {
	var text strings.Builder
	if command != nil {
		fmt.Fprintf(&text, "%s\n\n", strings.TrimSpace("Usage: schedlint "+command.Name+" [FLAGS] "+command.ArgsUsage))
		summary := strings.ToUpper(command.Usage[:1]) + command.Usage[1:] + ". "
		text.WriteString(views.Wrap("", summary+command.Description, helpWidth))
		writeFlags(&text, command.Flags)
		return text.String()
	}
	text.WriteString(`schedlint reports the Kubernetes pods that could never be scheduled, offline.

Usage: schedlint [COMMAND] [FLAGS] [PATH...]

  schedlint --nodes nodes.yaml ./chart -f prod.yaml
  kustomize build prod | schedlint -

Commands (the default is check, whose flags follow):
`)
	for _, command := range commands {
		writeEntry(&text, command.Name, command.Usage, commandColumn)
	}
	writeFlags(&text, commands[0].Flags)
	text.WriteString("\nExit codes: 0 for a pass, 1 for findings, 2 if the job could not be done.\n")
	return text.String()
}

func writeFlags(text *strings.Builder, flags []urfave.Flag) {
	heading := ""
	for _, flag := range flags {
		d := describe(flag)
		if d.group != heading {
			heading = d.group
			fmt.Fprintf(text, "\n%s:\n", heading)
		}
		short := "    "
		usage := strings.ReplaceAll(d.usage, "`", "")
		if len(d.short) > 0 {
			short = "-" + d.short[0] + ", "
		}
		if d.repeats {
			usage += "; repeatable"
		}
		writeEntry(text, short+"--"+d.name+" "+placeholder(flag), usage, flagColumn)
	}
}

func writeEntry(text *strings.Builder, term, meaning string, column int) {
	term = "  " + term
	if len(term)+2 > column {
		text.WriteString(term + "\n")
		term = ""
	}
	text.WriteString(views.Wrap(fmt.Sprintf("%-*s", column, term), meaning, helpWidth))
}
