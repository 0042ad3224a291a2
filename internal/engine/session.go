package engine

import (
	"context"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/store"
)

// session is what is remembered of a bundle between passes. Losing it costs a few reads, and nothing else.
type session struct {
	cluster   *kube.Cluster
	revisions *revision.Revisions
	builder   *prepare.Builder
	memory    *execute.Memory
	keeper    *certs.Keeper
	redactor  redactor
	nulls     nulls
	move      move
	departure departure

	// steady is set while the last pass found nothing to do.
	steady *steady
	// degradedSince is when a bundle that still shows Ready stopped being so.
	degradedSince time.Time
	// previewAgain is when to repeat a preview that could not read every object.
	previewAgain time.Time
	// losses is guarded by Engine.mu.
	losses losses
}

// sessionOf returns a bundle's session, from the store if there is none in memory.
func (e *Engine) sessionOf(ctx context.Context, c *kube.Cluster, bundle *v1alpha1.PlatformBundle) (*session, error) {
	if err := c.Sync(ctx); err != nil {
		return nil, err
	}
	if err := e.claims.Load(ctx, c); err != nil {
		return nil, err
	}
	e.mu.Lock()
	s := e.sessions[bundle.Name]
	e.mu.Unlock()
	account := kube.AccountOf(&bundle.Spec)
	if s != nil && s.revisions.BundleUID == bundle.UID && s.cluster.Account == account {
		return s, e.noteLosses(ctx, s)
	}
	e.drop(bundle.Name)

	c, err := c.As(account)
	if err != nil {
		return nil, err
	}
	record, err := e.Store.Load(ctx, bundle.Name)
	if err != nil {
		return nil, err
	}
	emptyCASecret, err := e.checkHeritage(ctx, record, bundle, account)
	if err != nil {
		return nil, err
	}
	s = e.newSession(c, record, bundle)
	s.keeper.StartFrom(emptyCASecret)

	e.mu.Lock()
	defer e.mu.Unlock()
	e.sessions[bundle.Name] = s
	return s, nil
}

func (e *Engine) newSession(c *kube.Cluster, record *store.Record, bundle *v1alpha1.PlatformBundle) *session {
	s := &session{
		cluster: c, revisions: revision.Open(record, bundle, c.Surroundings()), memory: execute.NewMemory(),
		keeper: certs.NewKeeper(e.Options.Options, c), move: move{changed: time.Now()},
		builder: &prepare.Builder{
			Pipeline: e.Pipeline, Cluster: c, Claims: e.claims, StateOf: e.Store.Load, Wake: e.Wake,
			Tally: &e.Builds, Served: bundle.Status.LastHandledReconcile,
		},
	}
	e.claims.Set(bundle.Name, s.revisions.IDs())
	s.builder.NoteResident(s.revisions)
	return s
}

func (e *Engine) drop(bundle string) *session {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.sessions[bundle]
	delete(e.sessions, bundle)
	if s != nil {
		s.builder.Close(bundle)
	}
	return s
}
