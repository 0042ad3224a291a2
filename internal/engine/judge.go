package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// pollEvery paces the reads that stand in for a watch that does not work.
const pollEvery = 10 * time.Second

var notItsTurn = follows("is not applied yet")

// judge decides, from the watches alone, what to do about a step. It returns the write to send, or else the outcome.
// Where changes are not allowed, it only keeps the object as it was last applied.
func (p *pass) judge(ctx context.Context, step *order.Step, changing bool) (*write, outcome, error) {
	if p.usesAsItIs(step) {
		return nil, p.awaitCRD(step), nil
	}
	entry := p.record.Inventory[step.ID]
	urgent := p.outOfTurn(step)
	changing = changing || urgent
	desired := p.desired(step, entry, changing)
	if desired == nil {
		return nil, notItsTurn, nil
	}
	if why, err := p.unserved(ctx, desired.Kind()); why != "" || err != nil {
		return nil, waits(why), err
	}
	if desired.Unresolved {
		p.needsReading = true
		return nil, notItsTurn, nil
	}
	kind := p.kinds.get(step.ID.GroupKind())
	w := &write{step: step, entry: entry, kind: kind, Request: apply.Request{
		Bundle: p.bundle.Name, Object: desired, Ref: kind.Ref(desired.Version, step.ID),
	}}
	if verdict, err := p.observe(ctx, w); verdict != nil || err != nil {
		return nil, deref(verdict), err
	}
	if w.Live != nil && w.Live.Conversion != "" && desired.Conversion == "" && !w.Live.OwnConversion {
		p.notes = append(p.notes, step.ID.String()+" keeps a conversion webhook that another manager has set, and that the bundle does not declare")
	}
	w.Interim = needsInterim(desired, w.Live, entry)
	verdict := p.overlay(ctx, w, changing)
	for _, rule := range []func(*write) *outcome{
		func(w *write) *outcome { return p.expired(ctx, w) },
		p.beingDeleted, p.sharedNamespace, p.paused, p.unchanged, p.notOurs, p.forbidden, p.inspectedBefore,
		unless(urgent, p.behindHooks), unless(urgent, p.unmetNeed), unless(urgent, p.behindOpenWebhooks), p.resting,
	} {
		if verdict == nil {
			verdict = rule(w)
		}
	}
	if verdict != nil {
		return nil, w.qualify(*verdict), nil
	}
	// The watch sees only objects with our label, so there may be another's of the same name.
	w.CreateOnly = w.Live == nil
	if replicas := p.memo(step.ID).replicas; replicas != nil && w.CreateOnly {
		w.Form = withReplicas(desired, replicas)
	}
	return w, outcome{}, nil
}

func unless(skip bool, rule func(*write) *outcome) func(*write) *outcome {
	if skip {
		return func(*write) *outcome { return nil }
	}
	return rule
}

// overlay gives the write its certificate or CA. An object gains or loses these only when its turn comes.
func (p *pass) overlay(ctx context.Context, w *write, changing bool) *outcome {
	if !changing && w.entry.Overlay == "" {
		return nil
	}
	var hold *certs.Hold
	switch w.Overlay, hold = p.trust.Overlay(ctx, w.Object, w.Live); {
	case hold != nil && hold.Final:
		return new(fails(v1alpha1.ReasonCertificateInvalid, hold.Detail))
	case hold != nil:
		return new(waits(hold.Detail))
	case !changing && w.Overlay.Digest() == "":
		return &notItsTurn
	}
	return nil
}

// desired returns the form that an object should have now, or nil if it is to be left alone.
func (p *pass) desired(step *order.Step, entry *store.Entry, changing bool) *manifest.Object {
	switch previous := p.previous[step.ID]; {
	case changing:
		return step.Object
	case entry == nil || step.Unresolved:
		return nil
	case entry.Hash == step.Hash, step.Placeholder && entry.UID != "":
		return step.Object
	case previous != nil && entry.Hash == previous.Hash:
		return previous
	case step.Certificate != nil && entry.Overlay != "":
		return step.Object // A certificate is renewed whatever holds the rollout up.
	}
	return nil
}

