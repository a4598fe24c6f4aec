package files

import "strings"

// IsLocked reports whether a file's text is what git-crypt leaves in a checkout that has no key.
func IsLocked(text string) bool { return strings.HasPrefix(text, "\x00GITCRYPT\x00") }
