package certmanager_test

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/certs/certmanager"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

func TestWhichIssuerAHandedOverSecretNames(t *testing.T) {
	g := NewWithT(t)
	object := func(kind, name, spec string) *manifest.Object {
		var fields manifest.Fields
		g.Expect(yaml.Unmarshal([]byte("{apiVersion: cert-manager.io/v1, kind: "+kind+
			", metadata: {namespace: ns, name: "+name+"}, spec: "+spec+"}"), &fields)).To(Succeed())
		built, err := manifest.NewObject(manifest.Origin{}, fields)
		g.Expect(err).NotTo(HaveOccurred())
		return built
	}
	root, err := pki.NewRoot("root", time.Hour, pki.ECDSA, time.Now())
	g.Expect(err).NotTo(HaveOccurred())
	company := &release.Certificate{Issuer: manifest.NewID(manifest.Secret, "ns", "company")}
	for name, c := range map[string]struct {
		issuer, isCA string
		issued       *release.Certificate
		roots        int
		want         string
	}{
		"the same self-signed issuer": {"{selfSigned: {}}", "false", &release.Certificate{}, 2, "issuer"},
		"an unknown past":             {"{selfSigned: {}}", "false", nil, 1, "issuer"},
		"the same CA":                 {"{ca: {secretName: company}}", "false", company, 1, "issuer"},
		"another CA":                  {"{ca: {secretName: other}}", "false", company, 1, "bundle"},
		"one that was never served":   {"{vault: {path: pki}}", "false", &release.Certificate{}, 1, "bundle"},
		"a CA with one root":          {"{selfSigned: {}}", "true", &release.Certificate{}, 1, "issuer"},
		"a CA with two roots":         {"{selfSigned: {}}", "true", &release.Certificate{}, 2, "bundle"},
	} {
		certificate := object("Certificate", "web",
			"{secretName: tls, commonName: web, isCA: "+c.isCA+", issuerRef: {name: issuer}}")
		handover := certmanager.Handover{
			Bundle: "bundle", Certificate: certificate, Issued: c.issued,
			Objects: []*manifest.Object{object("Issuer", "issuer", c.issuer), certificate},
			Data:    map[string][]byte{"ca.crt": slices.Repeat(root.Roots.PEM(), c.roots)},
		}
		g.Expect(handover.Annotations()).To(And(
			HaveKeyWithValue("cert-manager.io/certificate-name", "web"),
			HaveKeyWithValue("cert-manager.io/issuer-name", c.want)), name)
	}
}
