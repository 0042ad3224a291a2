package envtest_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func haveNoConversion() gomegatypes.GomegaMatcher {
	return haveField(".spec.conversion", `{"strategy":"None"}`)
}

func beConvertedBy(service string) gomegatypes.GomegaMatcher {
	return And(haveField(".spec.conversion.strategy", "Webhook"), haveField(".spec.conversion.webhook.clientConfig.service.name", service))
}

var _ = Describe("A CRD's conversion", func() {
	crd := func(file string) object { return ownTestdata("conversion-strategy/" + file)[0] }
	patchAsController := func(o object, patch string) {
		GinkgoHelper()
		Expect(cluster.Patch(ctx, o.manifest.DeepCopy(), mergePatch("%s", patch), client.FieldOwner("controller"))).To(Succeed())
	}
	patchCABundle := func(o object, roots string) {
		GinkgoHelper()
		patchAsController(o, "spec: {conversion: {webhook: {clientConfig: {caBundle: "+encode(roots)+"}}}}")
	}

	Context("that a controller has set to its webhook", func() {
		var (
			b      bundle
			theirs string
		)
		BeforeEach(func() {
			b = install(inline("app", crd("v1.yaml")))
			patchAsController(crd("v1.yaml"), localize(testdata("conversion-strategy/controller-patch.yaml")))
			theirs = must(crd("v1.yaml").field(".spec.conversion"))
		})

		DescribeTable("is left alone, with a warning, by an upgrade that says",
			func(file string) {
				next := crd(file).with(`metadata: {labels: {release: next}}`)
				b.upgrade(inline("app", next))
				Expect(next).To(And(haveLabel("release", "next"), haveField(".spec.conversion", theirs)))
				Expect(b.warnings()).To(mention(next.name(), "conversion"))
				b.expectIdleReconcile()
			},
			Entry("None", "v2.yaml"),
			Entry("nothing", "v1.yaml"),
		)

		It("becomes the bundle's when that declares the webhook, and can then be retired", func() {
			b.upgrade(inline("app", crd("with-webhook.yaml")))
			Expect(crd("v1.yaml")).To(beConvertedBy("hooks"))
			b.expectIdleReconcile()

			b.upgrade(inline("app", crd("v2.yaml")))
			Expect(crd("v1.yaml")).To(haveNoConversion())
		})

		It("is replaced whole when the bundle declares another webhook", func() {
			next := crd("with-webhook.yaml").with(`spec: {conversion: {webhook: {clientConfig: {service: null, url: "https://127.0.0.1:9443"}}}}`)
			b.upgrade(inline("app", next))
			Expect(next).To(And(
				haveField(".spec.conversion.webhook.clientConfig.url", "https://127.0.0.1:9443"),
				haveField(".spec.conversion.webhook.clientConfig.service", ""),
			))
			b.expectIdleReconcile()
		})
	})

	It("is not fought over when the bundle says None and a controller then sets its webhook", func() {
		none := crd("v2.yaml")
		b := install(inline("app", none))
		patchAsController(none, localize(testdata("conversion-strategy/controller-patch.yaml")))
		Eventually(b.warnings).Should(mention(none.name(), "conversion"))
		steadily(none).Should(beConvertedBy("hooks"))
		b.awaitReady()
	})

	DescribeTable("is retired whole, with the caBundle that a controller has added, by an upgrade that says",
		func(file string) {
			b := install(inline("app", crd("with-webhook.yaml")))
			patchCABundle(crd(file), newRoot().certificate)
			b.upgrade(inline("app", crd(file)))
			Expect(crd(file)).To(haveNoConversion())
			b.expectIdleReconcile()
		},
		Entry("None", "v2.yaml"),
		Entry("nothing", "v1.yaml"),
	)

	It("is completed, with a warning, when it has a webhook and no strategy", func() {
		incomplete := crd("no-strategy.yaml")
		b := install(inline("app", incomplete))
		Expect(incomplete).To(beConvertedBy("hooks"))
		Expect(b.warnings()).To(mention(incomplete.name(), "strategy"))
	})

	It("follows capsule's Tenant from v0.1.0 to v0.1.1 and back, with a controller writing its caBundle in between", func() {
		version := func(v string) v1alpha1.Component { return fromCorpus("crd", "capsule-tenant-crd-"+v+".yaml") }
		tenants, theirs := crdNamed("tenants.capsule.clastix.io"), newRoot().certificate
		b := install(version("v0.1.0"))
		uid := tenants.uid()

		b.upgrade(version("v0.1.1"))
		Expect(tenants).To(beConvertedBy("capsule-webhook-service"))
		patchCABundle(tenants, theirs)
		b.expectIdleReconcile()
		Expect(tenants).To(trust(theirs))

		b.upgrade(version("v0.1.0"))
		Expect(tenants).To(And(haveNoConversion(), haveUID(uid)))
		b.expectIdleReconcile()
		b.uninstallWith(v1alpha1.DeletionPolicyPurge)
	})
})

var _ = Describe("An upgrade that removes a webhook and a conversion", func() {
	version := func(file string) []object { return ownTestdata("cabundle-second-manager/" + file)[1:] }
	installServed := func(spec v1alpha1.PlatformBundleSpec) bundle {
		GinkgoHelper()
		b := submitSpec(spec)
		hooks.serve()
		addEndpoint(hooks.service())
		b.awaitReady()
		return b
	}
	expectUpgradeToKeep := func(b bundle, roots string, others ...object) {
		GinkgoHelper()
		next := version("v2.yaml")
		crd, validator, mutator, api := next[0], next[1], next[2], next[3]
		validators, mutators := validator.record(), mutator.record()
		b.upgrade(hooks.component(append(next, others...)...))

		Expect(crd).To(haveNoConversion())
		Expect([]object{validator, mutator}).To(HaveEach(haveField(".webhooks[*].name", "one.example.com")))
		Expect(api).To(trust(roots))
		for _, state := range slices.Concat(validators(), mutators()) {
			Expect(caBundlesOf(state)[0]).To(Equal(roots), "the caBundle of the webhook that stays")
		}
		b.expectIdleReconcile()
	}

	It("goes through when the caBundles are the bundle's", func() {
		b := installServed(hooks.spec(version("v1.yaml")...))
		expectUpgradeToKeep(b, hooks.secret().roots())
	})

	It("goes through when a second manager owns the caBundles", func() {
		secret := newRoot().asSecret(hooks.secret().name())
		b := installServed(certified(hooks.component(append(version("v1.yaml"), secret)...)))
		injected := ownTestdata("cabundle-second-manager/inject.yaml")
		for _, o := range injected {
			Expect(o.applyAs("injector")).To(Succeed())
		}
		theirs := caBundlesOf(injected[0].manifest)[0]
		b.expectIdleReconcile()
		Expect(injected).To(HaveEach(trust(theirs)))
		expectUpgradeToKeep(b, theirs, secret)
	})
})
