package execute

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// write is one object on its way from being observed to being applied.
type write struct {
	decide.Object
	kind   *kube.Kind
	memo   *memo
	action decide.Action
	// urgent means that it is applied out of turn, to get past a dead webhook.
	urgent bool
	// watched identifies what the watch showed, and all else that a Difference depends on but the component's rules.
	watched string

	// actual is the whole live object, once it is read, and adopted the same after the patch inheritance, which makes
	// another installer's fields ours. claim is the patch that gives us what has to go with the write.
	actual, adopted    manifest.Fields
	inheritance, claim []byte
	// differing names the fields of the spec that are not as the write has them.
	differing []string
	// losesData means that it is a CRD's, with a loss that the bundle accepts.
	losesData bool

	sent   bool
	result apply.Result
	err    error
	// corrections announces the fields of others that it has removed.
	corrections []string
}

// observe gathers what the watches know of a step. It returns no write, but the outcome, if that leaves nothing to
// decide. Where changes are not allowed, the object is only kept as it was last applied.
func (x *Executor) observe(ctx context.Context, step *order.Step, changing bool) (*write, decide.Outcome, error) {
	if x.usesAsItIs(step) {
		return nil, x.awaitCRD(step), nil
	}
	entry, urgent := x.entry(step.ID), x.webhooks.outOfTurn(step) && x.MayRollOut()
	changing = changing || urgent
	form := decide.Form(step, entry, x.Revisions.PreviousObjects[step.ID], changing)
	if form == nil {
		return nil, decide.NotItsTurn, nil
	}
	why, err := x.unserved(ctx, form.Kind())
	if why != "" || err != nil {
		return nil, decide.Waits(why), err
	}
	if form.Unresolved {
		x.Found.NeedsBuild = true
		return nil, decide.NotItsTurn, nil
	}
	w := x.newWrite(step, form, x.Kinds.Get(step.ID.GroupKind()))
	w.urgent = urgent
	if held, err := x.observeLive(ctx, w); held != nil || err != nil {
		return nil, ptr.Deref(held, decide.Outcome{}), err
	}
	if held := x.layOver(ctx, w, changing); held != nil {
		return nil, w.qualify(*held), nil
	}
	x.Jobs.noteEnding(ctx, w)
	x.recall(w)
	return w, decide.Outcome{}, nil
}

func (x *Executor) newWrite(step *order.Step, form *manifest.Object, kind *kube.Kind) *write {
	request := apply.Request{Bundle: x.Goal.Name, Object: form, Ref: kind.Ref(form.Version, step.ID)}
	return &write{
		Object: decide.Object{Step: step, Request: request, Recorded: x.entry(step.ID)},
		kind:   kind, memo: x.Memory.of(step.ID),
	}
}

// observeLive fills in the live object, or returns the outcome of not knowing it.
func (x *Executor) observeLive(ctx context.Context, w *write) (*decide.Outcome, error) {
	var seen watch.State
	w.Live, seen = x.Cluster.Watches.Get(w.Ref.Target(), w.Ref.Key())
	switch {
	case seen == watch.Starting && w.Recorded.UID != "":
		x.Found.Unsynced = true
		x.Clock.WakeIn(time.Second)
		return new(decide.Follows("is not seen yet")), nil
	case seen == watch.Broken:
		x.Clock.WakeIn(pollEvery)
		var err error
		w.Live, err = x.Cluster.Read(ctx, w.Ref)
		if err != nil {
			outcome, err := unreadable(w.Ref, err)
			return &outcome, err
		}
	}
	form := w.Request.Object
	if w.Live != nil && w.Live.Conversion != "" && form.Conversion == "" && !w.Live.OwnConversion {
		x.Found.note(form.ID.String() +
			" keeps a conversion webhook that another manager has set, and that the bundle does not declare")
	}
	w.Interim, w.Guest = decide.Interim(form, w.Recorded, w.Live), decide.Guest(w.Bundle, w.Recorded, w.Live)
	// The watch sees only objects with our label, so there may be another's of the same name.
	w.CreateOnly = w.Live == nil
	return nil, nil
}

// unreadable tells an API that is down, which holds up only its own objects, from a cluster that is out of reach.
func unreadable(ref kube.Ref, err error) (decide.Outcome, error) {
	if !kube.Answered(err) {
		return decide.Outcome{}, fmt.Errorf("reading %s: %w", ref.Resource.GroupResource(), err)
	}
	return decide.Waits("cannot be read: " + err.Error()), nil
}

