package render

import (
	"context"
	"errors"
	"time"
)

// growth is the factor by which a render's memory is raised each time it runs out.
const growth = 4

var errEvicted = errors.New("the render made way for another")

// schedule runs a task with the least memory that it can do with. A render has no effects, so it can start again.
func (p *pool) schedule(ctx context.Context, t task) (*product, error) {
	most := min(t.job.Limits.MemoryBytes, p.budget.heavy)
	memory := min(p.budget.starting, most)
	// A worker holds the files, and at least one copy while it reads them.
	least := 2 * int64(totalSize(t.job.Files))
	for quick := true; ; quick = false {
		var done *product
		err := errOutOfMemory
		if memory >= least && quick {
			done, err = p.runQuick(ctx, t, memory)
		} else if memory >= least {
			done, err = p.runHeavy(ctx, t, memory)
		}
		switch {
		case errors.Is(err, errEvicted):
		case !errors.Is(err, errOutOfMemory):
			return done, err
		case memory < most:
			memory = min(max(memory, 1)*growth, most)
		case most < t.job.Limits.MemoryBytes:
			return nil, failedf("the source needs more than the limit of %d MiB of memory to render, "+
				"which is what the operator's own memory limit leaves; "+
				"raise that, or look for a loop that does not end", most>>20)
		default:
			return nil, failedf("the source needs more than the limit of %d MiB of memory to render; "+
				"look for a loop or a recursion that does not end, or split it", most>>20)
		}
	}
}

// runQuick runs a task in a quick place, for as long as that holds up no other.
func (p *pool) runQuick(ctx context.Context, t task, memory int64) (*product, error) {
	p.waiting.Add(1)
	err := p.quick.Acquire(ctx, 1)
	p.waiting.Add(-1)
	if err != nil {
		return nil, err
	}
	running, end := context.WithCancelCause(ctx)
	moved := make(chan bool)
	go func() { moved <- p.moveWhenSlow(running, end, memory) }()
	done, err := p.execute(running, t, memory)
	end(nil)
	if <-moved {
		p.releaseHeavy(memory)
	} else {
		p.quick.Release(1)
	}
	if err != nil && errors.Is(context.Cause(running), errEvicted) {
		return nil, errEvicted
	}
	return done, err
}

// moveWhenSlow trades a slow render's quick place for a heavy one, and reports whether it did. If none is free and
// another render waits, it ends this one.
func (p *pool) moveWhenSlow(running context.Context, end context.CancelCauseFunc, memory int64) bool {
	const again = 100 * time.Millisecond
	for wait := p.patience; ; wait = again {
		select {
		case <-running.Done():
			return false
		case <-time.After(wait):
		}
		if p.heavy.TryAcquire(1) {
			if p.heavyMemory.TryAcquire(memory) {
				p.quick.Release(1)
				return true
			}
			p.heavy.Release(1)
		}
		if p.waiting.Load() > 0 {
			end(errEvicted)
			return false
		}
	}
}

func (p *pool) runHeavy(ctx context.Context, t task, memory int64) (*product, error) {
	if err := p.heavy.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	if err := p.heavyMemory.Acquire(ctx, memory); err != nil {
		p.heavy.Release(1)
		return nil, err
	}
	defer p.releaseHeavy(memory)
	return p.execute(ctx, t, memory)
}

func (p *pool) releaseHeavy(memory int64) {
	p.heavyMemory.Release(memory)
	p.heavy.Release(1)
}
