package rollout

import (
	"slices"
	"strconv"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// advance names each stage's state and, unless the fleet is frozen, gives members their revisions.
func (d *decision) advance(stages []*stage, frozen bool) {
	p := d.progress
	if len(p.History) == 0 || !d.Fleet.DeletionTimestamp.IsZero() {
		return
	}
	if p.goingBack() {
		d.goBack(stages, frozen)
	} else {
		d.goForward(stages, frozen)
	}
	d.conclude(stages)
	if p.Stages == nil {
		p.Stages = map[string]StageProgress{}
	}
	for _, s := range stages {
		if !frozen {
			d.catchUp(s)
			d.maintain(s)
		}
		p.Stages[s.Name] = s.StageProgress
	}
}

func (d *decision) goForward(stages []*stage, frozen bool) {
	// While a new spec is being built, the rollout of the old one must not go on under its stages.
	held := frozen || d.Built == nil
	open, seen, proving := true, true, false
	for i, s := range stages {
		if open && !s.started() && d.approve(s) && !held {
			proving = !d.start(s, stages[:i])
		}
		if open && seen && s.started() && !held && !s.halted() {
			d.giveInTurn(s)
		}
		s.state = d.stateOf(s, open && i > 0 && i == len(stages)-1)
		if s.state == v1alpha1.StageReady && !s.completed() && open && seen && s.unseen == 0 {
			s.Before, s.Completed = s.Completed.Digest, s.goal
		}
		open, seen = open && s.state == v1alpha1.StageReady, seen && s.unseen == 0
	}
	if !proving {
		d.progress.proofSince = time.Time{}
	}
}

// goBack starts with the last stage. It waits for no approval, no soak and no member that is out of reach.
func (d *decision) goBack(stages []*stage, frozen bool) {
	open := !frozen
	for _, s := range slices.Backward(stages) {
		if open && s.started() && !s.halted() {
			d.giveInTurn(s)
		}
		settled := !s.started() || len(s.behind)+s.changing == 0
		switch {
		case s.halted():
			s.state = v1alpha1.StageFailed
		case !s.started() || !settled && !open:
			s.state = v1alpha1.StagePending
		case settled:
			s.state = v1alpha1.StageReady
		default:
			s.state = v1alpha1.StageProgressing
		}
		open = open && settled && !s.halted()
	}
}

// approve reports whether a stage may have its goal. What it has completed last was approved then.
func (d *decision) approve(s *stage) bool {
	if s.Approval != v1alpha1.ApprovalManual || s.Approved == s.goal.Number || s.Completed.Digest == s.goal.Digest {
		return true
	}
	token := d.token("stage", s.Name, strconv.FormatInt(s.goal.Number, 10), s.goal.Digest)
	if !d.approved(token) {
		s.token = token
		return false
	}
	s.Approved = s.goal.Number
	return true
}

// stateOf lets a stage be ready with no member only if mayBeEmpty: it is the last, and others have proven the revision.
func (d *decision) stateOf(s *stage, mayBeEmpty bool) v1alpha1.StageState {
	unfinished := len(s.behind) + s.changing
	// Once a stage has completed, a member that is joining or recovering weighs no more than one that has failed.
	spare := 0
	if s.completed() {
		spare = s.failuresLeft()
	}
	switch {
	case s.token != "":
		return v1alpha1.StageAwaitingApproval
	case !s.started():
		return v1alpha1.StagePending
	case len(s.members) == 0 && mayBeEmpty:
		return v1alpha1.StageReady
	case len(s.members) == 0:
		return v1alpha1.StagePending
	case s.halted(), unfinished == 0 && (s.failuresLeft() < 0 || len(s.ready) == 0 && s.out == 0):
		return v1alpha1.StageFailed
	case unfinished > spare || s.tooManyOut() || len(s.ready) == 0:
		return v1alpha1.StageProgressing
	case d.soaking(s, spare-unfinished):
		return v1alpha1.StageSoaking
	}
	return v1alpha1.StageReady
}

// soaking reports whether more members than can be spared have yet to be ready for the whole soak. Once all stages
// have a revision, there is nothing left for a soak to protect.
func (d *decision) soaking(s *stage, spare int) bool {
	if s.GetSoak() == 0 || d.progress.History.Open() == nil {
		return false
	}
	began := make([]time.Time, len(s.ready))
	for i, m := range s.ready {
		began[i] = later(sinceOf(&m.Record), s.StartedAt)
	}
	slices.SortFunc(began, time.Time.Compare)
	s.soakEnds = began[max(0, len(began)-1-spare)].Add(s.GetSoak())
	return !d.reached(s.soakEnds)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// conclude gives the newest revision its outcome.
func (d *decision) conclude(stages []*stage) {
	p := d.progress
	failed := slices.ContainsFunc(stages, func(s *stage) bool { return s.state == v1alpha1.StageFailed })
	unfinished := slices.ContainsFunc(stages, func(s *stage) bool {
		if p.goingBack() {
			return s.started() && (s.state != v1alpha1.StageReady || s.unseen > 0)
		}
		return !s.completed() || s.state != v1alpha1.StageReady
	})
	switch {
	case p.History.Open() == nil:
	case failed:
		d.keepCause()
		p.History.Conclude(v1alpha1.OutcomeFailed, v1alpha1.ReasonStageFailed, d.Now)
	case unfinished:
		p.History.Explain("")
		p.History.Conclude(v1alpha1.OutcomeProgressing, "", d.Now)
	default:
		if !p.goingBack() {
			p.succeed(p.newest().Digest)
		}
		p.History.Conclude(v1alpha1.OutcomeSucceeded, "", d.Now)
		for _, s := range stages {
			s.Before = ""
		}
	}
}
