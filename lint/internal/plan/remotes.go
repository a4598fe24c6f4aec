package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/render"
	"github.com/schedlint/schedlint/render/inventory"
)

// withFetched lets a view read the fetched sources in a cache folder, which may be "".
func withFetched(fs *files.FS, cacheDir string) *files.FS {
	if cacheDir == "" {
		return fs
	}
	store := remote.StoreIn(fs.Abs(cacheDir))
	fs.Allow(store.RecordDir())
	return fs.WithFetched(store.ContentDir())
}

// cacheDir is the absolute path of the cache, or "".
func (p *Plan) cacheDir() string {
	if p.Options.CacheDir == "" {
		return ""
	}
	return p.Files.Abs(p.Options.CacheDir)
}

// remotes says where the copies of remote sources lie.
func (p *Plan) remotes() (render.Remotes, error) {
	for _, standIn := range p.Config.Sources {
		// A pull request can change the configuration, so the configuration may not open the rest of the disk.
		if _, err := p.Files.Stat(standIn.Dir); errors.Is(err, files.ErrOutside) {
			return render.Remotes{}, fmt.Errorf("%s: sources: %w", p.Files.Name(p.Config.Path), err)
		}
	}
	return render.Remotes{StandIns: p.Config.Sources, Store: remote.StoreIn(p.cacheDir())}, nil
}

// RemoteNeeds is what the targets need from outside the checkout.
type RemoteNeeds struct {
	// Cached are the sources that were taken from the cache.
	Cached []remote.Ref
	// Unchecked holds all the targets' entries, each with a position. Those with a Remote say what is missing.
	Unchecked []model.Unchecked
	// Earlier are the sources that are missing at the revision which Options.Since names.
	Earlier []remote.Ref
}

// RemoteNeeds renders the targets to see which remote sources they name. With Options.Since, it covers both sides.
func (p *Plan) RemoteNeeds(ctx context.Context, settings RenderSettings) (RemoteNeeds, error) {
	if p.Options.Since == "" {
		return p.ownRemoteNeeds(ctx, settings)
	}
	revision, err := p.OpenRevision()
	if err != nil {
		return RemoteNeeds{}, err
	}
	defer revision.Close()
	needs, err := p.ownRemoteNeeds(ctx, settings)
	if err != nil || revision.Commit.IsZero() {
		return needs, err
	}
	old, _ := p.At(revision).ownRemoteNeeds(ctx, settings) // The lint says what is wrong with the old side.
	needs.Cached = append(needs.Cached, old.Cached...)
	for _, entry := range old.Unchecked {
		if entry.Remote.CanFetch() {
			needs.Earlier = append(needs.Earlier, entry.Remote)
		}
	}
	return needs, cmp.Or(ctx.Err(), p.RevisionError(revision.Err()))
}

// ownRemoteNeeds uses an inventory only to tell charts the cluster's versions. So one that is missing or bad is passed
// over: it may be made by a later step.
func (p *Plan) ownRemoteNeeds(ctx context.Context, settings RenderSettings) (RemoteNeeds, error) {
	request, err := p.newRequest(settings)
	if err != nil {
		return RemoteNeeds{}, err
	}
	// Checking an earlier run's render would ask for the sources that it used, which may no longer be needed.
	request.Memo = render.NewMemo("")
	var needs RemoteNeeds
	var mu sync.Mutex
	var cached []remote.Ref
	request.Remotes.Used = func(ref remote.Ref) {
		mu.Lock()
		defer mu.Unlock()
		cached = append(cached, ref)
	}
	_ = p.ReadInventories()
	for _, c := range p.Clusters {
		if c.Inventory == nil {
			c.Inventory = &model.Inventory{}
		}
		// A chart that serves as the inventory may have remote dependencies too.
		c.Inputs = slices.Concat(c.Inputs, inventory.RenderInputs(p.Files, c.NodeSources...))
	}
	if err := p.renderClusters(ctx, request); err != nil {
		return RemoteNeeds{}, err
	}
	for _, c := range p.Clusters {
		for _, target := range c.Targets {
			for _, entry := range target.Unchecked {
				if entry.Pos.File == nil {
					entry.Pos.File = &yamldoc.File{Name: target.Name}
				}
				needs.Unchecked = append(needs.Unchecked, entry)
			}
		}
	}
	mu.Lock() // A render that was abandoned may still be running.
	defer mu.Unlock()
	needs.Cached = slices.Clone(cached)
	return needs, nil
}
