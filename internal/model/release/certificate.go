package release

import (
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// Certificate is a Secret to issue, and where its CA goes. It is part of the stored format, so that renewal goes on
// while a newer spec cannot be rendered.
type Certificate struct {
	Name string `json:"name"`
	// Component is set for a certificate that a component brings.
	Component string      `json:"component,omitempty"`
	Secret    manifest.ID `json:"secret"`
	// Labels and Annotations go on the Secret.
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
	Profile     pki.Profile       `json:"profile"`
	// Keys holds further keys of the Secret, each with the standard key that it copies.
	Keys map[string]v1alpha1.SecretKey `json:"keys,omitempty"`
	// Mesh marks an intermediate CA for istiod.
	Mesh bool `json:"mesh,omitempty"`
	// Idle marks a CA that signs nothing, since the authority signs in its place.
	Idle bool `json:"idle,omitempty"`
	// Issuer is the Secret of the CA that signs, where that is not the bundle's authority.
	Issuer manifest.ID `json:"issuer,omitzero"`

	// Service is the name of the Service, in the Secret's namespace, whose callers get the CA.
	Service    string                     `json:"service,omitempty"`
	InjectInto []v1alpha1.InjectionTarget `json:"injectInto,omitempty"`
}

// Layout returns the keys under which the Secret holds the certificate.
func (c *Certificate) Layout() pki.Layout {
	if c.Mesh {
		return pki.IstioLayout
	}
	return pki.TLSLayout
}

// AllCertificates returns the certificates of the spec, and then those of the components. A nil Release has none.
func (r *Release) AllCertificates() []Certificate {
	if r == nil {
		return nil
	}
	all := slices.Clone(r.Certificates)
	for _, component := range r.Components() {
		all = append(all, component.Certificates...)
	}
	return all
}
