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

// A line is a command line taken apart as helm and kubectl would: flags stand anywhere, short ones may be
// joined to each other and to their value, and "--" ends them. urfave/cli takes none of that, so it is
// handed the line in the one form that it reads without surprises.
type line struct {
	// named is nil where the command was left out, and command is then the default.
	named, command *urfave.Command
	settings       []setting
	operands       []string
	// leading counts the operands that stand before "--".
	leading int
}

// A setting is one use of a flag, by its long name.
type setting struct{ name, value string }

func parseLine(commands []*urfave.Command, args []string) (*line, error) {
	l := &line{}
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
	l.leading = len(l.operands)
	if len(args) > 0 {
		l.operands = append(l.operands, args[1:]...)
	}
	return l, l.check(commands)
}

// takeCommand removes the longest command name that the operands start with.
func (l *line) takeCommand(commands []*urfave.Command) {
	longest := 0
	for _, command := range commands {
		name := strings.Fields(command.Name)
		if len(name) > longest && len(name) <= len(l.operands) && slices.Equal(name, l.operands[:len(name)]) {
			l.named = command
			longest = len(name)
		}
	}
	l.operands = l.operands[longest:]
	l.command = cmp.Or(l.named, commands[0])
}

func (l *line) longFlag(known []urfave.Flag, arg string, rest []string) ([]string, error) {
	name, value, hasValue := strings.Cut(arg[2:], "=")
	flag := findFlag(known, name)
	if flag == nil || name != longName(flag) {
		return nil, unknownFlag(known, "--"+name)
	}
	return l.set(flag, value, hasValue, rest)
}

func (l *line) shortFlags(known []urfave.Flag, arg string, rest []string) ([]string, error) {
	// Read letter by letter, -nodes would set the namespace to "odes".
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
		if value, explicit := strings.CutPrefix(letters, "="); explicit || takesValue(flag) {
			return l.set(flag, value, letters != "", rest)
		}
		l.settings = append(l.settings, setting{longName(flag), "true"})
	}
	return rest, nil
}

// set records a flag, takes its value from the next argument if it needs one, and returns those left.
func (l *line) set(flag urfave.Flag, value string, hasValue bool, rest []string) ([]string, error) {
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
	// This is most often an unset shell variable, and falling back on a default would hide that.
	if value == "" && namesPath(flag) {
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

func (l *line) check(commands []*urfave.Command) error {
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

func (l *line) has(name string) bool { return slices.Contains(l.settings, setting{name, "true"}) }

func (l *line) canonical() []string {
	args := []string{"schedlint", l.command.Name}
	for _, s := range l.settings {
		args = append(args, "--"+s.name+"="+s.value)
	}
	return append(append(args, "--"), l.operands...)
}

// refuseMisspeltCommand catches a first word that is no path but is nearly a command.
func (s *session) refuseMisspeltCommand(commands []*urfave.Command, l *line) error {
	if l.named != nil || l.leading == 0 || l.has(flagChanged) {
		return nil
	}
	word := l.operands[0]
	for _, command := range commands {
		if !spelling.Close(word, command.Name) && !sameLetters(word, command.Name) {
			continue
		}
		if fs, err := files.New(s.Dir); err == nil && !fs.Exists(word) {
			return usagef("%q is neither a command nor a path; did you mean %q?", word, command.Name)
		}
	}
	return nil
}

// sameLetters recognises two letters that were swapped, which an edit distance counts as two slips.
func sameLetters(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.SplitSeq(a, "")), slices.Sorted(strings.SplitSeq(b, "")))
}
