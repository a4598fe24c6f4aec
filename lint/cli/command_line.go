package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/spelling"
)

// A commandLine is the arguments, parsed as helm and kubectl parse theirs: flags may come anywhere, short flags
// may be joined to each other and to their value, and "--" ends the flags. urfave/cli supports none of that, so
// it is given the arguments in the normal form that the method canonical returns.
type commandLine struct {
	// named is the command that the user typed, or nil if there was none.
	named *urfave.Command
	// command is the command to run: the named one, or else the default.
	command  *urfave.Command
	settings []setting
	// operands are the arguments that are neither flags nor the command's name.
	operands []string
	// beforeDashes is the number of operands that come before "--".
	beforeDashes int
}

// A setting is one use of a flag, by its long name.
type setting struct{ name, value string }

func parseCommandLine(commands []*urfave.Command, args []string) (*commandLine, error) {
	l := &commandLine{}
	known := allFlags(commands)
	for len(args) > 0 && args[0] != "--" {
		arg := args[0]
		rest := args[1:]
		var err error
		switch {
		case strings.HasPrefix(arg, "--"):
			rest, err = l.longFlag(known, arg, rest)
		case strings.HasPrefix(arg, "-") && arg != "-":
			rest, err = l.shortFlags(known, arg, rest)
		default:
			l.operands = append(l.operands, arg)
		}
		if err != nil {
			return nil, err
		}
		args = rest
	}
	l.takeCommand(commands)
	l.beforeDashes = len(l.operands)
	if len(args) > 0 {
		l.operands = append(l.operands, args[1:]...)
	}
	return l, l.check(commands)
}

// takeCommand removes the longest command name that the operands start with.
func (l *commandLine) takeCommand(commands []*urfave.Command) {
	longest := 0
	for _, command := range commands {
		name := strings.Fields(command.Name)
		matches := len(name) <= len(l.operands) && slices.Equal(name, l.operands[:len(name)])
		if matches && len(name) > longest {
			l.named = command
			longest = len(name)
		}
	}
	l.operands = l.operands[longest:]
	l.command = cmp.Or(l.named, commands[0])
}

func (l *commandLine) longFlag(known []urfave.Flag, arg string, rest []string) ([]string, error) {
	name, value, hasValue := strings.Cut(arg[2:], "=")
	flag := findFlag(known, name)
	if flag == nil || name != longName(flag) {
		return nil, unknownFlag(known, "--"+name)
	}
	return l.set(flag, value, hasValue, rest)
}

func (l *commandLine) shortFlags(known []urfave.Flag, arg string, rest []string) ([]string, error) {
	// A long flag with one dash is refused. Otherwise -nodes would be read as -n with the value "odes".
	word, _, _ := strings.Cut(arg, "=")
	if len(word) > 2 && findFlag(known, word[1:]) != nil {
		return nil, unknownFlag(known, word)
	}
	for letters := arg[1:]; letters != ""; {
		_, size := utf8.DecodeRuneInString(letters)
		flag := findFlag(known, letters[:size])
		if flag == nil {
			return nil, unknownFlag(known, word)
		}
		letters = letters[size:]
		value, hasEquals := strings.CutPrefix(letters, "=")
		if hasEquals || takesValue(flag) {
			return l.set(flag, value, letters != "", rest)
		}
		l.settings = append(l.settings, setting{longName(flag), "true"})
	}
	return rest, nil
}

// set records a flag. If it still needs a value, it takes the next argument. It returns the remaining arguments.
func (l *commandLine) set(flag urfave.Flag, value string, hasValue bool, rest []string) ([]string, error) {
	name := longName(flag)
	switch {
	case !takesValue(flag):
		on, err := strconv.ParseBool(value)
		if hasValue && err != nil {
			return nil, usagef("--%s takes true or false, not %q", name, value)
		}
		value = strconv.FormatBool(on || !hasValue)
	case !hasValue && len(rest) == 0:
		return nil, usagef("--%s needs a value: --%s %s", name, name, placeholder(flag))
	case !hasValue:
		value = rest[0]
		rest = rest[1:]
	}
	// An empty path usually comes from an unset shell variable. Using the default would hide that mistake.
	if value == "" && takesPath(flag) {
		return nil, usagef("--%s was given an empty name", name)
	}
	l.settings = append(l.settings, setting{name, value})
	return rest, nil
}

