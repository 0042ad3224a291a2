package controllers

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// workers is how many bundles can be in a pass at once. It is far more than there are turns, since a pass may wait
	// for a webhook, through the API server, for half a minute.
	workers = 256
	// rolloutTurns is how many passes share the API server at full speed, and longestTurn how long each keeps its place.
	rolloutTurns = 16
	longestTurn  = time.Second
)

// turns paces the passes that may have much to do.
type turns struct{ free *semaphore.Weighted }

func newTurns() turns { return turns{semaphore.NewWeighted(rolloutTurns)} }

// take waits for a turn. That lasts until end is called, and no longer than longestTurn.
func (t turns) take(ctx context.Context) (end func(), err error) {
	if err := t.free.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	release := sync.OnceFunc(func() { t.free.Release(1) })
	timer := time.AfterFunc(longestTurn, release)
	return func() {
		timer.Stop()
		release()
	}, nil
}
