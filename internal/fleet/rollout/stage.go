package rollout

import (
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// stage is one stage, with its members sorted by where they stand with its goal.
type stage struct {
	*v1alpha1.FleetStage
	StageProgress
	// goal is the revision that the stage is to have.
	goal    Ref
	members []*Member
	state   v1alpha1.StageState

	// ready have the goal, and are seen to be ready.
	ready []*Member
	// behind could be given the goal now.
	behind []*Member
	// changing have been given something, and are neither ready nor failed.
	changing int
	// failed have failed with the goal, and refused are those that the hub keeps away from.
	failed, refused int
	// out are unreachable or suspended. Of those, vanished have the goal and were never seen ready with it.
	out, vanished int
	// unseen are being connected to, so that only their records speak for them.
	unseen int
	// unsure is set while one of those may have been given the goal just before the hub stopped.
	unsure bool

	soakEnds time.Time
	token    string
}

func (s *stage) started() bool   { return s.Started == s.goal && s.goal.Number != 0 }
func (s *stage) completed() bool { return s.Completed == s.goal && s.goal.Number != 0 }
func (s *stage) halted() bool    { return s.failed > s.GetMaxFailures(len(s.members)) }

func (s *stage) tooManyOut() bool { return s.out > s.GetMaxUnreachable(len(s.members)) }

// failuresLeft is how many more members may fail.
func (s *stage) failuresLeft() int { return s.GetMaxFailures(len(s.members)) - s.failed - s.refused }

// slots is how many more members may change now. One that vanished with the goal keeps its slot unless the budget
// covers it, since the goal may be what cut it off.
func (s *stage) slots() int {
	if s.unsure {
		return 0
	}
	slots := s.GetMaxConcurrent(len(s.members)) - s.changing
	if s.tooManyOut() {
		slots -= s.vanished
	}
	return slots
}

// countStages judges each member, and counts it in its stage.
func (d *decision) countStages(members []*Member) []*stage {
	specs := d.Fleet.Spec.GetStages()
	stages := make([]*stage, len(specs))
	for i := range specs {
		stages[i] = d.newStage(&specs[i])
	}
	for _, m := range members {
		m.probe = false
		d.catchUpRecord(m)
		if m.Stage < 0 {
			m.Record.Stage, m.Record.PendingRevision = "", 0
			d.set(m, health{v1alpha1.MemberPending, v1alpha1.ReasonNoStage,
				"no stage selects the cluster, so it is left as it is: " +
					"label it, or end stages with one that has no selector"})
			continue
		}
		s := stages[m.Stage]
		s.members, m.Record.Stage = append(s.members, m), s.Name
		pending := d.pending(s, m)
		d.judge(m, pending.Number != 0 && d.changes(pending, m), s.GetTimeout())
		d.count(s, m)
	}
	return stages
}

func (d *decision) newStage(spec *v1alpha1.FleetStage) *stage {
	p := d.progress
	s := &stage{FleetStage: spec, StageProgress: p.Stages[spec.Name], goal: p.newest()}
	if p.goingBack() {
		if s.Completed.Number != s.goal.Number { // It is new, or had nothing to go back to.
			s.Completed = Ref{}
		}
		s.goal = s.Completed
	}
	return s
}

// pending returns the revision that a member is being given. It is withdrawn when the stage has moved on, and from a
// member that the hub cannot write to, which would otherwise get it on its return though the rollout has halted.
func (d *decision) pending(s *stage, m *Member) Ref {
	number := m.Record.PendingRevision
	switch {
	case number == 0:
		return Ref{}
	case m.Link != Connecting && !m.writable():
	case number == s.goal.Number && s.started():
		return s.goal
	case number == s.Completed.Number:
		return s.Completed
	}
	m.Record.PendingRevision, m.Attempt, m.Due = 0, Attempt{}, true
	return Ref{}
}

// changes reports whether a revision would give a member anything that it does not have.
func (d *decision) changes(revision Ref, m *Member) bool {
	want, stored := d.Catalog.Want(revision.Digest, m.Name, m.Labels)
	return stored && (want.Content != m.Record.Applied.Content || want.Fault != nil)
}

func (d *decision) count(s *stage, m *Member) {
	record := &m.Record
	pending := record.PendingRevision != 0
	current := !pending && m.has() == s.goal && !d.changes(s.goal, m)
	// A rollback is not held up by what was wrong in a member that it does not change.
	concerned := m.touchedBy(s.goal.Number) && (!d.progress.goingBack() || d.changedBy(s.goal, m))
	if m.Link == Connecting {
		s.unseen++
		s.unsure = s.unsure || !current && s.started() && s.StartedAt.Before(d.Booted) &&
			record.State != v1alpha1.MemberUnreachable
	}
	if m.failed() && concerned && (m.Link != Connecting || !refused(record.Reason)) {
		s.failed++
	}
	switch {
	case m.refusal != nil || m.Link == Connecting && refused(record.Reason):
		s.refused++
	case current && d.provesReady(m):
		s.ready = append(s.ready, m)
	case record.State == v1alpha1.MemberUnreachable || record.State == v1alpha1.MemberSuspended:
		s.out++
		if current && record.State == v1alpha1.MemberUnreachable && record.BundleReadyAt == nil {
			s.vanished++
		}
	case !current && (!pending || record.State == v1alpha1.MemberFailed && record.PendingRevision != s.goal.Number):
		s.behind = append(s.behind, m)
	case record.State != v1alpha1.MemberFailed && (concerned || pending):
		s.changing++
	}
}

// changedBy reports whether a revision has changed a member's bundle, or is about to.
func (d *decision) changedBy(revision Ref, m *Member) bool {
	return d.changes(revision, m) || m.Bundle != nil && m.Bundle.Stamp.Revision == revision
}

func (d *decision) provesReady(m *Member) bool {
	state := m.Record.State
	return state == v1alpha1.MemberReady || state == v1alpha1.MemberSuspended && d.isReady(m)
}
