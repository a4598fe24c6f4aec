package cli

import (
	"encoding/csv"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

// The long names of the flags.
const (
	flagNodes         = "nodes"
	flagConfig        = "config"
	flagCluster       = "cluster"
	flagValues        = "values"
	flagSet           = "set"
	flagSetString     = "set-string"
	flagSetJSON       = "set-json"
	flagSetFile       = "set-file"
	flagNamespace     = "namespace"
	flagRelease       = "release"
	flagKubeVersion   = "kube-version"
	flagAPIVersions   = "api-versions"
	flagChartDir      = "chart-dir"
	flagStrict        = "strict"
	flagEnable        = "enable"
	flagDisable       = "disable"
	flagFormat        = "format"
	flagOutput        = "output"
	flagFailOn        = "fail-on"
	flagQuiet         = "quiet"
	flagChanged       = "changed"
	flagBaseline      = "baseline"
	flagWriteBaseline = "write-baseline"
	flagFix           = "fix"
	flagDiff          = "diff"
	flagNode          = "node"
	flagSelector      = "selector"
	flagTaint         = "taint"
	flagLabel         = "label"
	flagDrain         = "drain"
	flagFrom          = "from"
	flagEachNode      = "each-node"
	flagHelp          = "help"
	flagVersion       = "version"
)

// A group makes the flags that help lists under one heading. In a usage text, the word in backquotes
// stands for the flag's value. The library writes to its flags, so each command gets its own.
type group string

func (g group) toggle(name, usage string, short ...string) urfave.Flag {
	return &urfave.BoolFlag{Name: name, Aliases: short, Usage: usage, Category: string(g)}
}

func (g group) single(name, usage string, short ...string) urfave.Flag {
	return &urfave.StringFlag{Name: name, Aliases: short, Usage: usage, Category: string(g)}
}

func (g group) repeated(name, usage string, short ...string) urfave.Flag {
	return &urfave.StringSliceFlag{Name: name, Aliases: short, Usage: usage, Category: string(g), KeepSpace: true}
}

func clusterFlags() []urfave.Flag {
	const g group = "Cluster"
	return []urfave.Flag{
		g.repeated(flagNodes, "read the inventory from `FILE` (default: the configuration's, else nodes.yaml)"),
		g.single(flagConfig, "read the configuration from `FILE` (default: the nearest .schedlint.yaml)"),
		g.single(flagCluster, "keep to the configuration's cluster of this `NAME`"),
	}
}

func renderFlags() []urfave.Flag {
	const g group = "Rendering, as in helm template"
	return []urfave.Flag{
		g.repeated(flagValues, "give each named chart the values in `FILE`", "f"),
		g.repeated(flagSet, "set `KEY=VALUE`"),
		g.repeated(flagSetString, "set `KEY=VALUE`, as a string"),
		g.repeated(flagSetJSON, "set `KEY=JSON`"),
		g.repeated(flagSetFile, "set `KEY=FILE`, to the file's content"),
		g.single(flagNamespace, "deploy to the namespace of this `NAME` (default: default)", "n"),
		g.single(flagRelease, "give the release this `NAME` (default: release-name)"),
		g.single(flagKubeVersion, "show charts this Kubernetes `VERSION` (default: the inventory's)"),
		g.repeated(flagAPIVersions, "show charts this `GROUP/VERSION` as well", "a"),
		g.repeated(flagChartDir, "look in `DIR` for remote charts, as folders or archives"),
	}
}

const groupVerdict group = "Verdict"

func ruleFlags() []urfave.Flag {
	return []urfave.Flag{
		groupVerdict.repeated(flagEnable, "turn `RULE` on"),
		groupVerdict.repeated(flagDisable, "turn `RULE` off"),
		groupVerdict.toggle(flagStrict, "exit 2 if anything is unchecked"),
	}
}

func reportFlags() []urfave.Flag {
	return append([]urfave.Flag{
		groupVerdict.single(flagFailOn, "exit 1 from this `LEVEL` up: error (the default), warning or never"),
		groupVerdict.single(flagBaseline, "waive the findings listed in `FILE`"),
	}, formatFlags()...)
}

func formatFlags() []urfave.Flag {
	const g group = "Report"
	return []urfave.Flag{
		g.single(flagFormat, "print in this `FORMAT`: text (the default), json, sarif, github, gitlab or junit"),
		g.repeated(flagOutput, "also write a report, as `FORMAT=FILE`"),
		g.toggle(flagQuiet, "print nothing if there is nothing to report", "q"),
	}
}

func checkFlags() []urfave.Flag {
	const g group = "Hooks, baselines and fixes"
	return []urfave.Flag{
		g.toggle(flagChanged, "take the paths as changed files, and lint the targets that read them"),
		g.single(flagWriteBaseline, "list the present findings in `FILE`, and pass"),
		g.toggle(flagFix, "apply the fixes"),
		g.toggle(flagDiff, "print the fixes as a patch, and the report on standard error"),
	}
}

func changeFlags() []urfave.Flag {
	const g group = "The change"
	return []urfave.Flag{
		g.repeated(flagNode, "change the node or pool of this `NAME`"),
		g.single(flagSelector, "change the nodes and pools that this label `SELECTOR` matches", "l"),
		g.repeated(flagTaint, "add or replace a `TAINT`, as KEY=VALUE:EFFECT; KEY- or KEY:EFFECT- removes one"),
		g.repeated(flagLabel, "add or replace a `LABEL`, as KEY=VALUE; KEY- removes one"),
		g.toggle(flagDrain, "cordon the nodes and evict their pods"),
		g.repeated(flagFrom, "compare the inventory with the older one in `FILE`"),
		g.toggle(flagEachNode, "try the loss of each node in turn"),
	}
}

func generalFlags() []urfave.Flag {
	const g group = "General"
	return []urfave.Flag{g.toggle(flagHelp, "print this help", "h"), g.toggle(flagVersion, "print the version", "v")}
}

// allFlags lists the flags of every command. A name means the same in all of them, which is what lets a
// flag stand before the command's name.
func allFlags(commands []*urfave.Command) []urfave.Flag {
	all := generalFlags()
	for _, command := range commands {
		all = append(all, command.Flags...)
	}
	return all
}

func findFlag(flags []urfave.Flag, name string) urfave.Flag {
	for _, flag := range flags {
		if slices.Contains(namesOf(flag), name) {
			return flag
		}
	}
	return nil
}

// description is what help and parsing need to know of a flag.
type description struct {
	name, usage, group string
	short              []string
	repeats            bool
}

// describe reads the fields directly, since the library's Names method runs a regular expression.
func describe(flag urfave.Flag) description {
	switch f := flag.(type) {
	case *urfave.BoolFlag:
		return description{f.Name, f.Usage, f.Category, f.Aliases, false}
	case *urfave.StringFlag:
		return description{f.Name, f.Usage, f.Category, f.Aliases, false}
	case *urfave.StringSliceFlag:
		return description{f.Name, f.Usage, f.Category, f.Aliases, true}
	}
	return description{}
}

func namesOf(flag urfave.Flag) []string {
	return append([]string{longName(flag)}, describe(flag).short...)
}

func longName(flag urfave.Flag) string { return describe(flag).name }

// placeholder is the word that stands for a flag's value, and "" if it takes none.
func placeholder(flag urfave.Flag) string {
	_, rest, _ := strings.Cut(describe(flag).usage, "`")
	word, _, _ := strings.Cut(rest, "`")
	return word
}

func takesValue(flag urfave.Flag) bool { return placeholder(flag) != "" }

func namesPath(flag urfave.Flag) bool {
	return placeholder(flag) == "FILE" || placeholder(flag) == "DIR"
}

// options gathers what the pipeline needs. A flag that the command lacks reads as unset.
func (s *session) options(c *urfave.Context, paths []string) pipeline.Options {
	return pipeline.Options{
		Dir: s.Dir, Paths: paths, Stdin: s.Stdin, Changed: c.Bool(flagChanged),
		Nodes: c.StringSlice(flagNodes), Config: c.String(flagConfig), Cluster: c.String(flagCluster),
		Values: commaSeparated(c, flagValues), Set: c.StringSlice(flagSet), SetString: c.StringSlice(flagSetString),
		SetJSON: c.StringSlice(flagSetJSON), SetFile: c.StringSlice(flagSetFile),
		Namespace: c.String(flagNamespace), Release: c.String(flagRelease),
		KubeVersion: c.String(flagKubeVersion), APIVersions: commaSeparated(c, flagAPIVersions),
		ChartDirs: c.StringSlice(flagChartDir),
		Enable:    commaSeparated(c, flagEnable), Disable: commaSeparated(c, flagDisable),
		Strict: c.Bool(flagStrict), Baseline: c.String(flagBaseline),
	}
}

// commaSeparated splits a flag's values as helm does, so that double quotes protect a comma.
func commaSeparated(c *urfave.Context, name string) []string {
	var values []string
	for _, value := range c.StringSlice(name) {
		fields, err := csv.NewReader(strings.NewReader(value)).Read()
		if err != nil {
			fields = []string{value}
		}
		values = append(values, slices.DeleteFunc(fields, func(field string) bool { return field == "" })...)
	}
	return values
}

// oneOf refuses a word that is not among the choices.
func oneOf(what, word string, choices []string) error {
	if slices.Contains(choices, word) {
		return nil
	}
	return usagef("unknown %s %q; did you mean %q? The choices are %s",
		what, word, spelling.Nearest(word, choices), strings.Join(choices, ", "))
}
