// Package engine brings one cluster to a bundle's spec, one short pass at a time.
//
// A pass never waits. It does what can be done, reports what is left, and returns; a watch or a timer starts the next.
package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/store"
)

// Options is what an Engine works with.
type Options struct {
	Pipeline *build.Pipeline
	// Options.Wake must not block.
	certs.Options
	// Exists reports whether a bundle is still there, and StillExists does so with no cache.
	Exists      func(context.Context, store.Holder) bool
	StillExists func(context.Context, store.Holder) (bool, error)
	// Generations returns that of each bundle that is not being deleted.
	Generations func() map[string]int64
	// Restored is called when the cluster is found to have gone back in time. The process must then start again.
	Restored func()
	// RequireAccount refuses the bundles that would run as the operator.
	RequireAccount bool
}

// Engine runs the passes of all bundles. Those of one bundle must not overlap.
type Engine struct {
	Options
	// Builds counts those of all bundles.
	Builds prepare.Tally
	claims *ownership.Claims
	moves  *ownership.Moves
	// roused holds the bundles that something other than a watch has asked a pass for.
	roused   sync.Map
	starting sync.Once

	mu       sync.Mutex
	sessions map[string]*session
}

// NewEngine makes no request.
func NewEngine(options Options) *Engine {
	e := &Engine{Options: options, sessions: map[string]*session{}, moves: ownership.NewMoves(options.Generations)}
	e.Wake = func(bundle string) {
		e.roused.Store(bundle, true)
		options.Wake(bundle)
	}
	e.claims = ownership.NewClaims(options.Store, options.Exists, e.Wake)
	return e
}

// Pass moves a bundle toward its spec or, if it is deleted, toward its end.
func (e *Engine) Pass(
	ctx context.Context, c *kube.Cluster, bundle *v1alpha1.PlatformBundle, peers revision.Peers,
) (Report, error) {
	budget := e.Pipeline.Fetcher.Memory()
	e.starting.Do(func() { budget.Expect(maps.Keys(e.Generations())) })
	s, err := e.sessionOf(ctx, c, bundle)
	left, isLeft := errors.AsType[*leftByAnother](err)
	refused := isLeft || err != nil && fault.From(err).Class != fault.Transient
	if err == nil || refused {
		budget.Opened(bundle.Name)
	}
	if refused || !bundle.DeletionTimestamp.IsZero() {
		e.moves.Declare(bundle, nil) // No build will come.
	}
	switch {
	case isLeft:
		return left.report(bundle), nil
	case err != nil:
		return Report{}, err
	case bundle.Generation < s.revisions.Generation:
		return Report{}, nil // Another replica has seen a newer spec, which the watch is about to bring.
	}
	s.revisions.Generation = bundle.Generation
	if revision.Ejecting(bundle) {
		e.moves.Declare(bundle, nil)
		s.steady = nil
		s.builder.Cancel()
		return ejectingReport(bundle), nil
	}
	if refusal := e.needsAccount(bundle, s); refusal != nil {
		e.moves.Declare(bundle, nil)
		s.steady = nil
		s.builder.Cancel()
		s.cluster.Watches.Forget(bundle.Name)
		return Report{Verdict: VerdictOf(refusal), Status: *bundle.Status.DeepCopy()}, nil
	}
	guard := &fence{store: e.Store, record: s.revisions.Record}
	p := e.newPass(s, bundle, peers)
	p.intake.serveEject() // It comes first, so that neither a rollout nor an uninstall reaches those objects.
	report, err := p.run(guard.around(ctx))
	err = cmp.Or(guard.err(), err)
	e.recoverFrom(ctx, s, err)
	if err != nil {
		err = redactedError{err, s.secrets().Text(err.Error())}
	}
	return report, err
}

// RolledOut reports whether a bundle's next pass is likely to be a repair at most. It must not overlap with one.
func (e *Engine) RolledOut(bundle *v1alpha1.PlatformBundle) bool {
	e.mu.Lock()
	s := e.sessions[bundle.Name]
	e.mu.Unlock()
	return s != nil && s.revisions.Complete && s.revisions.Generation == bundle.Generation &&
		bundle.DeletionTimestamp.IsZero() && !s.builder.HasNewPlan()
}

// Forget frees all that is held for a bundle that no longer exists.
func (e *Engine) Forget(bundle string) {
	if s := e.drop(bundle); s != nil {
		s.cluster.Watches.Forget(bundle)
	}
	e.Pipeline.Fetcher.Memory().Opened(bundle)
	e.claims.Forget(bundle)
	e.moves.Forget(bundle)
	e.roused.Delete(bundle)
}
