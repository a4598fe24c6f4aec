package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/schedlint/schedlint/internal/remote"
)

func (f *Fetcher) downloadFile(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	return f.downloadCheckedFile(ctx, ref, func(target *url.URL, data []byte) error {
		if isArchive(target.Path) {
			return checkChartArchive(data)
		}
		return nil
	})
}

func (f *Fetcher) downloadCheckedFile(
	ctx context.Context, ref remote.Ref, check func(*url.URL, []byte) error,
) (remote.Record, error) {
	login, target, err := loginInURL(ref.URL)
	if err != nil {
		return remote.Record{}, err
	}
	data, err := f.web.get(ctx, target, login, f.limits.fileSize)
	if err != nil {
		return remote.Record{}, err
	}
	if err := check(target, data); err != nil {
		return remote.Record{}, err
	}
	record := remote.Record{Kind: remote.File, Pinned: remote.NamesRelease(ref.URL)}
	extension := ".yaml"
	if isArchive(target.Path) {
		extension = ".tgz"
	}
	return f.store.addFile(record, strings.TrimSuffix(path.Base(target.Path), extension), extension, data)
}

var errNoManifests = errors.New("the answer holds no Kubernetes objects")

// downloadFileOrGit does as Kustomize does: what the server does not give as a file of manifests is cloned.
func (f *Fetcher) downloadFileOrGit(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	record, fileErr := f.downloadCheckedFile(ctx, ref, func(_ *url.URL, data []byte) error {
		if !startsWithObject(data) {
			return errNoManifests
		}
		return nil
	})
	repository, _, mayBeGit := remote.SplitGitURL(ref.URL)
	if fileErr == nil || !mayBeGit || !isNoSuchFile(fileErr) {
		return record, fileErr
	}
	record, gitErr := f.git.download(ctx, repository)
	if gitErr != nil {
		return record, fmt.Errorf("as a file, %w; as a git repository, %w", fileErr, gitErr)
	}
	record.Kind = remote.Git
	return record, nil
}

// isNoSuchFile reports whether the server answered, but with something else than the file. A git host may also
// send a browser on to a login page that the policy refuses, or limit the rate of its pages.
func isNoSuchFile(err error) bool {
	_, isStatus := errors.AsType[statusError](err)
	_, isRefusedAtOnce := err.(refusal) //nolint:errorlint // A wrapped one is that of a redirect.
	_, isRefused := errors.AsType[refusal](err)
	return isStatus || errors.Is(err, errNoManifests) || isRefused && !isRefusedAtOnce
}

// startsWithObject tells manifests from the web page that a git host shows at a repository's URL.
func startsWithObject(data []byte) bool {
	documents := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var object *struct {
			Kind string `yaml:"kind"`
		}
		if err := documents.Decode(&object); err != nil {
			return false
		}
		if object != nil {
			return object.Kind != ""
		}
	}
}
