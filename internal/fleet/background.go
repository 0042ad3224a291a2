package fleet

import (
	"context"
	"sync"

	"github.com/platformbundle/operator/internal/fault"
)

// background runs the writes to members, each in a goroutine of its own, so that one that hangs holds up no other.
type background[W memberWrite] struct {
	lifetime context.Context
	// leads may be nil.
	leads func() error
	wake  func()

	mu    sync.Mutex
	ended []W
}

type memberWrite interface {
	run(context.Context) error
	// end is given the result, which is an error too after a panic.
	end(error)
}

func (b *background[W]) begin(write W) {
	go func() {
		var err error
		defer func() {
			write.end(err)
			b.mu.Lock()
			b.ended = append(b.ended, write)
			b.mu.Unlock()
			b.wake()
		}()
		defer fault.Recover(func(panicked error) { err = panicked })
		if b.leads != nil {
			err = b.leads()
		}
		if err == nil {
			err = write.run(b.lifetime)
		}
	}()
}

// takeEnded returns the writes that have ended since the last call.
func (b *background[W]) takeEnded() (ended []W) {
	b.mu.Lock()
	defer b.mu.Unlock()
	ended, b.ended = b.ended, nil
	return ended
}
