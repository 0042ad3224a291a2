package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// pass is one look at one bundle.
type pass struct {
	*Engine
	*session
	bundle *v1alpha1.PlatformBundle
	peers  Peers
	// spec is the digest of what the bundle's output depends on.
	spec  string
	now   time.Time
	kinds *kindCache
	trust *certs.Round
	// unsavable means that the record could not be saved, so that only repairs are safe.
	unsavable bool
	// notes are warnings about live objects.
	notes []string
	// crdUsers is read only by a purge.
	crdUsers crdUsers

	// judging guards the session and the pass while writes run side by side.
	judging sync.Mutex
	// holds says, by component, which hook it waits for.
	holds       map[string]*hooks.Hold
	drifts      []Drift
	corrections []string

	outcomes map[*order.Step]outcome
	// needsReading means that the rollout has reached something that the last reading had to leave open.
	needsReading bool
	// blind means that a watch has not started yet, so that this pass cannot tell the bundle's state.
	blind bool
	// next is when to look again if no watch calls first.
	next time.Time
}

// progress is how far a pass found the rollout.
type progress struct {
	phases     []phaseProgress
	migrations migrations
	// pruning says what keeps the last step of a rollout from finishing.
	pruning remains
}

func (p *pass) run(ctx context.Context) (Report, error) {
	if report, done, err := p.spotCheck(ctx); done || err != nil {
		return report, err
	}
	p.spec = specDigest(&p.bundle.Spec)
	p.noteOrphans()
	p.serveRegeneration()
	p.collect()
	p.serveRollback()
	if (p.bundle.Spec.Suspend || p.unmet() != nil || p.interrupted()) && p.record.Clock.Phase != "" {
		p.record.Clock, p.unsaved = store.Clock{}, true // A phase gets its whole timeout again afterwards.
	}
	recordErr := p.handOver(ctx)
	p.declareDemand()
	if recordErr == nil {
		recordErr = p.save(ctx) // An object is recorded before it is created.
	}
	if errors.Is(recordErr, store.ErrStale) {
		return Report{}, recordErr
	}
	p.unsavable = recordErr != nil
	p.follow()
	progress, err := p.work(ctx)
	if recordErr == nil {
		recordErr = p.save(ctx)
	}
	if recordErr == nil {
		recordErr = p.releaseJobs(ctx, false)
	}
	p.schedule(ctx) // Even after an error, which a new spec may be the way out of.
	if err := cmp.Or(recordErr, err); err != nil {
		return Report{}, err
	}
	report := p.report(progress)
	p.noteSteady(report)
	return report, nil
}

// work makes the pass's writes: the rollout's, with the certificates' before and after them.
func (p *pass) work(ctx context.Context) (found progress, err error) {
	if p.trust, err = p.keeper.Begin(ctx, p.bundle, p.record, p.plan, p.now); err != nil {
		return found, err
	}
	if found, err = p.advance(ctx); err != nil {
		return found, err
	}
	err = p.trust.Finish(ctx, certs.Changes{
		Inject: p.mayRollOut(), Release: p.mayRollOut() && p.record.Complete,
		Save: func(ctx context.Context) error {
			p.unsaved = true
			return p.save(ctx)
		},
	})
	p.blind = p.blind || p.trust.Blind
	if !p.trust.Next.IsZero() {
		p.wakeAt(p.trust.Next)
	}
	return found, err
}

func (p *pass) save(ctx context.Context) error {
	if trimmed := p.record.History.Trim(p.bundle.Spec.GetHistoryLimit()); !trimmed && !p.unsaved {
		return nil
	}
	p.unsaved = true
	if err := p.Store.Save(ctx, p.record); err != nil {
		return err
	}
	p.unsaved = false
	return nil
}

// advance goes through the phases and, when all have settled, prunes.
func (p *pass) advance(ctx context.Context) (progress, error) {
	var found progress
	if p.plan == nil {
		return found, nil
	}
	p.outcomes = make(map[*order.Step]outcome, len(p.plan.Steps))
	open := p.mayRollOut()
	for i, phase := range p.plan.Phases {
		current, err := p.runPhase(ctx, i, open)
		if err != nil {
			return found, err
		}
		found.phases = append(found.phases, current)
		open = open && p.settled(phase)
	}
	if found.migrations = p.migrate(ctx, open && !p.rolledBack()); p.record.Complete || p.blind || !p.mayRollOut() {
		return found, nil
	}
	var err error
	// A reading that is under way, or due for a new API, may bring back what is about to be deleted, or add to it.
	built := p.reader.running == nil && p.reader.last != nil && !p.reader.hasNotSeen(p.apiChanges())
	if open && (p.rolledBack() || len(found.migrations.status) == 0 && built) {
		if found.pruning, err = p.finish(ctx); err != nil || p.record.Complete {
			return found, err
		}
	}
	p.concludeRevision(found.failure())
	return found, nil
}

// concludeRevision gives the open revision its outcome, and rolls a failure back if the bundle asks for that.
func (p *pass) concludeRevision(failure *fault.Fault) {
	if failure == nil {
		p.unsaved = p.record.History.Conclude(v1alpha1.OutcomeProgressing, "", p.now) || p.unsaved
		return
	}
	p.unsaved = p.record.History.Conclude(v1alpha1.OutcomeFailed, failure.Reason, p.now) || p.unsaved
	if p.bundle.Spec.OnFailure == v1alpha1.FailurePolicyRollback && p.record.History.Open() != nil && p.reader.last != nil &&
		p.rollBack("failed and was rolled back: "+failure.Message) == "" {
		p.blind = true // What this pass has found is about the plan that was just given up.
		p.wakeIn(0)
	}
}

// failure returns what fails the revision, if anything does.
func (found progress) failure() *fault.Fault {
	for _, phase := range found.phases {
		if phase.active && phase.failure != nil {
			return phase.failure
		}
	}
	return cmp.Or(found.migrations.failure, found.pruning.failure)
}

// mayRollOut reports whether the current release is what the bundle asks for. If it is not, what has been applied is
// kept as it is, and nothing is added or pruned.
func (p *pass) mayRollOut() bool {
	return !p.bundle.Spec.Suspend && p.record.Spec == p.spec && p.obstacle() == nil && !p.trust.Obstacle && !p.unsavable &&
		p.unmet() == nil && !p.interrupted()
}

// obstacle returns the fault that keeps the spec from being rolled out. A source that is merely down is none while
// its render is in store.
func (p *pass) obstacle() *fault.Fault {
	last := p.reader.last
	if last == nil || last.fault == nil || last.spec != p.spec || p.rolledBack() {
		return nil
	}
	if last.down() && (p.record.Spec == p.spec && p.record.Current.Final() || p.awaiting() && !last.approval) {
		return nil
	}
	return last.fault
}

func (p *pass) wakeAt(t time.Time) {
	if p.next.IsZero() || t.Before(p.next) {
		p.next = t
	}
}

func (p *pass) wakeIn(d time.Duration) { p.wakeAt(time.Now().Add(d)) }
