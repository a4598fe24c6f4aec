package model

import (
	"errors"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/remote"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// An UncheckedCode names a cause for which something could not be checked.
type UncheckedCode string

// The causes.
const (
	Unreadable        UncheckedCode = "unreadable"
	ParseFailure      UncheckedCode = "parse-failure"
	RenderFailure     UncheckedCode = "render-failure"
	UpgradeFailure    UncheckedCode = "upgrade-failure"
	MissingDependency UncheckedCode = "missing-dependency"
	RemoteChart       UncheckedCode = "remote-chart"
	RemoteResource    UncheckedCode = "remote-resource"
	RemoteSource      UncheckedCode = "remote-source"
	MissingValues     UncheckedCode = "missing-values"
	Unsupported       UncheckedCode = "unsupported"
	LimitExceeded     UncheckedCode = "limit-exceeded"
	Fragment          UncheckedCode = "fragment"
	EmptyInput        UncheckedCode = "empty-input"
	UnreadPlacement   UncheckedCode = "unread-placement"
	Unlisted          UncheckedCode = "unlisted"
)

// UncheckedCodes lists every cause.
var UncheckedCodes = []UncheckedCode{
	Unreadable, ParseFailure, RenderFailure, UpgradeFailure, MissingDependency,
	RemoteChart, RemoteResource, RemoteSource, MissingValues, Unsupported, LimitExceeded, Fragment, EmptyInput,
	UnreadPlacement, Unlisted,
}

// An Unchecked is something that could not be checked.
type Unchecked struct {
	Code   UncheckedCode
	Reason string
	// Help says what would let it be checked.
	Help string
	Pos  yamldoc.Pos
	// Fatal says that something on disk is broken or missing.
	Fatal bool
	// Remote is the source whose download would let it be checked, or the zero Ref.
	Remote remote.Ref
	// Guess says that a namesake was checked in place of a remote chart. A report lists each guess once.
	Guess bool
}

// WithRemote returns the entry with the source that it lacks. If that can be fetched, the help says so first.
func (u Unchecked) WithRemote(ref remote.Ref) Unchecked {
	u.Remote = ref
	if ref.CanFetch() {
		u.Help = "run `schedlint fetch`; or " + u.Help
	}
	return u
}

// Broken makes the fatal entry for an error, at the error's position if it has one.
func Broken(code UncheckedCode, err error) Unchecked {
	entry := Unchecked{Code: code, Reason: err.Error(), Fatal: true}
	if errors.Is(err, yamldoc.ErrLimit) {
		entry.Code = LimitExceeded
	}
	if positioned, ok := errors.AsType[*yamldoc.Error](err); ok {
		entry.Pos = positioned.Pos
	}
	return entry
}

// Locked makes the entry for a file that git-crypt has encrypted.
func Locked(name string) Unchecked {
	return Unchecked{
		Code: MissingValues, Reason: name + " is encrypted", Pos: yamldoc.Pos{File: &yamldoc.File{Name: name}},
		Help: "run `git-crypt unlock` first, or keep what affects scheduling in a plain file",
	}
}

var podField = regexp.MustCompile(`\b(containers|nodeSelector|tolerations|affinity)"?\s*:`)

// MayDescribePod reports whether a text that cannot be checked names a field of a pod, and so is worth listing.
func MayDescribePod(text string) bool { return podField.MatchString(text) }

// Shorten makes one line of bounded length of a library's message, which may quote a whole object.
func Shorten(message string) string {
	const most = 400
	message = strings.Join(strings.Fields(message), " ")
	if len(message) > most {
		return strings.ToValidUTF8(message[:most], "") + "..."
	}
	return message
}
