package engine

import (
	"context"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/health"
)

// expired: a Job with a TTL goes when it has ended, and putting it back would run it again, for ever. One that is seen
// to go before it has ended is put back.
func (p *pass) expired(ctx context.Context, w *write) *outcome {
	if !w.Object.Expires || w.entry.Hash != w.Object.Hash {
		return nil
	}
	if ended := p.ending(ctx, w); ended != w.entry.Ended {
		w.entry.Ended, p.unsaved = ended, true
	}
	switch {
	case w.Live != nil && !w.Live.Deleting, w.entry.Ended == "":
		return nil
	case w.entry.Ended == health.JobFailed:
		return new(fails(v1alpha1.ReasonObjectFailed, "failed and has expired: mend the cause, and request a reconcile to run it again"))
	case w.entry.Ended == health.JobUnseen:
		return new(fails(v1alpha1.ReasonObjectFailed, hooks.WentUnseen))
	}
	return &outcome{applied: true, ready: true}
}

func (p *pass) ending(ctx context.Context, w *write) health.Ending {
	last := w.Live
	if last == nil {
		last = p.cluster.Watches.LastSeen(w.Ref.Target(), w.entry.UID)
	}
	switch m := p.memo(w.step.ID); {
	case last != nil && last.UID == w.entry.UID:
		return last.Ended
	case last != nil || w.entry.Ended != "" || m.verified:
		return w.entry.Ended
	}
	// It has left the watch while no operator was running, but may only have lost its label.
	if object, err := p.cluster.Read(ctx, w.Ref); object != nil || err != nil {
		return ""
	}
	return health.JobUnseen
}
