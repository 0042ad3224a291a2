package certmanager

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

func (e *Extraction) addIssuer(id manifest.ID, document manifest.Document) {
	types := slices.Sorted(maps.Keys(manifest.Map(document.Fields, "spec")))
	switch joined := strings.Join(types, ", "); {
	case joined != "selfSigned" && joined != "ca":
		e.refuse(document,
			"its type is [%s], and only selfSigned and ca issuers can be served without cert-manager", joined)
	case joined == "ca" && manifest.Text(document.Fields, "spec", "ca", "secretName") == "":
		e.refuse(document, "it has no spec.ca.secretName")
	}
	e.issuers[id] = document
}

// signerOf follows a certificate's issuers to their end. Where that is self-signed, the bundle's authority takes its
// place and the zero ID is returned. Otherwise it is the Secret of a CA that was made elsewhere.
func (e *Extraction) signerOf(index, depth int) manifest.ID {
	source := e.sources[index]
	reference := manifest.Map(source.Fields, "spec", "issuerRef")
	id := manifest.ID{
		Group: cmp.Or(manifest.Text(reference, "group"), group),
		Kind:  cmp.Or(manifest.Text(reference, "kind"), issuerKind),
		Name:  manifest.Text(reference, "name"),
	}
	if id.Kind != clusterIssuerKind {
		id.Namespace = e.Certificates[index].Secret.Namespace
	}
	issuer, found := e.issuers[id]
	secretName := manifest.Text(issuer.Fields, "spec", "ca", "secretName")
	switch {
	case !found && depth == 0:
		e.refuse(source, "its %s is not a selfSigned or ca issuer of this component", id)
	case depth > len(e.Certificates):
		e.refuse(source, "its issuers form a circle")
	case secretName != "":
		parent := slices.IndexFunc(e.Certificates, func(c release.Certificate) bool {
			return c.Secret.Name == secretName && (id.Namespace == "" || c.Secret.Namespace == id.Namespace)
		})
		if parent < 0 {
			return manifest.NewID(manifest.Secret, cmp.Or(id.Namespace, clusterNamespace), secretName)
		}
		e.Certificates[parent].Idle = e.Certificates[parent].Profile.CA
		return e.signerOf(parent, depth+1)
	}
	return manifest.ID{}
}