func unknownFlag(known []urfave.Flag, written string) error {
	word := strings.TrimLeft(written, "-")
	if flag := findFlag(known, word); flag != nil {
		return usagef("unknown flag %s; did you mean --%s?", written, longName(flag))
	}
	if len(word) < 2 {
		return usagef("unknown flag %s", written)
	}
	var names []string
	for _, flag := range known {
		names = append(names, longName(flag))
	}
	nearest := spelling.Nearest(word, names)
	if i := slices.IndexFunc(names, func(name string) bool { return sameLetters(word, name) }); i >= 0 {
		nearest = names[i]
	}
	return usagef("unknown flag %s; did you mean --%s?", written, nearest)
}

// check refuses an empty argument, and a flag that belongs to another command.
func (l *commandLine) check(commands []*urfave.Command) error {
	if l.has(flagHelp) || l.has(flagVersion) {
		return nil
	}
	if slices.Contains(l.operands, "") {
		return usagef("an argument is empty")
	}
	for _, s := range l.settings {
		if findFlag(l.command.Flags, s.name) != nil {
			continue
		}
		var owners []string
		for _, command := range commands {
			if findFlag(command.Flags, s.name) != nil {
				owners = append(owners, command.Name)
			}
		}
		return usagef("--%s is not a flag of %s, but of: %s", s.name, l.command.Name, strings.Join(owners, ", "))
	}
	return nil
}

// has reports whether a flag that takes no value was switched on.
func (l *commandLine) has(name string) bool {
	return slices.Contains(l.settings, setting{name, "true"})
}

// canonical returns the arguments as "schedlint COMMAND --flag=value... -- OPERAND...".
func (l *commandLine) canonical() []string {
	args := []string{"schedlint", l.command.Name}
	for _, s := range l.settings {
		args = append(args, "--"+s.name+"="+s.value)
	}
	return append(append(args, "--"), l.operands...)
}

// laterCommands did not exist in the first release, in which each of these words named a path to lint. Each
// has a flag here that a lint does not take, and with which it is therefore always the command.
var laterCommands = map[string]string{"fetch": flagUpdate, "list": flagWide}

// asFolderToLint reads the arguments as the first release did, if they start with a later command and a path of that
// name exists. It returns nil if they do not, or if they have a flag that a lint does not take.
func (cmd *invocation) asFolderToLint(commands []*urfave.Command, args []string) *commandLine {
	isLater := func(command *urfave.Command) bool { return laterCommands[command.Name] != "" }
	l, err := parseCommandLine(slices.DeleteFunc(slices.Clone(commands), isLater), args)
	if err != nil || l.named != nil || l.beforeDashes == 0 || l.has(flagHelp) {
		return nil
	}
	word := l.operands[0]
	if laterCommands[word] == "" {
		return nil
	}
	if fs, err := files.New(cmd.Dir); err != nil || !fs.Exists(word) && !l.has(flagChanged) {
		return nil
	}
	if !l.has(flagChanged) {
		cmd.note("note: %s is a path here, so it is linted; write ./%[1]s to say so. "+
			"To run the command, add a flag that only it has, such as --%s", word, laterCommands[word])
	}
	return l
}

// refuseMisspeltCommand refuses a first operand that is not an existing path and looks like a command's name.
func (cmd *invocation) refuseMisspeltCommand(commands []*urfave.Command, l *commandLine) error {
	if l.named != nil || l.beforeDashes == 0 || l.has(flagChanged) {
		return nil
	}
	word := l.operands[0]
	for _, command := range commands {
		if !spelling.Close(word, command.Name) && !sameLetters(word, command.Name) {
			continue
		}
		if fs, err := files.New(cmd.Dir); err == nil && !fs.Exists(word) {
			return usagef("%q is neither a command nor a path; did you mean %q?", word, command.Name)
		}
	}
	return nil
}

// sameLetters recognises a word with swapped letters. An edit distance counts a swap as two mistakes.
func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.SplitSeq(a, "")), slices.Sorted(strings.SplitSeq(b, "")))
}
