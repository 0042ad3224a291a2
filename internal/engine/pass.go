package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/engine/teardown"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// pass is one look at one bundle. It holds the order of the steps, and gives each only what that needs.
type pass struct {
	engine  *Engine
	session *session
	goal    revision.Goal
	peers   revision.Peers
	clock   *execute.Clock

	// These are the session's.
	revisions *revision.Revisions
	builder   *prepare.Builder

	executor *execute.Executor
	intake   intake
	mover    mover
}

// progress is how far a pass found the rollout.
type progress struct {
	phases     []execute.PhaseProgress
	migrations execute.Migrations
	pruning    teardown.Remains
}

func (e *Engine) newPass(s *session, bundle *v1alpha1.PlatformBundle, peers revision.Peers) *pass {
	p := &pass{
		engine: e, session: s, goal: s.goalOf(bundle), peers: peers,
		clock: &execute.Clock{Now: time.Now()}, revisions: s.revisions, builder: s.builder,
	}
	scope := &execute.Scope{
		Cluster: s.cluster, Goal: p.goal, Revisions: s.revisions, Claims: e.claims, Memory: s.memory, Clock: p.clock,
		Save: p.save, Secrets: s.secrets,
	}
	p.executor = execute.New(scope)
	p.executor.Built = s.builder.Last != nil
	p.mover = mover{move: &s.move, Scope: scope, moves: e.moves, wake: e.Wake}
	p.intake = intake{Scope: scope, builder: s.builder, mover: p.mover, store: e.Store}
	return p
}

// run observes, names the state, executes what is decided for each object, and reports.
func (p *pass) run(ctx context.Context) (Report, error) {
	if p.situation().State == revision.Deleting {
		return uninstaller{
			Scope: p.executor.Scope, departure: &p.session.departure, dependents: p.peers.Dependents,
			builder: p.builder, mover: p.mover, jobs: p.executor.Jobs, keeper: p.session.keeper, store: p.engine.Store,
		}.uninstall(ctx)
	}
	report, done, err := p.spotCheck(ctx)
	if done || err != nil {
		return report, err
	}

	p.observe(ctx)
	situation := p.situation()
	if situation.State == revision.Suspended || situation.Unmet != nil || situation.Interrupted {
		p.revisions.Clock = store.Clock{} // A phase gets its whole timeout again afterwards.
	}

	// An object is recorded before it is created, so with a record that cannot be saved only repairs are safe.
	recordErr := p.record(ctx)
	if errors.Is(recordErr, store.ErrStale) {
		return Report{}, recordErr
	}
	p.executor.Open, p.executor.Built = situation.Open && recordErr == nil, p.builder.Last != nil
	found, err := p.execute(ctx)
	if recordErr == nil {
		recordErr = p.recordResults(ctx)
	}

	p.scheduleBuild(ctx) // Even after an error, which a new spec may be the way out of.
	if err := cmp.Or(recordErr, err); err != nil {
		return Report{}, err
	}
	report = reporter{
		Scope: p.executor.Scope, situation: p.situation(), found: found, findings: p.executor.Found,
		certs: p.executor.Certs, builder: p.builder, mover: p.mover, degradedSince: &p.session.degradedSince,
	}.report()
	p.noteSteady(report)
	return report, nil
}

func (p *pass) situation() revision.Situation {
	return p.revisions.Name(p.goal, p.peers, p.builder.LastOf(p.goal))
}

// observe takes in what has happened since the last pass: requests, and a build that has finished.
func (p *pass) observe(ctx context.Context) {
	p.revisions.NoteOrphans(p.goal)
	p.revisions.NoteConsent(p.goal)
	if p.revisions.TakeRegeneration(p.goal) {
		p.builder.Restart()
	}
	p.builder.Collect(p.goal, p.intake.takeBuild)
	p.intake.serveRollback(ctx, p.situation().State)
	p.intake.endRetiredNotices(retiredNoticeLife)
	p.revisions.ForgetTaken(func(id manifest.ID) bool { return p.engine.claims.Holder(id) != "" })
}

func (p *pass) record(ctx context.Context) error {
	err := p.mover.handOver(ctx)
	p.mover.declareDemand(p.situation().State)
	if err != nil {
		return err
	}
	return p.save(ctx)
}

func (p *pass) recordResults(ctx context.Context) error {
	p.engine.claims.WatchLeft(p.goal.Name, p.revisions.LeftObjects)
	if err := p.save(ctx); err != nil {
		return err
	}
	if p.revisions.Complete && p.revisions.Spec == p.goal.Digest {
		if err := p.engine.claims.Arrived(ctx, p.revisions.Record); err != nil {
			return err
		}
	}
	return p.executor.Jobs.Release(ctx, false)
}

func (p *pass) save(ctx context.Context) error {
	p.revisions.Trim(p.goal.Spec.GetHistoryLimit())
	if !p.revisions.Changed() {
		return nil
	}
	return p.engine.Store.Save(ctx, p.revisions.Record)
}

