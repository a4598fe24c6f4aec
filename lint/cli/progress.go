package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/schedlint/schedlint/lint/internal/pipeline"
)

const (
	progressDelay    = 2 * time.Second
	progressInterval = 200 * time.Millisecond
)

// progress shows a count of renders on the terminal's last line during a long run. It erases the line whenever
// nothing is being rendered, so the line never mixes with other output.
type progress struct {
	to stream
	// next is another observer that is also told of each render, or nil.
	next pipeline.Observer
	// after is the earliest time at which the line may be drawn.
	after time.Time

	mu            sync.Mutex
	running, done int
	timer         *time.Timer
	shown         bool
}

func newProgress(to stream, next pipeline.Observer) *progress {
	return &progress{to: to, next: next, after: time.Now().Add(progressDelay)}
}

// Started implements pipeline.Observer.
func (p *progress) Started(target string, abandon func(error)) func() {
	countFinished := sync.OnceFunc(p.finish)
	tellNext := func() {}
	if p.next != nil {
		tellNext = p.next.Started(target, func(cause error) {
			countFinished()
			abandon(cause)
		})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running++
	if p.timer == nil {
		p.timer = time.AfterFunc(time.Until(p.after), p.draw)
	}
	return func() {
		tellNext()
		countFinished()
	}
}

func (p *progress) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running--
	p.done++
	if p.running == 0 && p.shown {
		p.to.eraseLine()
		p.shown = false
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.after = time.Now().Add(progressInterval)
	if p.running == 0 {
		p.timer = nil
		return
	}
	p.to.eraseLine()
	fmt.Fprintf(p.to, "rendering: %d done, %d under way", p.done, p.running)
	p.shown = true
	p.timer.Reset(progressInterval)
}
