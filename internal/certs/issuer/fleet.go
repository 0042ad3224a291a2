package issuer

import (
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// fleetLink is what an issuer knows of the hub that decides its roots.
type fleetLink struct {
	secret manifest.ID
	// grant is nil while the Secret is missing, damaged or outdated.
	grant *pki.Grant
	// checked means that the pass has looked at all that the grant asks for, and done that it found it so.
	checked, done bool
}

func fleetLinkOf(bundle *v1alpha1.PlatformBundle) *fleetLink {
	if !bundle.Spec.FleetAuthority {
		return nil
	}
	return &fleetLink{secret: manifest.NewID(manifest.Secret, v1alpha1.IntermediateNamespace, bundle.Name)}
}

// signsForFleet reports whether the hub's intermediate signs, and no longer a CA that the member came with.
func (i *Issuer) signsForFleet() bool { return i.Fleet != nil && !i.Fleet.Own }

// followFleet is Follow for the member of a fleet, which makes no root and starts no rotation.
func (i *Issuer) followFleet(stored map[string]*pki.Authority, read ReadSecret) (look Look, err error) {
	link := i.fleet
	link.grant = pki.ParseGrant(i.CAs[link.secret])
	i.Lacks = "waits for the fleet's hub to write its intermediate to " + link.secret.String()
	i.Policy.CA, _ = pki.ParseSigner(i.CAs[i.source], i.in.Now) // If there is one, it signs until the fleet's does.
	if i.Authority = stored[i.Key]; i.Authority == nil {
		i.Authority = i.recoverRoots()
	}
	if i.Authority == nil || i.yieldsToMesh() {
		i.Authority = i.firstAuthority()
	}
	switch {
	case i.Authority == nil && i.in.Preview: // The hub writes an intermediate before the bundle. This stands in for it.
		i.Authority, err = pki.New(i.Policy, i.in.Now)
		return KeepSighting, err
	case i.Authority == nil:
		i.found.stall(fault.Blockedf(v1alpha1.ReasonAuthorityInvalid,
			"%s holds no valid intermediate: see the status of the fleet on its hub or, if there is none, "+
				"remove spec.fleetAuthority", link.secret))
		i.found.WakeAt(i.in.Now.Add(recheckCA))
		return KeepSighting, nil
	}
	if conflict, err := i.guardMesh(read); conflict || err != nil {
		i.Authority = nil
		return KeepSighting, err
	}
	stored[i.Key] = i.Authority
	return i.obey(), nil
}

// firstAuthority starts a member under the fleet's root, unless its mesh is still under the CA that the bundle names.
func (i *Issuer) firstAuthority() *pki.Authority {
	own, grant := i.Policy.CA, i.fleet.grant
	handsOut := func(c *Certificate) bool { return c.taken(i.Authority).Overlaps(own.Roots) }
	switch moving := grant != nil && grant.Move == v1alpha1.StageTrusting; {
	case own != nil && (moving || slices.ContainsFunc(i.Certificates, handsOut)):
		return &pki.Authority{Stage: v1alpha1.StageStable, Active: own}
	case grant != nil:
		return pki.NewMember(grant, i.in.Now)
	}
	return nil
}

func (i *Issuer) obey() Look {
	signed := i.Active.Roots
	i.fleet.grant = i.Heeds(i.fleet.grant)
	i.Obey(i.fleet.grant, i.Policy.CA, i.in.Now)
	if i.signsForFleet() {
		i.Policy.Algorithm = i.Active.Algorithm()
	}
	if i.Token != i.Policy.Token {
		i.Token, i.Declined = i.Policy.Token, true
	}
	if signed.Overlaps(i.Active.Roots) {
		return KeepSighting
	}
	// A server that cannot be seen holds the old root in its own callers, and not in the whole fleet.
	for _, c := range i.Certificates {
		if c.Live.Pair != nil && !c.Mesh && !c.Idle {
			i.KeepTrusting(keyOf(c.Secret), signed, c.Live.Pair.Chain[0].NotAfter)
		}
	}
	return ForgetSighting
}

// keepStep is Advance for the member of a fleet: it finds out whether the work of the hub's last step is done.
func (i *Issuer) keepStep(p Progress, behind []string) Look {
	link, now := i.fleet, i.in.Now
	if i.Rotating() {
		behind = append(behind, i.behind(p)...)
	}
	switch grant := link.grant; {
	case grant == nil:
		behind = append(behind, "the hub to write "+link.secret.String())
	case grant.Signer(now) == nil && grant.Rotation != v1alpha1.StageTrusting:
		behind = append(behind, "an intermediate that is valid now, in "+link.secret.String())
		i.found.WakeAt(now.Add(recheckCA))
	case i.mustHaveSwitched() && now.Before(i.HeldUntil):
		behind = append(behind, "istiod to take up its new intermediate")
	}
	link.checked, link.done, i.waitingFor = true, len(behind) == 0, fault.Few(behind, 3, ", ")
	if !link.done {
		return KeepSighting
	}
	i.Fleet.Prepare()
	switch {
	case i.Rotating() || !i.KeepsDroppedRoot():
		return ForgetSighting
	case now.Before(i.LastTakeover().Add(i.Policy.Overlap)):
		i.found.WakeAt(i.LastTakeover().Add(i.Policy.Overlap))
		return ForgetSighting
	case p.Seen.Doubt != "":
		i.found.Warnf("an old root stays in the caBundles until its last certificate expires, since %s", p.Seen.Doubt)
	case !p.Seen.Ended.IsZero():
		i.Inherited = nil
		i.found.WakeAt(now)
		return ForgetSighting
	}
	return LookAgain
}

// describeMembership adds to a status what the hub is told.
func (i *Issuer) describeMembership(status *v1alpha1.AuthorityStatus) {
	link := i.fleet
	status.Fleet = i.Report(link.done)
	if status.Fleet != nil && link.grant == nil {
		status.Fleet.Step = 0 // That has the hub write its Secret again.
	}
	if known := i.in.Bundle.Status.Authority; !link.checked && known != nil { // A restart changes no status.
		status.Fleet, status.WaitingFor = known.Fleet.DeepCopy(), known.WaitingFor
	}
	if i.Declined && i.Token != "" {
		i.found.Warnf("%s rotates nothing in a member of a fleet: set it on the fleet", v1alpha1.RotateCAAnnotation)
	}
	if old := i.RotatesAt(0); i.signsForFleet() && i.announce(old) != nil && !i.in.Now.Before(old) {
		i.found.Warnf("the fleet's intermediate expires at %s: see the status of the fleet on its hub or, if "+
			"there is none, remove spec.fleetAuthority", inUTC(i.Active.NotAfter()))
	}
}
