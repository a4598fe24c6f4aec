package cli

import (
	"maps"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/lint/internal/report"
)

// A completion script runs the program with completeRequest and the words typed so far. The last word is the
// one under the cursor. The program prints one candidate on each line, and then offerFiles if a path is allowed.
const (
	completeRequest = "__complete"
	offerFiles      = ":files"
)

var completionScripts = map[string]string{
	"bash": `_schedlint() {
  local word current=${COMP_WORDS[COMP_CWORD]} typed=()
  # Bash splits --flag=value into three words.
  [[ $current == = ]] && current=
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || typed+=("$word")
  done
  COMPREPLY=()
  while IFS= read -r word; do
    if [[ $word == :files ]]; then
      compopt -o filenames 2>/dev/null
      while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$current")
    else
      COMPREPLY+=("$word")
    fi
  done < <("${COMP_WORDS[0]}" __complete "${typed[@]}" "$current" 2>/dev/null)
}
complete -F _schedlint schedlint
`,
	"zsh": `#compdef schedlint
_schedlint() {
  local -a found
  found=(${(f)"$("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ ${found[-1]} == :files ]]; then
    found[-1]=()
    compadd -a found
    compset -P '--*='
    _files
  else
    compadd -a found
  fi
}
if [[ ${funcstack[1]} == _schedlint ]]; then
  _schedlint "$@"
else
  compdef _schedlint schedlint
fi
`,
	"fish": `function __schedlint_complete
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    for word in ($typed[1] __complete $typed[2..] "$current" 2>/dev/null)
        if test "$word" = :files
            __fish_complete_path "$current"
        else
            printf '%s\n' $word
        end
    end
end
complete -c schedlint -f -a '(__schedlint_complete)'
`,
}

func shells() []string { return slices.Sorted(maps.Keys(completionScripts)) }

func (cmd *invocation) completion(c *urfave.Context) error {
	if c.NArg() != 1 {
		return usagef("completion needs one shell: %s", strings.Join(shells(), ", "))
	}
	if err := checkOneOf("shell", c.Args().First(), shells()); err != nil {
		return err
	}
	return cmd.stdout.print(completionScripts[c.Args().First()])
}

func complete(commands []*urfave.Command, args []string) string {
	if len(args) == 0 {
		args = []string{""}
	}
	typed := args[:len(args)-1]
	current := args[len(args)-1]
	choices, paths := candidates(commands, typed, current)
	var answer strings.Builder
	for _, choice := range choices {
		if strings.HasPrefix(choice, current) {
			answer.WriteString(choice + "\n")
		}
	}
	if paths {
		answer.WriteString(offerFiles + "\n")
	}
	return answer.String()
}

// candidates returns the words that are allowed under the cursor, and whether a path is allowed too.
func candidates(commands []*urfave.Command, typed []string, current string) (choices []string, paths bool) {
	if slices.Contains(typed, "--") {
		return nil, true
	}
	if len(typed) > 0 {
		if flag := valueFlag(commands, typed[len(typed)-1]); flag != nil {
			return flagValuesOf(flag)
		}
	}
	if name, _, joined := strings.Cut(current, "="); joined {
		if flag := valueFlag(commands, name); flag != nil {
			choices, paths = flagValuesOf(flag)
			return prefixed(name+"=", choices), paths
		}
	}
	// The error is ignored, because an unfinished line may have a flag of a command that is not typed yet.
	l, _ := parseCommandLine(commands, typed)
	switch {
	case l == nil:
		return nil, true
	case strings.HasPrefix(current, "-"):
		for _, flag := range l.command.Flags {
			choices = append(choices, "--"+longName(flag))
		}
		return choices, false
	}
	paths = strings.Contains(l.command.ArgsUsage, "...")
	if len(l.operands) > 0 {
		return nil, paths
	}
	return firstOperands(commands, l.named), paths
}

func valueFlag(commands []*urfave.Command, word string) urfave.Flag {
	flag := findFlag(allFlags(commands), strings.TrimLeft(word, "-"))
	if flag == nil || !takesValue(flag) || !strings.HasPrefix(word, "-") {
		return nil
	}
	return flag
}

func flagValuesOf(flag urfave.Flag) (choices []string, paths bool) {
	switch longName(flag) {
	case flagFormat:
		return toStrings(report.Formats), false
	case flagFailOn:
		return failLevelNames(), false
	case flagEnable, flagDisable:
		return ruleNames(), false
	}
	return nil, strings.HasSuffix(placeholder(flag), "FILE") || takesPath(flag)
}

func firstOperands(commands []*urfave.Command, named *urfave.Command) []string {
	switch {
	case named == nil || named.Name == "help":
		return slices.DeleteFunc(commandNames(commands), func(name string) bool { return strings.Contains(name, " ") })
	case named.Name == "nodes":
		return []string{"import"}
	case named.Name == "rules":
		return ruleNames()
	case named.Name == "completion":
		return shells()
	}
	return nil
}

func prefixed(prefix string, texts []string) []string {
	joined := make([]string, len(texts))
	for i, text := range texts {
		joined[i] = prefix + text
	}
	return joined
}
