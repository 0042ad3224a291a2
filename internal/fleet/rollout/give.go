package rollout

import (
	"cmp"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// giveInTurn gives the goal to as many members as the stage has room for. Those that are not ready go first: they
// have the least to lose, and the goal may be their fix.
func (d *decision) giveInTurn(s *stage) {
	rank := func(m *Member) int {
		return slices.Index([]v1alpha1.MemberState{v1alpha1.MemberPending, v1alpha1.MemberReady}, m.Record.State)
	}
	slices.SortStableFunc(s.behind, func(a, b *Member) int { return cmp.Compare(rank(a), rank(b)) })
	s.behind = slices.DeleteFunc(s.behind, func(m *Member) bool {
		if m.joiner() && m.Record.PendingRevision == 0 && d.fits(s.Completed, m) { // It gets that first.
			return false
		}
		return (s.slots() > 0 || !d.changes(s.goal, m)) && d.give(s, m, s.goal)
	})
}

// catchUp gives what the stage last completed to the members that missed it, whatever holds up the newest revision.
func (d *decision) catchUp(s *stage) {
	rollingBack := d.progress.goingBack() && d.progress.History.Open() != nil
	s.behind = slices.DeleteFunc(s.behind, func(m *Member) bool {
		missed := m.Record.Revision != 0 && m.Record.Revision < s.Completed.Number
		hasRoom := s.slots() > 0 && !rollingBack && (!s.completed() || !s.halted())
		return m.Record.PendingRevision == 0 && (m.joiner() || missed && hasRoom) && d.give(s, m, s.Completed)
	})
}

// fits reports whether a revision is stored, and brings the operator to a member that has none.
func (d *decision) fits(revision Ref, m *Member) bool {
	want, stored := d.Catalog.Want(revision.Digest, m.Name, m.Labels)
	return stored && (m.Served || want.Operator)
}

func (d *decision) give(s *stage, m *Member, revision Ref) bool {
	if !d.fits(revision, m) || !m.writable() || m.Busy {
		return false
	}
	m.Record.PendingRevision, m.Attempt = revision.Number, Attempt{}
	s.changing++
	if !d.changes(revision, m) {
		return true
	}
	m.Record.State = ""
	d.judge(m, true, s.GetTimeout())
	switch open := d.progress.History.Open(); {
	case open == nil || open.Revision != revision.Number:
	case m.Bundle == nil:
		open.Created++
	default:
		open.Updated++
	}
	return true
}

// maintain asks for what keeps each member at the revision that it has, or is being given.
func (d *decision) maintain(s *stage) {
	for _, m := range s.members {
		// A suspended member is only asked, so that it can vouch for a revision.
		if !m.writable() && (!m.Due || m.refusal != nil || !d.isReady(m)) {
			continue
		}
		if pending := d.pending(s, m); pending.Number != 0 {
			d.act(Action{Verb: Deliver, Member: m, Revision: pending, Labels: m.Labels})
		} else if m.Record.Revision != 0 {
			d.keep(m)
		}
	}
}

// keep puts back an edit, with the labels of the time, so that a new label does not take effect before its turn.
func (d *decision) keep(m *Member) {
	applied := &m.Record.Applied
	if m.inSync(d.Owner) && !m.Due && len(applied.Copies) == 0 && m.Attempt == (Attempt{}) {
		return
	}
	want, stored := d.Catalog.Want(applied.Digest, m.Name, applied.Labels)
	if now, _ := d.Catalog.Want(applied.Digest, m.Name, m.Labels); now.Content == applied.Content {
		want, applied.Labels = now, m.Labels // A record that was made from a stamp may have had the wrong ones.
	}
	dropped := without(applied.Copies, want.Copies)
	switch {
	case !stored || want.Content != applied.Content:
		if m.Bundle == nil && !m.Busy { // It starts again, as a joiner.
			m.Record.Revision, m.Record.Applied = 0, v1alpha1.MemberApplied{Copies: applied.Copies}
			d.plan.Next = d.Now
		}
	case !m.inSync(d.Owner) || m.Due || m.Attempt != (Attempt{}):
		probe := m.probe || m.Attempt.Probe
		d.act(Action{Verb: Deliver, Member: m, Revision: m.has(), Labels: applied.Labels, Probe: probe})
	case len(dropped) > 0 && m.Record.State == v1alpha1.MemberReady: // What ran before needed them.
		d.act(Action{Verb: DeleteCopies, Member: m, Copies: dropped})
	}
}
