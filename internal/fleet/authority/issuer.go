package authority

import (
	"fmt"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/pki"
)

// An intermediate lasts half as long as its CA, within these bounds, and is renewed after a third of that. So by
// default a member has two years in hand, which is more than its certificates ask of it.
const (
	minIntermediate = 3 * time.Second
	maxIntermediate = 3 * 365 * 24 * time.Hour
)

// Edition differs between two issuers that would give a member different things.
type Edition struct {
	pki.Terms
	algorithm pki.Algorithm
	signs     bool
}

// Issuer makes the grants of one step. It never changes, and is safe for concurrent use.
type Issuer struct {
	Edition
	// Unprepared names a member for which a cluster with no CA should wait, or is empty.
	Unprepared string

	fleet    string
	ca       pki.Authority
	outgoing pki.Certificates
}

func newIssuer(state *State, policy pki.Policy, now time.Time) *Issuer {
	edition := Edition{state.Terms, policy.Algorithm, state.CA.TrustedSigner(now) != nil}
	return &Issuer{Edition: edition, fleet: policy.Name, ca: *state.CA, outgoing: state.Outgoing}
}

// Grant returns what a cluster is to have in place of had, which may be nil, and when that is due for renewal.
func (i *Issuer) Grant(cluster string, had *pki.Grant, now time.Time) (*pki.Grant, time.Time, error) {
	grant := &pki.Grant{Terms: i.Terms, Roots: i.ca.Published(), Outgoing: i.outgoing}
	if had != nil && i.Before(had.Terms) {
		return nil, time.Time{}, fault.Transientf(v1alpha1.ReasonProgressing,
			"the cluster has a newer state of the fleet's CA than the hub")
	}
	if had != nil && had.Pair != nil && had.Pair.Chain.Under(grant.Roots) && now.Before(had.Pair.Chain[0].NotAfter) {
		grant.Pair = had.Pair
	}
	signer, profile := i.ca.TrustedSigner(now), i.profile(cluster)
	switch {
	case signer == nil:
		return grant, time.Time{}, nil
	case signer != i.ca.Active && grant.Pair != nil: // The old key is gone, and the new root's overlap is not over.
		return grant, grant.Pair.Chain[0].NotAfter, nil
	case i.ca.Fault(grant.Pair, profile, now) != "":
		var err error
		if grant.Pair, err = i.ca.Issue(profile, now); err != nil {
			return nil, time.Time{}, fault.Blockedf(v1alpha1.ReasonAuthorityInvalid,
				"the fleet's CA cannot sign an intermediate: %v; change the CA", err)
		}
	}
	return grant, i.ca.RenewalOf(grant.Pair, profile, now), nil
}

func (i *Issuer) profile(cluster string) pki.Profile {
	life := min(max(i.ca.Active.Life()/2, minIntermediate), maxIntermediate)
	return pki.Profile{
		CommonName: fmt.Sprintf("%.24s in %.36s", i.fleet, cluster), // A subject has room for 64 characters.
		CA:         true, Duration: life, RenewBefore: life / 3 * 2, Key: pki.KeyFor(i.algorithm, true),
	}
}
