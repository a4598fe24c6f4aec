package fetch

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// A policy says which URLs may be contacted.
type policy struct {
	// allowed is empty if any host will do.
	allowed   []*url.URL
	plainHTTP bool
}

func newPolicy(allowHosts []string, plainHTTP bool) (policy, error) {
	p := policy{plainHTTP: plainHTTP}
	for _, host := range allowHosts {
		parsed, err := url.Parse("//" + host)
		if err != nil || parsed.Hostname() == "" || parsed.Host != host || strings.Contains(host, ",") {
			return policy{}, errors.New("--allow-host takes one host, such as ghcr.io, git.example:8443 or " +
				"*.example.com, with no scheme or path; repeat the flag for more")
		}
		p.allowed = append(p.allowed, parsed)
	}
	return p, nil
}

// A refusal is the error for a URL that the policy does not allow.
type refusal string

func (r refusal) Error() string { return string(r) }

// check refuses a URL that may not be contacted. HTTPS is always a fit scheme, and so are those in also.
func (p policy) check(target *url.URL, also ...string) error {
	switch {
	case target.Scheme == "http" && !p.plainHTTP:
		return refusal(fmt.Sprintf("http://%s has no TLS; pass --plain-http to allow that", target.Host))
	case target.Scheme != "http" && target.Scheme != "https" && !slices.Contains(also, target.Scheme):
		return refusal(fmt.Sprintf("the scheme %q is not allowed here", target.Scheme))
	case len(p.allowed) > 0 && !slices.ContainsFunc(p.allowed, func(host *url.URL) bool { return fits(host, target) }):
		return refusal(fmt.Sprintf("the host %s is not allowed; to allow it, add --allow-host %[1]s", target.Host))
	}
	return nil
}

// fits reports whether a URL is on an allowed host. One that names no port allows them all.
func fits(allowed, target *url.URL) bool {
	if allowed.Port() != "" && allowed.Port() != portOf(target) {
		return false
	}
	want := strings.ToLower(allowed.Hostname())
	have := strings.ToLower(target.Hostname())
	if domain, isPattern := strings.CutPrefix(want, "*."); isPattern {
		return strings.HasSuffix(have, "."+domain)
	}
	return have == want
}

var defaultPorts = map[string]string{"http": "80", "https": "443", "ssh": "22"}

func portOf(target *url.URL) string {
	if port := target.Port(); port != "" {
		return port
	}
	return defaultPorts[target.Scheme]
}

// sameOrigin reports whether two URLs have one scheme, host and port, and so may share credentials.
func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}
