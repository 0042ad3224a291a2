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
		"stuck": {func(int) time.Duration { return time.Minute }, 50},
	} {
		synctest.Test(t, func(t *testing.T) {
			var running, most atomic.Int32
			var passes sync.WaitGroup
			turns := newTurns()
			for pass := range 50 {
				end, err := turns.take(t.Context())
				if err != nil {
					t.Fatal(err)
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
