package certs

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// fleetLink is what a round knows of the hub that decides an issuer's roots.
type fleetLink struct {
	secret manifest.ID
	// grant is nil while the Secret is missing, damaged or outdated.
	grant *pki.Grant
	// checked means that the round has looked at all that the grant asks for, and done that it found it so.
	checked, done bool
}

func fleetLinkOf(bundle *v1alpha1.PlatformBundle) *fleetLink {
	if !bundle.Spec.FleetAuthority {
		return nil
	}
	return &fleetLink{secret: manifest.NewID(manifest.Secret, v1alpha1.IntermediateNamespace, bundle.Name)}
}

// stage is the fleet's for a member.
func (i *issuer) stage() v1alpha1.Stage {
	if i.Fleet != nil {
		return i.Fleet.Stage()
	}
	return i.Stage
}

// spreadsRoots reports whether a root may be about to sign that some client lacks.
func (i *issuer) spreadsRoots() bool {
	return i.Stage == v1alpha1.StageTrusting || i.stage() == v1alpha1.StageTrusting
}

// mustHaveSwitched reports whether the stage asks that every certificate comes from the active signer.
func (i *issuer) mustHaveSwitched() bool {
	if m := i.Fleet; m != nil {
		return !m.Own && (m.Rotation == v1alpha1.StageSwitching || m.Move == v1alpha1.StageSwitching)
	}
	return i.Stage == v1alpha1.StageSwitching
}

// followFleet is follow for the member of a fleet, which makes no root and starts no rotation.
func (r *Round) followFleet(ctx context.Context, i *issuer) error {
	link := i.fleet
	link.grant = pki.ParseGrant(r.secrets[link.secret].data)
	i.lacks = "waits for the fleet's hub to write its intermediate to " + link.secret.String()
	if s := r.secrets[i.source]; s != nil {
		i.policy.CA, _ = pki.ParseSigner(s.data, r.now) // It is needed only until the fleet's signs.
	}
	if i.Authority = r.caSecret.Authorities[i.key]; i.Authority == nil {
		i.Authority = r.recoverRoots(i)
	}
	var err error
	if i.Authority == nil || r.yieldsToMesh(i) {
		i.Authority = r.firstAuthority(i)
	}
	switch {
	case i.Authority == nil && r.preview: // The hub writes an intermediate before the bundle. This stands in for it.
		i.Authority, err = pki.New(i.policy, r.now)
		return err
	case i.Authority == nil:
		r.stall(fault.Blockedf(v1alpha1.ReasonAuthorityInvalid,
			"%s holds no valid intermediate: see the status of the fleet on its hub or, if there is none, "+
				"remove spec.fleetAuthority", link.secret), false)
		r.wakeAt(r.now.Add(recheckCA))
		return nil
	}
	if conflict, err := r.guardMesh(ctx, i); conflict || err != nil {
		i.Authority = nil
		return err
	}
	r.obey(i)
	r.caSecret.Authorities[i.key] = i.Authority
	return nil
}

// firstAuthority starts a member under the fleet's root, unless its mesh is still under the CA that the bundle names.
func (r *Round) firstAuthority(i *issuer) *pki.Authority {
	own, grant := i.policy.CA, i.fleet.grant
	handsOut := func(c *release.Certificate) bool { return r.taken(i, c).Overlaps(own.Roots) }
	switch moving := grant != nil && grant.Move == v1alpha1.StageTrusting; {
	case own != nil && (moving || slices.ContainsFunc(i.certificates, handsOut)):
		return &pki.Authority{Stage: v1alpha1.StageStable, Active: own}
	case grant != nil:
		return pki.NewMember(grant, r.now)
	}
	return nil
}

func (r *Round) obey(i *issuer) {
	signed := i.Active.Roots
	i.fleet.grant = i.Heeds(i.fleet.grant)
	i.Obey(i.fleet.grant, i.policy.CA, r.now)
	if i.Fleet != nil && !i.Fleet.Own {
		i.policy.Algorithm = i.Active.Algorithm()
	}
	if i.Token != i.policy.Token {
		i.Token, i.Declined = i.policy.Token, true
	}
	if signed.Overlaps(i.Active.Roots) {
		return
	}
	// A server that cannot be seen holds the old root in its own callers, and not in the whole fleet.
	delete(r.sightings, i.key)
	for _, certificate := range i.certificates {
		if pair := r.secrets[certificate.Secret].pair; pair != nil && !certificate.Mesh && !certificate.Idle {
			i.KeepTrusting(keyOf(certificate.Secret), signed, pair.Chain[0].NotAfter)
		}
	}
}

// keepStep is rotate for the member of a fleet: it finds out whether the work of the hub's last step is done.
func (r *Round) keepStep(ctx context.Context, i *issuer, callers []caller) {
	link, behind := i.fleet, r.awaitIstiod(i)
	if i.stage() != v1alpha1.StageStable {
		behind = append(behind, r.behind(i, callers)...)
	}
	switch grant := link.grant; {
	case grant == nil:
		behind = append(behind, "the hub to write "+link.secret.String())
	case grant.Signer(r.now) == nil && grant.Rotation != v1alpha1.StageTrusting:
		behind = append(behind, "an intermediate that is valid now, in "+link.secret.String())
		r.wakeAt(r.now.Add(recheckCA))
	case i.mustHaveSwitched() && r.now.Before(i.HeldUntil):
		behind = append(behind, "istiod to take up its new intermediate")
	}
	link.checked, link.done, i.waitingFor = true, len(behind) == 0, fault.Few(behind, 3, ", ")
	if !link.done {
		return
	}
	i.Fleet.Prepare()
	if i.stage() != v1alpha1.StageStable || !i.KeepsDroppedRoot() {
		delete(r.sightings, i.key)
		return
	}
	if s := r.sight(ctx, i, callers); s.doubt != "" {
		r.warn("an old root stays in the caBundles until its last certificate expires, since " + s.doubt)
	} else if !s.ended.IsZero() {
		i.Inherited = nil
		r.wakeAt(r.now)
	}
}

func (r *Round) describeMembership(i *issuer) {
	link, trust := i.fleet, i.Report(i.fleet.done)
	if trust != nil && link.grant == nil {
		trust.Step = 0 // That has the hub write its Secret again.
	}
	if known := r.bundle.Status.Authority; !link.checked && known != nil { // A restart changes no status.
		trust, r.Authority.WaitingFor = known.Fleet.DeepCopy(), known.WaitingFor
	}
	r.Authority.Fleet = trust
	if i.Declined && i.Token != "" {
		r.warn(v1alpha1.RotateCAAnnotation + " rotates nothing in a member of a fleet: set it on the fleet")
	}
	if old := i.RotatesAt(0); i.Fleet != nil && !i.Fleet.Own && r.announce(old) != nil && !r.now.Before(old) {
		r.warn(fmt.Sprintf("the fleet's intermediate expires at %s: see the status of the fleet on its hub or, if "+
			"there is none, remove spec.fleetAuthority", i.Active.NotAfter().UTC().Format(time.RFC3339)))
	}
}
