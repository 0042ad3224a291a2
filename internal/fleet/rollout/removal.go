package rollout

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// removalDelay is how long a cluster must have left alone before its bundle goes with no approval. Clusters that are
// relabelled by one command arrive one by one, and the first must not pass for the only one.
const removalDelay = 10 * time.Second

// remove deals with the clusters that are members no more.
func (d *decision) remove(leaving, members []*Member, frozen bool) {
	staying := map[types.UID]bool{}
	for _, m := range members {
		staying[m.Record.ClusterID] = true
	}
	var removing []*Member
	for _, m := range leaving {
		if d.keepsBundle(m) || staying[m.Record.ClusterID] && m.Record.ClusterID != "" {
			d.act(Action{Verb: Forget, Member: m})
			continue
		}
		m.Record.Stage, m.Record.PendingRevision, m.Record.Failing = "", 0, false
		if m.Link != Connecting || m.Record.State != v1alpha1.MemberRemoving {
			d.set(m, removalHealth(m))
		}
		removing = append(removing, m)
	}
	p := d.progress
	names := namesOf(removing)
	p.Removals = slices.DeleteFunc(p.Removals, func(name string) bool { return !slices.Contains(names, name) })
	waiting := len(names) - len(p.Removals)
	p.RemovalHeld = waiting > 1 || waiting == 1 && p.RemovalHeld
	if len(removing) == 0 {
		return
	}
	d.plan.Removal = &v1alpha1.RemovalStatus{Count: int32(len(names)), Members: names[:min(len(names), 3)]}
	d.approveRemovals(removing)
	// One that is being connected to may turn out to be a leaving cluster under a new name.
	if frozen || slices.ContainsFunc(members, func(m *Member) bool { return m.Link == Connecting }) {
		return
	}
	for _, m := range removing {
		d.uninstall(m)
	}
}

// keepsBundle reports whether the hub has nothing to remove from a cluster, or no right to.
func (d *decision) keepsBundle(m *Member) bool {
	switch {
	case d.Fleet.Spec.RemovalPolicy != v1alpha1.RemovalDelete, m.Standing == Unlisted:
		return true
	case m.Busy:
		return false
	case m.Link != Live:
		return m.Link == Lost && m.Record.Revision == 0
	case m.Record.ClusterID != m.ClusterID && m.Record.ClusterID != "":
		return true
	case m.Bundle != nil:
		return !m.stampedBy(d.Owner) || !d.progress.knows(m.Bundle.Stamp.Revision)
	}
	return len(m.Record.Applied.Copies) == 0 || d.Fleet.Spec.Bundle.DeletionPolicy == v1alpha1.DeletionPolicyOrphan
}

func removalHealth(m *Member) health {
	h := health{state: v1alpha1.MemberRemoving}
	switch {
	case m.Link == Lost:
		h.reason = m.Why.Reason
		h.message = "the bundle is deleted once the cluster answers; to leave it there, take the cluster out of the " +
			"inventory or set removalPolicy to Orphan: " + m.Why.Message
	case m.Attempt.Fault != nil && m.Attempt.Fault.Class != fault.Transient:
		h.reason, h.message = m.Attempt.Fault.Reason, m.Attempt.Fault.Message
	case m.Bundle != nil && m.Bundle.Suspended:
		h.reason = v1alpha1.ReasonSuspended
		h.message = "the bundle is suspended in the cluster, and goes once it is resumed"
	case m.Bundle != nil && m.Bundle.Deleting && m.Bundle.Stalled:
		h.reason, h.message = m.Bundle.Reason, m.Bundle.Message
	}
	return h
}

func (d *decision) approveRemovals(removing []*Member) {
	p := d.progress
	var waiting, occasion []string
	for _, m := range removing {
		if !slices.Contains(p.Removals, m.Name) {
			waiting = append(waiting, m.Name)
			// With the time, a token does not serve again when the same clusters leave once more.
			occasion = append(occasion, m.Name, sinceOf(&m.Record).UTC().Format(time.RFC3339Nano))
		}
	}
	switch token := d.token(append(occasion, "remove")...); {
	case len(waiting) == 0:
	case d.approved(token):
		p.Removals, p.RemovalHeld = append(p.Removals, waiting...), false
	case len(removing) > 1 || p.RemovalHeld:
		d.plan.Removal.ApprovalToken = token
	case !d.Fleet.DeletionTimestamp.IsZero() || d.reached(sinceOf(&removing[0].Record).Add(removalDelay)):
		p.Removals = waiting
	}
}

func (d *decision) uninstall(m *Member) {
	switch {
	case m.Link != Live || !slices.Contains(d.progress.Removals, m.Name):
	case m.Bundle == nil:
		d.act(Action{Verb: DeleteCopies, Member: m, Copies: m.Record.Applied.Copies})
	case m.writable() && m.stampedBy(d.Owner):
		d.act(Action{Verb: DeleteBundle, Member: m})
	}
}

func namesOf(members []*Member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return names
}
