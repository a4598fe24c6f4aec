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
// It returns "" for what is no URL.
func Address(text string) string {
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

var (
	userInfo = regexp.MustCompile(`://[^/\s]*@`)
	query    = regexp.MustCompile(`\?[^\s"']*`)
)

// Redact takes what may be a credential out of every URL in a text: the user, the password, and all of the query
// but a git ref.
func Redact(text string) string {
	text = userInfo.ReplaceAllString(text, "://")
	return query.ReplaceAllStringFunc(text, func(written string) string {
		for parameter := range strings.SplitSeq(written[1:], "&") {
			if strings.HasPrefix(parameter, "ref=") || strings.HasPrefix(parameter, "version=") {
				return "?" + parameter
			}
		}
		return ""
	})
}
