// Package certmanager turns a component's cert-manager objects into certificates that the operator issues itself.
package certmanager

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

const (
	group             = "cert-manager.io"
	certificateKind   = "Certificate"
	issuerKind        = "Issuer"
	clusterIssuerKind = "ClusterIssuer"

	injectFrom       = group + "/inject-ca-from"
	injectFromSecret = group + "/inject-ca-from-secret"
	// clusterNamespace is where cert-manager looks for a ClusterIssuer's Secret unless it is told otherwise.
	clusterNamespace = "cert-manager"
)

// APIVersions is what a chart looks for before it renders cert-manager's objects.
var APIVersions = []string{
	group + "/v1", group + "/v1/" + certificateKind, group + "/v1/" + clusterIssuerKind, group + "/v1/" + issuerKind,
}

// Extraction is a component with cert-manager taken out of it.
type Extraction struct {
	Documents    []manifest.Document
	Certificates []release.Certificate
	// Faults begin with the file and line.
	Faults []*fault.Fault

	component, namespace string
	// sources holds the document of each certificate.
	sources []manifest.Document
	issuers map[manifest.ID]manifest.Document
}

// Extract takes a component's Certificates and Issuers out of its documents, and the annotations that point at them.
func Extract(component, namespace string, documents []manifest.Document) *Extraction {
	e := &Extraction{component: component, namespace: namespace, issuers: map[manifest.ID]manifest.Document{}}
	for _, document := range documents {
		switch id := e.idOf(document); {
		case id.Group != group:
			e.Documents = append(e.Documents, document)
		case id.Kind == certificateKind:
			e.addCertificate(id, document)
		case id.Kind == issuerKind || id.Kind == clusterIssuerKind:
			e.addIssuer(id, document)
		default:
			e.refuse(document, "only Certificates, Issuers and ClusterIssuers can be served without cert-manager")
		}
	}
	if len(e.Faults) > 0 {
		return e
	}
	for i := range e.Certificates {
		e.Certificates[i].Issuer = e.signerOf(i, 0)
	}
	for _, document := range e.Documents {
		e.takeInjection(document)
	}
	return e
}

func (e *Extraction) idOf(document manifest.Document) manifest.ID {
	id := manifest.IDOf(document.Fields)
	id.Namespace = cmp.Or(id.Namespace, e.namespace)
	if id.Kind != certificateKind && id.Kind != issuerKind {
		id.Namespace = ""
	}
	return id
}

func (e *Extraction) refuse(document manifest.Document, format string, args ...any) {
	e.Faults = append(e.Faults, fault.Invalidf(v1alpha1.ReasonCertificateInvalid,
		"%s: %s: %s; change that, or install cert-manager and turn issueCertificates off",
		document.Origin, e.idOf(document), fmt.Sprintf(format, args...)))
}

func (e *Extraction) addCertificate(id manifest.ID, document manifest.Document) {
	certificate, err := translate(id, manifest.Map(document.Fields, "spec"))
	if err != nil {
		e.refuse(document, "%v", err)
		return
	}
	certificate.Component, certificate.Name = e.component, e.component+"/"+id.Name
	if slices.ContainsFunc(e.Certificates, func(c release.Certificate) bool { return c.Name == certificate.Name }) {
		certificate.Name = e.component + "/" + id.Namespace + "/" + id.Name
	}
	e.Certificates, e.sources = append(e.Certificates, certificate), append(e.sources, document)
}
