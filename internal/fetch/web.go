package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/schedlint/schedlint/internal/remote"
)

// A webClient makes the HTTP requests.
type webClient struct {
	policy    policy
	limits    limits
	transport *http.Transport
}

func newWebClient(policy policy, limits limits) *webClient {
	return &webClient{policy: policy, limits: limits, transport: newTransport(nil)}
}

func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:       config,
		TLSHandshakeTimeout:   15 * time.Second,
		ResponseHeaderTimeout: time.Minute,
		IdleConnTimeout:       time.Minute,
		MaxIdleConnsPerHost:   parallelDownloads,
		ForceAttemptHTTP2:     true,
	}
}

func (w *webClient) close() { w.transport.CloseIdleConnections() }

// A login is what one origin, and no other, is shown.
type login struct {
	origin *url.URL
	// user is nil if there is no password to send.
	user *url.Userinfo
	// transport holds the certificates for the origin. It is nil if the usual ones will do.
	transport *http.Transport
}

// client returns an HTTP client that obeys the policy. The login may be the zero one.
func (w *webClient) client(login login) *http.Client {
	return &http.Client{Transport: guardedTransport{web: w, login: login}}
}

// A guardedTransport sees each step of a redirect, and each request that the registry library makes, so the policy
// holds for them all.
type guardedTransport struct {
	web   *webClient
	login login
}

func (t guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.web.policy.check(request.URL); err != nil {
		if request.Response != nil {
			return nil, fmt.Errorf("%s redirects, but %w", request.Response.Request.URL.Host, err)
		}
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "schedlint")
	request.Header.Del("Referer") // It would show the next host a query that may hold a token.
	transport := t.web.transport
	if t.login.origin != nil && sameOrigin(t.login.origin, request.URL) {
		if t.login.user != nil {
			password, _ := t.login.user.Password()
			request.SetBasicAuth(t.login.user.Username(), password)
		}
		if t.login.transport != nil {
			transport = t.login.transport
		}
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	code := response.StatusCode
	if code == http.StatusTooManyRequests || code == http.StatusRequestTimeout || code >= 500 {
		_ = response.Body.Close()
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32) // A date counts as no wish.
		return nil, transientError{statusError{request.URL.Host, code}, time.Duration(seconds) * time.Second}
	}
	return response, nil
}

// A statusError is an answer other than 200.
type statusError struct {
	host string
	code int
}

func (e statusError) Error() string {
	return fmt.Sprintf("%s answers %d %s", e.host, e.code, http.StatusText(e.code))
}

func (e statusError) wantsLogin() bool {
	return e.code == http.StatusUnauthorized || e.code == http.StatusForbidden
}

// loginInURL returns the credentials that a URL itself carries, and the URL without them.
func loginInURL(text string) (login, *url.URL, error) {
	target, err := remote.ParseURL(text)
	if err != nil {
		return login{}, nil, err
	}
	user := target.User
	target.User = nil
	return login{origin: target, user: user}, target, nil
}

// get downloads a URL of at most limit bytes, with retries.
func (w *webClient) get(ctx context.Context, target *url.URL, login login, limit int64) ([]byte, error) {
	return retry(ctx, w.limits, func(ctx context.Context) ([]byte, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
		if err != nil {
			return nil, err
		}
		// A server that labels a .tgz as gzip-encoded would otherwise have it unpacked on the way.
		if isArchive(target.Path) {
			request.Header.Set("Accept-Encoding", "identity")
		}
		response, err := w.client(login).Do(request)
		if err != nil {
			return nil, err
		}
		defer func() { _ = response.Body.Close() }()
		if response.StatusCode != http.StatusOK {
			return nil, statusError{response.Request.URL.Host, response.StatusCode}
		}
		return readBounded(response.Body, response.ContentLength, limit)
	})
}

// readBounded reads a download whose stated size is given, or is negative if none was stated.
func readBounded(body io.Reader, statedSize, limit int64) ([]byte, error) {
	if statedSize > limit {
		return nil, tooLarge(limit)
	}
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || err == nil && int64(len(data)) < statedSize:
		return nil, transientError{error: fmt.Errorf("the download was cut off after %d bytes", len(data))}
	case err != nil:
		return nil, transientError{error: err}
	case int64(len(data)) > limit:
		return nil, tooLarge(limit)
	}
	return data, nil
}

func tooLarge(limit int64) error {
	return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
}
