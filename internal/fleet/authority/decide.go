// Package authority keeps the one CA of a fleet, and takes all members through its changes in lockstep. It makes no
// request and reads no clock.
//
// Two changes have stages, and may overlap: the rotation of the fleet's root, and the move of members that come with a
// root of their own. Each stage is a step. The hub writes it to every member, and takes the next only when every
// member has reported it done.
package authority

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/pki"
)

const (
	stable    = v1alpha1.StageStable
	trusting  = v1alpha1.StageTrusting
	switching = v1alpha1.StageSwitching
)

// State is a fleet's CA. It is part of the stored format, and is stored before any member hears of a change.
type State struct {
	pki.Terms
	// CA is nil while there is none.
	CA *pki.Authority `json:"ca"`
	// MoveSince is when the work of the move's stage was done everywhere.
	MoveSince time.Time `json:"moveSince,omitzero"`
	// Outgoing holds the roots that members are leaving in the move.
	Outgoing pki.Certificates `json:"outgoing,omitempty"`
	// Digest identifies what members get at this step.
	Digest string `json:"digest"`
}

// Whole reports whether a stored state has all that it needs, keys included.
func (s *State) Whole() bool {
	return s.ID != "" && s.CA.Whole() && len(s.CA.Active.Chain) > 0 && s.CA.HasKey()
}

// Input is all that a decision depends on.
type Input struct {
	// Fleet has spec.authority.
	Fleet *v1alpha1.PlatformFleet
	// Members are the clusters that it selects, sorted by name.
	Members []Member
	// UserCA is the user's CA, if the fleet names one. While that is unusable, Unusable says why.
	UserCA   *pki.Signer
	Unusable *fault.Fault
	// Secret is the namespace/name of the Secret that stores the state.
	Secret string
	// Served is a request for a rotation that may be old. It counts as served if the state is lost.
	Served string
	Now    time.Time
}

// Outcome is what follows from a decision, once the state is saved.
type Outcome struct {
	// Issuer is nil while members are to be given nothing.
	Issuer *Issuer
	Status *v1alpha1.AuthorityStatus
	// Fault stalls the fleet. Lost means that it may end when a backup is restored.
	Fault    *fault.Fault
	Lost     bool
	Warnings []string
	// Next is when the decision changes with no other news, or zero.
	Next time.Time
}

// decision is one run of Decide.
type decision struct {
	Input
	*State
	policy  pki.Policy
	outcome Outcome
}

// Decide updates the state, and returns what follows.
func Decide(in Input, state *State) (Outcome, error) {
	d := &decision{Input: in, State: state, policy: policyOf(in)}
	d.outcome.Status = in.Fleet.Status.Authority.DeepCopy() // It may be the last trace of a lost CA.
	if d.outcome.Fault = d.checkCA(); d.outcome.Fault != nil {
		return d.outcome, nil //nolint:nilerr // The fault is the outcome.
	}
	if usable, err := d.establish(); !usable || err != nil {
		return d.outcome, err
	}
	waitingFor := ""
	if !in.Fleet.Spec.Suspend {
		err := d.CA.Follow(d.policy, false, d.Now)
		if errors.Is(err, pki.ErrNotRequested) {
			d.outcome.Fault = d.rootWouldChange()
			d.describe("")
			return d.outcome, nil
		} else if err != nil {
			return Outcome{}, fmt.Errorf("making a root: %w", err)
		}
		waitingFor = d.advance()
		d.outcome.Issuer = newIssuer(d.State, d.policy, d.Now)
		d.outcome.Issuer.Unprepared = d.unprepared()
	} else if d.Stage() != stable {
		waitingFor = "the fleet to be resumed"
	}
	d.describe(waitingFor)
	return d.outcome, nil
}

func policyOf(in Input) pki.Policy {
	spec := in.Fleet.Spec.Authority
	return pki.Policy{
		Name: in.Fleet.Name, Duration: spec.GetDuration(), Overlap: spec.GetOverlap(),
		Algorithm: pki.Algorithm(spec.GetAlgorithm()), External: spec.SecretRef != nil, CA: in.UserCA,
		Token: in.Fleet.Annotations[v1alpha1.RotateCAAnnotation],
		OnRequest: slices.ContainsFunc(in.Fleet.Spec.Bundle.Certificates,
			func(c v1alpha1.Certificate) bool { return c.CA }),
	}
}

