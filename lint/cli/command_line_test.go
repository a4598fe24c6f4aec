package cli

import (
	"os"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

func TestLinesAreReadAsHelmReadsThem(t *testing.T) {
	type options = pipeline.Options
	list := says
	for _, test := range []struct {
		name    string
		args    []string
		command string
		want    options
	}{
		{"flags follow paths", list("a", "--strict", "b", "--nodes", "n"), "check",
			options{Paths: list("a", "b"), Nodes: list("n"), Strict: true}},
		{"flags precede the command", list("--nodes", "n", "impact", "a"), "impact",
			options{Paths: list("a"), Nodes: list("n")}},
		{"a flag's value is no command", list("--nodes", "rules", "-n", "init"), "check",
			options{Nodes: list("rules"), Namespace: "init"}},
		{"all spellings mix, in order", list("-f", "a", "--values", "b", "-fc", "--values=d", "-f=e"), "check",
			options{Values: list("a", "b", "c", "d", "e")}},
		{"short flags join", list("-qf", "a", "-qnweb"), "check", options{Values: list("a"), Namespace: "web"}},
		{"values files split at commas", list("-f", `a,"b,c"`, "-a", "x/v1,y/v1"), "check",
			options{Values: list("a", "b,c"), APIVersions: list("x/v1", "y/v1")}},
		{"nothing else is split or trimmed", list("--set", " a={1, 2},b= ", "--nodes", "n,m"), "check",
			options{Set: list(" a={1, 2},b= "), Nodes: list("n,m")}},
		{"a value may look like a flag", list("--set", "--fix", "--set-json=a=1"), "check",
			options{Set: list("--fix"), SetJSON: list("a=1")}},
		{"the last of a single flag wins", list("-n", "a", "--namespace", "b", "--strict", "--strict=false"), "check",
			options{Namespace: "b"}},
		{"two dashes end flags and commands", list("--", "rules", "--fix", "-", "--"), "check",
			options{Paths: list("rules", "--fix", "-", "--")}},
		{"a command may have two words", list("nodes", "import", "-"), "nodes import", options{Paths: list("-")}},
		{"two dashes end a command's name", list("nodes", "--", "import"), "nodes", options{Paths: list("import")}},
		{"only the first word is a command", list("check", "help", "rules"), "check",
			options{Paths: list("help", "rules")}},
	} {
		t.Run(test.name, func(t *testing.T) {
			cmd := &invocation{Env: Env{Getenv: func(string) string { return "" }}}
			commands := cmd.commands()
			var command string
			var got options
			for _, c := range commands {
				c.Action = func(c *urfave.Context) error {
					command = c.Command.Name
					got = cmd.options(c, nil)
					if c.NArg() > 0 {
						got.Paths = c.Args().Slice()
					}
					return nil
				}
			}
			if err := cmd.dispatch(t.Context(), commands, test.args); err != nil {
				t.Fatal(err)
			}
			if command != test.command || !reflect.DeepEqual(got, test.want) {
				t.Errorf("got %s with %+v", command, got)
			}
		})
	}
}

func TestBadUsageExitsWithTwoAndSaysWhatToDo(t *testing.T) {
	runExamples(t, repository, []example{
		{"a misspelt flag", "--nodse nodes.yaml", 2, says("unknown flag --nodse; did you mean --nodes?")},
		{"a long flag with one dash", "-nodes nodes.yaml", 2, says("unknown flag -nodes; did you mean --nodes?")},
		{"a short flag with two", "--f a", 2, says("did you mean --values?")},
		{"an unknown letter", "-x", 2, says("unknown flag -x\n")},
		{"a missing value", "app.yaml --nodes", 2, says("--nodes needs a value")},
		{"an empty file name", "--baseline= app.yaml", 2, says("--baseline was given an empty name")},
		{"a toggle with a value", "--fix=maybe", 2, says(`--fix takes true or false, not "maybe"`)},
		{"another command's flag", "--drain app.yaml", 2, says("--drain is not a flag of check, but of: impact")},
		{"a misspelt command", "chekc app.yaml", 2, says(`did you mean "check"?`)},
		{"a misspelt format", "--format sairf", 2, says(`did you mean "sarif"?`)},
		{"a misspelt level", "--fail-on warn", 2, says(`did you mean "warning"?`)},
		{"a misspelt rule", "rules mixed-oss", 2, says(`did you mean "mixed-os"?`)},
		{"an output without a file", "--output json", 2, says("--output takes FORMAT=FILE")},
		{"two reports in one file", "--output json=r --output sarif=./r", 2, says("for two formats")},
		{"writing and previewing at once", "--fix --diff", 2, says("--fix and --diff cannot be used together")},
		{"a baseline of changed files", "--changed --write-baseline b app.yaml", 2, says("cannot be used together")},
		{"values without a chart", "app.yaml -f pin.yaml", 2, says("apply to a chart")},
		{"an argument too many", "init here", 2, says(`unexpected argument "here" to init`)},
		{"an unknown shell", "completion ksh", 2, says("The choices are bash, fish, zsh")},
	})
}

func TestInputCannotForgeALineInAnError(t *testing.T) {
	got := newWorkspace(t, repository).run("--nodes", "a\n::error::\x1b[2J")
	if got.exit != 2 || strings.Contains(got.stderr, "\n::") || strings.Contains(got.stderr, "\x1b") {
		t.Errorf("exit %d: %q", got.exit, got.stderr)
	}
}

func TestHelp(t *testing.T) {
	runExamples(t, "", []example{
		{"lists the commands and the default's flags", "--help", 0,
			says("nodes import", "-f, --values FILE", "!--drain")},
		{"describes a command, wherever the flag stands", "-h impact", 0,
			says("Usage: schedlint impact", "--drain", "!--fix")},
		{"is a command too", "help nodes import", 0, says("Usage: schedlint nodes import")},
		{"the version needs no inventory", "app.yaml --version", 0, says("schedlint ")},
	})
}

func TestEveryFlagIsInHelpAndTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	commands := new(invocation).commands()
	for _, command := range append(commands, nil) {
		for line := range strings.Lines(help(commands, command)) {
			if len(line) > helpWidth+1 {
				t.Errorf("a line of help is too long: %s", line)
			}
		}
	}
	for _, flag := range allFlags(commands) {
		if _, isToggle := flag.(*urfave.BoolFlag); isToggle == takesValue(flag) {
			t.Errorf("the usage of --%s must name a value in backquotes if and only if it takes one", longName(flag))
		}
		if !strings.Contains(string(manual), "`--"+longName(flag)) {
			t.Errorf("the manual lacks --%s", longName(flag))
		}
	}
}

