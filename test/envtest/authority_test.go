package envtest_test

import (
	"crypto/x509"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const usersCA = "company-ca"

func signedWith(secret object, spec v1alpha1.PlatformBundleSpec) v1alpha1.PlatformBundleSpec {
	spec.Authority.SecretRef = new(referenceTo(secret))
	return spec
}

var _ = Describe("A bundle's own CA", func() {
	It("is shared with no other bundle", func() {
		const other extension = "other"
		installSpec(hooks.spec())
		installSpec(other.spec())
		Expect(other.secret()).To(And(beSignedBy(other.secret().roots()), Not(beSignedBy(hooks.secret().roots()))))
	})

	It("survives an uninstall, serves the reinstall, and goes with a purge", func() {
		b := installSpec(hooks.spec())
		root := hooks.secret().roots()
		b.uninstall()
		Expect(hooks.secret()).To(beGone())

		b.submit(hooks.spec())
		b.awaitReady()
		Expect(hooks.secret().roots()).To(Equal(root))
		Expect(b.caSecret()).To(exist())

		b.uninstallWith(v1alpha1.DeletionPolicyPurge)
		Expect(b.caSecret()).To(beGone())
	})

	It("is restored when it is deleted under a running operator", func() {
		b := installSpec(hooks.spec(hooks.validator()))
		forgetRequests()
		b.caSecret().delete()
		Eventually(b.caSecret).Should(exist())

		cluster.restartOperator()
		b.reconcile()
		Expect(b.stage()).To(Equal(v1alpha1.StageStable))
		Expect(objectWrites()).To(BeEmpty())
	})

	It("is restored when it is deleted while the operator is cut off from the API server", func() {
		b := installSpec(hooks.spec(hooks.validator()))
		cluster.proxy.SetDown(true)
		b.caSecret().delete()
		awaitRefusals()
		Expect(b.caSecret()).To(beGone())
		cluster.proxy.SetDown(false)
		Eventually(b.caSecret).Should(exist())
	})

	It("is replaced by a rotation, which fails no call, when it is lost", func() {
		spec := hooks.spec(hooks.validator())
		spec.Authority.Overlap = lasting(time.Hour)
		b, _, call := installGuarded(spec)
		old, chain := hooks.secret().roots(), hooks.secret().chain()

		withoutOneFailure(call, func() {
			cluster.whileOperatorIsDown(b.caSecret().delete)
			b.awaitStage(v1alpha1.StageTrusting)
			Eventually(hooks.secret().roots).Should(And(holdCertificates(2), ContainSubstring(old)))
			steadily(hooks.secret().chain).Should(Equal(chain))

			b.setOverlap(time.Second)
			Eventually(hooks.validator).Should(trust(b.awaitNewRoot(hooks.secret().roots, old)))
		})
	})
})

var _ = Describe("A user's CA", func() {
	var (
		root   keyPair
		secret object
	)
	selfSigned := func(change func(*x509.Certificate)) keyPair {
		template := caTemplate()
		change(template)
		return keyPair{}.sign(template)
	}
	BeforeEach(func() {
		root = newRoot()
		secret = root.asSecret(usersCA)
		ownNamespace().create()
		secret.write()
	})

	DescribeTable("signs as an intermediate, with only its root published, when that root is",
		func(layout func(intermediate keyPair) object) {
			layout(root.sign(caTemplate())).write()
			_, _, call := installGuarded(signedWith(secret, hooks.spec(hooks.validator())))
			Expect(hooks.secret().roots()).To(Equal(root.certificate))
			Eventually(call).Should(Succeed())
		},
		Entry("in its chain", func(ca keyPair) object { return keyPair{ca.certificate + root.certificate, ca.key}.asSecret(usersCA) }),
		Entry("in ca.crt", func(ca keyPair) object {
			return ca.asSecret(usersCA).with(`data: {ca.crt: %q}`, encode(root.certificate))
		}),
		Entry("under Istio's key names", func(ca keyPair) object {
			return secretNamed(usersCA).with(`data: {ca-cert.pem: %q, ca-key.pem: %q, root-cert.pem: %q, cert-chain.pem: %q}`,
				encode(ca.certificate), encode(ca.key), encode(root.certificate), encode(ca.certificate+root.certificate))
		}),
	)

	It("issues nothing that outlives it", func() {
		expiry := time.Now().Add(time.Hour).Truncate(time.Second)
		selfSigned(func(c *x509.Certificate) { c.NotAfter = expiry }).asSecret(usersCA).write()
		b := installSpec(signedWith(secret, hooks.spec()))
		Expect(hooks.secret().leaf().NotAfter).To(BeTemporally("==", expiry))
		Expect(b.authority().ExpiresAt.Time).To(BeTemporally("==", expiry))
		b.expectIdleReconcile()
	})

	DescribeTable("stalls the bundle by name, with its certificates left in place, for as long as it",
		func(spoil func(), complaint string) {
			b := installSpec(signedWith(secret, hooks.spec(hooks.validator())))
			forgetRequests()
			spoil()
			b.awaitStalled(v1alpha1.ReasonAuthorityInvalid, namespace+"/"+usersCA, complaint)

			secret.write()
			b.awaitReady()
			Expect(objectWrites()).To(BeEmpty())
			Expect(hooks.secret()).To(beSignedBy(root.certificate))
		},
		Entry("is expired", func() {
			selfSigned(func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) }).asSecret(usersCA).write()
		}, "expired"),
		Entry("is no CA", func() {
			selfSigned(func(c *x509.Certificate) { c.IsCA, c.KeyUsage = false, x509.KeyUsageDigitalSignature }).asSecret(usersCA).write()
		}, "CA"),
		Entry("does not match its key", func() { keyPair{root.certificate, newRoot().key}.asSecret(usersCA).write() }, "key"),
		Entry("is missing", func() { secret.delete() }, "exist"),
	)

	It("is waited for, with no workload started, and never written to", func() {
		secret.delete()
		b := submitSpec(signedWith(secret, hooks.spec()))
		b.awaitStalled(v1alpha1.ReasonAuthorityInvalid, usersCA)
		steadily(hooks.workload).Should(beGone())

		secret.write()
		b.awaitReady()
		b.uninstallWith(v1alpha1.DeletionPolicyPurge)
		Expect(writesTo(secret)).To(BeEmpty())
	})

	It("comes, changes its root and goes again by rotations that fail no call", func() {
		b, _, call := installGuarded(hooks.spec(hooks.validator()))
		own, second := hooks.secret().roots(), newRoot()
		withoutOneFailure(call, func() {
			b.changeSpec(signedWith(secret, hooks.spec(hooks.validator())))
			Expect(b.awaitNewRoot(hooks.secret().roots, own)).To(Equal(root.certificate))

			second.asSecret(usersCA).write()
			Expect(b.awaitNewRoot(hooks.secret().roots, root.certificate)).To(Equal(second.certificate))

			b.changeSpec(hooks.spec(hooks.validator()))
			Eventually(hooks.validator).Should(trust(b.awaitNewRoot(hooks.secret().roots, second.certificate)))
		})
	})

	It("is not rotated on request: a warning says why", func() {
		b := installSpec(signedWith(secret, hooks.spec()))
		forgetRequests()
		b.requestRotation()
		Eventually(b.warnings).Should(mention("rotate-ca"))
		Expect(b.stage()).To(Equal(v1alpha1.StageStable))
		Expect(objectWrites()).To(BeEmpty())
	})
})
