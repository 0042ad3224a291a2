package order

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// CertManagerCertificate is the kind that asks cert-manager for a Secret.
var CertManagerCertificate = schema.GroupKind{Group: "cert-manager.io", Kind: "Certificate"}

// SecretOf returns the Secret that cert-manager writes for a Certificate.
func SecretOf(certificate *manifest.Object) manifest.ID {
	name := manifest.Text(certificate.Fields(), "spec", "secretName")
	return manifest.NewID(manifest.Secret, certificate.ID.Namespace, name)
}

// LeavesToCertManager reports whether one of the plan's Certificates has cert-manager write a Secret.
// The plan may be nil.
func (p *Plan) LeavesToCertManager(secret manifest.ID) bool {
	if p == nil || !secret.Is(manifest.Secret) {
		return false
	}
	for id, step := range p.Steps {
		if id.Is(CertManagerCertificate) && id.Namespace == secret.Namespace && SecretOf(step.Object) == secret {
			return true
		}
	}
	return false
}

// TakesFromCertManager reports whether the operator is to issue a Secret that cert-manager has issued for the named
// Certificate, which the bundle still holds and is about to prune.
func (p *Plan) TakesFromCertManager(secret manifest.ID, issuedFor string, holds func(manifest.ID) bool) bool {
	step, certificate := p.Steps[secret], manifest.NewID(CertManagerCertificate, secret.Namespace, issuedFor)
	return issuedFor != "" && step != nil && step.Certificate != nil && !step.Certificate.Mesh &&
		p.Steps[certificate] == nil && holds(certificate)
}
