package envtest_test

import (
	"crypto/x509"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A component with issueCertificates, on a cluster with no cert-manager,", func() {
	const certManagerV1 = "cert-manager.io/v1"
	issuing := func(c v1alpha1.Component) v1alpha1.Component {
		c.IssueCertificates = true
		return c
	}
	issuer := func(spec string) object { return ownObject(certManagerV1, "Issuer", "issuer").with(`spec: %s`, spec) }
	selfSigned := func() object { return issuer(`{selfSigned: {}}`) }
	certificate := func() object {
		return ownObject(certManagerV1, "Certificate", "serving").
			with(`spec: {secretName: %s, dnsNames: [%s], issuerRef: {name: issuer}}`, hooks.secret().name(), hooks.host())
	}
	annotated := func(o object) object { return marked(o, "cert-manager.io/inject-ca-from: "+namespace+"/serving") }
	app := func(objects ...object) v1alpha1.Component {
		return issuing(hooks.component(append(objects, annotated(hooks.validator()))...))
	}

	It("gives metrics-server a verified APIService", func() {
		b := submit(issuing(metricsServer("{type: cert-manager}")))
		expectVerifiedMetricsAPI(b)
		Expect(b.status().Certificates).To(ConsistOf(HaveField("Name", "metrics-server/metrics-server")))
	})

	It("serves ingress-nginx's chain of a self-signed Issuer, a CA Certificate and a CA Issuer", func() {
		b := install(issuing(ingressNginx("certManager: {enabled: true}")))
		expectIngressAdmittedBy(newBackend(secretNamed("ingress-nginx-admission")))
		b.expectIdleReconcile()
	})

	It("shows cert-manager's API to its chart, and to no other", func() {
		template := reporting(`.Capabilities.APIVersions.Has "` + certManagerV1 + `"`)
		elsewhere := uniqueName("elsewhere")
		install(issuing(fromTemplate("app", template)), inNamespace(elsewhere, fromTemplate("other", template)))
		Expect(report()).To(haveMode("true"))
		Expect(report().in(elsewhere)).To(haveMode("false"))
	})

	It("has its inject-ca-from annotations served and removed, through a rotation", func() {
		clusterIssuer := selfSigned().in("").with(`kind: ClusterIssuer`)
		b, _, call := installGuarded(certified(app(
			clusterIssuer, certificate().with(`spec: {issuerRef: {kind: ClusterIssuer}}`), annotated(hooks.crd()))))
		callers, old := []object{hooks.validator(), hooks.crd()}, hooks.secret().roots()
		Expect(callers).To(HaveEach(And(trust(old), haveField(".metadata.annotations", ""))))
		expectInOrder(writtenPaths(), hooks.secret(), hooks.workload())
		b.expectSilentRestart(hooks.workload())

		withoutOneFailure(call, func() {
			b.requestRotation()
			Eventually(callers).Should(HaveEach(trust(b.awaitNewRoot(hooks.secret().roots, old))))
		})
	})

	It("gets the key, usages, life and Secret metadata that its Certificate asks for", func() {
		b := install(app(selfSigned(), certificate().with(`
spec:
  privateKey: {algorithm: RSA, size: 3072, encoding: PKCS8}
  usages: [digital signature, client auth]
  duration: 10h
  renewBefore: 1h
  secretTemplate: {labels: {team: blue}, annotations: {note: kept}}`)))
		leaf := hooks.secret().leaf()
		Expect(leaf).To(And(haveRSAKey(3072), expireIn(10*time.Hour), HaveField("ExtKeyUsage", ConsistOf(x509.ExtKeyUsageClientAuth))))
		Expect(hooks.secret().data()["tls.key"]).To(HavePrefix("-----BEGIN PRIVATE KEY"))
		Expect(hooks.secret()).To(And(haveLabel("team", "blue"), haveField(".metadata.annotations.note", "kept")))
		Expect(b.status().Certificates).To(ConsistOf(And(
			HaveField("Name", "hooks/serving"), HaveField("RenewsAt.Time", BeTemporally("==", leaf.NotAfter.Add(-time.Hour))))))
	})

	DescribeTable("signs with the CA of a CA Issuer, whose Secret",
		func(exists bool) {
			root := newRoot()
			objects := []object{issuer(`{ca: {secretName: ` + usersCA + `}}`), certificate()}
			if exists {
				ownNamespace().create()
				root.asSecret(usersCA).create()
			} else {
				objects = append(objects, root.asSecret(usersCA))
			}
			_, _, call := installGuarded(certified(app(objects...)))
			Expect(hooks.secret()).To(beSignedBy(root.certificate))
			Expect(hooks.validator()).To(trust(root.certificate))
			Eventually(call).Should(Succeed())
		},
		Entry("exists already", true),
		Entry("comes with it", false),
	)

	It("signs with a CA that a later component has the operator issue, and issues that once", func() {
		authority := ownObject(certManagerV1, "Certificate", "authority").
			with(`spec: {secretName: %s, isCA: true, commonName: authority, issuerRef: {name: issuer}}`, usersCA)
		b := install(
			app(issuer(`{ca: {secretName: `+usersCA+`}}`), certificate()),
			issuing(inline("authority", selfSigned(), authority)))
		Expect(hooks.secret().leaf().CheckSignatureFrom(secretNamed(usersCA).leaf())).To(Succeed())
		Expect(b.status().Certificates).To(HaveEach(HaveField("ExpiresAt", Not(BeNil()))))
		b.expectIdleReconcile()
	})

	DescribeTable("is refused, with nothing written, for",
		func(issuerSpec, certificateSpec, complaint string) {
			submit(app(issuer(issuerSpec), certificate().with(`spec: %s`, certificateSpec))).
				awaitStalled(v1alpha1.ReasonCertificateInvalid, "hooks", complaint)
			Expect(objectWrites()).To(BeEmpty())
		},
		Entry("an ACME Issuer", `{acme: {server: "https://acme.example.com"}}`, `{}`, "acme"),
		Entry("a Vault Issuer", `{vault: {path: pki}}`, `{}`, "vault"),
		Entry("an issuer that it does not bring", `{selfSigned: {}}`, `{issuerRef: {name: company}}`, "company"),
		Entry("a field that cannot be honoured", `{selfSigned: {}}`, `{keystores: {jks: {create: true}}}`, "keystores"),
	)
})
