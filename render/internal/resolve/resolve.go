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
	// IsCopy says that it lies in a fetched copy, or in a folder that stands for a remote source.
	IsCopy bool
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
	// Sure means that the user supplied or fetched the source, or that the URL is one of this checkout's git remotes.
	Sure
)

// Settings say where a Resolver looks.
type Settings struct {
	Files *files.FS
	// Root is the absolute path of the checkout.
	Root string
	// ChartDirs are the folders of charts that the user supplied.
	ChartDirs []string
	Remotes   Remotes
	// ChartsInRepository lists the charts of the checkout. It is called once at most.
	ChartsInRepository func() []string
}

// A Resolver resolves for one checkout. It is safe for concurrent use.
type Resolver struct {
	files  *files.FS
	root   string
	copies Remotes
	// chartDirs are searched in order, and so are namesakes, the places where a match is only a guess.
	chartDirs, namesakes []chartPlace
	// standInCharts holds a chartPlace for each folder that has been searched as a stand-in.
	standInCharts sync.Map
	// remotes gives the URLs of the checkout's git remotes.
	remotes func() []string
}

// New returns a Resolver. It reads nothing until it is asked.
func New(settings Settings) *Resolver {
	r := &Resolver{files: settings.Files, root: settings.Root, copies: settings.Remotes}
	r.remotes = sync.OnceValue(r.readRemotes)
	for _, dir := range settings.ChartDirs {
		r.chartDirs = append(r.chartDirs, r.chartsIn(dir))
	}
	r.namesakes = []chartPlace{
		r.newChartPlace(settings.ChartsInRepository),
		r.newChartPlace(func() []string { return r.inHelmCache("HELM_REPOSITORY_CACHE", "repository") }),
		r.newChartPlace(func() []string { return r.inHelmCache("HELM_CONTENT_CACHE", "content") }),
	}
	return r
}

// Root is the absolute path of the checkout.
func (r *Resolver) Root() string { return r.root }
