package fix

import (
	"slices"

	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/yamldoc"
	"github.com/schedlint/schedlint/lint/internal/trace"
	"github.com/schedlint/schedlint/lint/internal/trial"
)

// A search goes through the edits that may fix one finding, the most fitting first.
type search struct {
	*Request
	parsed *parsedFiles
	peers  *peerIndex
	target *targetState
	// kinds make further edits. Each is called only when it is reached, because it takes trials too.
	kinds []func() []edit
	queue []edit
	// current is the proposal that is to be tried next, or nil.
	current *proposal
	tried   map[proposalID]bool
	// refusals is the runner's count when the search began.
	refusals int
	isOver   bool
}

// A targetState is what the searches of one target work out once for all of them.
type targetState struct {
	// overlayParts is nil until search.overlayParts is called.
	overlayParts []place
	// sources holds the results of search.templateSource, and untraced the pods that it has not seen yet.
	sources  map[*yamldoc.Node]trace.Source
	untraced []*model.Template
}

// maxAttempts is the number of edits that are tried for one finding.
const maxAttempts = 12

// newSearches starts a search for each request that may get a fix, and answers the others.
func (x *Fixer) newSearches(requests []*Request) []*search {
	var searches []*search
	states := map[*trial.Runner]*targetState{}
	for _, request := range requests {
		request.Obstacle = obstacleIn(request.Finding.Finding)
		if request.Obstacle.Kind != NoObstacle {
			continue
		}
		request.Runner.Budget = x.budget
		s := &search{
			Request: request, parsed: x.parsed, peers: x.peers, tried: map[proposalID]bool{},
			refusals: request.Runner.Refusals,
		}
		if states[s.Runner] == nil {
			states[s.Runner] = &targetState{sources: map[*yamldoc.Node]trace.Source{}}
		}
		s.target = states[s.Runner]
		s.target.untraced = append(s.target.untraced, s.pod())
		s.kinds = []func() []edit{s.inValues, s.inTemplate, s.inOverlay}
		if file := s.pod().Object.Document.File; file != nil && !file.Rendered {
			s.kinds = []func() []edit{s.inManifest}
		}
		searches = append(searches, s)
	}
	return searches
}

func (s *search) pod() *model.Template { return s.Finding.Template }

// reject ends the current proposal, and remembers the most telling reason so far.
func (s *search) reject(obstacle Obstacle) {
	s.current = nil
	if obstacle.Kind > s.Obstacle.Kind {
		s.Obstacle = obstacle
	}
}

// findKeys finds the values keys of the searches' targets ahead of their use, so that this takes all cores.
func (x *Fixer) findKeys(searches []*search) {
	var runners []*trial.Runner
	searchOf := map[*trial.Runner]*search{}
	for _, s := range searches {
		if searchOf[s.Runner] == nil && len(s.Runner.Target.Charts) > 0 {
			searchOf[s.Runner] = s
			runners = append(runners, s.Runner)
		}
	}
	x.budget.Share(runners, func(runner *trial.Runner) { searchOf[runner].Keys.Find(searchOf[runner].pod()) })
}

// advance gives the search its next proposal, if it has none. It reports false if there is none left.
func (x *Fixer) advance(s *search) bool {
	for s.current == nil && !s.isOver {
		// Without its line or its keys, the finding could get an edit in a less fitting place.
		if x.isSpent || s.Finding.PastBudget || s.Runner.Refusals > s.refusals || s.Keys.PastBudget() {
			s.Obstacle = Obstacle{Kind: PastBudget}
			s.isOver = true
			break
		}
		switch {
		case len(s.tried) == maxAttempts, len(s.queue)+len(s.kinds) == 0:
			s.reject(Obstacle{Kind: NoPlace})
			s.isOver = true
		case len(s.queue) == 0:
			s.queue = s.kinds[0]()
			s.kinds = s.kinds[1:]
		default:
			x.propose(s, s.queue[0])
			s.queue = slices.Delete(s.queue, 0, 1)
		}
	}
	return s.current != nil
}
