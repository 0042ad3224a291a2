package engine

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// steady is what a pass left when it had nothing more to do. While only some of the bundle's objects change, the next
// passes look at those alone, so that a repair or a change of readiness costs the same however large the bundle is.
type steady struct {
	generation  int64
	annotations map[string]string
	peers       revision.Peers
	goal        revision.Goal
	kinds       *kube.Kinds
	certs       *certs.Round
	report      Report
	// tally is set if the bundle is not ready, and waits for its objects.
	tally *execute.Tally
}

func (p *pass) noteSteady(report Report) {
	switch {
	case len(report.Drifts) > 0 || p.builder.Running != nil || p.revisions.Changed():
	case report.Verdict.Ready:
		p.session.steady = p.newSteady(report)
	default:
		p.noteWaiting(report)
	}
}

func (p *pass) newSteady(report Report) *steady {
	report.Status, report.Corrections = *report.Status.DeepCopy(), nil
	return &steady{
		generation: p.goal.Generation, annotations: maps.Clone(p.goal.Annotations), peers: p.peers,
		goal: p.goal, kinds: p.executor.Kinds, certs: p.executor.Certs, report: report,
	}
}

// spotCheck is a pass over the objects that have changed. Unless they all end as they were, it is not done, and a whole
// pass follows.
func (p *pass) spotCheck(ctx context.Context) (report Report, done bool, err error) {
	x, last, news := p.executor, p.session.steady, p.session.cluster.Watches.TakeNews(p.goal.Name)
	_, roused := p.engine.roused.LoadAndDelete(p.goal.Name)
	p.session.steady = nil
	if last == nil || roused || news.More || !last.holdsFor(p) {
		return Report{}, false, nil
	}
	steps, plain := last.stepsOf(p.revisions.Plan, news)
	if !plain {
		return Report{}, false, nil
	}
	x.Kinds, x.Certs, x.Open, p.clock.Next = last.kinds, last.certs, p.situation().Open, last.report.Next
	if last.tally != nil {
		return p.recount(ctx, last, steps)
	}
	ready, err := x.Check(ctx, steps)
	if err != nil {
		return Report{}, false, err
	}
	if !ready || x.Found.Unsynced || len(x.Found.Drifts) > 0 || p.revisions.Changed() {
		x.Found.Drifts, x.Found.Unsynced, p.clock.Next = nil, false, time.Time{}
		return Report{}, false, nil
	}
	p.session.steady, last.report.Next = last, p.clock.Next
	report = last.report
	report.Status, report.Corrections = *report.Status.DeepCopy(), x.Found.Corrections
	return report, true, nil
}

func (s *steady) isOf(bundle *v1alpha1.PlatformBundle) bool {
	return s.generation == bundle.Generation && maps.Equal(s.annotations, bundle.Annotations)
}

func (s *steady) holdsFor(p *pass) bool {
	return s.isOf(p.goal.PlatformBundle) && s.goal.Digest == p.goal.Digest &&
		reflect.DeepEqual(s.peers, p.peers) && (s.report.Next.IsZero() || p.clock.Now.Before(s.report.Next))
}

// stepsOf returns the steps of the changed objects, and whether each concerns nothing but itself.
func (s *steady) stepsOf(plan *order.Plan, news watch.News) (steps []*order.Step, plain bool) {
	for change := range news.Objects {
		step := plan.Steps[manifest.NewID(s.kinds.Of(change.Resource), change.Key.Namespace, change.Key.Name)]
		if step == nil || step.Certificate != nil || len(step.Sites) > 0 || step.Definition != nil ||
			step.ID.Is(manifest.Namespace) {
			return nil, false
		}
		steps = append(steps, step)
	}
	slices.SortFunc(steps, func(a, b *order.Step) int { return a.ID.Compare(b.ID) })
	return steps, true
}
