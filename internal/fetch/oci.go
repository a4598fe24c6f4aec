package fetch

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v3/pkg/helmpath"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	oras "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/schedlint/schedlint/internal/remote"
)

const (
	maxManifestSize = 4 << 20
	maxTags         = 100_000
)

// chartLayerTypes are the media types of a chart's archive: Helm's, and those of older tools and of Flux.
var chartLayerTypes = []string{
	"application/vnd.cncf.helm.chart.content.v1.tar+gzip",
	"application/tar+gzip",
	"application/vnd.cncf.flux.content.v1.tar+gzip",
}

// registries pulls charts from OCI registries.
type registries struct {
	web    *webClient
	client *auth.Client
	// lacksTLS is by host, and tags is by repository.
	lacksTLS memo[bool]
	tags     memo[[]string]
}

func newRegistries(web *webClient) *registries {
	logins := sync.OnceValues(readRegistryLogins)
	var byHost memo[auth.Credential]
	credential := func(ctx context.Context, host string) (auth.Credential, error) {
		return byHost.get(host, func() (auth.Credential, error) {
			store, err := logins()
			if err != nil {
				return auth.EmptyCredential, err
			}
			return credentials.Credential(store)(ctx, host)
		})
	}
	client := &auth.Client{Client: web.client(login{}), Cache: auth.NewCache(), Credential: credential}
	return &registries{web: web, client: client}
}

// readRegistryLogins opens what `helm registry login` and `docker login` recorded, with their credential helpers.
func readRegistryLogins() (credentials.Store, error) {
	path := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	helm, err := credentials.NewStore(path, credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return helm, nil // Helm too does without Docker's file, as when there is no home folder.
	}
	return credentials.NewStoreWithFallbacks(helm, docker), nil
}

func (f *Fetcher) downloadOCIChart(ctx context.Context, ref remote.Ref) (remote.Record, error) {
	data, reference, err := f.registries.pull(ctx, ref)
	if err != nil {
		return remote.Record{}, err
	}
	pinned := ref.Digest != "" || ref.TagRange == "" && isExactVersion(tagAsVersion(cmp.Or(ref.Tag, ref.Version)))
	return f.addChart(ref, data, remote.Record{Resolved: reference, Pinned: pinned})
}

// pull returns a chart's archive, and the tag or digest under which it was found.
func (r *registries) pull(ctx context.Context, ref remote.Ref) (archive []byte, reference string, err error) {
	parsed, err := registry.ParseReference(strings.TrimPrefix(ref.URL, "oci://"))
	if err != nil {
		return nil, "", errors.New("it is not the URL of a repository in a registry")
	}
	repository := &oras.Repository{Reference: parsed, Client: r.client, PlainHTTP: r.usesPlainHTTP(ctx, parsed.Host())}
	reference, err = r.chooseReference(ctx, repository, ref)
	if err == nil {
		archive, err = retry(ctx, r.web.limits, func(ctx context.Context) ([]byte, error) {
			return r.readChartLayer(ctx, repository, reference)
		})
	}
	return archive, reference, explainRegistryError(err, parsed.Registry)
}

// usesPlainHTTP reports whether to do without TLS. An oci URL does not say, so the registry is tried once.
func (r *registries) usesPlainHTTP(ctx context.Context, host string) bool {
	if !r.web.policy.plainHTTP {
		return false
	}
	lacksTLS, _ := r.lacksTLS.get(host, func() (bool, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodHead, "https://"+host+"/v2/", nil)
		if err != nil {
			return false, err
		}
		response, err := r.web.client(login{}).Transport.RoundTrip(request)
		if err == nil {
			return false, response.Body.Close()
		}
		_, answered := errors.AsType[statusError](err)
		_, hasCertificate := errors.AsType[*tls.CertificateVerificationError](err)
		return !answered && !hasCertificate, nil
	})
	return lacksTLS
}

