package pki

import (
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const (
	stable    = v1alpha1.StageStable
	trusting  = v1alpha1.StageTrusting
	switching = v1alpha1.StageSwitching
)

// Authority is a CA through its rotations. It is part of the stored format, and is stored before anything that
// depends on a change of it is written.
type Authority struct {
	Stage v1alpha1.Stage `json:"stage"`
	// Active signs. Next is the one that is being published, while Trusting.
	Active *Signer `json:"active"`
	Next   *Signer `json:"next,omitempty"`
	// Retired holds roots that no longer sign and are still published. Their last certificate ends at RetiredUntil.
	Retired      Certificates `json:"retired,omitempty"`
	RetiredUntil time.Time    `json:"retiredUntil,omitzero"`
	// Since is when the stage's work was done everywhere. The overlap counts from there.
	Since time.Time `json:"since,omitzero"`
	// Token is the last request for a rotation that was served. Declined means that there was nothing to rotate.
	Token    string `json:"token,omitempty"`
	Declined bool   `json:"declined,omitempty"`
	// Dropped holds roots that are no longer published, and that istiod still hands out.
	Dropped Certificates `json:"dropped,omitempty"`
	// HeldUntil is when istiod has had time to take up its last intermediate.
	HeldUntil time.Time `json:"heldUntil,omitzero"`
	// Inherited holds what was taken over: from cert-manager by the namespace/name of a Secret, and from a caBundle by
	// the name of that field.
	Inherited map[string]Inheritance `json:"inherited,omitempty"`
	// Fleet is set while a fleet's hub decides the roots.
	Fleet *Membership `json:"fleet,omitempty"`
}

// Recovered returns an authority of which only the published roots are left.
func Recovered(roots Certificates, token string) *Authority {
	return &Authority{Stage: stable, Active: &Signer{Roots: Union(roots)}, Token: token}
}

// Published returns the roots that clients must trust now.
func (a *Authority) Published() Certificates {
	if a.Next != nil {
		return Union(a.Active.Roots, a.Next.Roots, a.Retired, a.granted())
	}
	return Union(a.Active.Roots, a.Retired, a.granted())
}

// signer returns who can sign now, if anyone, and whether every client trusts them yet.
func (a *Authority) signer(now time.Time) (signer *Signer, trusted bool) {
	switch {
	case a.Active.canSign(now):
		return a.Active, true
	case a.Next.canSign(now):
		return a.Next, !a.Since.IsZero()
	}
	return nil, false
}

// StageEnds returns the earliest end of the stage, or zero while its work is not done everywhere.
func (a *Authority) StageEnds(overlap time.Duration) time.Time {
	if a.Since.IsZero() {
		return time.Time{}
	}
	if a.Stage == trusting {
		// Servers need their share of what is left of the old root to take up their new certificates.
		overlap = min(overlap, a.Active.NotAfter().Sub(a.Since)/2)
	}
	return a.Since.Add(overlap)
}

// Switch ends Trusting. The last certificate that the old root signed expires at lastExpiry.
func (a *Authority) Switch(lastExpiry time.Time) {
	if end := a.Active.NotAfter(); end.Before(lastExpiry) {
		lastExpiry = end
	}
	if len(a.Active.Roots.without(a.Next.Roots)) > 0 && lastExpiry.After(a.RetiredUntil) {
		a.RetiredUntil = lastExpiry
	}
	a.Retired = Union(a.Retired, a.Active.Roots).without(a.Next.Roots)
	a.Stage, a.Active, a.Next, a.Since = switching, a.Next, nil, time.Time{}
}

// Settle ends Switching.
func (a *Authority) Settle() {
	a.Stage, a.Retired, a.RetiredUntil, a.Since = stable, nil, time.Time{}, time.Time{}
	a.Inherited = nil
}

// Whole reports whether a stored authority has all that its stage needs.
func (a *Authority) Whole() bool {
	return a != nil && a.Active != nil && len(a.Active.Roots) > 0 &&
		(a.Stage == stable || a.Stage == trusting || a.Stage == switching) &&
		(a.Stage == trusting) == (a.Next != nil) && (a.Next == nil || len(a.Next.Roots) > 0)
}
