package fleet

import (
	"slices"
	"testing"
	"time"
)

func TestAtWhichLooksALeaseCallsForAProbe(t *testing.T) {
	// The hub looks at minutes 10, 20 and so on, and finds these times of renewal.
	for name, c := range map[string]struct{ renewed, probes []int }{
		"alive":                  {[]int{10, 20, 30, 40}, nil},
		"it dies":                {[]int{10, 13, 13, 13}, []int{20}},
		"a slow clock":           {[]int{5, 15, 25, 35}, []int{10}},
		"a slow clock, and dies": {[]int{5, 15, 18, 18, 18}, []int{10, 40}},
		"it dies twice":          {[]int{5, 20, 23, 23}, []int{10, 30}},
	} {
		minute := func(n int) time.Time { return time.Unix(int64(n)*60, 0) }
		var late, asked time.Time
		var probes []int
		for i, renewed := range c.renewed {
			now, ranOut := 10*(i+1), false
			ranOut, late = judgeLease(minute(renewed), late, asked, minute(now))
			if ranOut {
				asked, probes = minute(now), append(probes, now)
			}
		}
		if !slices.Equal(probes, c.probes) {
			t.Errorf("%s: probed at %v, want %v", name, probes, c.probes)
		}
	}
}