// observe fills in the live object, or returns the outcome of not knowing it.
func (p *pass) observe(ctx context.Context, w *write) (*outcome, error) {
	var seen watch.State
	w.Live, seen = p.cluster.Watches.Get(w.Ref.Target(), w.Ref.Key())
	switch {
	case seen == watch.Starting && w.entry.UID != "":
		p.blind = true
		p.wakeIn(time.Second)
		return new(follows("is not seen yet")), nil
	case seen == watch.Broken:
		p.wakeIn(pollEvery)
		var err error
		if w.Live, err = p.cluster.Read(ctx, w.Ref); err != nil {
			return unreadable(w.Ref, err)
		}
	}
	return nil, nil
}

// unreadable tells an API that is down, which holds up only its own objects, from a cluster that is out of reach.
func unreadable(ref kube.Ref, err error) (*outcome, error) {
	if _, answered := errors.AsType[*apierrors.StatusError](err); !answered {
		return nil, fmt.Errorf("reading %s: %w", ref.Resource.GroupResource(), err)
	}
	return new(waits("cannot be read: " + err.Error())), nil
}

// beingDeleted: an apply to such an object succeeds, and achieves nothing. It is created again once it is gone.
func (p *pass) beingDeleted(w *write) *outcome {
	if w.Live == nil || !w.Live.Deleting {
		return nil
	}
	return new(waits(w.Live.Health.Detail))
}

// sharedNamespace: a bundle is a guest in a Namespace that it did not create, and writes only what it declares there.
func (p *pass) sharedNamespace(w *write) *outcome {
	if !w.step.ID.Is(manifest.Namespace) || w.Live == nil {
		return nil
	}
	created := w.Live.Bundle == w.Bundle || w.Live.UID == w.entry.UID && !w.entry.Guest
	w.Guest = !created
	nothingToSet := w.Guest && w.Live.Fingerprints[w.Manager()] == "" && order.IsBareNamespace(w.Object)
	if !w.step.Placeholder && !nothingToSet {
		return nil
	}
	if w.entry.UID != w.Live.UID || nothingToSet && !w.step.Placeholder && w.entry.Hash != w.Object.Hash {
		w.entry.Receipt, w.entry.Guest, p.unsaved = apply.Receipt{UID: w.Live.UID, Hash: w.Object.Hash}, w.Guest, true
	}
	return new(inPlace(w.Live.Health))
}

func (p *pass) unchanged(w *write) *outcome {
	if !w.entry.Holds(w.Request) {
		return nil
	}
	p.memo(w.step.ID).settle()
	p.stillContested(w)
	return new(p.inPlace(w.step, w.Live))
}

// inPlace also keeps a bundle from showing Ready before the API server has taken up a new CA.
func (p *pass) inPlace(step *order.Step, actual *live.Object) outcome {
	o := inPlace(actual.Health)
	effective := p.memo(step.ID).changed.Add(apply.AdmissionLag)
	if o.ready && len(step.Sites) > 0 && p.record.Inventory[step.ID].Overlay != "" && time.Now().Before(effective) {
		p.wakeAt(effective)
		o.ready, o.detail, o.weight = false, "waits for its CA to take effect", consequence
	}
	return o
}

// notOurs: someone else has created the object, since the survey or in place of ours.
func (p *pass) notOurs(w *write) *outcome {
	if w.Live == nil || w.Guest || p.mine(w, w.Live) {
		return nil
	}
	return new(fails(v1alpha1.ReasonOwnershipConflict, foreign(w.Live)))
}

// forbidden covers the writes that the bundle's state rules out.
func (p *pass) forbidden(w *write) *outcome {
	switch m := p.memo(w.step.ID); {
	case p.bundle.Spec.Suspend && !w.repairs():
		return &notItsTurn
	case w.Object != w.step.Object && w.Live != nil && (!m.verified || m.inDoubt) && !w.entry.Intact(w.Request):
		// The difference may be our own newer apply, which a crash or a lost answer kept out of the inventory.
		return &notItsTurn
	}
	return nil
}

func deref(o *outcome) outcome {
	if o == nil {
		return outcome{}
	}
	return *o
}
