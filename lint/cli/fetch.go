package cli

import (
	"bytes"
	"context"
	"errors"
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
	run := &fetchRun{cmd: cmd, options: options, fetcher: fetcher, results: map[string]fetch.Result{}}
	needs, err := run.fetchAll(c.Context)
	if err != nil {
		return err
	}
	return run.summarize(needs)
}

// A fetchRun is one run of the fetch command.
type fetchRun struct {
	cmd     *invocation
	options plan.Options
	fetcher *fetch.Fetcher
	// stdin holds what has been read of standard input, since each round needs it.
	stdin bytes.Buffer
	// results holds what became of each source that has been tried, by its key.
	results map[string]fetch.Result
}

// fetchAll renders and downloads until a round brings nothing new. It returns what the last render found.
func (r *fetchRun) fetchAll(ctx context.Context) (plan.RemoteNeeds, error) {
	for range maxFetchRounds {
		needs, err := r.render(ctx)
		if err != nil {
			return needs, err
		}
		refs := r.untried(needs)
		if len(r.results)+len(refs) > maxSources {
			return needs, fmt.Errorf("the targets name more remote sources than the limit of %d", maxSources)
		}
		// Another run may have stored a source since the render, so a missing one counts even if it is not new.
		mayLeadFurther := false
		process.AllowPrograms(func() {
			r.fetcher.Fetch(ctx, refs, func(result fetch.Result) {
				r.record(result)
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

// A namedSource is a source, and where it is named if that is known.
type namedSource struct {
	ref remote.Ref
	at  yamldoc.Pos
	// isEarlier says that only the old side of --since needs it.
	isEarlier bool
}

// sourcesOf lists each source that can be fetched once, the missing ones first.
func sourcesOf(needs plan.RemoteNeeds) []namedSource {
	var sources []namedSource
	listed := map[string]bool{}
	add := func(source namedSource) {
		if source.ref.CanFetch() && !listed[source.ref.Key()] {
			listed[source.ref.Key()] = true
			sources = append(sources, source)
		}
	}
	for _, entry := range needs.Unchecked {
		add(namedSource{ref: entry.Remote, at: entry.Pos})
	}
	for _, ref := range needs.Cached {
		add(namedSource{ref: ref})
	}
	for _, ref := range needs.Earlier {
		add(namedSource{ref: ref, isEarlier: true})
	}
	return sources
}

// untried returns the sources that no earlier round has tried.
func (r *fetchRun) untried(needs plan.RemoteNeeds) []remote.Ref {
	var refs []remote.Ref
	for _, source := range sourcesOf(needs) {
		if _, tried := r.results[source.ref.Key()]; !tried {
			refs = append(refs, source.ref)
		}
	}
	return refs
}

// record keeps a result, and prints the line for a source that was downloaded.
func (r *fetchRun) record(result fetch.Result) {
	r.results[result.Ref.Key()] = result
	if !result.Changed {
		return
	}
	subject := result.Ref.String()
	if result.Resolved != "" && result.Resolved != result.Ref.Wanted() {
		subject += " (" + result.Resolved + ")"
	}
	fmt.Fprintln(r.cmd.stdout, "fetched "+report.Printable(subject))
}

// summarize reports the failures, and counts the sources. It goes by the last render alone, because an earlier one
// may have asked for a source only for want of another, such as the values that switch a dependency off.
func (r *fetchRun) summarize(needs plan.RemoteNeeds) error {
	var fetched, cached, failed int
	sources := sourcesOf(needs)
	for _, source := range sources {
		switch result := r.results[source.ref.Key()]; {
		case result.Err != nil && source.isEarlier:
			// The change may be the one that replaces a source which has gone, so this must not fail it.
			failed++
			r.cmd.note("note: cannot fetch %s, which only the old side needs: %s", source.ref,
				model.Shorten(result.Err.Error()))
		case result.Err != nil:
			failed++
			subject := source.ref.String()
			if source.at.File != nil {
				subject += " for " + shownPosition(source.at)
			}
			r.cmd.fail(fmt.Errorf("cannot fetch %s: %s", subject, model.Shorten(result.Err.Error())))
		case result.Changed:
			fetched++
		default:
			cached++
		}
	}
	r.reportOutOfReach(needs.Unchecked)
	return r.cmd.stdout.print(fmt.Sprintf("%s: %d fetched, %d already in the cache, %d failed\n",
		spelling.Count(len(sources), "remote source"), fetched, cached, failed))
}

// reportOutOfReach tells of the entries that no download can resolve, since the lint will still list them.
func (r *fetchRun) reportOutOfReach(entries []model.Unchecked) {
	var unnamed, broken []string
	for _, entry := range entries {
		switch {
		case entry.Remote.CanFetch():
		case entry.Code == model.Unreadable && entry.Fatal:
			r.cmd.fail(errors.New(entry.Reason))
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
