package execute

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// schemaLag is how long the API server may go on checking objects against a CRD's old schema.
const schemaLag = 5 * time.Second

// conclude records what came of a write.
func (x *Executor) conclude(ctx context.Context, w *write) decide.Outcome {
	x.Found.Corrections = append(x.Found.Corrections, w.corrections...)
	if w.losesData { // A repair has no revision to use the entry up.
		x.Revisions.UseConsent(x.Goal, w.Request.Object)
	}
	switch {
	case !w.sent:
		x.Clock.WakeIn(0)
		if w.memo.failures > 0 {
			return w.memo.outcome
		}
		return decide.NotItsTurn
	case w.err != nil:
		return x.concludeRefusal(w)
	case w.action.Retry != nil:
		return w.backOff(x.Clock, *w.action.Retry, w.action.Outcome)
	case !w.pending():
		return w.action.Outcome
	case w.result.Live == nil:
		return w.backOff(x.Clock, fault.Transient, decide.Waits("is being deleted, to be created again"))
	}
	log.FromContext(ctx).V(1).Info("Applied",
		"object", w.Step.ID.String(), "action", w.action.Verb, "repair", w.Repairs())
	x.count(w)
	last := w.result.LastApplied
	for i, warning := range last.Warnings {
		last.Warnings[i] = x.redact(w.Request.Object, warning)
	}
	if w.Recorded.UID != last.UID {
		w.Recorded.Ended = ""
	}
	w.Recorded.LastApplied, w.Recorded.Guest = last, w.Guest
	return x.inPlace(w, w.result.Live)
}

// count enters a write in the revision or, if it is a repair, announces the first of its kind in a while.
func (x *Executor) count(w *write) {
	repaired, open := w.Repairs(), x.Revisions.History.Open()
	w.memo.wrote(!repaired, repaired && !w.Renews())
	switch {
	case repaired && w.Read && w.Difference.Any():
		if w.memo.conflict(w.Difference).repaired(x.Clock.Now) {
			x.Found.Corrections = append(x.Found.Corrections,
				fmt.Sprintf("%s %s; it is put back", w.Step.ID, w.Difference))
		}
	case repaired || open == nil:
	case w.Recorded.UID == "" && !w.Recorded.Existed && !w.Guest:
		open.Created++
	default:
		open.Updated++
	}
}

func (x *Executor) concludeRefusal(w *write) decide.Outcome {
	if f, known := errors.AsType[*fault.Fault](w.err); known {
		return w.backOff(x.Clock, f.Class, decide.Fails(f.Reason, f.Message))
	}
	refusal := apply.Classify(w.err)
	if crd := w.kind.CRD; crd != nil && refusal.Class == fault.Invalid {
		m := x.Memory.objects[manifest.NewID(manifest.CRD, "", crd.Key.Name)]
		if m != nil && time.Since(m.changed) < schemaLag {
			refusal.Class = fault.Transient
		}
	}
	w.memo.inDoubt = w.memo.inDoubt || refusal.Class == fault.Transient && refusal.Webhook == "" && !w.Repairs()
	return w.backOff(x.Clock, refusal.Class, x.webhooks.refused(w, refusal))
}
