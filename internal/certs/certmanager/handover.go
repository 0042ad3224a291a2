package certmanager

import (
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// Handover is a Secret that the operator has issued, and that cert-manager is to renew from now on.
type Handover struct {
	Bundle string
	// Certificate names the Secret, and is one of Objects, which are its component's.
	Certificate *manifest.Object
	Objects     []*manifest.Object
	// Issued is what the Secret was issued as. It is nil if that is not known.
	Issued *release.Certificate
	Data   map[string][]byte
}

// Annotations returns what the Secret needs before its Certificate exists. cainjector reads no Secret that does not
// name its Certificate, and cert-manager replaces a certificate at once if the Secret names another issuer.
func (h Handover) Annotations() map[string]string {
	issuer := manifest.Map(h.Certificate.Fields(), "spec", "issuerRef")
	if !h.stillServes() {
		issuer = manifest.Fields{"group": v1alpha1.GroupVersion.Group, "kind": "PlatformBundle", "name": h.Bundle}
	}
	annotations := map[string]string{manifest.CertificateNameAnnotation: h.Certificate.ID.Name}
	for _, key := range []string{"group", "kind", "name"} {
		annotations[group+"/issuer-"+key] = manifest.Text(issuer, key)
	}
	return annotations
}

// stillServes reports whether the certificate can stay until it is due: the operator would sign it with the same CA.
func (h Handover) stillServes() bool {
	var documents []manifest.Document
	for _, object := range h.Objects {
		if object.ID.Group == group {
			documents = append(documents, manifest.Document{Fields: object.Fields()})
		}
	}
	e := Extract("", h.Certificate.ID.Namespace, documents)
	at := slices.IndexFunc(e.sources, func(source manifest.Document) bool { return e.idOf(source) == h.Certificate.ID })
	if len(e.Faults) > 0 || at < 0 || h.Issued != nil && h.Issued.Issuer != e.Certificates[at].Issuer {
		return false
	}
	// A CA issuer takes the first root in its Secret for its own, and signs nothing if that is another.
	return !e.Certificates[at].Profile.CA || len(pki.ParseCertificates(h.Data[pki.TLSLayout.Roots])) == 1
}
