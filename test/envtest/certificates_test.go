package envtest_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"net"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A certificate", func() {
	It("lets admission, conversion and an aggregated API each answer the first call after Ready", func() {
		b := submitSpec(hooks.spec(hooks.callers()...))
		server := hooks.serve()
		addEndpoint(hooks.service())
		b.awaitReady()
		Expect(hooks.callEach(server)).To(Succeed())

		By("writing the Secret before the workload, and each caBundle in its object's one apply")
		expectInOrder(writtenPaths(), hooks.secret(), hooks.workload())
		for _, caller := range hooks.callers() {
			Expect(caller).To(trust(hooks.secret().roots()))
			Expect(writesTo(caller)).To(HaveLen(1), "writes to %s", caller)
		}
	})

	It("is a TLS Secret with the names and keys that were asked for, and its dates are in status", func() {
		spec := hooks.spec()
		spec.Certificates[0].DNSNames = []string{"hooks.example.com", "127.0.0.1"}
		spec.Certificates[0].Keys = map[string]v1alpha1.SecretKey{"cert": "tls.crt", "key": "tls.key", "ca": "ca.crt"}
		b := installSpec(spec)

		data, leaf := hooks.secret().data(), hooks.secret().leaf()
		Expect(hooks.secret()).To(And(haveField(".type", "kubernetes.io/tls"), belongTo(b), beSignedBy(data["ca.crt"])))
		Expect(data).To(And(HaveLen(6),
			HaveKeyWithValue("cert", data["tls.crt"]), HaveKeyWithValue("key", data["tls.key"]), HaveKeyWithValue("ca", data["ca.crt"])))
		Expect(leaf.DNSNames).To(ConsistOf("hooks", "hooks."+namespace, hooks.host(), hooks.host()+".cluster.local", "hooks.example.com"))
		Expect(leaf.IPAddresses).To(HaveExactElements(Satisfy(net.IPv4(127, 0, 0, 1).Equal)))
		Expect(leaf).To(And(HaveField("IsCA", false), expireIn(2160*time.Hour)))

		root := parseCertificates(data["ca.crt"])[0]
		Expect(root).To(expireIn(87600 * time.Hour))
		for _, certificate := range []*x509.Certificate{leaf, root} {
			Expect(certificate.PublicKey.(*ecdsa.PublicKey).Curve).To(BeIdenticalTo(elliptic.P256()))
		}
		Expect(b.status().Certificates).To(ConsistOf(And(
			HaveField("Name", "hooks"),
			HaveField("ExpiresAt.Time", BeTemporally("==", leaf.NotAfter)),
			HaveField("RenewsAt.Time", BeTemporally("~", leaf.NotAfter.Add(-720*time.Hour), time.Hour)),
		)))
		Expect(b.authority()).To(And(
			HaveField("Stage", v1alpha1.StageStable),
			HaveField("ExpiresAt.Time", BeTemporally("==", root.NotAfter)),
			HaveField("RenewsAt.Time", BeTemporally("~", root.NotAfter.Add(-29200*time.Hour), time.Hour)),
		))
	})

	It("has RSA keys on request", func() {
		spec := hooks.spec()
		spec.Authority.Algorithm = v1alpha1.KeyAlgorithmRSA
		installSpec(spec)
		Expect(hooks.secret().leaf()).To(haveRSAKey(2048))
		Expect(parseCertificates(hooks.secret().roots())).To(ConsistOf(haveRSAKey(3072)))
	})

	It("is written in the first phase that has anything in its namespace", func() {
		earlier := deployment("earlier").in(uniqueName("elsewhere"))
		earlier.hold()
		spec := hooks.spec()
		spec.Phases = []v1alpha1.Phase{
			phase("first", inNamespace(earlier.manifest.GetNamespace(), inline("earlier", earlier))),
			phase("second", inline("client", deployment("client"))),
			phase("third", hooks.component()),
		}
		b := submitSpec(spec)
		b.awaitWaitingFor(earlier.String())
		Expect(hooks.secret()).To(beGone())

		earlier.release()
		b.awaitReady()
		expectInOrder(writtenPaths(), hooks.secret(), deployment("client"))
	})

	It("replaces the data of a Secret that a component declares, and keeps its type and labels", func() {
		installSpec(hooks.spec(newRoot().asSecret(hooks.secret().name()).
			with(`{type: Opaque, metadata: {labels: {team: blue}}, stringData: {stale: x}}`)))
		Expect(hooks.secret()).To(And(haveField(".type", "Opaque"), haveLabel("team", "blue"), beSignedBy(hooks.secret().roots())))
		Expect(hooks.secret().data()).NotTo(HaveKey("stale"))
		Expect(writesTo(hooks.secret())).To(HaveLen(1))
	})

	It("does not overwrite someone else's Secret", func() {
		ownNamespace().create()
		theirs := newRoot()
		theirs.asSecret(hooks.secret().name()).create()
		submitSpec(hooks.spec()).awaitStalled(v1alpha1.ReasonOwnershipConflict, hooks.secret().String())
		Expect(hooks.secret().chain()).To(Equal(theirs.certificate))
	})

	It("is reissued when its names, its duration or its algorithm change", func() {
		spec := hooks.spec(hooks.validator())
		b := installSpec(spec)
		root := hooks.secret().roots()

		spec.Certificates[0].DNSNames = []string{"hooks.example.com"}
		b.upgradeSpec(spec)
		Expect(hooks.secret().leaf().DNSNames).To(ContainElements(hooks.host(), "hooks.example.com"))

		spec.Certificates[0].Duration = lasting(time.Hour)
		b.upgradeSpec(spec)
		Expect(hooks.secret().leaf()).To(expireIn(time.Hour))
		Expect(writesTo(hooks.validator())).To(HaveLen(1))

		spec.Authority = &v1alpha1.Authority{Algorithm: v1alpha1.KeyAlgorithmRSA}
		b.upgradeSpec(spec)
		Expect(hooks.secret().leaf()).To(haveRSAKey(2048))
		Expect(hooks.secret()).To(beSignedBy(root))
	})

	DescribeTable("is put right, with no new root and no revision, when its Secret",
		func(damage func(secret object)) {
			b := installSpec(hooks.spec())
			root := hooks.secret().roots()
			damage(hooks.secret())
			Eventually(hooks.secret).Should(beSignedBy(root))
			Eventually(hooks.secret().roots).Should(Equal(root))
			b.awaitReady()
			Expect(b.history()).To(HaveLen(1))
		},
		Entry("is deleted", object.delete),
		Entry("holds no certificate", func(s object) { s.patch(`stringData: {tls.crt: nonsense}`) }),
		Entry("holds another key", func(s object) { s.patch(`stringData: {tls.key: %q}`, newRoot().key) }),
		Entry("loses its roots", func(s object) { s.patch(`data: {ca.crt: null}`) }),
		Entry("is given another issuer's certificate", func(s object) {
			other := newRoot()
			other.sign(&x509.Certificate{DNSNames: s.leaf().DNSNames, NotBefore: time.Now(), NotAfter: s.leaf().NotAfter}).
				asSecret(s.name()).with(`data: {ca.crt: %q}`, encode(other.certificate)).write()
		}),
	)

	DescribeTable("is renewed after two thirds of its life, with no revision, in a bundle that is",
		func(enter func(bundle)) {
			const life = 4500 * time.Millisecond
			spec := hooks.spec(hooks.validator())
			spec.Certificates[0].Duration = lasting(life)
			b := installSpec(spec)
			enter(b)
			before, history, statuses := b.verdict(Default), b.history(), b.record()
			old, chain, root := hooks.secret().leaf(), hooks.secret().chain(), hooks.secret().roots()

			Eventually(hooks.secret().chain).ShouldNot(Equal(chain))
			Expect(hooks.secret()).To(beSignedBy(root))
			Expect(hooks.secret().leaf().NotAfter).To(BeTemporally(">=", old.NotAfter.Add(life*2/3-time.Second)))
			Eventually(b.status).Should(HaveField("Certificates", ConsistOf(HaveField("ExpiresAt.Time", BeTemporally(">", old.NotAfter)))))
			Expect(b.verdict(Default)).To(Equal(before))
			Expect(statuses()).To(HaveEach(haveReadyCondition(before.Ready)))
			Expect(b.history()).To(Equal(history))
		},
		Entry("Ready", func(bundle) {}),
		Entry("suspended", suspend),
		Entry("stalled", stall),
	)

	It("takes its Secret and its caBundles along when it is removed", func() {
		b := installSpec(hooks.spec(hooks.validator()))
		b.upgradeSpec(certified(hooks.component(hooks.validator())))
		Expect(hooks.secret()).To(beGone())
		Expect(hooks.validator()).To(trustNothing())
		Expect(b.status().Certificates).To(BeEmpty())
	})

	It("leaves an idle bundle silent, over a reconcile and a restart", func() {
		outside := hooks.webhook(mutatingKind).createOutside()
		spec := hooks.spec(hooks.validator(), hooks.crd(), hooks.apiService())
		spec.Interval = lasting(time.Second)
		spec.Certificates[0].InjectInto = targets(outside)
		spec.Certificates = append(spec.Certificates, meshCertificate())
		b := submitSpec(spec)
		hooks.serve()
		addEndpoint(hooks.service())
		b.awaitReady()
		Expect(outside).To(trust(hooks.secret().roots()))

		forgetRequests()
		steadily(writes).Should(BeEmpty())
		b.expectIdleReconcile()
		b.expectSilentRestart(hooks.workload())
	})

	It("is issued by an operator that could not reach the API server for its first 30 seconds", long, func() {
		cluster.whileOperatorIsDown(func() { cluster.proxy.SetDown(true) })
		b := submitSpec(hooks.spec(hooks.apiService()))
		Consistently(cluster.operatorCrashed, 30*time.Second).Should(BeFalse())
		Expect(hooks.secret()).To(beGone())

		cluster.proxy.SetDown(false)
		hooks.serve()
		addEndpoint(hooks.service())
		b.awaitReady()
		Expect(callAggregatedAPI(hooks.apiService())).To(Succeed())
	})

	It("gives ingress-nginx, with its hook Jobs turned off, a webhook that works", func() {
		b := installSpec(certified(ingressNginx("patch: {enabled: false}"), v1alpha1.Certificate{
			Name: "admission", Namespace: namespace, SecretName: "ingress-nginx-admission",
			Service: "ingress-nginx-controller-admission",
			Keys:    map[string]v1alpha1.SecretKey{"cert": "tls.crt", "key": "tls.key"},
		}))
		server := newBackend(secretNamed("ingress-nginx-admission"))
		server.chainKey, server.privateKey = "cert", "key"
		expectIngressAdmittedBy(server)
		b.expectIdleReconcile()
	})

	DescribeTable("gives metrics-server a verified APIService",
		func(tls string) {
			expectVerifiedMetricsAPI(submitSpec(certified(metricsServer(tls), v1alpha1.Certificate{
				Name: "metrics", Namespace: namespace, SecretName: "metrics-server", Service: "metrics-server",
			})))
		},
		Entry("as its existing Secret", "{type: existingSecret, existingSecret: {name: metrics-server}}"),
		Entry("in place of the one that its chart generates", "{type: helm}"),
	)
})

func haveRSAKey(bits int) gomegatypes.GomegaMatcher {
	return HaveField("PublicKey", And(BeAssignableToTypeOf(&rsa.PublicKey{}), HaveField("Size()", bits/8)))
}
