package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/store"
)

// fence lets a pass write only while its record is the stored one. From any other it would put back what a newer
// revision has changed, and create objects that the stored inventory does not list.
type fence struct {
	store  *store.Store
	record *store.Record
	closed atomic.Pointer[error]
}

// around returns the context for the pass's requests.
func (f *fence) around(ctx context.Context) context.Context {
	return readonly.Unless(ctx, func(ctx context.Context) error {
		if err := f.err(); err != nil {
			return err
		}
		err := f.store.Confirm(ctx, f.record)
		if Outdated(err) {
			f.closed.Store(&err)
		}
		return err
	})
}

// err says why the fence has closed, if it has.
func (f *fence) err() error {
	if err := f.closed.Load(); err != nil {
		return *err
	}
	return nil
}

// Outdated reports whether a pass ended because what it knew was no longer true. That says nothing about the bundle.
func Outdated(err error) bool {
	return errors.Is(err, store.ErrStale) || errors.Is(err, store.ErrGone) || errors.Is(err, store.ErrRestored)
}

// recoverFrom has the next pass of a bundle start from what is true now.
func (e *Engine) recoverFrom(ctx context.Context, s *session, err error) {
	if errors.Is(err, store.ErrStale) {
		// A save is refused alike for an older head and a newer one.
		why := e.Store.Confirm(ctx, s.revisions.Record)
		if errors.Is(why, store.ErrRestored) {
			err = why
		}
	}
	switch {
	case errors.Is(err, store.ErrRestored):
		e.Restored()
	case errors.Is(err, store.ErrStale):
		e.drop(s.revisions.Bundle)
	case errors.Is(err, store.ErrGone):
		e.mu.Lock()
		defer e.mu.Unlock()
		s.losses.unknown = true
	}
}
