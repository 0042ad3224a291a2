package render

import (
	"context"
	"errors"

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
		if t.job.Repeats {
			return done, done.decode()
		}
		lacking := done.memory() - paid
		held, err := t.quota.take(done.Usage, lacking)
		if err != nil {
			return nil, err
		} else if held {
			return done, done.decode()
		}
		if err := t.quota.await(ctx, lacking); err != nil {
			return nil, err
		}
		paid += lacking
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

// memory returns the bytes that the documents take once decoded. With random values, the templates may be rendered
// again while these are held.
func (r *result) memory() int64 {
	if len(r.Random.Values) == 0 || r.CRDs == nil {
		return int64(r.Usage.Bytes)
	}
	return int64(2*r.Usage.Bytes - r.CRDs.Usage.Bytes)
}