// execute makes the pass's writes: the rollout's, with the certificates' before and after them.
func (p *pass) execute(ctx context.Context) (found progress, err error) {
	x, revisions := p.executor, p.revisions
	x.Kinds = execute.Follow(x.Scope, p.builder.References())
	x.Certs, err = p.session.keeper.Begin(ctx, p.goal.PlatformBundle, revisions.Record, revisions.Plan, p.clock.Now)
	if err == nil && revisions.Plan != nil {
		found, err = p.rollOut(ctx)
	}
	if err != nil {
		return found, err
	}
	open := x.MayRollOut()
	err = x.Certs.Finish(ctx, certs.Changes{Inject: open, Release: open && revisions.Complete, Save: p.save})
	x.Found.Unsynced = x.Found.Unsynced || x.Certs.Unsynced
	p.clock.WakeAt(x.Certs.Next)
	if err != nil {
		return found, err
	}
	return found, previewPending(ctx, x.Scope, p.engine.Options.Options, &p.session.previewAgain)
}

// rollOut goes through the phases and, when all have settled, migrates and prunes.
func (p *pass) rollOut(ctx context.Context) (found progress, err error) {
	x, rolledBack := p.executor, p.revisions.RolledBack(p.goal)
	var passed bool
	found.phases, passed, err = x.RunPhases(ctx)
	if err != nil {
		return found, err
	}
	found.migrations = x.Migrator.Migrate(ctx, passed && !rolledBack)
	if p.revisions.Complete || x.Found.Unsynced || !x.MayRollOut() {
		return found, nil
	}
	// A build that is under way, or due for a new API, may bring back what is about to be deleted, or add to it.
	if passed && (rolledBack || len(found.migrations.Status) == 0 && p.builder.UpToDate(execute.APIChanges(x.Scope))) {
		found.pruning, err = p.prune(ctx)
		if err != nil || p.revisions.Complete {
			return found, err
		}
	}
	keepCause(p.revisions.History, found, x.Found.Explained)
	p.conclude(found.failure())
	return found, nil
}

// prune removes what the bundle no longer has, and then closes the revision.
func (p *pass) prune(ctx context.Context) (teardown.Remains, error) {
	waiting, err := p.mover.awaitMoves(ctx)
	if waiting != nil || err != nil {
		return teardown.Remains{Waiting: waiting}, err
	}
	left, err := teardown.New(ctx, p.executor.Scope, p.engine.Store.Namespace()).Prune(ctx)
	if !left.Any() && err == nil {
		p.revisions.Succeed(p.clock.Now)
		p.clock.WakeIn(0) // Certificates may now drop the names that only the old objects used.
	}
	return left, err
}

// conclude gives the open revision its outcome, and rolls a failure back if the bundle asks for that.
func (p *pass) conclude(failure *fault.Fault) {
	p.revisions.Conclude(failure, p.clock.Now)
	wanted := p.goal.Spec.OnFailure == v1alpha1.FailurePolicyRollback
	if failure == nil || !wanted || p.revisions.History.Open() == nil || p.builder.Last == nil {
		return
	}
	refusal := p.intake.rollBack("failed and was rolled back: " + failure.Message)
	if refusal == "" {
		p.executor.Found.Unsynced = true // What this pass has found is about the plan that was just given up.
		p.clock.WakeIn(0)
	}
}

// failure returns what fails the revision, if anything does.
func (found progress) failure() *fault.Fault {
	for _, phase := range found.phases {
		if phase.Active && phase.Failure != nil {
			return phase.Failure
		}
	}
	return cmp.Or(found.migrations.Failure, found.pruning.Failure)
}

// scheduleBuild starts a build if one is due, and otherwise asks for a pass when one will be.
func (p *pass) scheduleBuild(ctx context.Context) {
	builder, state := p.builder, p.situation().State
	builder.NoteResident(p.revisions)
	// A chart is rendered for the cluster as its dependencies leave it.
	if builder.Running != nil || state == revision.Suspended || state == revision.WaitingForDependency {
		return
	}
	requested := builder.Requested(p.goal)
	if requested || builder.Last != nil && !builder.HasBuilt(p.goal) {
		p.executor.Retry(requested)
	}
	due := builder.Due(p.goal, prepare.Triggers{
		APIChanges: execute.APIChanges(p.executor.Scope),
		Reached:    p.executor.Found.NeedsBuild && !p.revisions.Awaiting(p.goal),
	}, p.clock.Now)
	switch {
	case !requested && p.revisions.Approved(p.goal) && builder.MayCheckApproved(p.goal):
		builder.StartApproved(ctx, p.goal, p.revisions)
	case requested || !due.After(p.clock.Now):
		builder.Start(ctx, p.goal, p.revisions, requested)
	default:
		p.clock.WakeAt(due)
	}
}
