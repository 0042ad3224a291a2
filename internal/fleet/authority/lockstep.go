package authority

import (
	"cmp"
	"fmt"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// maxOutgoing bounds what a new cluster publishes. Members with more roots than that were never one mesh.
const maxOutgoing = 10

// advance takes the step that is due, if one is, and says what the next waits for.
func (d *decision) advance() string {
	d.admitStrangers()
	d.gatherOutgoing()
	d.count()
	step, waitingFor := d.Step, cmp.Or(d.rotate(), d.move())
	if d.count(); d.Step != step {
		return d.advance()
	}
	return waitingFor
}

// count starts a new step if what members get has changed.
func (d *decision) count() {
	d.Rotation = d.CA.Stage
	now := digest.Of(string(d.Rotation), string(d.Move), string(d.CA.Published().PEM()),
		string(d.CA.Active.Chain.PEM()), string(d.Outgoing.PEM()))
	if now != d.Digest {
		d.Step, d.Digest = d.Step+1, now
	}
}

// admitStrangers starts a move, or its overlap again, before a member with a root of its own is given anything.
func (d *decision) admitStrangers() {
	for _, m := range d.Members {
		trust := m.trust()
		stranger := m.Status != nil && trust.ID != d.ID
		passedOver := trust.OwnRoot == v1alpha1.OwnRootSigning && trust.Step == d.Step && d.Move != trusting
		if stranger || passedOver {
			d.Move, d.MoveSince = trusting, time.Time{}
		}
	}
}

// gatherOutgoing notes the roots of a move. One stays until the move ends, as workloads outlast their CA's change.
func (d *decision) gatherOutgoing() {
	if d.Move == stable {
		d.Outgoing = nil
		return
	}
	seen := map[string]bool{"": true}
	for _, m := range d.Members {
		text := m.trust().OwnRootPEM
		if seen[text] || len(d.Outgoing) == maxOutgoing {
			continue
		}
		seen[text] = true
		if roots := pki.Union(d.Outgoing, pki.ParseCertificates([]byte(text))); len(roots) <= maxOutgoing {
			d.Outgoing = roots
		}
	}
}

// unprepared names a member that would reject a new cluster now, and is about to trust the fleet's root. One whose
// turn has not come is not waited for: its stage may be waiting for that cluster.
func (d *decision) unprepared() string {
	for _, m := range d.Members {
		trust := m.trust()
		rejects := trust.ID != d.ID || trust.OwnRoot == v1alpha1.OwnRootSigning && !trust.Done && d.Move == trusting
		if m.Status != nil && (m.Follows || m.InTurn) && rejects {
			return m.Name
		}
	}
	return ""
}

func (d *decision) rotate() (waitingFor string) {
	ca := d.CA
	switch {
	case ca.Stage == stable:
		return ""
	case ca.Stage == trusting && d.reached(ca.Active.NotAfter()): // Every call fails, and waiting protects nothing.
		ca.Switch(d.Now)
		return ""
	}
	// Only a member that was out of the fleet as the step began starts the overlap again. A repaired drift does not.
	if d.some(func(m Member) bool { return m.trust().ID == d.ID && 0 < m.trust().Step && m.trust().Step < d.Step }) {
		ca.Since = time.Time{}
	}
	if behind := d.behind(ca.Stage); behind != "" {
		return behind
	}
	ca.Since = cmp.Or(ca.Since, d.Now)
	if ends := ca.StageEnds(d.policy.Overlap); !d.reached(ends) {
		return overlapUntil(ends)
	}
	if ca.Stage == trusting {
		ca.Switch(d.Now)
	} else {
		ca.Settle()
	}
	return ""
}

func (d *decision) move() (waitingFor string) {
	if d.Move == stable {
		return ""
	}
	if behind := d.behind(d.Move); behind != "" {
		return behind
	}
	d.MoveSince = cmp.Or(d.MoveSince, d.Now)
	switch ends := d.MoveSince.Add(d.policy.Overlap); {
	case !d.some(func(m Member) bool { return m.trust().OwnRoot != "" }): // Their root was the fleet's all along.
		d.Move = stable
	case !d.reached(ends):
		return overlapUntil(ends)
	case d.Move == trusting:
		d.Move = switching
	default:
		d.Move = stable
	}
	d.MoveSince = time.Time{}
	return ""
}

// behind names the members that hold a stage up. Those that need a person come first.
func (d *decision) behind(stage v1alpha1.Stage) string {
	if len(d.Members) == 0 { // An inventory that is empty for a while says nothing of the mesh.
		return "a cluster to be selected"
	}
	var stuck, busy []string
	for _, m := range d.Members {
		lacks := m.lacks(d.Terms)
		if lacks == "" && stage == switching && m.trust().OwnRoot == v1alpha1.OwnRootSigning {
			lacks = "to leave its own root"
		}
		switch {
		case lacks == "":
		case m.Sight != Live || m.Failure != "":
			stuck = append(stuck, "cluster "+m.Name+" "+lacks)
		default:
			busy = append(busy, "cluster "+m.Name+" "+lacks)
		}
	}
	return fault.Few(append(stuck, busy...), 3, "; ")
}

func overlapUntil(end time.Time) string {
	return fmt.Sprintf("the overlap to end at %s", end.UTC().Format(time.RFC3339))
}
