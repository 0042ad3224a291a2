package engine

import (
	"context"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// The ways past a webhook of the bundle's that does not answer. Each follows an act of the user's: a change of the
// spec, an edit of the live configuration, or its removal from the bundle along with what it guards.

// noteUnanswered records an outage for each of the bundle's webhooks that the given waits are for.
func (p *pass) noteUnanswered(waits ...string) {
	for _, webhook := range unansweredIn(waits) {
		for _, id := range p.configurationsOf(webhook) {
			m := p.memo(id)
			m.outage = m.outage.extended(webhook, p.now, time.Now())
		}
	}
}

// outOfTurn reports whether a webhook configuration is applied whatever it would otherwise wait for.
func (p *pass) outOfTurn(step *order.Step) bool {
	if step.ID.Group != manifest.AdmissionGroup || step.Preview {
		return false
	}
	entry, down := p.record.Inventory[step.ID], p.memo(step.ID).outage
	if !down.ongoing(p.now) || entry == nil || entry.Hash == step.Hash || !p.mayRollOut() {
		return false
	}
	actual := p.watched(entry)
	openedByHand := !entry.Intact(apply.Request{Live: actual}) ||
		actual.Trust[down.policyKey()].Value == string(admissionv1.Ignore)
	return down.overtakes(p.now, step.Object, openedByHand)
}

// leftOpen holds back the repair of a configuration that someone has opened or deleted while its webhook is in the way.
// It is put back when requests go through again and the backend is ready.
func (p *pass) leftOpen(w *write, found inspection) *outcome {
	if len(w.Object.Webhooks) == 0 || !mayOpen(found) {
		return nil
	}
	m := p.memo(w.step.ID)
	blocking := m.outage.ongoing(p.now)
	m.opened = m.opened || blocking
	if blocking {
		p.wakeAt(m.outage.last.Add(outageGap))
	} else if !p.backendNeedsOpening(w, m.opened) {
		return nil
	}
	detail := found.describe() + ", and is put back once its backend is ready and nothing waits for it to answer"
	p.drifted(w, v1alpha1.ReasonDriftDetected, detail)
	return &outcome{applied: true, detail: detail, weight: consequence}
}

// backendNeedsOpening reports whether a backend of a configuration is not ready, and may not become so if that is
// closed. Refused Pods are seen by no request of ours.
func (p *pass) backendNeedsOpening(w *write, wasInTheWay bool) bool {
	for i := range w.Object.Webhooks {
		webhook := &w.Object.Webhooks[i]
		if slices.ContainsFunc(p.plan.Behind(webhook.Service), func(backend *order.Step) bool {
			// A later phase may be waiting for this one.
			unready := backend.Phase <= w.step.Phase && !p.outcomes[backend].ready
			return unready && (wasInTheWay || p.blind || p.keepsDown(webhook, backend))
		}) {
			return true
		}
	}
	return false
}

// keepsDown reports whether a workload is unready, and cannot start Pods without the webhook's answer.
func (p *pass) keepsDown(webhook *manifest.Webhook, backend *order.Step) bool {
	entry, namespace := p.record.Inventory[backend.ID], p.cluster.Watches.Namespace(backend.ID.Namespace)
	if backend.Pod == nil || entry == nil || namespace == nil || p.watched(entry).Ready() {
		return false
	}
	creation := manifest.Creation{
		Resource: corev1.Resource("pods"), Labels: backend.Pod.Labels, NamespaceLabels: namespace.Labels,
	}
	pods := webhook.Selects(creation)
	creation.Resource.Group, creation.Resource.Resource = "apps", "replicasets"
	return pods || webhook.Selects(creation)
}

// passDeadWebhooks is given what a retirement waits for. A configuration that is to go anyway goes at once if its dead
// webhook refuses what comes before it.
func (p *pass) passDeadWebhooks(ctx context.Context, r retirement, left remains) (remains, error) {
	p.noteUnanswered(left.waiting...)
	dead := map[manifest.ID]order.Position{}
	for _, webhook := range unansweredIn(left.waiting) {
		for _, id := range p.configurationsOf(webhook) {
			if position, goes := r.entries[id]; goes && p.memo(id).outage.lasting(p.now) {
				dead[id] = position
			}
		}
		left.waiting = slices.Insert(left.waiting, 0,
			"webhook "+webhook+" does not answer: if it stays down, set its failurePolicy to Ignore")
	}
	if len(dead) == 0 {
		return left, nil
	}
	p.wakeIn(apply.AdmissionLag)
	_, err := p.teardown(ctx, dead, r.purge, r.done)
	return left, err
}
