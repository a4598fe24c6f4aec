// Package fetch downloads remote charts, git repositories and files into the cache. It is the only package that
// opens a connection or starts a program.
//
// The repository under test chooses the URLs, and it may be a stranger's pull request. So every request and every
// run of git passes the policy first, credentials go to their own host alone, and all that arrives is bounded.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/remote"
)

// parallelDownloads is low enough for the rate limits of public registries.
const parallelDownloads = 8

// Options say where to keep the sources, and what may be asked for.
type Options struct {
	Store remote.Store
	// AllowHosts, unless empty, are the only hosts to contact. Each is HOST, HOST:PORT or *.DOMAIN.
	AllowHosts []string
	// PlainHTTP allows connections without TLS.
	PlainHTTP bool
	// Update resolves ranges and branches again, though the store has a copy.
	Update bool
}

// limits bound what one source may cost.
type limits struct {
	// The sizes are in bytes: of a repository's index, of a chart or file, and of a git repository.
	indexSize, fileSize, gitSize int64
	gitFiles                     int
	// attemptTime bounds one download or run of git. firstWait is the pause before the second attempt.
	attemptTime, firstWait time.Duration
}

// Parsing an index takes about 15 times its size in memory, so a larger one would stop the whole command.
var defaultLimits = limits{
	indexSize: 64 << 20, fileSize: 50 << 20, gitSize: 1 << 30, gitFiles: 200_000,
	attemptTime: 10 * time.Minute, firstWait: 500 * time.Millisecond,
}

// A Fetcher downloads sources. Over its life it reads each index, and each list of git refs, once.
type Fetcher struct {
	store      store
	update     bool
	limits     limits
	web        *webClient
	charts     *chartRepositories
	registries *registries
	git        *gitClient
}

// New returns a Fetcher that uses the user's own Helm, Docker and git set-up.
func New(options Options) (*Fetcher, error) { return newFetcher(options, defaultLimits) }

func newFetcher(options Options, limits limits) (*Fetcher, error) {
	policy, err := newPolicy(options.AllowHosts, options.PlainHTTP)
	if err != nil {
		return nil, err
	}
	store, err := openStore(options.Store)
	if err != nil {
		return nil, err
	}
	web := newWebClient(policy, limits)
	return &Fetcher{
		store: store, update: options.Update, limits: limits, web: web,
		charts:     newChartRepositories(web),
		registries: newRegistries(web),
		git:        &gitClient{web: web, store: store, policy: policy, limits: limits},
	}, nil
}

// Close drops the open connections, and clears the store of what nothing has led to for a day.
func (f *Fetcher) Close() {
	f.web.close()
	f.store.prune(time.Now().Add(-24 * time.Hour))
}

// A Result is what became of one source.
type Result struct {
	Ref remote.Ref
	// Resolved is the version or commit that the store now has.
	Resolved string
	// Changed says that the store has a copy which it did not have before.
	Changed bool
	// Err is nil if the store has a copy that is as new as was asked for. Its text holds no credential.
	Err error
}

// Fetch brings the sources in parallel, and reports each as it ends. The calls of report do not overlap.
func (f *Fetcher) Fetch(ctx context.Context, refs []remote.Ref, report func(Result)) {
	var reporting sync.Mutex
	var downloads errgroup.Group
	downloads.SetLimit(parallelDownloads)
	for _, ref := range refs {
		downloads.Go(func() error {
			result := f.fetch(ctx, ref)
			reporting.Lock()
			defer reporting.Unlock()
			report(result)
			return nil
		})
	}
	_ = downloads.Wait() // The errors are in the results.
}

func (f *Fetcher) fetch(ctx context.Context, ref remote.Ref) Result {
	previous := f.store.intactRecord(ref)
	if previous.Content != "" && (previous.Pinned || !f.update) {
		return Result{Ref: ref, Resolved: previous.Resolved}
	}
	record, err := f.download(ctx, ref)
	if err == nil {
		record.Source = ref.String()
		record.Kind = cmp.Or(record.Kind, ref.Kind)
		err = f.store.addRecord(ref, record)
	}
	if err != nil {
		return Result{Ref: ref, Err: errors.New(redact.Text(withoutRequest(err).Error()))}
	}
	return Result{Ref: ref, Resolved: record.Resolved, Changed: record.Content != previous.Content}
}

// download puts a source's content into the store, and returns the record that is to lead to it.
func (f *Fetcher) download(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	switch ref.Kind {
	case remote.HelmChart:
		return f.downloadHelmChart(ctx, ref)
	case remote.OCIChart:
		return f.downloadOCIChart(ctx, ref)
	case remote.Git:
		return f.git.download(ctx, ref)
	case remote.File:
		return f.downloadFile(ctx, ref)
	case remote.FileOrGit:
		return f.downloadFileOrGit(ctx, ref)
	}
	return remote.Record{}, fmt.Errorf("%q is no kind of source", ref.Kind)
}

// withoutRequest drops the method and URL that net/http puts before an error, as the result names the source.
func withoutRequest(err error) error {
	if request, ok := err.(*url.Error); ok { //nolint:errorlint // An error that wraps it has added to it.
		return request.Err
	}
	return err
}

// A memo computes each key's value once, however many goroutines ask. A failure is kept too.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (V, error))()
}
