package execute

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/kube/pods"
	"github.com/platformbundle/operator/internal/model/cause"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

const (
	// startGrace spares the reads for a workload that has just been changed, and lapseGrace those for one that is not
	// ready for a moment. The latter ends before a bundle shows Degraded.
	startGrace = 3 * time.Second
	lapseGrace = 700 * time.Millisecond
	// lookTimeout keeps a slow list from holding up a pass.
	lookTimeout = 5 * time.Second
	// maxLooks is how many of a phase's workloads one pass looks at. Where more wait, it is so many in looksEvery.
	maxLooks   = 8
	looksEvery = time.Second
)

// inquiry is the search for why one form of a workload is not ready. Pods are read, and never watched.
type inquiry struct {
	form        string
	began, next time.Time
	shown       cause.Shown
	// failed means that there has been a look since the workload or its phase failed.
	failed bool
	// ended marks a Job or Pod that has failed, after which one look is enough.
	ended bool
}

// look reads the Pods, which it does more often at first. Looks at different workloads may run concurrently.
func (q *inquiry) look(ctx context.Context, s *Scope, id manifest.ID, failed bool) {
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	redact := func(text string) string { return s.Secrets().Text(text) }
	found, err := pods.Causes(ctx, s.Cluster.Client, id, redact)
	if err != nil {
		log.FromContext(ctx).V(1).Info("Could not read Pods", "object", id.String(), "error", s.quote(err))
	}
	for i := range found {
		found[i] = found[i].Bounded(redact)
	}
	if err == nil {
		q.shown = q.shown.After(found, failed && !q.failed)
	}
	q.failed, q.next = failed, time.Now().Add(min(max(time.Since(q.began)/3, RecheckEvery), pollEvery))
	if q.shown.Doubted {
		q.next = time.Now().Add(RecheckEvery)
	}
}

// overdue reports whether a phase has timed out.
func (s *Scope) overdue(phase string) bool {
	clock := s.Revisions.Clock
	return clock.Phase == phase && time.Since(clock.Since) >= s.Goal.Timeout(phase)
}

// explain puts the cause in the outcome of each of a phase's workloads that is in place and not ready.
func (x *Executor) explain(ctx context.Context, phase *order.Phase) {
	failed := func(step *order.Step) bool { return x.outcomes[step].Weight == decide.Failure || x.overdue(phase.Name) }
	unready := map[*order.Step]*inquiry{}
	for _, step := range phase.Steps {
		if q := x.inquiryInto(step); q != nil {
			unready[step] = q
		}
	}
	nextOf := func(q *inquiry) time.Time {
		if rested := x.Memory.lookedAt[phase.Name].Add(looksEvery); len(unready) > maxLooks && rested.After(q.next) {
			return rested
		}
		return q.next
	}
	var due []*order.Step
	for _, step := range phase.Steps {
		q := unready[step]
		if q == nil {
			continue
		}
		if hooks.Runs(step.ID) && x.outcomes[step].Weight == decide.Failure && !q.ended {
			q.ended, q.failed = true, false
		}
		if failed(step) && !q.failed || !q.ended && !x.Clock.Before(nextOf(q)) {
			due = append(due, step)
		}
	}
	slices.SortStableFunc(due, func(a, b *order.Step) int { return unready[a].next.Compare(unready[b].next) })
	if len(due) > maxLooks {
		due = due[:maxLooks]
		x.Clock.WakeIn(looksEvery)
	}
	kube.Concurrently(due, func(_ int, step *order.Step) { unready[step].look(ctx, x.Scope, step.ID, failed(step)) })
	for _, step := range due {
		x.Memory.lookedAt[phase.Name] = time.Now()
		x.Clock.WakeAt(unready[step].next)
	}
	for step, q := range unready {
		if q.shown.Kind != 0 {
			x.outcomes[step], x.Found.Explained = x.outcomes[step].Because(q.shown.String()), true
		}
	}
}

// inquiryInto returns nil for an object that has no Pods to ask.
func (x *Executor) inquiryInto(step *order.Step) *inquiry {
	if !pods.Has(step.ID) {
		return nil
	}
	o, m, entry := x.outcomes[step], x.Memory.of(step.ID), x.entry(step.ID)
	if o.Ready || !o.Applied || entry == nil {
		m.inquiry, m.wasReady = nil, o.Ready
		return nil
	}
	if form := string(entry.UID) + entry.Hash; m.inquiry == nil || m.inquiry.form != form {
		m.inquiry = &inquiry{form: form, began: time.Now(), next: m.changed.Add(startGrace)}
		if soon := time.Now().Add(lapseGrace); m.wasReady && soon.After(m.inquiry.next) {
			m.inquiry.next = soon
		}
	}
	return m.inquiry
}

// causeOf returns why the present hook of a component's run has not completed, if its Pods say.
func (h Hooks) causeOf(ctx context.Context, component string, question hooks.Question) string {
	q := h.Memory.hookInquiries[component]
	if q == nil || q.form != question.Attempt {
		q = &inquiry{form: question.Attempt, began: time.Now()}
		if question.New {
			q.next = q.began.Add(startGrace)
		}
		h.Memory.hookInquiries[component] = q
	}
	late := h.overdue(h.Revisions.Clock.Phase)
	if question.Failed {
		q.failed = false // This is the last look, whatever came before.
		q.look(ctx, h.Scope, question.Hook, true)
	} else if late && !q.failed || !h.Clock.Before(q.next) {
		q.look(ctx, h.Scope, question.Hook, late)
		h.Clock.WakeAt(q.next)
	}
	return q.shown.String()
}
