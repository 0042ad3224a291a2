package certmanager_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/certmanager"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

func object(kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: cert-manager.io/v1, kind: %s, metadata: {name: %s}, spec: {%s}}", kind, name, spec)
}

// certificate is written to the Secret <name>-tls.
func certificate(name, issuerRef, fields string) string {
	return object("Certificate", name, fmt.Sprintf("secretName: %s-tls, commonName: %[1]s, issuerRef: {%s}, %s", name, issuerRef, fields))
}

func caIssuer(kind, secret string) string { return object(kind, "ca", "ca: {secretName: "+secret+"}") }

func webWith(fields string) string { return certificate("web", "name: self", fields) }

func annotated(apiVersion, kind, annotations string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: target, annotations: {%s}}}", apiVersion, kind, annotations)
}

// extract adds a self-signed Issuer named "self", for the component "app" in the namespace "ns".
func extract(t *testing.T, objects ...string) *certmanager.Extraction {
	t.Helper()
	documents, err := manifest.Decode("a.yaml", []byte(strings.Join(append(objects, object("Issuer", "self", "selfSigned: {}")), "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return certmanager.Extract("app", "ns", documents)
}

func TestExtractTranslatesACertificate(t *testing.T) {
	g := NewWithT(t)
	e := extract(t, webWith(`dnsNames: [web.ns.svc], ipAddresses: [192.0.2.1], uris: ["spiffe://mesh/web"], emailAddresses: [a@example.com],
  subject: {organizations: [org], organizationalUnits: [unit]}, usages: [server auth, client auth], duration: 100h, renewBeforePercentage: 25,
  privateKey: {algorithm: ECDSA, size: 384, encoding: PKCS8, rotationPolicy: Never}, secretTemplate: {labels: {a: b}, annotations: {c: d}}`))
	g.Expect(e.Faults).To(BeEmpty())
	g.Expect(e.Documents).To(BeEmpty())
	g.Expect(e.Certificates).To(Equal([]release.Certificate{{
		Name: "app/web", Component: "app", Secret: manifest.NewID(manifest.Secret, "ns", "web-tls"),
		Labels: map[string]string{"a": "b"}, Annotations: map[string]string{"c": "d"},
		Profile: pki.Profile{
			CommonName: "web", Organizations: []string{"org"}, Units: []string{"unit"}, Hosts: []string{"web.ns.svc", "192.0.2.1"},
			URIs: []string{"spiffe://mesh/web"}, Emails: []string{"a@example.com"}, Server: true, Client: true,
			Duration: 100 * time.Hour, RenewBefore: 25 * time.Hour, Key: pki.KeySpec{Algorithm: pki.ECDSA, Size: 384, PKCS8: true},
		},
	}}))
	g.Expect(extract(t, webWith("renewBefore: 1h")).Certificates[0].Profile).To(Equal(pki.Profile{
		CommonName: "web", Duration: 2160 * time.Hour, RenewBefore: time.Hour, Key: pki.KeySpec{Algorithm: pki.RSA},
	}), "cert-manager's defaults")
}

func TestExtractFollowsChains(t *testing.T) {
	root := certificate("root", "name: self", "isCA: true")
	byIssuer, byClusterIssuer := certificate("web", "name: ca", ""), certificate("web", "name: ca, kind: ClusterIssuer", "")
	for name, c := range map[string]struct{ objects, want []string }{
		"a CA that signs nothing": {[]string{root}, []string{"app/root"}},
		"a CA of the component": {[]string{byIssuer, caIssuer("Issuer", "root-tls"), root},
			[]string{"app/web", "app/root, idle"}},
		"through a ClusterIssuer": {[]string{byClusterIssuer, caIssuer("ClusterIssuer", "root-tls"), root},
			[]string{"app/web", "app/root, idle"}},
		"a CA made elsewhere": {[]string{byIssuer, caIssuer("Issuer", "theirs")},
			[]string{"app/web, by Secret ns/theirs"}},
		"a ClusterIssuer's Secret": {[]string{byClusterIssuer, caIssuer("ClusterIssuer", "theirs")},
			[]string{"app/web, by Secret cert-manager/theirs"}},
		"an intermediate under a CA made elsewhere": {
			[]string{
				certificate("web", "name: middle", ""), object("Issuer", "middle", "ca: {secretName: middle-tls}"),
				certificate("middle", "name: ca", "isCA: true"), caIssuer("Issuer", "theirs"),
			},
			[]string{"app/web, by Secret ns/theirs", "app/middle, idle, by Secret ns/theirs"},
		},
		"namesakes": {
			[]string{webWith(""), strings.Replace(byClusterIssuer, "{name: web}", "{name: web, namespace: other}", 1), object("ClusterIssuer", "ca", "selfSigned: {}")},
			[]string{"app/web", "app/other/web"},
		},
	} {
		e := extract(t, c.objects...)
		var got []string
		for _, issued := range e.Certificates {
			line := issued.Name
			if issued.Idle {
				line += ", idle"
			}
			if issued.Issuer != (manifest.ID{}) {
				line += ", by " + issued.Issuer.String()
			}
			got = append(got, line)
		}
		NewWithT(t).Expect(e.Faults).To(BeEmpty(), name)
		NewWithT(t).Expect(got).To(Equal(c.want), name)
	}
}

func TestExtractRefuses(t *testing.T) {
	for want, objects := range map[string][]string{
		"only Certificates, Issuers and ClusterIssuers":         {object("CertificateRequest", "request", "")},
		"Issuer ns/public: its type is [acme]":                  {object("Issuer", "public", "acme: {}")},
		"it has no spec.ca.secretName":                          {object("Issuer", "ca", "ca: {}")},
		"its Issuer ns/absent is not a selfSigned or ca issuer": {certificate("web", "name: absent", "")},
		"its Issuer ns/self is not a selfSigned or ca issuer":   {certificate("web", "name: self, group: example.com", "")},
		"its issuers form a circle": {certificate("web", "name: ca", "isCA: true"),
			caIssuer("Issuer", "web-tls")},
		`only cert-manager can serve: unknown field "keystores"`: {webWith("keystores: {}")},
		"its spec is malformed":                                  {webWith("dnsNames: web")},
		`its usage "code signing"`:                               {webWith("usages: [code signing]")},
		"its spec.duration is under 3s":                          {webWith("duration: 2s")},
		"there is no RSA key of size 1024":                       {webWith("privateKey: {size: 1024}")},
		"its spec.secretName is missing":                         {object("Certificate", "web", "commonName: web")},
		"it has no names":                                        {object("Certificate", "web", "secretName: web")},
		"names other/web, which no Certificate of this component": {
			annotated("apiregistration.k8s.io/v1", "APIService", "cert-manager.io/inject-ca-from: other/web"), webWith(""),
		},
	} {
		NewWithT(t).Expect(extract(t, objects...).Faults).To(HaveExactElements(And(
			HaveField("Class", fault.Invalid), HaveField("Reason", v1alpha1.ReasonCertificateInvalid),
			MatchError(And(HavePrefix("a.yaml line 1: "), ContainSubstring(want), HaveSuffix("turn issueCertificates off"))))))
	}
}

func TestExtractTakesOverInjection(t *testing.T) {
	g := NewWithT(t)
	e := extract(t, webWith(""),
		annotated("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "cert-manager.io/inject-ca-from: ns/web, a: b"),
		annotated("apiextensions.k8s.io/v1", "CustomResourceDefinition", "cert-manager.io/inject-ca-from-secret: ns/web-tls"),
		annotated("example.com/v1", "APIService", "cert-manager.io/inject-ca-from: ns/web"))
	g.Expect(e.Faults).To(BeEmpty())
	g.Expect(e.Certificates[0].InjectInto).To(Equal([]v1alpha1.InjectionTarget{
		{Kind: "MutatingWebhookConfiguration", Name: "target"}, {Kind: "CustomResourceDefinition", Name: "target"},
	}))
	var left []manifest.Fields
	for _, document := range e.Documents {
		left = append(left, manifest.Map(document.Fields, "metadata", "annotations"))
	}
	g.Expect(left).To(Equal([]manifest.Fields{{"a": "b"}, {}, {"cert-manager.io/inject-ca-from": "ns/web"}}))
}
