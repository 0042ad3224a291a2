package render

import (
	"context"
	"errors"
	"time"

	"github.com/platformbundle/operator/internal/model/memory"
)

// growth is the factor by which a render's memory is raised each time it runs out.
const growth = 4

var errEvicted = errors.New("the render made way for another")

// schedule runs a task with the least memory that it can do with. A render has no effects, so it can start again.
func (p *pool) schedule(ctx context.Context, t task) (*product, error) {
	most := min(t.job.Limits.MemoryBytes, p.budget.heavy)
	size := min(p.budget.starting, most)
	most = min(most, t.quota.memory.MostForWorker())
	// A worker holds the files, and at least one copy while it reads them.
	least := 2 * int64(totalSize(t.job.Files))
	for quick := true; ; quick = false {
		var done *product
		err := errOutOfMemory
		if size >= least && quick {
			done, err = p.runQuick(ctx, t, size)
		} else if size >= least {
			done, err = p.runHeavy(ctx, t, size)
		}
		switch {
		case errors.Is(err, errEvicted):
			size = min(size, most)
		case !errors.Is(err, errOutOfMemory):
			return done, err
		case size < most:
			size = min(max(size, 1)*growth, most)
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
func (p *pool) runQuick(ctx context.Context, t task, size int64) (*product, error) {
	p.waiting.Add(1)
	err := p.quick.Acquire(ctx, 1)
	p.waiting.Add(-1)
	if err != nil {
		return nil, err
	}
	running, end := context.WithCancelCause(ctx)
	moved := make(chan bool)
	go func() { moved <- p.moveWhenSlow(running, end, t, size) }()
	done, err := p.execute(running, t, size)
	end(nil)
	if <-moved {
		p.releaseHeavy(t, size)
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
func (p *pool) moveWhenSlow(running context.Context, end context.CancelCauseFunc, t task, size int64) bool {
	const again = 100 * time.Millisecond
	for wait := p.patience; ; wait = again {
		select {
		case <-running.Done():
			return false
		case <-time.After(wait):
		}
		if p.tryHeavy(t, size) {
			p.quick.Release(1)
			return true
		}
		if p.waiting.Load() > 0 {
			end(errEvicted)
			return false
		}
	}
}

func (p *pool) tryHeavy(t task, size int64) bool {
	if !p.heavy.TryAcquire(1) {
		return false
	}
	if p.heavyMemory.TryAcquire(size) {
		if t.quota.memory.TryStartWorker(size) {
			return true
		}
		p.heavyMemory.Release(size)
	}
	p.heavy.Release(1)
	return false
}

func (p *pool) runHeavy(ctx context.Context, t task, size int64) (*product, error) {
	if err := p.heavy.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.heavy.Release(1)
	if err := p.heavyMemory.Acquire(ctx, size); err != nil {
		return nil, err
	}
	defer p.heavyMemory.Release(size)
	err := t.quota.memory.StartWorker(ctx, size)
	if errors.Is(err, memory.ErrNoRoom) {
		return nil, crowdedError{wanted: size}
	} else if err != nil {
		return nil, err
	}
	defer t.quota.memory.EndWorker(size)
	return p.execute(ctx, t, size)
}

func (p *pool) releaseHeavy(t task, size int64) {
	t.quota.memory.EndWorker(size)
	p.heavyMemory.Release(size)
	p.heavy.Release(1)
}
