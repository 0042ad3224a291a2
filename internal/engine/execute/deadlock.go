package execute

import (
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// refused is the outcome of a write that the server did not take.
func (g webhooks) refused(w *write, refusal apply.Refusal) decide.Outcome {
	if refusal.Class != fault.Transient {
		return decide.Fails(v1alpha1.ReasonObjectRejected, refusal.Detail)
	}
	if refusal.Webhook == "" {
		return decide.Waits(refusal.Detail)
	}
	g.NoteUnanswered(refusal.Detail)
	configurations := g.configurationsOf(refusal.Webhook)
	if i := slices.IndexFunc(configurations, func(id manifest.ID) bool { return g.plan().Steps[id] == nil }); i >= 0 {
		// To prune it now would open a guard that is meant to fail closed, perhaps over one slow answer.
		return decide.Outcome{Weight: decide.Deadlock, Detail: fmt.Sprintf(
			"is in a deadlock: webhook %s does not answer, and its %s has left the bundle but stays until the rollout "+
				"is over. Delete it by hand, or set the live failurePolicy to Ignore",
			refusal.Webhook, configurations[i])}
	}
	if !g.backendAwaits(w.Step, refusal.Detail) {
		return decide.Waits(refusal.Detail)
	}
	remedy := "Set that webhook's failurePolicy to Ignore until it is up"
	if len(configurations) > 0 {
		remedy = fmt.Sprintf("Set that webhook's failurePolicy to Ignore, in the bundle or on the live %s, "+
			"which is put back once the backend is ready", configurations[0])
	}
	return decide.Outcome{Weight: decide.Deadlock, Detail: fmt.Sprintf(
		"is in a deadlock: webhook %s guards it and does not answer, and the webhook's backend depends on it. %s",
		refusal.Webhook, remedy)}
}

// backendAwaits reports whether the backend of the webhook in a refusal cannot be updated before the refused step.
func (g webhooks) backendAwaits(refused *order.Step, refusal string) bool {
	awaits := func(backend *order.Step) bool {
		entry := g.entry(backend.ID)
		return backend.Awaits(refused) || backend.Phase > refused.Phase && entry != nil && entry.Hash != backend.Hash
	}
	for id := range g.plan().Steps {
		if id.Is(manifest.Service) && callsService(refusal, id) && slices.ContainsFunc(g.plan().Behind(id), awaits) {
			return true
		}
	}
	return false
}

func callsService(refusal string, service manifest.ID) bool {
	return strings.Contains(refusal, "//"+service.Name+"."+service.Namespace+".svc") ||
		strings.Contains(refusal, fmt.Sprintf("service %q not found", service.Name))
}

// configurationsOf returns the objects of the inventory that have a webhook of the given name, live or as rendered.
func (s *Scope) configurationsOf(webhook string) []manifest.ID {
	var found []manifest.ID
	for id, entry := range s.Revisions.Inventory {
		if id.Group != manifest.AdmissionGroup {
			continue
		}
		var sites []manifest.Site
		if actual := s.Cluster.Watched(entry.ID, entry.Version); actual != nil {
			sites = actual.Sites
		} else if s.plan() != nil && s.plan().Steps[id] != nil {
			sites = s.plan().Steps[id].Sites
		}
		if hasWebhook(sites, webhook) {
			found = append(found, id)
		}
	}
	slices.SortFunc(found, manifest.ID.Compare)
	return found
}

func hasWebhook(sites []manifest.Site, name string) bool {
	return slices.ContainsFunc(sites, func(site manifest.Site) bool { return site.Webhook() == name })
}

// The ways past a webhook of the bundle's that does not answer. Each follows an act of the user's: a change of the
// spec, an edit of the live configuration, or its removal from the bundle along with what it guards.

// NoteUnanswered records an outage for each of the bundle's webhooks that the given waits are for. It returns those
// webhooks, and the configurations whose outage has lasted.
func (s *Scope) NoteUnanswered(waits ...string) (names []string, dead []manifest.ID) {
	names = unansweredIn(waits)
	for _, webhook := range names {
		for _, id := range s.configurationsOf(webhook) {
			m := s.Memory.of(id)
			m.outage = m.outage.extended(webhook, s.Clock.Now, time.Now())
			if m.outage.lasting(s.Clock.Now) {
				dead = append(dead, id)
			}
		}
	}
	return names, dead
}

// webhooks tells what the bundle's own webhooks mean for a write. It only reads what the pass has found.
type webhooks struct {
	*Scope
	outcomes outcomes
	found    *Findings
}

// outOfTurn reports whether a webhook configuration is applied whatever it would otherwise wait for.
func (g webhooks) outOfTurn(step *order.Step) bool {
	if step.ID.Group != manifest.AdmissionGroup || step.Preview {
		return false
	}
	entry, down := g.entry(step.ID), g.Memory.of(step.ID).outage
	if !down.ongoing(g.Clock.Now) || entry == nil || entry.Hash == step.Hash {
		return false
	}
	actual := g.Cluster.Watched(entry.ID, entry.Version)
	openedByHand := !entry.Intact(apply.Request{Live: actual}) ||
		actual.Trust[down.policyKey()].Value == string(admissionv1.Ignore)
	return down.overtakes(g.Clock.Now, step.Object, openedByHand)
}

// leftOpen holds back the repair of a configuration that someone has opened or deleted while its webhook is in the way.
// It is put back when requests go through again and the backend is ready.
func (g webhooks) leftOpen(w *write) *decide.Action {
	if len(w.Request.Object.Webhooks) == 0 || !mayOpen(w.Difference) {
		return nil
	}
	m := w.memo
	blocking := m.outage.ongoing(g.Clock.Now)
	m.opened = m.opened || blocking
	if blocking {
		g.Clock.WakeAt(m.outage.last.Add(outageGap))
	} else if !g.backendNeedsOpening(w, m.opened) {
		return nil
	}
	detail := w.Difference.String() + ", and is put back once its backend is ready and nothing waits for it to answer"
	return &decide.Action{
		Verb: decide.None, Outcome: decide.Outcome{Applied: true, Detail: detail},
		Drift: &decide.Drift{Reason: v1alpha1.ReasonDriftDetected, Message: w.Step.ID.String() + " " + detail},
	}
}

// backendNeedsOpening reports whether a backend of a configuration is not ready, and may not become so if that is
// closed. Refused Pods are seen by no request of ours.
func (g webhooks) backendNeedsOpening(w *write, wasInTheWay bool) bool {
	for i := range w.Request.Object.Webhooks {
		webhook := &w.Request.Object.Webhooks[i]
		if slices.ContainsFunc(g.plan().Behind(webhook.Service), func(backend *order.Step) bool {
			// A later phase may be waiting for this one.
			unready := backend.Phase <= w.Step.Phase && !g.outcomes[backend].Ready
			return unready && (wasInTheWay || g.found.Unsynced || g.keepsDown(webhook, backend))
		}) {
			return true
		}
	}
	return false
}

// keepsDown reports whether a workload is unready, and cannot start Pods without the webhook's answer.
func (g webhooks) keepsDown(webhook *manifest.Webhook, backend *order.Step) bool {
	entry, namespace := g.entry(backend.ID), g.Cluster.Watches.Namespace(backend.ID.Namespace)
	if backend.Pod == nil || entry == nil || namespace == nil || g.Cluster.Watched(entry.ID, entry.Version).Ready() {
		return false
	}
	creation := manifest.Creation{
		Resource: corev1.Resource("pods"), Labels: backend.Pod.Labels, NamespaceLabels: namespace.Labels,
	}
	pods := webhook.Selects(creation)
	creation.Resource.Group, creation.Resource.Resource = "apps", "replicasets"
	return pods || webhook.Selects(creation)
}
