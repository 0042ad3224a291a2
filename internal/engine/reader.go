package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// reader schedules the readings of a bundle's sources.
type reader struct {
	running *reading
	// last is the latest reading that finished, without its release.
	last *reading
	// outdated means that what is to be regenerated has changed since the last reading began.
	outdated bool
	// failures counts the readings in a row that had a fault.
	failures int
	// served is the last reconcile token whose reading has finished.
	served string
	// referenced holds the version of each referenced object that the watches last showed.
	referenced map[manifest.ID]string
	// apiChanges are those that have caused a reading.
	apiChanges []string
}

// reading is one run of the pipeline and the ownership survey.
type reading struct {
	spec, token string
	// requested means that the reconcile annotation asked for it. cause is set where it is no reading at all, but a rollback.
	requested bool
	cause     v1alpha1.Cause
	// approval means that it surveys the stored release that has been approved, and reads no source.
	approval bool
	began    time.Time
	stop     context.CancelFunc
	// done is closed when the fields below it are set.
	done chan struct{}

	build.Result
	surveyed
	// rendered holds those of Result.Secrets that are in the release, and that the record did not have.
	rendered []string
	// permissions is nil if they were not checked.
	permissions *permissions
	fault       *fault.Fault
	ended       time.Time
}

// down reports whether all that went wrong is that a source or the cluster did not answer.
func (r *reading) down() bool {
	return r.fault != nil && (r.fault.Class == fault.Transient || r.fault.Reason == v1alpha1.ReasonSourceUnavailable)
}

func (r *reader) cancel() {
	if r.running != nil {
		r.running.stop()
		r.running = nil
	}
}

// collect takes in a reading that has finished.
func (p *pass) collect() {
	r, finished := &p.reader, p.reader.running
	if finished == nil {
		return
	}
	if finished.spec != p.spec || p.bundle.Spec.Suspend {
		r.cancel()
		return
	}
	select {
	case <-finished.done:
	default:
		return
	}
	r.cancel()
	p.noteArrival(finished)
	if finished.fault == nil && !p.accept(finished) {
		finished.fault = fault.Transientf(v1alpha1.ReasonOwnershipConflict, "another bundle has just taken one of this bundle's objects")
	}
	p.refuseRegenerations(finished)
	if r.failures++; finished.fault == nil {
		r.failures = 0
	}
	if r.last != nil && finished.fault != nil {
		// A reading that failed early has not seen every Secret that the current release was made from.
		finished.Secrets = union(r.last.Secrets, finished.Secrets)
	}
	finished.Release, finished.Plan, finished.surveyed = nil, nil, surveyed{}
	r.last, r.served = finished, finished.token
}

// accept takes in a reading that has no fault. It reports false if another bundle has claimed one of its objects.
func (p *pass) accept(r *reading) bool {
	if r.permissions != nil && r.permissions.lacks != p.record.Lacks {
		p.record.Lacks, p.unsaved = r.permissions.lacks, true
	}
	p.unsaved = !p.rejected(r) && rememberSecrets(p.record, r.rendered) || p.unsaved
	switch {
	case p.rejected(r):
	case p.needsApproval(r):
		p.hold(r)
		return true
	case !p.adopt(r):
		return false
	}
	p.dropPending()
	return true
}

// schedule starts a reading if one is due, and otherwise asks for a pass when one will be.
func (p *pass) schedule(ctx context.Context) {
	r := &p.reader
	// A chart is rendered for the cluster as its dependencies leave it.
	if r.running != nil || p.bundle.Spec.Suspend || p.unmet() != nil {
		return
	}
	token := p.bundle.Annotations[v1alpha1.ReconcileAnnotation]
	requested := token != "" && token != r.served
	if requested || r.last != nil && r.last.spec != p.spec {
		p.retryAll(requested)
	}
	if !requested {
		token = r.served
	}
	switch due := p.nextReading(); {
	case !requested && p.approved():
		p.readApproved(ctx)
	case requested || !due.After(p.now):
		p.read(ctx, token, requested)
	default:
		p.wakeAt(due)
	}
}

