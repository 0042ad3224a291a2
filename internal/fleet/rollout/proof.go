package rollout

import (
	"cmp"
	"time"
)

const (
	// recentAnswer is how long before a gate an operator may have been asked, and need no probe.
	recentAnswer = 10 * time.Second
	// probePatience is how long a member with an unanswered probe still counts as ready. The gate is shut meanwhile. It
	// outlasts a pass that waits for a webhook, since a member that is not ready has to soak again.
	probePatience = 2 * time.Minute
)

const noAnswer = "the operator in the cluster does not answer, so its status may be stale: " +
	"check that it runs, with the CRD of its version"

// start starts a stage once each member that vouches for the revision has given fresh proof.
func (d *decision) start(s *stage, earlier []*stage) bool {
	p := d.progress
	p.proofSince = cmp.Or(p.proofSince, d.Now)
	proven := true
	for _, e := range earlier {
		proven = proven && e.unseen == 0
		for _, m := range e.ready {
			proven = m.prove(p.proofSince) && proven
		}
	}
	if proven {
		s.Started, s.StartedAt, p.proofSince = s.goal, d.Now, time.Time{}
	}
	return proven
}

// prove reports whether a member's API server and its operator have both answered since a time, and asks those that
// have not. A watch proves neither: a frozen cluster is as quiet as a healthy one, and a dead operator leaves its last
// status standing.
func (m *Member) prove(since time.Time) bool {
	m.probe = m.answersProbes() && m.AskedAt.Before(since.Add(-recentAnswer))
	if m.probe || m.CheckedAt.Before(since) {
		m.Due = true
		return false
	}
	return !m.awaitsAnswer()
}

// answersProbes goes by the version in the status, which every operator that knows of fleets writes.
func (m *Member) answersProbes() bool { return m.Bundle != nil && m.Bundle.OperatorVersion != "" }

func (m *Member) awaitsAnswer() bool { return m.answersProbes() && !m.Bundle.Unanswered.IsZero() }

// silent reports whether a member's status is no longer to be believed.
func (d *decision) silent(m *Member) bool {
	return m.awaitsAnswer() && d.reached(m.Bundle.Unanswered.Add(probePatience))
}
