package render

import (
	"context"
	"errors"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/memory"
)

// task is a job, with the parts that stay in the parent.
type task struct {
	job    *job
	lookup Lookup
	quota  *Quota
}

// produce renders, and pays for the documents before it decodes them. If it has to wait for that memory, it drops
// them and renders again afterwards, so that builds in the queue hold nothing.
func (r *Renderer) produce(ctx context.Context, t task) (*product, error) {
	for paid := int64(0); ; {
		done, err := r.attempt(ctx, t)
		if err != nil || done.Fault != nil {
			return done, err
		}
		usage, size := t.cost(done)
		held, err := t.quota.take(usage, size-paid)
		if err != nil {
			return nil, err
		} else if held {
			return done, done.decode()
		}
		if err := t.quota.await(ctx, size-paid); err != nil {
			return nil, err
		}
		paid = size
	}
}

// attempt renders once, if need be after the end of another bundle's large build.
func (r *Renderer) attempt(ctx context.Context, t task) (*product, error) {
	if t.job.isHarmless() {
		return t.job.execute(nil), nil
	}
	for {
		done, err := r.pool.run(ctx, t)
		crowded, isCrowded := errors.AsType[crowdedError](err)
		if !isCrowded {
			return done, err
		}
		if err := t.quota.memory.AwaitWorker(ctx, crowded.wanted); err != nil {
			return nil, err
		}
	}
}

// crowdedError says that a build has the memory which a worker needs.
type crowdedError struct{ wanted int64 }

func (crowdedError) Error() string { return memory.ErrNoRoom.Error() }

// cost returns what the documents add to a bundle's limits, and the bytes that they take once decoded. Those of a
// repeated render take the place of the earlier ones, but are in memory beside them.
func (t task) cost(done *product) (manifest.Usage, int64) {
	switch size := int64(done.Usage.Bytes); {
	case !t.job.Repeats:
		return done.Usage, size
	case t.job.CRDs != nil:
		return manifest.Usage{}, size - int64(t.job.CRDs.Usage.Bytes)
	default:
		return manifest.Usage{}, size
	}
}
