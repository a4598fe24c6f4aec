package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"
)

const (
	maxAttempts = 4
	// longestWait is the most that a server's Retry-After is obeyed for.
	longestWait = 30 * time.Second
)

// A transientError is a failure that may pass by itself.
type transientError struct {
	error
	// wait is the pause that the server asked for, if any.
	wait time.Duration
}

func (e transientError) Unwrap() error { return e.error }

// retry makes an attempt, and more while it fails for a reason that may pass. Each pause doubles the last.
func retry[T any](ctx context.Context, limits limits, attempt func(context.Context) (T, error)) (T, error) {
	for count := 1; ; count++ {
		bounded, cancel := context.WithTimeout(ctx, limits.attemptTime)
		value, err := attempt(bounded)
		timedOut := bounded.Err() != nil
		cancel()
		err = withoutRequest(err)
		switch {
		case err == nil || ctx.Err() != nil:
			return value, err
		case timedOut:
			return value, fmt.Errorf("it took longer than the limit of %v", limits.attemptTime)
		case !isTransient(err):
			return value, err
		case count == maxAttempts:
			return value, fmt.Errorf("%w (tried %d times)", err, count)
		}
		asked, _ := errors.AsType[transientError](err)
		if asked.wait > longestWait {
			return value, fmt.Errorf("%w, and asks to wait %v", err, asked.wait)
		}
		select {
		case <-ctx.Done():
			return value, ctx.Err()
		case <-time.After(max(asked.wait, limits.firstWait<<(count-1))):
		}
	}
}

func isTransient(err error) bool {
	if _, ok := errors.AsType[transientError](err); ok {
		return true
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return true
	}
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
}
