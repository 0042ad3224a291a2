package controllers

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// workers is how many bundles can be in a pass at once. It is far more than there are turns, since a pass may wait
	// for a webhook, through the API server, for half a minute.
	workers = 256
	// rolloutTurns is how many passes share the API server. If none begins for standstill, which is longer than a
	// pass goes on writing one group of objects, they are taken to be stuck.
	rolloutTurns = 16
	standstill   = 4 * time.Second
	// maxWaiting leaves the other workers to repairs. Further passes come back after crowdedPause.
	maxWaiting   = workers / 2
	crowdedPause = 500 * time.Millisecond
)

// turns paces the passes that may have much to do. A slow API server gets no more of them, but those that are all
// stuck make room.
type turns struct {
	// door is held by the pass that is next, and guards taken.
	door chan struct{}
	// taken has an entry for each pass that began since the last standstill, and is under way.
	taken   chan struct{}
	waiting atomic.Int32
}

func newTurns() *turns {
	return &turns{door: make(chan struct{}, 1), taken: make(chan struct{}, rolloutTurns)}
}

// take waits for a turn, which lasts until end is called. It gives none if too many wait already, or if ctx ends.
func (t *turns) take(ctx context.Context) (end func(), given bool) {
	defer t.waiting.Add(-1)
	if t.waiting.Add(1) > maxWaiting {
		return nil, false
	}
	t.door <- struct{}{}
	defer func() { <-t.door }()
	select {
	case t.taken <- struct{}{}:
	case <-time.After(standstill):
		t.taken = make(chan struct{}, rolloutTurns)
		t.taken <- struct{}{}
	case <-ctx.Done():
		return nil, false
	}
	taken := t.taken
	return func() { <-taken }, true
}
