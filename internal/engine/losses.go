package engine

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/store"
)

// losses is what has been heard, since a bundle's last pass, of the deletion of its state Secrets.
type losses struct {
	deleted []types.UID
	// unknown means that the watch has had a gap.
	unknown bool
}

// Start restores state Secrets that are deleted while the engine knows their content, until ctx ends.
func (e *Engine) Start(ctx context.Context) error {
	e.Store.Watch(ctx, store.Watcher{
		Deleted: func(bundle string, uid types.UID) {
			e.mu.Lock()
			defer e.mu.Unlock()
			if s := e.sessions[bundle]; s != nil {
				s.losses.deleted = append(s.losses.deleted, uid)
				e.Wake(bundle)
			}
		},
		Interrupted: func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			for bundle, s := range e.sessions {
				s.losses.unknown = true
				e.Wake(bundle)
			}
		},
		Restored: e.Restored,
	})
	return nil
}

// noteLosses has the pass that follows write again what is gone. After a gap in the watch, the state may also have been
// replaced, or have gone with its bundle.
func (e *Engine) noteLosses(ctx context.Context, s *session) error {
	e.mu.Lock()
	heard := s.losses
	s.losses = losses{}
	e.mu.Unlock()
	if heard.unknown || len(heard.deleted) > 0 {
		s.steady = nil // The pass that was under way when the news came may have used up its call for a whole pass.
	}
	gone := func(uid types.UID) bool { return slices.Contains(heard.deleted, uid) }
	if heard.unknown {
		existing, err := e.checkState(ctx, s.revisions.Record)
		if err != nil {
			e.mu.Lock()
			s.losses.unknown = true
			e.mu.Unlock()
			e.recoverFrom(ctx, s, err)
			return err
		}
		gone = func(uid types.UID) bool { return !existing[uid] }
	}
	s.revisions.Lose(gone)
	s.keeper.Lose(gone)
	return nil
}

// checkState returns the UIDs of a record's Secrets that exist.
func (e *Engine) checkState(ctx context.Context, record *store.Record) (map[types.UID]bool, error) {
	err := e.Store.Confirm(ctx, record)
	if errors.Is(err, store.ErrGone) {
		var exists bool
		exists, err = e.StillExists(ctx, store.Holder{Name: record.Bundle, UID: record.BundleUID})
		if err == nil && !exists {
			err = store.ErrGone
		}
	}
	if err != nil {
		return nil, err
	}
	return e.Store.Existing(ctx, record.Bundle)
}
