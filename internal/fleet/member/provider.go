package member

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// firstRuns bounds the providers' commands that a starting hub runs at once, as each is a process within its memory
// limit. A member that has had credentials never waits here, and so never for another.
var firstRuns = semaphore.NewWeighted(8)

// provider holds the command of an access provider to a request's deadline, which client-go does not.
type provider struct {
	next http.RoundTripper
	// turn is held while a request waits for credentials, so that a command that hangs strands one goroutine.
	turn     *semaphore.Weighted
	answered atomic.Bool
}

// waiting is a request that has yet to get its credentials.
type waiting struct {
	release func()
	over    atomic.Bool
}

type waitingKey struct{}

// throughProvider sends requests to next with the credentials that authenticate adds.
func throughProvider(authenticate func(http.RoundTripper) http.RoundTripper, next http.RoundTripper) *provider {
	p := &provider{turn: semaphore.NewWeighted(1)}
	p.next = authenticate(roundTripper(func(request *http.Request) (*http.Response, error) {
		w := request.Context().Value(waitingKey{}).(*waiting)
		p.answered.Store(true)
		w.over.Store(true)
		w.release()
		return next.RoundTrip(request)
	}))
	return p
}

func (p *provider) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if p.turn.Acquire(ctx, 1) != nil {
		return nil, errProvider
	}
	leave := func() {}
	if !p.answered.Load() {
		if firstRuns.Acquire(ctx, 1) != nil {
			p.turn.Release(1)
			return nil, errProvider
		}
		leave = sync.OnceFunc(func() { firstRuns.Release(1) })
	}
	defer leave()
	w := &waiting{release: sync.OnceFunc(func() { p.turn.Release(1); leave() })}

	var response *http.Response
	done := make(chan error, 1)
	go func() {
		defer w.release()
		var err error
		marked := request.WithContext(context.WithValue(ctx, waitingKey{}, w))
		response, err = p.next.RoundTrip(marked) //nolint:bodyclose // The caller does, or has ended ctx.
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch {
	case err == nil:
		return response, nil
	case w.over.Load():
		return nil, err
	}
	return nil, errProvider
}
