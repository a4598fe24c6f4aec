package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	urfave "github.com/urfave/cli/v2"

	"github.com/schedlint/schedlint/internal/fetch"
	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/spelling"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/plan"
	"github.com/schedlint/schedlint/lint/internal/process"
	"github.com/schedlint/schedlint/lint/internal/report"
)

// A fetched source may name further ones, without end.
const (
	maxFetchRounds = 20
	maxSources     = 5000
)

func (cmd *invocation) fetch(c *urfave.Context) error {
	options := cmd.options(c, c.Args().Slice())
	fs, err := files.New(cmd.Dir)
	if err != nil {
		return err
	}
	if options.CacheDir != "" {
		options.CacheDir = fs.Abs(options.CacheDir)
	}
	fetcher, err := fetch.New(fetch.Options{
		Store:      remote.StoreIn(options.CacheDir),
		AllowHosts: commaSeparated(c, flagAllowHost),
		PlainHTTP:  c.Bool(flagPlainHTTP),
		Update:     c.Bool(flagUpdate),
	})
	if err != nil {
		return err
	}
	defer fetcher.Close()
	run := &fetchRun{cmd: cmd, options: options, fetcher: fetcher, namedAt: map[string]yamldoc.Pos{}}
	needs, err := run.fetchAll(c.Context)
	if err != nil {
		return err
	}
	run.reportOutOfReach(needs.Unchecked)
	return cmd.stdout.print(fmt.Sprintf("%s: %d fetched, %d already in the cache, %d failed\n",
		spelling.Count(len(run.namedAt), "remote source"), run.fetched, run.cached, run.failed))
}

// A fetchRun is one run of the fetch command.
type fetchRun struct {
	cmd     *invocation
	options plan.Options
	fetcher *fetch.Fetcher
	// stdin holds what has been read of standard input, since each round needs it.
	stdin bytes.Buffer
	// namedAt has the key of each source that has been tried, and where it is named if that is known.
	namedAt                 map[string]yamldoc.Pos
	fetched, cached, failed int
}

// fetchAll renders and downloads until a round brings nothing new. It returns what the last render found.
func (r *fetchRun) fetchAll(ctx context.Context) (plan.RemoteNeeds, error) {
	for range maxFetchRounds {
		needs, err := r.render(ctx)
		if err != nil {
			return needs, err
		}
		refs := r.untried(needs)
		if len(r.namedAt) > maxSources {
			return needs, fmt.Errorf("the targets name more remote sources than the limit of %d", maxSources)
		}
		// Another run may have stored a source since the render, so a missing one counts even if it is not new.
		mayLeadFurther := false
		process.AllowPrograms(func() {
			r.fetcher.Fetch(ctx, refs, func(result fetch.Result) {
				r.report(result)
				wasMissing := !slices.Contains(needs.Cached, result.Ref)
				mayLeadFurther = mayLeadFurther || result.Changed || wasMissing && result.Err == nil
			})
		})
		if !mayLeadFurther {
			return needs, ctx.Err()
		}
	}
	return plan.RemoteNeeds{}, fmt.Errorf("the fetched sources still name new ones after %d rounds", maxFetchRounds)
}

func (r *fetchRun) render(ctx context.Context) (plan.RemoteNeeds, error) {
	options := r.options
	options.Stdin = io.MultiReader(bytes.NewReader(r.stdin.Bytes()), io.TeeReader(options.Stdin, &r.stdin))
	planned, err := plan.New(options)
	if err != nil {
		return plan.RemoteNeeds{}, err
	}
	return planned.RemoteNeeds(ctx, plan.RenderSettings{Observer: r.cmd.observer})
}

// untried returns the sources that no earlier round has met, and marks them as tried.
func (r *fetchRun) untried(needs plan.RemoteNeeds) []remote.Ref {
	var refs []remote.Ref
	add := func(ref remote.Ref, at yamldoc.Pos) {
		if _, tried := r.namedAt[ref.Key()]; !tried && ref.CanFetch() {
			r.namedAt[ref.Key()] = at
			refs = append(refs, ref)
		}
	}
	for _, entry := range needs.Unchecked {
		add(entry.Remote, entry.Pos)
	}
	for _, ref := range needs.Cached {
		add(ref, yamldoc.Pos{})
	}
	return refs
}

// report prints the line for a source that was downloaded or has failed.
func (r *fetchRun) report(result fetch.Result) {
	subject := result.Ref.String()
	switch {
	case result.Err != nil:
		r.failed++
		if at := r.namedAt[result.Ref.Key()]; at.File != nil {
			subject += " for " + shownPosition(at)
		}
		r.cmd.fail(fmt.Errorf("cannot fetch %s: %s", subject, model.Shorten(result.Err.Error())))
	case result.Changed:
		r.fetched++
		if result.Resolved != "" && result.Resolved != result.Ref.Wanted() {
			subject += " (" + result.Resolved + ")"
		}
		fmt.Fprintln(r.cmd.stdout, "fetched "+report.Printable(subject))
	default:
		r.cached++
	}
}

// reportOutOfReach tells of the entries that no download can resolve, since the lint will still list them.
func (r *fetchRun) reportOutOfReach(entries []model.Unchecked) {
	var unnamed, broken []string
	for _, entry := range entries {
		switch {
		case entry.Remote.CanFetch():
		case entry.Code == model.Unreadable && entry.Fatal:
			r.cmd.fail(fmt.Errorf("%s", entry.Reason))
		case entry.Fatal:
			broken = append(broken, shownPosition(entry.Pos))
		case entry.Code == model.RemoteChart, entry.Code == model.RemoteSource:
			unnamed = append(unnamed, shownPosition(entry.Pos))
		}
	}
	if len(unnamed) > 0 {
		r.cmd.note("note: there is nothing to download for %s, the first at %s; `schedlint` says why",
			spelling.Count(len(unnamed), "unchecked source"), unnamed[0])
	}
	if len(broken) > 0 {
		r.cmd.note("note: more sources may lie behind %s, the first at %s; `schedlint` lists them",
			spelling.Count(len(broken), "rendering failure"), broken[0])
	}
}

// shownPosition leaves out the line of a rendered text, which would mean nothing to the user.
func shownPosition(at yamldoc.Pos) string {
	if at.File.Rendered || at.Line == 0 {
		return at.File.Name
	}
	return fmt.Sprintf("%s:%d", at.File.Name, at.Line)
}
