package issuer

import (
	"bytes"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// Progress is how far the authority's roots have got, once the writes of a pass are done.
type Progress struct {
	// At is when those writes ended.
	At time.Time
	// Lagging lists the callers that lack the roots. It is needed only while the issuer is Rotating.
	Lagging []manifest.ID
	// Unsure means that some object that may hold the CA cannot be seen.
	Unsure bool
	Seen   Sighting
}

// Sighting is the latest look at which certificates the authority's servers present.
type Sighting struct {
	// Ended is zero if there has been none. Doubt is why it could not rule the old root out.
	Ended time.Time
	Doubt string
}

// Look is what an issuer asks to be done about its Sighting.
type Look int

const (
	// KeepSighting asks for nothing.
	KeepSighting Look = iota
	// ForgetSighting means that it says nothing of the roots that are now leaving. Nor does a look that is under way.
	ForgetSighting
	// LookAgain asks for a newer one, when that is due.
	LookAgain
)

// stage is the fleet's for a member.
func (i *Issuer) stage() v1alpha1.Stage {
	if i.Fleet != nil {
		return i.Fleet.Stage()
	}
	return i.Stage
}

// Rotating reports whether the roots are changing. The issuer must have an authority.
func (i *Issuer) Rotating() bool { return i.stage() != v1alpha1.StageStable }

// SpreadsRoots reports whether a root may be about to sign that some client lacks.
func (i *Issuer) SpreadsRoots() bool {
	return i.Authority != nil && (i.Stage == v1alpha1.StageTrusting || i.stage() == v1alpha1.StageTrusting)
}

// mustHaveSwitched reports whether the stage asks that every certificate comes from the active signer.
func (i *Issuer) mustHaveSwitched() bool {
	if m := i.Fleet; m != nil {
		return !m.Own && (m.Rotation == v1alpha1.StageSwitching || m.Move == v1alpha1.StageSwitching)
	}
	return i.Stage == v1alpha1.StageSwitching
}

// Advance moves the authority to its next stage, once the work of this one is done everywhere and has had its overlap.
func (i *Issuer) Advance(p Progress) Look {
	istiod := i.awaitIstiod()
	switch {
	case i.fleet != nil:
		return i.keepStep(p, istiod)
	case i.Stage == v1alpha1.StageStable:
		return i.endTakeovers(p.Seen)
	}
	if i.waitingFor = i.awaitStage(p, istiod); i.waitingFor != "" {
		return KeepSighting
	}
	if i.Stage == v1alpha1.StageTrusting {
		i.Switch(lastExpiry(i.Certificates, i.in.Now))
		i.found.WakeAt(i.in.Now)
		return ForgetSighting
	}
	return i.retire(p.Seen)
}

// awaitStage says what the end of the stage waits for, or returns "".
func (i *Issuer) awaitStage(p Progress, behind []string) string {
	now, trusting := i.in.Now, i.Stage == v1alpha1.StageTrusting
	// Under a root that has expired every call fails already, and waiting protects nothing.
	expired := trusting && !now.Before(i.Active.NotAfter())
	if !expired {
		behind = append(behind, i.behind(p)...)
	} else if i.Since.IsZero() {
		i.Since = now // The new root renews the other certificates while istiod is waited for.
		i.found.WakeAt(now)
	}
	if len(behind) > 0 { // The clock is not set back, or each repaired drift would start the overlap again.
		if trusting && !expired {
			i.found.WakeAt(i.Active.NotAfter())
		}
		return fault.Few(behind, 3, ", ")
	}
	if i.Since.IsZero() {
		i.Since = p.At
		i.found.WakeAt(now) // A certificate may have been waiting for its signer to be trusted.
	}
	if ends := i.StageEnds(i.Policy.Overlap); now.Before(ends) && !expired {
		i.found.WakeAt(ends)
		return "the overlap to end at " + inUTC(ends)
	}
	return ""
}

// behind lists what has yet to be written in this stage.
func (i *Issuer) behind(p Progress) (behind []string) {
	if p.Unsure {
		behind = append(behind, "the watches of the CA's targets")
	}
	for _, c := range i.Certificates {
		switch s := c.Live; {
		case s.Pair == nil || !s.Ours: // No server can be using it.
		case !bytes.Equal(s.Data[c.Layout().Roots], c.rootsBeside(i.Authority, s.Pair, i.in.Now)):
			behind = append(behind, c.Secret.String()+" to get the roots")
		case i.mustHaveSwitched() && !i.Signed(s.Pair):
			behind = append(behind, c.Secret.String()+" to be reissued")
		}
	}
	for _, caller := range p.Lagging {
		behind = append(behind, caller.String()+" to get the roots")
	}
	return behind
}

// lastExpiry returns when the last certificate that a server may hold expires.
func lastExpiry(certificates []*Certificate, now time.Time) (last time.Time) {
	for _, c := range certificates {
		expiry := now.Add(c.Profile.Duration) // A Secret that is gone may live on in a server.
		if c.Live.Pair != nil {
			expiry = c.Live.Pair.Chain[0].NotAfter
		}
		if !c.Idle && expiry.After(last) {
			last = expiry
		}
	}
	return last
}

// retire ends a rotation, unless the old roots are still needed. It remembers them while an istiod hands them out.
func (i *Issuer) retire(seen Sighting) Look {
	if i.in.Now.Before(i.HeldUntil) {
		i.waitingFor = "istiod to take up its new intermediate"
		return KeepSighting
	}
	mayBePresented := len(i.Retired) > 0 && !i.in.Now.After(i.RetiredUntil)
	if mayBePresented && (seen.Ended.IsZero() || seen.Doubt != "") {
		i.waitingFor = "a look at the servers' certificates"
		if seen.Doubt != "" {
			i.waitingFor = "the old root's last certificate to expire at " + inUTC(i.RetiredUntil) +
				", since " + seen.Doubt
		}
		i.found.WakeAt(i.RetiredUntil.Add(time.Millisecond))
		return LookAgain
	}
	if slices.ContainsFunc(i.Certificates, func(c *Certificate) bool { return c.istiod(i.Authority) != nil }) {
		i.Dropped = pki.Union(i.Dropped, i.Retired)
	}
	i.Settle()
	i.found.WakeAt(i.in.Now)
	return ForgetSighting
}
