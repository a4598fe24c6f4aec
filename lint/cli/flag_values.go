package cli

import (
	"encoding/csv"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

// options turns the flags into the pipeline's options. A flag that the command does not have counts as unset.
func (cmd *invocation) options(c *urfave.Context, paths []string) pipeline.Options {
	return pipeline.Options{
		Dir:         cmd.Dir,
		Paths:       paths,
		Stdin:       cmd.Stdin,
		Changed:     c.Bool(flagChanged),
		Since:       c.String(flagSince),
		Nodes:       c.StringSlice(flagNodes),
		Config:      c.String(flagConfig),
		Cluster:     c.String(flagCluster),
		Values:      commaSeparated(c, flagValues),
		Set:         c.StringSlice(flagSet),
		SetString:   c.StringSlice(flagSetString),
		SetJSON:     c.StringSlice(flagSetJSON),
		SetFile:     c.StringSlice(flagSetFile),
		Namespace:   c.String(flagNamespace),
		Environment: c.String(flagEnvironment),
		Release:     c.String(flagRelease),
		KubeVersion: c.String(flagKubeVersion),
		APIVersions: commaSeparated(c, flagAPIVersions),
		ChartDirs:   c.StringSlice(flagChartDir),
		CacheDir:    cmd.Getenv(cacheVariable),
		NoCache:     c.Bool(flagNoCache),
		Enable:      commaSeparated(c, flagEnable),
		Disable:     commaSeparated(c, flagDisable),
		Strict:      c.Bool(flagStrict),
		Baseline:    c.String(flagBaseline),
	}
}

// commaSeparated splits a flag's values as helm does, where a comma between double quotes does not split.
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

// checkOneOf refuses a word that is not among the choices.
func checkOneOf(what, word string, choices []string) error {
	if slices.Contains(choices, word) {
		return nil
	}
	return usagef("unknown %s %q; did you mean %q? The choices are %s",
		what, word, spelling.Nearest(word, choices), strings.Join(choices, ", "))
}

// checkExclusive refuses a command line that uses more than one of the flags.
func checkExclusive(c *urfave.Context, names ...string) error {
	if used := usedFlags(c, names...); len(used) > 1 {
		return usagef("--%s and --%s cannot be used together", used[0], used[1])
	}
	return nil
}

// usedFlags returns those of the flags that were given. A flag such as --fix=false does not count.
func usedFlags(c *urfave.Context, names ...string) []string {
	var used []string
	for _, name := range names {
		on, isToggle := c.Value(name).(bool)
		switchedOff := isToggle && !on
		if c.IsSet(name) && !switchedOff {
			used = append(used, name)
		}
	}
	return used
}
