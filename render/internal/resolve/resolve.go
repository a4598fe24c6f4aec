// Package resolve finds the place on disk that stands for something remote: a chart, or a folder or file of
// a git repository. It says how sure each match is, and it never uses the network.
package resolve

import (
	"sync"

	"github.com/schedlint/schedlint/internal/files"
)

// A Match is a place on disk. Its Path is "" if nothing was found.
type Match struct {
	// Path is absolute.
	Path string
	// Base is the folder that stands for the root of the git repository. A chart has none.
	Base       string
	Confidence Confidence
}

// Found reports whether there is a match.
func (m Match) Found() bool { return m.Path != "" }

// Confidence says how sure a match is.
type Confidence int

// The degrees of confidence, from the lowest.
const (
	// Unlikely means that the path exists here, but the git remotes show that this is another repository.
	Unlikely Confidence = iota + 1
	// Guess means that only the name and version, or only the path, fit.
	Guess
	// Sure means that the user supplied the chart, or that the URL is one of this checkout's git remotes.
	Sure
)

// Settings say where a Resolver looks.
type Settings struct {
	Files *files.FS
	// Root is the absolute path of the checkout.
	Root string
	// ChartDirs are the folders of charts that the user supplied.
	ChartDirs []string
	// ChartsInRepository lists the charts of the checkout. It is called once at most.
	ChartsInRepository func() []string
}

// A Resolver resolves for one checkout. It is safe for concurrent use.
type Resolver struct {
	files *files.FS
	root  string
	// chartPlaces are searched in order.
	chartPlaces []chartPlace
	// remotes gives the repository names of the checkout's git remotes.
	remotes func() []string
}

// New returns a Resolver. It reads nothing until it is asked.
func New(settings Settings) *Resolver {
	r := &Resolver{files: settings.Files, root: settings.Root}
	r.remotes = sync.OnceValue(r.readRemotes)
	for _, dir := range settings.ChartDirs {
		r.addChartPlace(Sure, func() []string { return r.chartsBelow(dir, chartDirDepth) })
	}
	r.addChartPlace(Guess, settings.ChartsInRepository)
	r.addChartPlace(Guess, func() []string { return r.inHelmCache("HELM_REPOSITORY_CACHE", "repository") })
	r.addChartPlace(Guess, func() []string { return r.inHelmCache("HELM_CONTENT_CACHE", "content") })
	return r
}

// Root is the absolute path of the checkout.
func (r *Resolver) Root() string { return r.root }
