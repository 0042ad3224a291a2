package engine

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// conclude records what came of a write.
func (p *pass) conclude(ctx context.Context, w *write) outcome {
	m := p.memo(w.step.ID)
	switch {
	case !w.sent:
		p.wakeIn(0)
		if m.failures > 0 {
			return m.outcome
		}
		return notItsTurn
	case w.withheld != nil:
		return *w.withheld
	case w.err != nil:
		if f, refused := errors.AsType[*fault.Fault](w.err); refused {
			return p.rest(w, f.Class, fails(f.Reason, f.Message))
		}
		refusal := p.classify(w)
		m.inDoubt = m.inDoubt || refusal.Class == fault.Transient && refusal.Webhook == "" && !w.repairs()
		return p.rest(w, refusal.Class, p.refused(w, refusal))
	case w.result.Live == nil:
		return p.rest(w, fault.Transient, waits("is being deleted, to be created again"))
	case w.result.Found && (w.step.ID.Is(manifest.Namespace) || w.result.Live.Deleting || p.reader.last == nil):
		return p.rest(w, fault.Transient, follows("was there already, and is looked at again"))
	case w.result.Found:
		return p.rest(w, fault.Blocked, fails(v1alpha1.ReasonOwnershipConflict, foreign(w.result.Live)))
	}
	repaired := w.repairs()
	m.wrote(!repaired, repaired && !w.renews())
	p.corrected(w)
	log.FromContext(ctx).V(1).Info("Applied", "object", w.step.ID.String(), "repair", repaired)
	if open := p.record.History.Open(); open != nil && !repaired {
		if w.entry.UID == "" && !w.entry.Existed && !w.Guest {
			open.Created++
		} else {
			open.Updated++
		}
	}
	for i, warning := range w.result.Receipt.Warnings {
		w.result.Receipt.Warnings[i] = p.redact(w.Object, warning)
	}
	if !w.entry.Equal(w.result.Receipt) || w.entry.Guest != w.Guest {
		if w.entry.UID != w.result.Receipt.UID {
			w.entry.Ended = ""
		}
		w.entry.Receipt, w.entry.Guest, p.unsaved = w.result.Receipt, w.Guest, true
	}
	return p.inPlace(w.step, w.result.Live)
}

// schemaLag is how long the API server may go on checking objects against a CRD's old schema.
const schemaLag = 5 * time.Second

func (p *pass) classify(w *write) apply.Refusal {
	refusal := apply.Classify(w.err)
	if crd := w.kind.CRD; crd != nil && refusal.Class == fault.Invalid {
		if m := p.memos[manifest.NewID(manifest.CRD, "", crd.Key.Name)]; m != nil && time.Since(m.changed) < schemaLag {
			refusal.Class = fault.Transient
		}
	}
	return refusal
}
