package certs

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// issuer is one authority and the certificates that it signs.
type issuer struct {
	// Authority is nil while there is none.
	*pki.Authority
	// key is the authority's key in the CA Secret. That of the bundle's own is empty.
	key string
	// source is the Secret of the user's CA, or zero.
	source manifest.ID
	// fleet is nil unless a hub decides the roots.
	fleet        *fleetLink
	certificates []*release.Certificate
	policy       pki.Policy
	// lacks says why a certificate cannot be signed, as the end of a sentence.
	lacks string
	// waitingFor says what the next stage of a rotation waits for.
	waitingFor string
}

func issuersOf(bundle *v1alpha1.PlatformBundle, certificates []release.Certificate) []*issuer {
	var issuers []*issuer
	spec := bundle.Spec.GetAuthority()
	for n := range certificates {
		certificate := &certificates[n]
		key, source, token := "", certificate.Issuer, ""
		var fleet *fleetLink
		if source.Name != "" {
			key = keyOf(source)
		} else {
			token, fleet = bundle.Annotations[v1alpha1.RotateCAAnnotation], fleetLinkOf(bundle)
			if spec.SecretRef != nil {
				source = manifest.NewID(manifest.Secret, spec.SecretRef.Namespace, spec.SecretRef.Name)
			}
		}
		at := slices.IndexFunc(issuers, func(i *issuer) bool { return i.key == key })
		if at < 0 {
			at = len(issuers)
			policy := pki.Policy{
				Name: bundle.Name, Duration: spec.GetDuration(),
				Overlap: spec.GetOverlap(), Algorithm: pki.Algorithm(spec.GetAlgorithm()),
				External: source.Name != "" && fleet == nil, Token: token,
			}
			issuers = append(issuers, &issuer{
				key: key, source: source, fleet: fleet, lacks: "waits for the bundle's CA", policy: policy,
			})
		}
		issuers[at].certificates = append(issuers[at].certificates, certificate)
		issuers[at].policy.Longest = max(issuers[at].policy.Longest, certificate.Profile.Duration)
		issuers[at].policy.OnRequest = issuers[at].policy.OnRequest || certificate.Mesh
	}
	return issuers
}

func (i *issuer) external() bool { return i.policy.External }

// sources returns the Secrets from which the issuer takes a CA.
func (i *issuer) sources() []manifest.ID {
	var sources []manifest.ID
	if i.source.Name != "" {
		sources = append(sources, i.source)
	}
	if i.fleet != nil {
		sources = append(sources, i.fleet.secret)
	}
	return sources
}

// rootsOf returns the roots that a certificate's clients must trust now.
func (i *issuer) rootsOf(certificate *release.Certificate) pki.Certificates {
	return i.RootsOf(keyOf(certificate.Secret))
}

// keyOf is how the CA Secret names a Secret.
func keyOf(secret manifest.ID) string { return secret.Namespace + "/" + secret.Name }

// profile fills in the kind of key where a certificate leaves it to the authority.
func (i *issuer) profile(certificate *release.Certificate) pki.Profile {
	profile := certificate.Profile
	if profile.Key.Algorithm == "" {
		profile.Key = pki.KeyFor(i.policy.Algorithm, profile.CA)
	}
	return profile
}

// follow finds or makes an issuer's authority, and starts a rotation if one is called for.
func (r *Round) follow(ctx context.Context, i *issuer) error {
	if i.fleet != nil {
		return r.followFleet(ctx, i)
	}
	if i.external() {
		r.readCA(i)
	}
	i.Authority = r.caSecret.Authorities[i.key]
	if i.Authority == nil {
		i.Authority = r.recoverRoots(i)
	} else {
		i.Leave()
		r.passOldCASecret(i)
	}
	if r.yieldsToMesh(i) {
		i.Authority = nil
	}
	conflict, err := r.guardMesh(ctx, i)
	if conflict || err != nil {
		i.Authority = nil
		return err
	}
	if i.Authority == nil {
		i.Authority, err = pki.New(i.policy, r.now)
	} else {
		err = i.Follow(i.policy, r.lingers(i), r.now)
	}
	switch {
	case errors.Is(err, pki.ErrNotRequested):
		r.stall(r.rootWouldChange(i), true)
	case err != nil:
		return fmt.Errorf("making a root: %w", err)
	case i.Authority != nil:
		r.caSecret.Authorities[i.key] = i.Authority
	}
	return nil
}

// readCA reads the user's CA. While it is unusable, the certificates and caBundles that exist stay as they are.
func (r *Round) readCA(i *issuer) {
	i.lacks = "waits for its CA in " + i.source.String()
	invalid := func(problem string) *fault.Fault {
		return fault.Blockedf(v1alpha1.ReasonAuthorityInvalid, "the CA in %s %s", i.source, problem)
	}
	switch s := r.secrets[i.source]; {
	case s == nil:
		r.stall(invalid("is part of the operator's state, which no bundle may read: name another Secret"), true)
	case s.data == nil && r.plan.Steps[i.source] != nil:
	case s.data == nil: // The rollout goes on, as it may be what makes the Secret.
		r.stall(invalid("does not exist: create it, or correct its name"), false)
	default:
		var err error
		if i.policy.CA, err = pki.ParseSigner(s.data, r.now); err != nil {
			// If the bundle brings the Secret, only a rollout can fix it.
			r.stall(invalid(err.Error()+"; put a valid CA there. Existing certificates stay until then"),
				r.plan.Steps[i.source] == nil)
			r.wakeAt(r.now.Add(recheckCA))
		} else {
			r.wakeAt(i.policy.CA.NotAfter().Add(time.Second))
		}
	}
}

// recheckCA paces the look at a CA that may only be not valid yet.
const recheckCA = 30 * time.Second

// recoverRoots returns what the bundle's Secrets still publish of an authority that is not stored, or nil.
func (r *Round) recoverRoots(i *issuer) *pki.Authority {
	var roots pki.Certificates
	for _, certificate := range i.certificates {
		if s := r.secrets[certificate.Secret]; s.ours && s.pair != nil {
			if published := pki.ParseCertificates(s.data[certificate.Layout().Roots]); s.pair.Chain.Under(published) {
				roots = append(roots, published...)
			}
		}
	}
	if roots == nil {
		return nil
	}
	return pki.Recovered(roots, r.lastRotation())
}

// lastRotation takes an annotation for served if nothing is known: it may be years old, and come from a backup.
func (r *Round) lastRotation() string {
	if status := r.bundle.Status.Authority; status != nil {
		return status.LastHandledRotation
	}
	return r.bundle.Annotations[v1alpha1.RotateCAAnnotation]
}

// passOldCASecret brings forward an authority that was restored from a backup which is older than a rotation. It would
// sign again with a root that no client trusts any more. The status tells which root signs, by its expiry: an issued
// Secret alone could have been forged.
func (r *Round) passOldCASecret(i *issuer) {
	status := r.bundle.Status.Authority
	if i.key != "" || i.external() || status == nil || status.ExpiresAt.Time.Equal(i.Active.NotAfter()) {
		return
	}
	signs := func(root *x509.Certificate) bool { return status.ExpiresAt.Time.Equal(root.NotAfter) }
	live := r.recoverRoots(i)
	switch {
	case live == nil:
	case i.Next != nil && slices.ContainsFunc(i.Next.Roots, signs):
		i.Switch(r.now)
	case slices.ContainsFunc(live.Active.Roots, signs) && !slices.ContainsFunc(i.Published(), signs):
		i.Authority = live // Its key is lost.
	}
}
