package authority

import (
	"cmp"
	"fmt"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
)

// advance takes the step that is due, if one is, and says what the next waits for.
func (d *decision) advance() string {
	d.admitStrangers()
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
	now := digest.Of(string(d.Rotation), string(d.Move), string(d.CA.Published().PEM()), string(d.CA.Active.Chain.PEM()))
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

func (d *decision) rotate() (waitingFor string) {
	ca := d.CA
	switch {
	case ca.Stage == stable:
		return ""
	case ca.Stage == trusting && d.reached(ca.Active.NotAfter()): // Every call fails, and waiting protects nothing.
		ca.Switch(d.Now)
		return ""
	}
	if behind := d.behind(ca.Stage); behind != "" {
		return behind // The clock is not set back, or each repaired drift would start the overlap again.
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
