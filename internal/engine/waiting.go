package engine

import (
	"context"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/model/order"
)

// The count of ready objects in the status may lag by so much. As that grows with the bundle, the whole passes that
// bring it up to date take the same small share of the time at any size.
const (
	countLagPerObject = 2 * time.Millisecond
	maxCountLag       = 5 * time.Second
)

// CountLag returns how long the count of ready objects may wait, in a bundle of so many.
func CountLag(objects int) time.Duration {
	return min(time.Duration(objects)*countLagPerObject, maxCountLag)
}

// noteWaiting is noteSteady for a bundle that waits for its objects to be ready.
func (p *pass) noteWaiting(report Report) {
	tally := p.executor.Tally()
	if tally == nil || p.revisions.Plan == nil || p.executor.Found.Unsynced {
		return
	}
	s := p.newSteady(report)
	clock := execute.Clock{Next: report.Next}
	clock.WakeIn(CountLag(len(p.revisions.Plan.Steps)))
	s.tally, s.report.Next, p.session.steady = tally, clock.Next, s
}

// recount is the spot check of a bundle that waits. It leaves the report as it was, and asks for a whole pass when the
// lag is over. Anything but a change of the count takes that pass at once.
func (p *pass) recount(ctx context.Context, last *steady, steps []*order.Step) (report Report, done bool, err error) {
	x := p.executor
	counted, err := x.Recount(ctx, last.tally, steps)
	if !counted || x.Found.Unsynced || len(x.Found.Drifts) > 0 {
		x.Found, p.clock.Next = execute.Findings{}, time.Time{}
		return Report{}, false, err
	}
	p.session.steady, last.report.Next = last, p.clock.Next
	report = last.report
	report.Status = *report.Status.DeepCopy()
	return report, true, nil
}

// goalOf spares a recount the digest of the spec, which may hold every manifest.
func (s *session) goalOf(bundle *v1alpha1.PlatformBundle) revision.Goal {
	if last := s.steady; last != nil && last.tally != nil && last.isOf(bundle) && time.Now().Before(last.report.Next) {
		same := *bundle
		same.Spec = last.goal.Spec
		return revision.Goal{PlatformBundle: &same, Digest: last.goal.Digest}
	}
	return s.nulls.goalOf(bundle, s.revisions.Record, s.builder.Served)
}
