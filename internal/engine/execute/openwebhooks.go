package execute

import (
	"cmp"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// A backend that has just become ready is not called at once: its CA has to be injected, and its Service has to lead
// to it. Nothing announces the latter.
const (
	caBundleLag = 10 * time.Second
	endpointLag = 3 * time.Second
)

// What a write may wait for at an open webhook.
const (
	forBackend = "its backend to be ready"
	forCA      = "its caBundle"
	forCalls   = "it to take effect"
	forClosing = "its failurePolicy to take effect"
)

// openWebhook is what is known of a webhook that would let a write pass unseen.
type openWebhook struct {
	// hasBackend means that the write's own phase brings the backend.
	hasBackend, backendReady bool
	// mayBeNeeded means that the backend may be waiting for this very write.
	mayBeNeeded bool
	// starting means that the present revision has changed the webhook, or has waited for it.
	starting bool
	// closed means that its failurePolicy is Fail, as istiod sets it once it answers.
	closed   bool
	caBundle live.TrustValue
	// hookFollows means that a hook which comes after the write may be what sets the caBundle.
	hookFollows bool
}

// wait returns what the write waits for, if anything, and for how long. Every wait has a limit, as the webhook is
// declared to be dispensable.
func (o openWebhook) wait(phaseTimeout time.Duration) (what string, limit time.Duration) {
	switch unready := o.hasBackend && !o.backendReady; {
	case unready && o.mayBeNeeded:
		return forBackend, patience(phaseTimeout)
	case unready:
		return forBackend, phaseTimeout / 2
	case !o.starting:
	case o.closed:
		return forClosing, apply.AdmissionLag
	case o.caBundle.Value == "" && o.hasBackend && !o.hookFollows:
		return forCA, min(caBundleLag, patience(phaseTimeout))
	case o.caBundle.Value != "" && (o.hasBackend || o.caBundle.Foreign()):
		return forCalls, min(endpointLag, patience(phaseTimeout))
	}
	return "", 0
}

// behindOpenWebhooks keeps a change from slipping past a webhook of the bundle that fails open.
func (g webhooks) behindOpenWebhooks(w *write) (held *decide.Outcome) {
	if w.Repairs() {
		return nil
	}
	for _, webhook := range w.Step.OpenWebhooks {
		who := w.Step.ID.String() + " " + webhook.Name
		what, limit := g.observeWebhook(w, webhook, who).wait(g.timeoutAt(w.Step))
		switch {
		case what == "":
		case g.goesOn(boundedWait{who: who, what: what}, limit):
			held = cmp.Or(held, new(decide.Waits("waits at webhook "+webhook.Name+" for "+what)))
		case what == forBackend:
			g.Revisions.Caution("webhook " + webhook.Name + " fails open and its backend was not ready in time, " +
				"so objects were applied that it may not have seen")
		}
	}
	return held
}

// observeWebhook takes it that a backend may need an object of its own component, which Helm would apply with it, and
// a change to one that exists, which may be its fix.
func (g webhooks) observeWebhook(w *write, webhook order.OpenWebhook, who string) openWebhook {
	configuration, run := webhook.Configuration, g.Revisions.Runs[w.Step.Component]
	_, waited := g.waitsBegun()[boundedWait{who: who, what: forBackend}]
	o := openWebhook{
		hasBackend: len(webhook.Backends) > 0, backendReady: true,
		mayBeNeeded: w.Recorded.UID != "" || w.Recorded.Existed,
		starting:    waited || g.Memory.of(configuration.ID).changed.After(g.Revisions.History[0].StartedAt.Time),
		hookFollows: configuration.Component == w.Step.Component && run != nil && run.Stage == hooks.Objects,
	}
	for _, backend := range webhook.Backends {
		o.backendReady = o.backendReady && g.outcomes[backend].Ready
		o.mayBeNeeded = o.mayBeNeeded || backend.Component == w.Step.Component
	}
	if entry := g.entry(configuration.ID); entry != nil {
		if actual := g.Cluster.Watched(entry.ID, entry.Version); actual != nil {
			o.closed = actual.Trust[webhook.Name+"/"+manifest.FailurePolicy].Value == string(admissionv1.Fail)
			o.caBundle = actual.Trust[webhook.Name+"/"+manifest.CABundle]
		}
	}
	return o
}
