package pki

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Policy is what a bundle asks of its authority.
type Policy struct {
	// Name goes into the subject of a new root.
	Name              string
	Duration, Overlap time.Duration
	Algorithm         Algorithm
	// Longest is the life of the longest certificate that the authority signs.
	Longest time.Duration
	// External means that the user's CA signs. That is CA, which is nil while it is unusable.
	External bool
	CA       *Signer
	// Token asks for a rotation when it differs from the last one served.
	Token string
	// OnRequest lets the root change only for a new Token.
	OnRequest bool
}

// ErrNotRequested means that the root has to change, and may do so only on request.
var ErrNotRequested = errors.New("the root would change")

// New returns the first authority for a policy, or nil while the user's CA is unusable.
func New(policy Policy, now time.Time) (*Authority, error) {
	signer, err := policy.signer(now)
	if signer == nil {
		return nil, err
	}
	return &Authority{Stage: stable, Active: signer, Token: policy.Token}, nil
}

func (p Policy) signer(now time.Time) (*Signer, error) {
	if p.External {
		return p.CA, nil
	}
	// A subject has room for 64 characters.
	// The time tells successive roots apart, for clients that look one up by name.
	return NewRoot(fmt.Sprintf("%.30s root %s", p.Name, now.UTC().Format("2006-01-02 15:04:05.000")),
		p.Duration, p.Algorithm, now)
}

// Follow takes up the user's CA as it now is, and starts a rotation if one is called for. A rotation that is merely
// due or requested waits for the one under way, unless that one lingers: it may do so for months.
func (a *Authority) Follow(policy Policy, lingers bool, now time.Time) error {
	a.Active, a.Next = policy.refresh(a.Active), policy.refresh(a.Next)
	heading := cmp.Or(a.Next, a.Active)
	requested := policy.Token != "" && policy.Token != a.Token
	free := a.Stage == stable || a.Stage == switching && lingers
	switch forced := !heading.canSign(now) || policy.External && heading != policy.CA; {
	case policy.External && policy.CA == nil:
		return nil
	case forced && policy.OnRequest && !requested:
		return ErrNotRequested
	case forced:
	case policy.External:
		if requested {
			a.Token, a.Declined = policy.Token, true
		}
		return nil
	case !free, !requested && !a.due(policy, now):
		return nil
	}
	next, err := policy.signer(now)
	if err != nil {
		return err
	}
	if a.Next != nil { // It may have signed something already.
		a.Retired = Union(a.Retired, a.Next.Roots)
		if until := now.Add(policy.Longest); !a.Active.canSign(now) && until.After(a.RetiredUntil) {
			a.RetiredUntil = until
		}
	}
	a.Stage, a.Next, a.Since, a.Declined = trusting, next, time.Time{}, false
	if requested {
		a.Token = policy.Token
	}
	return nil
}

// refresh returns a signer with its key, if the policy still lets it sign.
func (p Policy) refresh(s *Signer) *Signer {
	switch {
	case s == nil:
	case p.CA != nil && s.sameRoots(p.CA):
		return p.CA
	case s.External:
		keyless := *s
		keyless.private = nil
		return &keyless
	default:
		s.unlock()
	}
	return s
}

func (a *Authority) due(policy Policy, now time.Time) bool {
	return !policy.OnRequest && (!now.Before(a.RotatesAt(policy.Overlap)) ||
		!KeyFor(policy.Algorithm, true).describes(a.Active.Chain[0].PublicKey))
}

// RotatesAt returns when the active root is old: at two thirds of its life, or as early as one third if two overlaps
// would not fit in after that. It is zero if only the roots are known.
func (a *Authority) RotatesAt(overlap time.Duration) time.Time {
	if len(a.Active.Chain) == 0 {
		return time.Time{}
	}
	root := a.Active.Chain[0]
	third := life(root) / 3
	return root.NotAfter.Add(-min(max(third, 2*min(overlap, third)), 2*third))
}
