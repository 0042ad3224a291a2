package controllers

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestSlowPassesKeepTheirTurnsAndStuckOnesMakeRoom(t *testing.T) {
	for name, c := range map[string]struct {
		lasts func(pass int) time.Duration
		most  int32
	}{
		"slow":  {func(pass int) time.Duration { return time.Duration(min(pass+1, rolloutTurns)) * standstill / 2 }, rolloutTurns},
		"stuck": {func(int) time.Duration { return time.Hour }, 50},
	} {
		synctest.Test(t, func(t *testing.T) {
			var running, most atomic.Int32
			var passes sync.WaitGroup
			turns := newTurns()
			for pass := range 50 {
				end, given := turns.take(t.Context())
				if !given {
					t.Fatal("no turn was given")
				}
				most.Store(max(most.Load(), running.Add(1)))
				passes.Go(func() {
					time.Sleep(c.lasts(pass))
					running.Add(-1)
					end()
				})
			}
			passes.Wait()
			if most.Load() != c.most {
				t.Errorf("%s: %d ran at once, want %d", name, most.Load(), c.most)
			}
		})
	}
}

func TestPassesThatWaitLeaveWorkersToRepairs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sentAway atomic.Int32
		var passes sync.WaitGroup
		turns := newTurns()
		for range workers {
			passes.Go(func() {
				if _, given := turns.take(t.Context()); !given {
					sentAway.Add(1)
				}
			})
			synctest.Wait()
		}
		if got, want := sentAway.Load(), int32(workers-rolloutTurns-maxWaiting); got != want {
			t.Errorf("%d workers are free, want %d", got, want)
		}
		passes.Wait()
	})
}
