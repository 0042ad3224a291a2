// Package engine brings the cluster to a bundle's spec, one short pass at a time.
//
// A pass never waits. It does what can be done, reports what is left, and returns; a watch or a timer starts the next.
// Sources are read beside the passes, so that a slow one holds up neither drift repair nor another bundle.
package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/store"
)

// Options is what an Engine works with.
type Options struct {
	Pipeline *build.Pipeline
	// Options.Wake must not block.
	certs.Options
	// Exists reports whether a bundle is still there. The inventory of one that is gone holds nothing.
	Exists func(context.Context, store.Holder) bool
	// Generations returns that of each bundle that is not being deleted.
	Generations func() map[string]int64
	// StillExists is Exists with no cache.
	StillExists func(context.Context, store.Holder) (bool, error)
	// Restored is called when the cluster is found to have gone back in time. The process must then start again.
	Restored func()
	// RequireAccount refuses the bundles that would run as the operator.
	RequireAccount bool
}

// Engine runs the passes of all bundles. Those of one bundle must not overlap.
type Engine struct {
	Options
	claims *claims
	moves  *moves
	// roused holds the bundles that something other than a watch has asked a pass for.
	roused sync.Map

	mu       sync.Mutex
	sessions map[string]*session
}

// NewEngine makes no request.
func NewEngine(options Options) *Engine {
	e, wake := &Engine{sessions: map[string]*session{}, moves: newMoves()}, options.Wake
	options.Wake = func(bundle string) {
		e.roused.Store(bundle, true)
		wake(bundle)
	}
	e.Options, e.claims = options, newClaims(options)
	return e
}

// Pass moves a bundle toward its spec or, if it is deleted, toward its end.
func (e *Engine) Pass(ctx context.Context, c *kube.Cluster, bundle *v1alpha1.PlatformBundle, peers Peers) (Report, error) {
	if err := c.Sync(ctx); err != nil {
		return Report{}, err
	}
	if err := e.claims.load(ctx); err != nil {
		return Report{}, err
	}
	s, err := e.open(ctx, c, bundle)
	left, isLeft := errors.AsType[*leftByAnother](err)
	if isLeft || !bundle.DeletionTimestamp.IsZero() || err != nil && fault.From(err).Class != fault.Transient {
		e.moves.declare(bundle.Name, bundle.Generation, nil) // No build will come.
	}
	switch {
	case isLeft:
		return left.report(bundle), nil
	case err != nil:
		return Report{}, err
	case bundle.Generation < s.record.Generation:
		return Report{}, nil // Another replica has seen a newer spec, which the watch is about to bring.
	}
	s.record.Generation = bundle.Generation
	if refusal := e.needsAccount(bundle, s); refusal != nil {
		e.moves.declare(bundle.Name, bundle.Generation, nil)
		s.steady = nil
		s.reader.cancel()
		s.cluster.Watches.Forget(bundle.Name)
		return Report{Verdict: VerdictOf(refusal), Status: *bundle.Status.DeepCopy()}, nil
	}
	bundle = s.withNulls(bundle)
	p := &pass{Engine: e, session: s, bundle: bundle, peers: peers, now: time.Now(), holds: map[string]*hooks.Hold{}}
	run := p.run
	if !bundle.DeletionTimestamp.IsZero() {
		run = p.uninstall
	}
	guard := &fence{store: e.Store, record: s.record}
	report, err := run(guard.around(ctx))
	err = cmp.Or(guard.err(), err)
	e.recoverFrom(ctx, s, err)
	return report, err
}

// Forget frees all that is held for a bundle that no longer exists.
func (e *Engine) Forget(bundle string) {
	if s := e.drop(bundle); s != nil {
		s.cluster.Watches.Forget(bundle)
	}
	e.claims.forget(bundle)
	e.moves.forget(bundle)
	e.roused.Delete(bundle)
}

func (e *Engine) drop(bundle string) *session {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := e.sessions[bundle]
	delete(e.sessions, bundle)
	if s != nil {
		s.reader.cancel()
	}
	return s
}