// A tag cannot hold a "+", so Helm writes "_" for it.
func tagAsVersion(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

func versionAsTag(version string) string { return strings.ReplaceAll(version, "+", "_") }

// chooseReference returns the tag or digest to ask for. Only a range needs the list of tags.
func (r *registries) chooseReference(ctx context.Context, repository *oras.Repository, ref remote.Ref) (string, error) {
	switch {
	case ref.Digest != "":
		return ref.Digest, nil
	case ref.TagRange != "":
		return r.highestTag(ctx, repository, ref.TagRange, ref.TagFilter, parseVersionTag)
	case ref.Tag != "":
		return ref.Tag, nil
	}
	_, notRange := semver.NewConstraint(cmp.Or(ref.Version, "*"))
	if isExactVersion(ref.Version) || notRange != nil {
		return versionAsTag(ref.Version), nil
	}
	return r.highestTag(ctx, repository, ref.Version, "", semver.StrictNewVersion)
}

func (r *registries) highestTag(
	ctx context.Context, repository *oras.Repository, versionRange, filter string,
	parse func(string) (*semver.Version, error),
) (string, error) {
	pattern, err := regexp.Compile(filter)
	if err != nil {
		return "", fmt.Errorf("the filter for its tags: %w", err)
	}
	tags, err := r.tags.get(repository.Reference.String(), func() ([]string, error) {
		return retry(ctx, r.web.limits, func(ctx context.Context) ([]string, error) { return listTags(ctx, repository) })
	})
	if err != nil {
		return "", err
	}
	tags = slices.DeleteFunc(slices.Clone(tags), func(tag string) bool { return !pattern.MatchString(tag) })
	tag := highestInRange(tags, versionRange, func(tag string) (*semver.Version, error) {
		return parse(tagAsVersion(tag))
	})
	if tag == "" {
		return "", errors.New("the registry has no tag that is a version in that range")
	}
	return tag, nil
}

func listTags(ctx context.Context, repository *oras.Repository) ([]string, error) {
	var all []string
	err := repository.Tags(ctx, "", func(page []string) error {
		all = append(all, page...)
		if len(all) > maxTags {
			return fmt.Errorf("it has more tags than the limit of %d", maxTags)
		}
		return nil
	})
	return all, err
}

func (r *registries) readChartLayer(
	ctx context.Context, repository *oras.Repository, reference string,
) ([]byte, error) {
	descriptor, body, err := repository.FetchReference(ctx, reference)
	if err != nil {
		return nil, err
	}
	data, err := readVerified(body, descriptor, maxManifestSize)
	if err != nil {
		return nil, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(data, &manifest); err != nil {
		return nil, fmt.Errorf("reading its manifest: %w", err)
	}
	at := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool {
		return slices.Contains(chartLayerTypes, layer.MediaType)
	})
	if at < 0 {
		return nil, errors.New("it is not a Helm chart: none of its layers has a chart's media type")
	}
	layer := manifest.Layers[at]
	if err := layer.Digest.Validate(); err != nil {
		return nil, fmt.Errorf("the digest in its manifest: %w", err)
	}
	body, err = repository.Fetch(ctx, layer)
	if err != nil {
		return nil, err
	}
	return readVerified(body, layer, r.web.limits.fileSize)
}

// readVerified reads and closes a download, and holds it to its descriptor's digest.
func readVerified(body io.ReadCloser, descriptor ocispec.Descriptor, limit int64) ([]byte, error) {
	defer func() { _ = body.Close() }()
	data, err := readBounded(body, descriptor.Size, limit)
	if err != nil {
		return nil, err
	}
	if actual := descriptor.Digest.Algorithm().FromBytes(data); actual != descriptor.Digest {
		return nil, fmt.Errorf("the download has the digest %s, but %s is stated", actual, descriptor.Digest)
	}
	return data, nil
}

// explainRegistryError words the common failures. It leaves out the server's own text, which may quote a token.
func explainRegistryError(err error, host string) error {
	const loginHelp = "if the name is right, log in with `helm registry login` or `docker login`"
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		status := statusError{response.URL.Host, response.StatusCode}
		if status.wantsLogin() {
			return fmt.Errorf("%w; %s", status, loginHelp)
		}
		return status
	}
	switch {
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return fmt.Errorf("%s asks for a password; %s", host, loginHelp)
	case errors.Is(err, errdef.ErrNotFound):
		return errors.New("the registry has no such chart or version")
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s has no TLS; pass --plain-http to allow that", host)
	}
	return err
}
