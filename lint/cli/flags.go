package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"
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
	flagEnvironment   = "environment"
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
	flagSince         = "since"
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
	flagAllowHost     = "allow-host"
	flagPlainHTTP     = "plain-http"
	flagUpdate        = "update"
	flagNoCache       = "no-cache"
	flagWide          = "wide"
	flagHelp          = "help"
	flagVersion       = "version"
)

// A group is a heading in the help. Its methods create the flags that are listed under it. In a usage text,
// the word in backquotes is the placeholder for the flag's value. urfave/cli modifies the flags that it is
// given, so the functions below create new ones for each command.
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
		g.repeated(flagNodes, "read the inventory from `PATH` (default: the configuration's, or else nodes.yaml)"),
		g.single(flagConfig, "read the configuration from `FILE` (default: the nearest .schedlint.yaml)"),
		g.single(flagCluster, "check only the cluster with this `NAME` in the configuration"),
	}
}

func renderFlags() []urfave.Flag {
	const g group = "Rendering, as in helm template"
	return []urfave.Flag{
		g.repeated(flagValues, "apply the values in `FILE` to each chart on the command line", "f"),
		g.repeated(flagSet, "set `KEY=VALUE`"),
		g.repeated(flagSetString, "set `KEY=VALUE`, as a string"),
		g.repeated(flagSetJSON, "set `KEY=JSON`"),
		g.repeated(flagSetFile, "set `KEY=FILE`, to the file's content"),
		g.single(flagNamespace, "deploy to the namespace with this `NAME` (default: default)", "n"),
		g.single(flagRelease, "give the release this `NAME` (default: release-name)"),
		g.single(flagKubeVersion, "render charts for this Kubernetes `VERSION` (default: the inventory's)"),
		g.repeated(flagAPIVersions, "add `GROUP/VERSION` to the API versions that charts see", "a"),
		g.single(flagEnvironment, "check only the helmfile environment with this `NAME`", "e"),
		g.repeated(flagChartDir, "look in `DIR` for remote charts, as folders or archives"),
		g.toggle(flagNoCache, "neither read nor write cached renders"),
	}
}

const groupRules group = "Rules and exit code"

func ruleFlags() []urfave.Flag {
	return []urfave.Flag{
		groupRules.repeated(flagEnable, "turn `RULE` on"),
		groupRules.repeated(flagDisable, "turn `RULE` off"),
		groupRules.toggle(flagStrict, "exit 2 if anything is unchecked"),
	}
}

func reportFlags() []urfave.Flag {
	return append([]urfave.Flag{
		groupRules.single(flagFailOn, "exit 1 for findings of this `LEVEL` or worse: error (default), warning or never"),
		groupRules.single(flagBaseline, "waive the findings listed in `FILE`"),
	}, formatFlags()...)
}

func formatFlags() []urfave.Flag {
	const g group = "Report"
	return []urfave.Flag{
		g.single(flagFormat, "print in this `FORMAT`: text (default), json, html, sarif, github, gitlab or junit"),
		g.repeated(flagOutput, "also write a report, as `FORMAT=FILE`"),
		g.toggle(flagQuiet, "print nothing if there is nothing to report", "q"),
	}
}

func checkFlags() []urfave.Flag {
	const g group = "Hooks, baselines and fixes"
	return []urfave.Flag{
		g.toggle(flagChanged, "take the paths as changed files, and lint the targets that read them"),
		g.single(flagSince, "report only what is new or worse since the git revision `REV`"),
		g.single(flagWriteBaseline, "write the current findings to the baseline `FILE`; they do not fail the run"),
		g.toggle(flagFix, "apply the fixes"),
		g.toggle(flagDiff, "print the fixes as a patch, and the report on standard error"),
	}
}

func changeFlags() []urfave.Flag {
	const g group = "The change"
	return []urfave.Flag{
		g.repeated(flagNode, "change the node or pool with this `NAME`"),
		g.single(flagSelector, "change the nodes and pools that this label `SELECTOR` matches", "l"),
		g.repeated(flagTaint, "add or replace a `TAINT`, as KEY=VALUE:EFFECT; KEY- or KEY:EFFECT- removes one"),
		g.repeated(flagLabel, "add or replace a `LABEL`, as KEY=VALUE; KEY- removes one"),
		g.toggle(flagDrain, "cordon the nodes and evict their pods"),
		g.repeated(flagFrom, "compare the inventory with the older one in `PATH`"),
		g.toggle(flagEachNode, "try the loss of each node in turn"),
	}
}

func fetchFlags() []urfave.Flag {
	const g group = "Downloading"
	return []urfave.Flag{
		g.toggle(flagUpdate, "resolve ranges and branches again, though they are in the cache"),
		g.repeated(flagAllowHost, "contact only this `HOST`, which may have a port or start with *. (default: any)"),
		g.single(flagSince, "also download what the targets named at the git revision `REV`"),
		g.toggle(flagPlainHTTP, "allow connections without TLS"),
	}
}

func listFlags() []urfave.Flag {
	const g group = "Table"
	return []urfave.Flag{g.toggle(flagWide, "name every node and pool, not only the first few")}
}

func generalFlags() []urfave.Flag {
	const g group = "General"
	return []urfave.Flag{g.toggle(flagHelp, "print this help", "h"), g.toggle(flagVersion, "print the version", "v")}
}

// allFlags lists the flags of every command. A flag's name must mean the same in all commands, because the
// flag may come before the command's name.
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

// flagInfo is what help and parsing need to know of a flag.
type flagInfo struct {
	name, usage, group string
	short              []string
	repeats            bool
}

// describe reads the fields directly, because urfave/cli's Names method is slow: it runs a regular expression.
func describe(flag urfave.Flag) flagInfo {
	switch f := flag.(type) {
	case *urfave.BoolFlag:
		return flagInfo{f.Name, f.Usage, f.Category, f.Aliases, false}
	case *urfave.StringFlag:
		return flagInfo{f.Name, f.Usage, f.Category, f.Aliases, false}
	case *urfave.StringSliceFlag:
		return flagInfo{f.Name, f.Usage, f.Category, f.Aliases, true}
	}
	return flagInfo{}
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

func takesPath(flag urfave.Flag) bool {
	return placeholder(flag) == "FILE" || placeholder(flag) == "DIR"
}