func (p *pass) nextReading() time.Time {
	last, interval := p.reader.last, p.bundle.Spec.GetInterval()
	switch {
	case p.apisChanged(), p.reader.outdated, last == nil, last.spec != p.spec, p.referencesChanged(last), p.claims.wasFreed(p.bundle.Name):
		return p.now
	case last.fault != nil:
		return last.ended.Add(min(retryDelay(last.fault.Class, p.reader.failures, time.Minute), interval))
	case p.needsReading && !p.awaiting():
		return last.ended.Add(20 * time.Millisecond) // Never a hot loop, should a reading not bring what was hoped.
	}
	return last.ended.Add(interval)
}

// referencesChanged compares the watched ConfigMaps and Secrets with what a reading saw. The watch may also be behind
// the reading, so each version that it shows causes one reading at most.
func (p *pass) referencesChanged(last *reading) bool {
	changed := false
	for id, version := range last.References {
		ref := kube.DataRef(id)
		object, state := p.cluster.Watches.Get(ref.Alone(), ref.Key())
		watched := ""
		if object != nil {
			watched = object.ResourceVersion
		}
		if state != watch.Current {
			continue
		}
		before, known := p.reader.referenced[id]
		changed = changed || watched != version && (!known || watched != before)
		p.reader.referenced[id] = watched
	}
	maps.DeleteFunc(p.reader.referenced, func(id manifest.ID, _ string) bool { _, used := last.References[id]; return !used })
	return changed
}

func (p *pass) read(ctx context.Context, token string, refetch bool) {
	request := build.Request{
		Spec: p.bundle.Spec.DeepCopy(), Current: p.record.Current, Previous: p.record.Previous, Pending: p.record.Pending,
		Installed: maps.Clone(p.record.Installed), Settled: p.settledComponents(), Refetch: refetch,
		Secrets:    p.record.Secrets,
		Regenerate: p.record.Regenerating,
	}
	request.Ownership = p.ownership()
	p.reader.outdated = false
	shared, c := p.Pipeline, p.cluster
	p.start(ctx, &reading{token: token, requested: refetch}, func(ctx context.Context) build.Result { return shared.Build(ctx, c, request) })
}

// start runs a reading, which outlives this pass. It ends with the next spec, with its session, or with the process.
func (p *pass) start(ctx context.Context, r *reading, produce func(context.Context) build.Result) {
	ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.spec, r.began, r.done = p.spec, p.now, make(chan struct{})
	p.reader.running = r
	check := survey{redefinition: p.redefinition(), claims: p.claims, bundle: p.bundle.Name}
	clearance, wake, known := p.clearance(), p.Wake, p.record.Secrets
	go func() {
		defer func() {
			r.ended = time.Now()
			close(r.done)
			wake(check.bundle)
		}()
		defer fault.Recover(func(err error) { r.fault = fault.From(err) })
		r.Result = produce(ctx)
		r.check(ctx, check, clearance)
		r.rendered = newSecrets(r, known)
	}()
}

// check adds to a result's faults those that take the live cluster to find.
func (r *reading) check(ctx context.Context, check survey, clearance *clearance) {
	if r.Plan != nil {
		var conflicts []*fault.Fault
		check.plan = r.Plan
		r.surveyed, conflicts = check.run(ctx)
		r.Faults = append(r.Faults, conflicts...)
	}
	var denied []*fault.Fault
	r.permissions, denied = clearance.check(ctx, check, r)
	r.Faults = append(denied, r.Faults...)
	r.fault = fault.Join(r.Faults)
}

func (s *session) settledComponents() map[string]bool {
	settled := map[string]bool{}
	if s.plan != nil {
		for _, phase := range s.plan.Phases {
			for _, component := range phase.Components {
				settled[component.Name] = s.settled(phase)
			}
		}
	}
	return settled
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
