package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// The bounds of status.plan.changes in the CRD.
const (
	maxChanges      = 50
	maxChangeLength = 256
)

// permits reports whether output with a digest may be rolled out.
func (p *pass) permits(output *release.Release, digest string) bool {
	return p.bundle.Annotations[v1alpha1.ApproveAnnotation] == digest || p.whyHeld(output) == ""
}

// whyHeld says why output takes an approval, if it does.
func (p *pass) whyHeld(output *release.Release) string {
	var reasons []string
	for _, s := range release.Shrunken(p.record.Current, output) {
		reasons = append(reasons, fmt.Sprintf("the source of component %s has lost %d of its %d objects with no change of spec",
			s.Component, s.Dropped, s.Had))
	}
	if p.bundle.Spec.Approval == v1alpha1.ApprovalManual {
		reasons = append(reasons, "the bundle's approval is Manual")
	}
	return fault.Few(reasons, 3, ", and ")
}

// needsApproval reports whether a reading has brought output that is new and not approved.
func (p *pass) needsApproval(r *reading) bool {
	return r.Plan != nil && !p.permits(r.Release, r.Plan.Digest) && (len(p.record.History) == 0 || p.record.History[0].Digest != r.Plan.Digest)
}

// hold stores a reading's release, so that what is approved later is what was shown, random values included.
func (p *pass) hold(r *reading) {
	if !r.Release.Equal(p.record.Pending) || p.record.PendingSpec != r.spec {
		p.record.Pending, p.record.PendingSpec, p.pending, p.unsaved = r.Release, r.spec, r.Plan, true
	}
}

func (p *pass) dropPending() {
	if p.record.Pending != nil || p.record.PendingSpec != "" {
		p.record.Pending, p.record.PendingSpec, p.pending, p.unsaved = nil, "", nil, true
	}
}

// awaiting reports whether output of the present spec is held.
func (p *pass) awaiting() bool { return p.pending != nil && p.record.PendingSpec == p.spec }

// interrupted means that a rollout has reached output that its own approval did not cover.
func (p *pass) interrupted() bool { return p.awaiting() && !p.record.Current.Final() }

// approved reports whether the held output is now to be surveyed and rolled out. After a survey that has failed, the
// ordinary readings take over, at their pace.
func (p *pass) approved() bool {
	last := p.reader.last
	return p.awaiting() && p.permits(p.record.Pending, p.pending.Digest) && last != nil && last.spec == p.spec && !last.approval &&
		(last.fault == nil || last.down())
}

// readApproved checks the held release against the cluster as it now is. It needs no source, which may have moved on.
func (p *pass) readApproved(ctx context.Context) {
	last := p.reader.last
	held := build.Result{Release: p.record.Pending, References: last.References, Secrets: last.Secrets}
	c := p.cluster
	p.start(ctx, &reading{token: p.reader.served, approval: true}, func(context.Context) build.Result {
		held.Plan, held.Faults = order.Build(held.Release, c.Surroundings())
		return held
	})
}

func (p *pass) awaitingVerdict(found progress, held *v1alpha1.PlanStatus) Verdict {
	message := fmt.Sprintf("a plan waits for approval (%s): review it with `kubectl bundle plan %[2]s`, then run `kubectl bundle approve %[2]s %s`",
		held.Summary, p.bundle.Name, held.Digest)
	if why := p.whyHeld(p.record.Pending); why != "" && p.bundle.Spec.Approval != v1alpha1.ApprovalManual {
		message += ". It waits as " + why + ": restore the source if that is not meant"
	}
	if p.plan != nil && !p.interrupted() {
		if running := p.rolloutVerdict(found); !running.Ready {
			message += ". Meanwhile, " + running.Message
		}
	}
	return Verdict{Reason: v1alpha1.ReasonAwaitingApproval, Message: message}
}

// planStatus compares the held output with what has been applied.
func (p *pass) planStatus() *v1alpha1.PlanStatus {
	if !p.awaiting() || p.obstacle() != nil {
		return nil
	}
	var create, update, remove []manifest.ID
	for id, step := range p.pending.Steps {
		switch entry := p.record.Inventory[id]; {
		case order.IsBareNamespace(step.Object) && entry == nil && p.cluster.Watches.Namespace(id.Name) != nil:
		case entry == nil || entry.UID == "":
			create = append(create, id)
		case entry.Hash != step.Hash:
			update = append(update, id)
		}
	}
	for id, entry := range p.record.Inventory {
		if p.pending.Steps[id] == nil && !entry.Guest && !p.record.Pending.HasHook(id) {
			remove = append(remove, id)
		}
	}
	status := &v1alpha1.PlanStatus{
		Digest: p.pending.Digest, Create: int32(len(create)), Update: int32(len(update)), Remove: int32(len(remove)),
		Versions: history.Versions(p.record.Current, p.record.Pending),
	}
	var counts []string
	list := func(verb string, ids []manifest.ID) {
		if len(ids) > 0 {
			counts = append(counts, fmt.Sprintf("%d to %s", len(ids), verb))
		}
		slices.SortFunc(ids, manifest.ID.Compare)
		for _, id := range ids[:min(len(ids), maxChanges-len(status.Changes))] {
			status.Changes = append(status.Changes, fault.Clip(verb+" "+id.String(), maxChangeLength))
		}
	}
	list("remove", remove)
	list("update", update)
	list("create", create)
	if status.Summary = strings.Join(counts, ", "); status.Summary == "" {
		status.Summary = "no change to objects other than hooks"
	}
	showRegenerations(status, p.record.Pending.Regenerated(p.record.Current))
	return status
}
