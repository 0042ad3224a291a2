// Package issuer decides about one CA and the certificates that it signs: which root signs, what each Secret holds,
// and when a rotation moves on. It reads no cluster and no clock: what it needs to know is put in its fields, or
// passed to it.
//
// A pass calls Follow, then SecretData for each certificate, then Advance, and last asks for the statuses.
package issuer

import (
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/pki"
)

// Inputs is what the issuers of a bundle have in common.
type Inputs struct {
	Bundle *v1alpha1.PlatformBundle
	Plan   *order.Plan
	Now    time.Time
	// CASecret is where the authorities are stored, as namespace/name.
	CASecret string
	// Preview means that nothing is written.
	Preview bool
}

// Issuer is one authority and the certificates that it signs.
type Issuer struct {
	// Authority is nil while there is none.
	*pki.Authority
	// Key is the authority's key in the CA Secret. That of the bundle's own is empty.
	Key          string
	Policy       pki.Policy
	Certificates []*Certificate
	// CAs holds the data of each of the Sources that may be read, which is nil for one that does not exist.
	CAs map[manifest.ID]map[string][]byte
	// Lacks says why a certificate cannot be signed, as the end of a sentence.
	Lacks string

	in    Inputs
	found *Findings
	// source is the Secret of the user's CA, or zero.
	source manifest.ID
	// fleet is nil unless a hub decides the roots.
	fleet *fleetLink
	// waitingFor says what the next stage of a rotation waits for.
	waitingFor string
}

// All returns an issuer for each CA that signs some of the plan's certificates. They report to found.
func All(in Inputs, found *Findings) (issuers []*Issuer) {
	for n := range in.Plan.Certificates {
		certificate := &in.Plan.Certificates[n]
		at := slices.IndexFunc(issuers, func(i *Issuer) bool { return i.Key == keyOf(certificate.Issuer) })
		if at < 0 {
			at, issuers = len(issuers), append(issuers, newIssuer(in, found, certificate.Issuer))
		}
		i := issuers[at]
		i.Certificates = append(i.Certificates, &Certificate{Certificate: certificate})
		i.Policy.Longest = max(i.Policy.Longest, certificate.Profile.Duration)
		i.Policy.OnRequest = i.Policy.OnRequest || certificate.Mesh
	}
	return issuers
}

// newIssuer returns that of a CA which a component names or, for zero, that of the bundle's own authority.
func newIssuer(in Inputs, found *Findings, source manifest.ID) *Issuer {
	spec := in.Bundle.Spec.GetAuthority()
	i := &Issuer{
		Key: keyOf(source), CAs: map[manifest.ID]map[string][]byte{}, Lacks: "waits for the bundle's CA",
		Policy: pki.Policy{
			Name: in.Bundle.Name, Duration: spec.GetDuration(),
			Overlap: spec.GetOverlap(), Algorithm: pki.Algorithm(spec.GetAlgorithm()),
		},
		in: in, found: found, source: source,
	}
	if source.Name == "" {
		i.Policy.Token, i.fleet = in.Bundle.Annotations[v1alpha1.RotateCAAnnotation], fleetLinkOf(in.Bundle)
		if spec.SecretRef != nil {
			i.source = manifest.NewID(manifest.Secret, spec.SecretRef.Namespace, spec.SecretRef.Name)
		}
	}
	i.Policy.External = i.source.Name != "" && i.fleet == nil
	return i
}

// keyOf is how the CA Secret names a Secret. It is empty for none.
func keyOf(secret manifest.ID) string {
	if secret.Name == "" {
		return ""
	}
	return secret.Namespace + "/" + secret.Name
}

// Sources returns the Secrets from which the issuer takes a CA.
func (i *Issuer) Sources() (sources []manifest.ID) {
	if i.source.Name != "" {
		sources = append(sources, i.source)
	}
	if i.fleet != nil {
		sources = append(sources, i.fleet.secret)
	}
	return sources
}

// InFleet reports whether a hub decides the roots.
func (i *Issuer) InFleet() bool { return i.fleet != nil }