// checkCA refuses a user's CA that members could not work under.
func (d *decision) checkCA() *fault.Fault {
	levels := 1
	if d.policy.OnRequest {
		levels++ // The mesh's CA is below the member's.
	}
	if d.Unusable != nil || d.policy.CA == nil || d.policy.CA.Allows(levels) {
		return d.Unusable
	}
	return fault.Blockedf(v1alpha1.ReasonAuthorityInvalid,
		"the CA in %s has a path length that allows fewer than the %d levels of CAs that members need below it: "+
			"put one there with no such limit, or a higher one", d.source(), levels)
}

func (d *decision) source() string {
	ref := d.Fleet.Spec.Authority.SecretRef
	return "Secret " + ref.Namespace + "/" + ref.Name
}

// establish reports whether there is a CA to go on with. It makes one only if nothing says that there was another.
func (d *decision) establish() (bool, error) {
	// Only its members can tell a restored hub what it has missed.
	connecting := d.some(func(m Member) bool { return m.Sight == Connecting })
	ahead := d.some(func(m Member) bool { return m.trust().ID == d.ID && m.trust().Step > d.Step })
	if d.CA != nil && !ahead {
		return d.confirm(connecting), nil
	}
	known := d.outcome.Status != nil || d.some(func(m Member) bool { return m.trust().ID != "" })
	requested := d.policy.Token != "" && d.policy.Token != d.Served
	switch {
	case known && !requested && (ahead || !d.policy.External):
		d.outcome.Fault, d.outcome.Lost = d.lost(ahead), true
		return false, nil
	case connecting, d.Fleet.Spec.Suspend, !d.some(func(m Member) bool { return m.Sight == Live }):
		return false, nil
	}
	ca, err := pki.New(d.policy, d.Now)
	if err != nil {
		return false, fmt.Errorf("making a root: %w", err)
	}
	id := digest.Short(d.Now.AppendFormat(ca.Published().PEM(), time.RFC3339Nano))
	*d.State = State{Terms: pki.Terms{ID: id, Rotation: stable, Move: stable}, CA: ca}
	return true, nil
}

// confirm reports whether to act on a stored CA. One that may be from a backup waits for a member that has it.
func (d *decision) confirm(connecting bool) bool {
	shown := d.outcome.Status
	missedRotation := shown != nil && d.policy.Token == d.Served && d.Served != "" && d.Served != d.CA.Token
	if (connecting || missedRotation) && !d.some(func(m Member) bool { return m.trust().ID == d.ID }) {
		d.describe("") // For its warnings.
		d.outcome.Status = shown
		return false
	}
	if connecting {
		d.policy.Token = d.CA.Token
	}
	return true
}

func (d *decision) some(is func(Member) bool) bool { return slices.ContainsFunc(d.Members, is) }

func (d *decision) rotateCommand() string {
	return "run `kubectl bundle rotate-ca fleet/" + d.Fleet.Name + "`"
}

func (d *decision) lost(outdated bool) *fault.Fault {
	problem := "is lost: restore Secret " + d.Secret + " from a backup"
	if outdated {
		problem = "is older than what its members have: restore Secret " + d.Secret + " from a newer backup"
	}
	return fault.Blockedf(v1alpha1.ReasonMeshRootConflict,
		"the fleet's CA %s, or %s to move all members to a new root. Until then they keep their intermediates",
		problem, d.rotateCommand())
}

func (d *decision) rootWouldChange() *fault.Fault {
	problem := "the mesh's root has expired:"
	switch {
	case d.policy.External:
		problem = "the CA in " + d.source() + " has another root than the mesh: undo that change, or"
	case d.CA.Active.External:
		problem = "the mesh's root is your own CA's: set spec.authority.secretRef again, or"
	}
	return fault.Blockedf(v1alpha1.ReasonMeshRootConflict,
		"%s %s to rotate the mesh to a new root", problem, d.rotateCommand())
}

// reached reports whether a time has come. If it has not, the next decision is made no later.
func (d *decision) reached(t time.Time) bool {
	if !d.Now.Before(t) {
		return true
	}
	if d.outcome.Next.IsZero() || t.Before(d.outcome.Next) {
		d.outcome.Next = t
	}
	return false
}
