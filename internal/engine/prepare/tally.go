package prepare

import "sync/atomic"

// Tally counts the builds of several Builders. Its zero value is ready.
type Tally struct{ started, ended atomic.Int64 }

// Count returns how many builds are running, and how many have ended.
func (t *Tally) Count() (running, ended int) {
	ended = int(t.ended.Load())
	return int(t.started.Load()) - ended, ended
}