// layOver gives the write its certificate or CA. An object gains or loses these only when its turn comes.
func (x *Executor) layOver(ctx context.Context, w *write, changing bool) *decide.Outcome {
	if !changing && w.Recorded.Overlay == "" {
		return nil
	}
	var hold *issuer.Hold
	w.Overlay, hold = x.Certs.Overlay(ctx, w.Request.Object, w.Live)
	switch {
	case hold != nil && hold.Final:
		return new(decide.Fails(v1alpha1.ReasonCertificateInvalid, hold.Detail))
	case hold != nil:
		return new(decide.Waits(hold.Detail))
	case !changing && w.Overlay.Digest() == "":
		return &decide.NotItsTurn
	}
	return nil
}

// recall adds what earlier passes have found out.
func (x *Executor) recall(w *write) {
	m := w.memo
	w.Verified = m.verified && !m.inDoubt
	if m.difference != nil && m.watched == w.watchedState() {
		w.Difference = m.difference
	}
	if m.replicas != nil && w.CreateOnly {
		w.Form = withReplicas(w.Request.Object, m.replicas)
	}
}

func (w *write) watchedState() string {
	state := w.Request.Object.Hash + w.Overlay.Digest() + strconv.FormatBool(w.Interim)
	if w.Live != nil {
		state += fmt.Sprint(w.Live.UID, w.Live.Fingerprints[w.Manager()], w.Live.Trust)
	}
	return state
}

// qualify keeps an object that is held in its previous form from counting as done.
func (w *write) qualify(o decide.Outcome) decide.Outcome {
	if w.Request.Object != w.Step.Object {
		return decide.NotItsTurn
	}
	return o
}

// decide sets a write's action, and takes note of what that says. It is safe for concurrent use.
func (x *Executor) decide(w *write) {
	x.mu.Lock()
	defer x.mu.Unlock()
	var conflict *fieldConflict
	if w.Repairs() && w.Difference.Any() {
		conflict = w.memo.conflict(w.Difference)
	}
	w.Contested = conflict != nil && x.Clock.Now.Before(conflict.restUntil)
	w.FromCertManager = w.Live != nil && x.plan().TakesFromCertManager(w.Step.ID, w.Live.IssuedFor, x.Revisions.Holds)
	w.action = decide.Next(&w.Object, x.policy())
	if conflict != nil && (w.action.Writes() || w.action.Verb == decide.NeedLive) {
		w.action = ptr.Deref(x.webhooks.leftOpen(w), w.action)
	}
	if drift := w.action.Drift; drift != nil {
		x.Found.Drifts = append(x.Found.Drifts, *drift)
		if drift.Reason == v1alpha1.ReasonContested {
			conflict.message = drift.Message
			x.Clock.WakeAt(conflict.restUntil)
		}
	}
	if w.action.Verified {
		w.memo.settle()
		w.action.Outcome = x.inPlace(w, w.Live)
		if w.Difference == nil {
			x.stillContested(w.memo)
		}
	}
	if w.action.Verb == decide.None && w.Step.ID.Is(manifest.Namespace) {
		w.recordNamespace()
	}
}

// recordNamespace enters a Namespace that needs no write.
func (w *write) recordNamespace() {
	entry, bare := w.Recorded, w.NothingToSet() && !w.Step.Placeholder
	if (w.Step.Placeholder || bare) && entry.UID != w.Live.UID || bare && entry.Hash != w.Request.Object.Hash {
		entry.LastApplied, entry.Guest = apply.LastApplied{UID: w.Live.UID, Hash: w.Request.Object.Hash}, w.Guest
	}
}

// inPlace also keeps a bundle from showing Ready before the API server has taken up a new CA.
func (x *Executor) inPlace(w *write, actual *live.Object) decide.Outcome {
	o := decide.InPlace(actual.Health)
	injected := len(w.Step.Sites) > 0 && w.Recorded.Overlay != ""
	if o.Ready && injected && x.Clock.Before(w.memo.changed.Add(apply.AdmissionLag)) {
		o.Ready, o.Detail, o.Weight = false, "waits for its CA to take effect", decide.Consequence
	}
	return o
}
