package remote

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// scpLike matches git's short form of an SSH URL, such as git@host:team/repo.
var scpLike = regexp.MustCompile(`^([\w.-]+@[\w.-]+):(.*)$`)

// ParseURL reads a URL that has a host, git's user@host:path included. Its error does not quote the URL.
func ParseURL(text string) (*url.URL, error) {
	if parts := scpLike.FindStringSubmatch(text); parts != nil {
		text = "ssh://" + parts[1] + "/" + strings.TrimPrefix(parts[2], "/")
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme == "" || parsed.Hostname() == "" {
		return nil, errors.New("it is not a URL with a scheme and a host")
	}
	return parsed, nil
}

// Address gives a URL's host and path alone, so that the HTTPS and SSH URLs of one repository compare equal.
// The "@NAME" of a Helm repository is its own address. It returns "" for any other text that is no URL.
func Address(text string) string {
	if strings.HasPrefix(text, "@") {
		return text
	}
	parsed, err := ParseURL(text)
	if err != nil {
		return ""
	}
	host := parsed.Host
	if parsed.Scheme == "ssh" {
		host = parsed.Hostname()
	}
	return strings.ToLower(host) + strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), ".git")
}

var release = regexp.MustCompile(`(^|[/_=-])v?\d+\.\d+\.\d+|[/=][0-9a-f]{40}\b`)

// NamesRelease reports whether a tag, or a URL's path or query, holds a full version number or a commit. What such a
// name leads to is taken never to change.
func NamesRelease(text string) bool {
	if parsed, err := ParseURL(text); err == nil {
		text = parsed.RequestURI() // The host may be an IP address, which looks like a version.
	}
	return release.MatchString(text)
}

// A StandIn is a folder that the user gives in place of a URL, and of all that lies below it.
type StandIn struct {
	URL string
	// Dir is absolute.
	Dir string
}
