package engine

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// tierBudget is how long a pass goes on starting a tier's writes. It then saves, reports and makes way, so that a
// large bundle shows progress and notices a new spec.
const tierBudget = 3 * time.Second

// write is one apply and its result.
type write struct {
	apply.Request
	step  *order.Step
	entry *store.Entry
	kind  *kube.Kind

	// watched is the state that the watch showed. changes is what an inspection found, and found the whole of it.
	watched string
	changes []drift.Change
	found   *inspection
	// claim gives us what has to go with the write. inherited is, in a plan, the object as adoption would leave it.
	claim     []byte
	inherited manifest.Fields
	// differing names the fields of the spec that are not as the write has them.
	differing []string
	// withheld is set if the inspection has settled the matter without a write.
	withheld *outcome

	sent   bool
	result apply.Result
	err    error
}

// repairs reports whether the write puts back what was applied before, with a newer certificate or CA at most.
func (w *write) repairs() bool {
	return w.entry.Hash == w.Object.Hash && (w.entry.Overlay == "") == (w.Overlay.Digest() == "")
}

// renews reports whether a newer certificate or CA is all that the write changes.
func (w *write) renews() bool {
	return w.repairs() && w.entry.Overlay != w.Overlay.Digest() && w.entry.Intact(w.Request)
}

// mine reports whether an object is the one that the bundle applied, or one that it may take back.
//
// An object that someone has put in place of ours is drift, as long as the bundle is known to want that name still.
// One that may hold their data is never taken.
func (p *pass) mine(w *write, object *live.Object) bool {
	if object.UID == w.entry.UID || object.Ours() {
		return true
	}
	if p.plan.TakesFromCertManager(w.step.ID, object.IssuedFor, p.record.Holds) {
		return p.mayRollOut()
	}
	if (adoptable(w.step) || comesWithNamespace(w.step.ID) && !w.entry.Existed) && w.entry.UID == "" {
		return p.mayRollOut()
	}
	return w.entry.UID != "" && p.reader.last != nil && p.mayRollOut() && !w.entry.Protected && !order.Protected(w.step.ID)
}

// comesWithNamespace: Kubernetes puts this account in each new Namespace, sooner than a chart that declares it can.
func comesWithNamespace(id manifest.ID) bool {
	return id == manifest.ID{Kind: "ServiceAccount", Namespace: id.Namespace, Name: "default"}
}

// qualify keeps an object that is held in its previous form from counting as done.
func (w *write) qualify(o outcome) outcome {
	if w.Object != w.step.Object {
		return notItsTurn
	}
	return o
}

// runTier applies what a tier needs, side by side. It reports false if time ran out before every write was tried once.
func (p *pass) runTier(ctx context.Context, steps []*order.Step, changing bool) (bool, error) {
	var writes []*write
	for _, step := range steps {
		w, verdict, err := p.judge(ctx, step, changing)
		if err != nil {
			return false, err
		} else if w != nil {
			writes = append(writes, w)
		}
		p.outcomes[step] = verdict
	}
	// Writes that keep failing slowly must not starve the others.
	slices.SortStableFunc(writes, func(a, b *write) int { return p.memo(a.step.ID).failures - p.memo(b.step.ID).failures })
	deadline := time.Now().Add(tierBudget)
	jobs := make([]func(), len(writes))
	for i, w := range writes {
		jobs[i] = func() {
			if w.sent = time.Now().Before(deadline); w.sent {
				w.send(ctx, p)
			}
		}
	}
	sideBySide(jobs)

	finished := true
	for _, w := range writes {
		p.outcomes[w.step] = w.qualify(p.conclude(ctx, w))
		finished = finished && (w.sent || p.memo(w.step.ID).failures > 0)
	}
	for _, step := range steps {
		if err := p.applyRule(ctx, step); err != nil {
			return false, err
		}
		p.completeVerdict(step)
	}
	return finished, ctx.Err()
}

// send runs beside others.
func (w *write) send(ctx context.Context, p *pass) {
	w.err = p.attempt(ctx, w)
	// The watch may not have shown ours yet, and never shows what is to be adopted.
	if w.result.Found && p.mine(w, w.result.Live) && !w.result.Live.Deleting && !w.step.ID.Is(manifest.Namespace) {
		w.Live, w.CreateOnly, w.result = w.result.Live, false, apply.Result{}
		w.err = p.attempt(ctx, w)
	}
	for tries := 0; tries < 3 && w.Pinned && apierrors.IsConflict(w.err); tries++ {
		w.Form, w.Pinned = nil, false
		w.err = p.attempt(ctx, w)
	}
}

func (p *pass) attempt(ctx context.Context, w *write) (err error) {
	if w.needsInspection() {
		if err := p.inspect(ctx, w); err != nil || w.result.Found {
			return err
		}
		p.judging.Lock()
		if w.withheld = p.paused(w); w.withheld == nil {
			w.withheld = p.inspected(w)
		}
		p.judging.Unlock()
		if w.withheld != nil {
			return nil
		}
	}
	if proceed, err := p.redefine(ctx, w); !proceed {
		return err
	}
	if err := p.claim(ctx, w, w.claim); err != nil {
		return err
	}
	w.result, err = apply.Send(ctx, p.cluster, w.Request)
	if apply.MayClash(err) && w.mergeable() {
		w.result, err = p.sendPastClash(ctx, w, err)
	}
	if crdmigrate.StaleManagedFields(err) && w.kind.CRD != nil {
		if err = crdmigrate.RepairManagedFields(ctx, p.cluster, w.Ref, w.kind.Versions); err == nil {
			w.result, err = apply.Send(ctx, p.cluster, w.Request)
		}
	}
	if fields := apply.Immutable(err); fields != nil && w.Live != nil {
		w.result, err = p.recreate(ctx, w, fields)
	}
	return err
}