func TestCompletion(t *testing.T) {
	for _, test := range []struct{ name, typed, current, want string }{
		{"a first word is a command or a path", "", "i", "impact init :files"},
		{"a flag is the command's own", "impact", "--d", "--drain --disable"},
		{"even after a flag of its own", "--drain impact", "--e", "--each-node --environment --enable"},
		{"a format is listed", "--format", "j", "json junit"},
		{"also after an equals sign", "", "--fail-on=n", "--fail-on=never"},
		{"a rule is listed", "rules", "mix", "mixed-os"},
		{"a file is left to the shell", "chart -f", "", ":files"},
		{"a name is not a file", "--release", "", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := newWorkspace(t, "").run(completeRequest+" "+test.typed, test.current)
			if words := strings.Join(strings.Fields(got.stdout), " "); words != test.want {
				t.Errorf("got %q, want %q", words, test.want)
			}
		})
	}
}

func TestTheVersionIsThisModules(t *testing.T) {
	module := debug.Module{Path: modulePath, Version: "v1.2.3"}
	other := debug.Module{Path: "example.com/x", Version: "v9.0.0"}
	for name, test := range map[string]struct {
		info *debug.BuildInfo
		want string
	}{
		"when it is the program":         {&debug.BuildInfo{Main: module}, "v1.2.3"},
		"when another program embeds it": {&debug.BuildInfo{Main: other, Deps: []*debug.Module{&module}}, "v1.2.3"},
		"and none is made up":            {nil, "(devel)"},
	} {
		if got := builtVersion(test.info); got != test.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
