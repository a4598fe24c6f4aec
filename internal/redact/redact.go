// Package redact takes the secrets out of URLs, so that messages may quote them.
package redact

import (
	"regexp"
	"strings"
)

var userInfo = regexp.MustCompile(`//[^/]*@`)

// Strip returns a URL without its user, password and query. Use it for a URL that names a repository,
// and for one in a command that the user may paste.
func Strip(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return userInfo.ReplaceAllString(url, "//")
}

// publicParameter matches the parameters with which Kustomize picks a revision. Any other may be a token.
var publicParameter = regexp.MustCompile(`^(ref|version|timeout|submodules)=`)

// URL returns a URL as it was written, with *** in place of its credentials and of the value of each
// query parameter that may be a token. The user "git" is no secret, and stays.
func URL(url string) string {
	address, query, hasQuery := strings.Cut(url, "?")
	address = userInfo.ReplaceAllStringFunc(address, func(user string) string {
		if user == "//git@" {
			return user
		}
		return "//***@"
	})
	if !hasQuery {
		return address
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		name, _, hasValue := strings.Cut(parameter, "=")
		switch {
		case publicParameter.MatchString(parameter):
		case hasValue:
			parameters[i] = name + "=***"
		default:
			parameters[i] = "***"
		}
	}
	return address + "?" + strings.Join(parameters, "&")
}

var urlInText = regexp.MustCompile(`\w+://[^\s"'<>]+`)

// Text applies URL to every URL in a message that came from a library or a program.
func Text(message string) string { return urlInText.ReplaceAllStringFunc(message, URL) }
