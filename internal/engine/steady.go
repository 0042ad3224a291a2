package engine

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// steady is what a pass left when all was ready and nothing was under way. While only some of the bundle's objects
// change, the next passes look at those alone, so that a repair costs the same however large the bundle is.
type steady struct {
	generation  int64
	annotations map[string]string
	peers       Peers
	spec        string
	kinds       *kindCache
	trust       *certs.Round
	report      Report
}

func (p *pass) noteSteady(report Report) {
	if !report.Verdict.Ready || len(p.drifts) > 0 || p.unsaved || p.reader.running != nil {
		return
	}
	report.Status, report.Corrections = *report.Status.DeepCopy(), nil
	p.steady = &steady{
		generation: p.bundle.Generation, annotations: maps.Clone(p.bundle.Annotations), peers: p.peers,
		spec: p.spec, kinds: p.kinds, trust: p.trust, report: report,
	}
}

// spotCheck judges and repairs the objects that have changed. Unless they all end as they were, it is not done, and a
// whole pass follows.
func (p *pass) spotCheck(ctx context.Context) (report Report, done bool, err error) {
	last, news := p.steady, p.cluster.Watches.TakeNews(p.bundle.Name)
	_, roused := p.roused.LoadAndDelete(p.bundle.Name)
	p.steady = nil
	if last == nil || roused || news.More || p.unsaved || !last.holdsFor(p) {
		return Report{}, false, nil
	}
	steps, plain := last.stepsOf(p.plan, news)
	if !plain {
		return Report{}, false, nil
	}
	p.spec, p.kinds, p.trust, p.next = last.spec, last.kinds, last.trust, last.report.Next
	p.outcomes = make(map[*order.Step]outcome, len(steps))
	if _, err := p.runTier(ctx, steps, p.mayRollOut()); err != nil {
		return Report{}, false, err
	}
	if p.unsaved || p.blind || len(p.drifts) > 0 || slices.ContainsFunc(steps, func(s *order.Step) bool { return !p.outcomes[s].ready }) {
		p.drifts, p.blind, p.next = nil, false, time.Time{}
		return Report{}, false, nil
	}
	p.steady, last.report.Next = last, p.next
	report = last.report
	report.Status, report.Corrections = *report.Status.DeepCopy(), p.corrections
	return report, true, nil
}

func (s *steady) holdsFor(p *pass) bool {
	// An apply that changes only who owns the values decides whether the last-applied annotation counts.
	_, clientSide := p.bundle.Annotations[corev1.LastAppliedConfigAnnotation]
	if clientSide && s.spec != specDigest(&p.bundle.Spec) {
		return false
	}
	return s.generation == p.bundle.Generation && maps.Equal(s.annotations, p.bundle.Annotations) && reflect.DeepEqual(s.peers, p.peers) &&
		(s.report.Next.IsZero() || p.now.Before(s.report.Next))
}

// stepsOf returns the steps of the changed objects, and whether each concerns nothing but itself.
func (s *steady) stepsOf(p *order.Plan, news watch.News) (steps []*order.Step, plain bool) {
	for change := range news.Objects {
		step := p.Steps[manifest.NewID(s.kindOf(change.Resource), change.Key.Namespace, change.Key.Name)]
		if step == nil || step.Certificate != nil || len(step.Sites) > 0 || step.Definition != nil || step.ID.Is(manifest.Namespace) {
			return nil, false
		}
		steps = append(steps, step)
	}
	slices.SortFunc(steps, func(a, b *order.Step) int { return a.ID.Compare(b.ID) })
	return steps, true
}

func (s *steady) kindOf(resource schema.GroupResource) schema.GroupKind {
	for groupKind, kind := range s.kinds.kinds {
		if kind != nil && groupKind.Group == resource.Group && kind.Plural == resource.Resource {
			return groupKind
		}
	}
	return schema.GroupKind{}
}
