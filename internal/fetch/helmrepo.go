package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/remote"
)

// chartRepositories reads the indexes of Helm repositories.
type chartRepositories struct {
	web *webClient
	// added are the repositories of the user's Helm set-up.
	added   func() ([]addedRepository, error)
	indexes memo[*index]
	// parsing lets one index be parsed at a time, since that takes many times its size in memory.
	parsing sync.Mutex
}

func newChartRepositories(web *webClient) *chartRepositories {
	return &chartRepositories{web: web, added: sync.OnceValues(readAddedRepositories)}
}

// An index is a repository's index.yaml, with the URL and the login that it was read by.
type index struct {
	APIVersion string                  `json:"apiVersion" yaml:"apiVersion"`
	Entries    map[string][]indexEntry `json:"entries"    yaml:"entries"`

	base  *url.URL
	login login
}

type indexEntry struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls"    yaml:"urls"`
	Digest  string   `json:"digest"  yaml:"digest"`
}

func (f *Fetcher) downloadHelmChart(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	index, err := f.charts.index(ctx, ref.URL)
	if err != nil {
		return remote.Record{}, err
	}
	entry, err := index.find(ref.Name, ref.Version)
	if err != nil {
		return remote.Record{}, err
	}
	var data []byte
	if strings.HasPrefix(entry.URLs[0], "oci://") {
		data, _, err = f.registries.pull(ctx, remote.OCI(entry.URLs[0], entry.Version))
	} else {
		data, err = f.charts.archive(ctx, index, entry)
	}
	if err != nil {
		return remote.Record{}, err
	}
	// The user may point an alias at another repository.
	pinned := isExactVersion(ref.Version) && !strings.HasPrefix(ref.URL, "@")
	return f.addChart(ref, data, remote.Record{Resolved: entry.Version, Pinned: pinned})
}

// addChart stores a chart's archive, and completes its record.
func (f *Fetcher) addChart(ref remote.Ref, data []byte, record remote.Record) (remote.Record, error) {
	if err := checkChartArchive(data); err != nil {
		return record, err
	}
	return f.store.addFile(record, ref.Name+"-"+record.Resolved, ".tgz", data)
}

// index reads the index of the repository at a URL or under an alias.
func (c *chartRepositories) index(ctx context.Context, repository string) (*index, error) {
	all, err := c.added()
	if err != nil {
		return nil, err
	}
	added, err := findAddedRepository(all, repository)
	if err != nil {
		return nil, err
	}
	return c.indexes.get(strings.TrimRight(added.URL, "/"), func() (*index, error) {
		index, err := c.readIndex(ctx, added)
		if status, ok := errors.AsType[statusError](err); ok && status.wantsLogin() {
			err = fmt.Errorf("%w; give Helm the credentials with `helm repo add`", err)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the repository's index: %w", err)
		}
		return index, nil
	})
}

func (c *chartRepositories) readIndex(ctx context.Context, repository addedRepository) (*index, error) {
	login, base, err := repository.login()
	if err != nil {
		return nil, err
	}
	data, err := c.web.get(ctx, base.JoinPath("index.yaml"), login, c.web.limits.indexSize)
	if err != nil {
		return nil, err
	}
	c.parsing.Lock()
	defer c.parsing.Unlock()
	parsed := &index{base: base.JoinPath("/"), login: login}
	// Like Helm, this passes over entries of the wrong shape. What is no index at all has no apiVersion.
	if json.Valid(data) {
		_ = json.Unmarshal(data, parsed)
	} else {
		_ = yaml.Unmarshal(data, parsed)
	}
	if parsed.APIVersion == "" {
		return nil, errors.New("the answer is not the index of a Helm repository")
	}
	return parsed, nil
}

// find chooses as Helm does: the version as written, else the highest that fits it as a range.
func (i *index) find(name, wanted string) (indexEntry, error) {
	entries := slices.DeleteFunc(slices.Clone(i.Entries[name]), func(e indexEntry) bool { return len(e.URLs) == 0 })
	if len(entries) == 0 {
		return indexEntry{}, fmt.Errorf("the repository has no chart named %q", name)
	}
	var versions []string
	for _, entry := range entries {
		versions = append(versions, entry.Version)
	}
	chosen := wanted
	if wanted == "" || !slices.Contains(versions, wanted) {
		chosen = highestInRange(versions, wanted, semver.NewVersion)
	}
	if chosen == "" {
		newest := cmp.Or(highestInRange(versions, "", semver.NewVersion), versions[0])
		return indexEntry{}, fmt.Errorf("the repository has no such version; its newest is %q", newest)
	}
	return entries[slices.Index(versions, chosen)], nil
}

// archive downloads an entry's chart, and holds it to the digest that the index states.
func (c *chartRepositories) archive(ctx context.Context, index *index, entry indexEntry) ([]byte, error) {
	written, err := url.Parse(entry.URLs[0])
	if err != nil {
		return nil, errors.New("the index gives no valid URL for it")
	}
	target := index.base.ResolveReference(written)
	if written.Host == "" && written.RawQuery == "" {
		target.RawQuery = index.base.RawQuery
	}
	data, err := c.web.get(ctx, target, index.login, c.web.limits.fileSize)
	if err != nil {
		return nil, err
	}
	stated := strings.ToLower(strings.TrimPrefix(entry.Digest, "sha256:"))
	if actual := sha256Hex(data); stated != "" && stated != actual {
		return nil, fmt.Errorf("the archive has the digest %s, but the index states %q", actual, stated)
	}
	return data, nil
}
