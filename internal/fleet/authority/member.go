package authority

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/pki"
)

// Sight is how current the hub's view of a member is.
type Sight int

// The kinds of sight. Of a member that is not Live, nothing but the name is known.
const (
	Connecting Sight = iota
	Live
	Unreachable
)

// Member is what the hub sees of one cluster.
type Member struct {
	Name  string
	Sight Sight
	// Joining is set while the hub writes a bundle that does not follow the fleet's CA yet.
	Joining bool
	// InTurn means that its stage is giving it a revision.
	InTurn    bool
	HasBundle bool
	// Follows means that the bundle is the fleet's, and has spec.fleetAuthority.
	Follows bool
	// Settled means that the bundle is ready or stalled, so that no first certificate is about to be issued.
	Settled bool
	// Status is the bundle's, and nil while it has no CA.
	Status *v1alpha1.AuthorityStatus
	// Granted is what the member's Secret was last seen to hold, and Failure why it could not be written since.
	Granted pki.Terms
	Failure string
}

func (m Member) trust() v1alpha1.FleetTrust {
	if m.Status == nil || m.Status.Fleet == nil {
		return v1alpha1.FleetTrust{}
	}
	return *m.Status.Fleet
}

// lacks says what a member has yet to do at a step, as the end of "waiting for cluster NAME". It is empty if nothing.
func (m Member) lacks(terms pki.Terms) string {
	trust := m.trust()
	switch {
	case m.Sight != Live:
		return "to answer, or to be taken out of the fleet"
	case m.Joining:
		return "to get its bundle"
	case !m.HasBundle, m.Status == nil && m.Settled && (!m.Follows || m.Granted == terms):
		return "" // It signs nothing, and starts from the present step.
	case !m.Follows:
		return "to get the revision that has spec.authority"
	case m.Failure != "" && m.Granted != terms:
		return "to accept its intermediate: " + m.Failure
	case trust.ID != terms.ID || trust.Step != terms.Step:
		return "to take up the change"
	case !trust.Done:
		return "to finish, which waits for " + m.Status.WaitingFor
	}
	return ""
}
