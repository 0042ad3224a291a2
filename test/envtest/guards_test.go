package envtest_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("An upgrade that drops a CRD's version and its webhook", func() {
	var b bundle
	version := func(name string, storage bool, fields string) string {
		return fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}`,
			name, storage, fields)
	}
	crdWith := func(versions ...string) object {
		return widgetCRD().with(`spec: {versions: [%s]}`, strings.Join(versions, ", "))
	}
	const size = "size: {type: integer}"
	BeforeEach(func() {
		server := newWebhookServer("127.0.0.1")
		b = install(inline("app", configMap("settings", "a"), crdWith(version("v1", true, size), version("v1alpha1", false, "count: {type: integer}")).with(
			`spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %q}}}}`,
			server.listen("127.0.0.1:0"), server.caBundle)))
	})

	It("does not serve that version in the interim, when a write through it would erase fields", func() {
		widget("w").create()
		slow, next := deployment("slow"), crdWith(version("v1", true, size))
		slow.hold()
		b.change(inline("app", slow, next))
		b.awaitWaitingFor(slow.String())
		Expect(next).To(And(haveNoConversion(), haveField(`.spec.versions[?(@.name=="v1alpha1")].served`, "false")))

		slow.release()
		b.awaitReady()
		Expect(next).To(haveField(".spec.versions[*].name", "v1"))
		Expect(widget("w")).To(haveField(".spec.size", "1"))
	})

	It("leaves the webhook in place if the API server refuses the new schema", func() {
		refused := crdWith(version("v1", true, size+", colour: {type: string, default: 3}"))
		b.change(inline("app", refused))
		b.awaitStalled(v1alpha1.ReasonObjectRejected, refused.name())
		Expect(refused).To(And(haveField(".spec.conversion.strategy", "Webhook"), haveField(".spec.versions[*].served", "true true")))
	})
})

var _ = DescribeTable("A mesh's CA that a component has brought is not replaced by a new mesh certificate",
	func(certificateKey, privateKey string, besideAnother bool) {
		theirs := newRoot()
		cacerts := secretNamed("cacerts").with(`stringData: {%q: %q, %q: %q}`, certificateKey, theirs.certificate, privateKey, theirs.key)
		spec := hooks.spec(cacerts)
		if !besideAnother {
			spec.Certificates = nil
		}
		b := installSpec(spec)

		spec.Certificates = append(spec.Certificates, meshCertificate())
		b.changeSpec(spec)
		b.awaitStalled(v1alpha1.ReasonMeshRootConflict, cacerts.String(), "authority.secretRef")
		steadily(cacerts.data).Should(Equal(secretData{certificateKey: theirs.certificate, privateKey: theirs.key}))
	},
	Entry("in Istio's layout", "ca-cert.pem", "ca-key.pem", false),
	Entry("in Istio's layout, when the bundle has a root for another certificate", "ca-cert.pem", "ca-key.pem", true),
	Entry("in the TLS layout", "tls.crt", "tls.key", false),
	Entry("in the TLS layout, when the bundle has a root for another certificate", "tls.crt", "tls.key", true),
)

var _ = Describe("A webhook's trust in its server", func() {
	// inTwoPhases returns a bundle whose webhook waits for everything else.
	inTwoPhases := func(e extension) v1alpha1.PlatformBundleSpec {
		spec := e.spec()
		webhook := e.validator().with(`metadata: {name: %s}`, hooks.validator().name())
		spec.Phases = append(spec.Phases, phase("last", inline("webhook", webhook)))
		return spec
	}

	It("is given although cainjector, which no longer serves it, still owns its caBundle", func() {
		spec := hooks.spec(hooks.validator())
		b := install(spec.Phases[0].Components...)
		former := newRoot().certificate
		hooks.validator().setInEveryWebhook("cert-manager-cainjector", "clientConfig/caBundle", encode(former))

		b.upgradeSpec(spec)
		Expect(hooks.validator()).To(trustInAnyOrder(hooks.secret().roots() + former))
		Expect(b.warnings()).NotTo(mention("cainjector"))
	})

	It("outlasts the loss of the state and the CA, while an earlier phase holds the webhook up", func() {
		b, _, _ := installGuarded(inTwoPhases(hooks))
		old, chain := hooks.secret().roots(), hooks.secret().chain()
		hooks.workload().hold()
		cluster.whileOperatorIsDown(func() {
			hooks.workload().patchSubresource("status", `status: {readyReplicas: 0, availableReplicas: 0}`)
			b.loseState()
			b.caSecret().delete()
		})
		Eventually(b.authority).Should(And(
			HaveField("Stage", v1alpha1.StageTrusting), HaveField("WaitingFor", mention(hooks.validator().name()))))
		steadily(hooks.secret().chain).past(shortOverlap).Should(Equal(chain))

		hooks.workload().release()
		Eventually(hooks.validator).Should(trust(b.awaitNewRoot(hooks.secret().roots, old)))
	})

	It("outlasts a rollout that renames the Service and is stuck, and the old name goes afterwards", func() {
		const renamed extension = "renamed"
		b := installSpec(inTwoPhases(hooks))
		names := func() []string { return hooks.secret().leaf().DNSNames }
		next := inTwoPhases(renamed)
		next.Certificates[0].SecretName = hooks.secret().name()
		renamed.workload().hold()
		b.changeSpec(next)
		b.awaitWaitingFor(renamed.workload().String())
		Expect(hooks.validator()).To(haveField(".webhooks[0].clientConfig.service.name", string(hooks)))
		Expect(names()).To(ContainElements(hooks.host(), renamed.host()))

		renamed.workload().release()
		b.awaitReady()
		Eventually(names).Should(And(ContainElement(renamed.host()), Not(ContainElement(hooks.host()))))
	})

	It("follows a rotation in a suspended bundle, and an edit of the webhook by hand stays", func() {
		b, _, _ := installGuarded(hooks.spec(hooks.validator()))
		old := hooks.secret().roots()
		suspend(b)
		hooks.validator().setInEveryWebhook(someoneElse, "sideEffects", "NoneOnDryRun")
		b.awaitNotReady(v1alpha1.ReasonSuspended, hooks.validator().name())

		b.requestRotation()
		next := b.awaitNewRoot(hooks.secret().roots, old)
		Expect(hooks.secret()).To(beSignedBy(next))
		Expect(hooks.validator()).To(And(
			haveCABundlesThat(HaveEach(ContainSubstring(next))), haveField(".webhooks[0].sideEffects", "NoneOnDryRun")))
	})
})

var _ = It("A purge that finds its state lost, and so deletes nothing, keeps the CA", func() {
	b := installSpec(hooks.spec())
	DeferCleanup(b.caSecret().delete)
	b.patch(`spec: {deletionPolicy: Purge}`)
	cluster.whileOperatorIsDown(func() {
		b.loseState()
		b.delete()
	})
	Eventually(b.object).Should(beGone())
	Expect([]object{hooks.secret(), b.caSecret()}).To(HaveEach(survive()))
})
