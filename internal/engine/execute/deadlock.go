package execute

import (
	"fmt"
	"slices"
	"strings"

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
