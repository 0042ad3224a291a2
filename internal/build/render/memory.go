package render

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// untouched is the allowance for memory that is mapped and hardly used, such as the stacks of new threads.
const untouched = 64 << 20

// limitMemory ends this process if it comes to use more than limit bytes before release is called.
func limitMemory(limit int64) (release func()) {
	const period, worthReturning = 10 * time.Millisecond, 32 << 20
	debug.SetMemoryLimit(limit / 4 * 3) // so that garbage is collected before it counts
	limitAllocations(limit + untouched)
	released := make(chan struct{})
	go func() {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		for {
			select {
			case <-released:
				return
			case <-ticker.C:
				exitIfOver(limit)
			}
		}
	}()
	return func() {
		released <- struct{}{}
		if inUse, _ := measureMemory(); inUse > worthReturning {
			debug.FreeOSMemory()
		}
	}
}

func exitIfOver(limit int64) {
	if inUse, mapped := measureMemory(); inUse > limit || mapped > limit+untouched {
		os.Exit(exitOutOfMemory)
	}
}

// measureMemory also returns all that the runtime has mapped. That does not shrink, so it shows a peak that is over.
func measureMemory() (inUse, mapped int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	mapped = int64(samples[0].Value.Uint64())
	return mapped - int64(samples[1].Value.Uint64()), mapped
}
