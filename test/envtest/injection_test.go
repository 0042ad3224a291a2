package envtest_test

import (
	"fmt"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A bundle's CA", func() {
	// withWebhooksFor returns one configuration that has a webhook for each server.
	withWebhooksFor := func(servers ...extension) object {
		var entries []string
		for _, server := range servers {
			entries = append(entries, fmt.Sprintf(
				"{name: %s.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: %s}", server, server.clientConfig()))
		}
		return hooks.validator().with(`webhooks: [%s]`, strings.Join(entries, ", "))
	}
	injecting := func(into ...v1alpha1.InjectionTarget) v1alpha1.PlatformBundleSpec {
		spec := hooks.spec()
		spec.Certificates[0].InjectInto = into
		return spec
	}

	It("takes the place of placeholders, which do not keep a CRD from being served even before", func() {
		objects := ownTestdata("cabundle-placeholder/v1.yaml")
		callers := objects[1:]
		b := install(hooks.component(objects...))
		Expect(callers).To(HaveEach(trustNothing()))

		b.upgradeSpec(hooks.spec(objects...))
		server, converted := hooks.serve(), ownObject("c."+ownGroup()+"/v2", "Widget", "probe")
		Expect(callers).To(HaveEach(trust(hooks.secret().roots())))
		Eventually(server.converts).WithArguments(converted).Should(Succeed())
		Expect(server.admits(converted)).To(Succeed())
		b.expectIdleReconcile()
	})

	It("goes only into the webhooks that point at a certificate's Service", func() {
		configuration := withWebhooksFor("other", hooks)
		outside := hooks.webhook(mutatingKind).createOutside()
		installSpec(hooks.spec(configuration))
		Expect(configuration).To(haveCABundlesThat(HaveExactElements("", hooks.secret().roots())))
		Expect(outside).To(trustNothing())
	})

	It("is put back when someone overwrites it", func() {
		installSpec(hooks.spec(hooks.validator()))
		hooks.validator().setInEveryWebhook(someoneElse, "clientConfig/caBundle", encode(newRoot().certificate))
		Eventually(hooks.validator).Should(trust(hooks.secret().roots()))
	})

	DescribeTable("reaches an APIService that another writer changes in a tight loop",
		func(file string, own bool) {
			api := ownTestdata("apiservice-ca-conflict/" + file)[0]
			spec := injecting(targets(api)...)
			if own {
				spec = hooks.spec(api)
			} else {
				api.createOutside()
			}
			b := submitPhases(spec.Phases...)
			Eventually(api).Should(exist())

			var changes atomic.Int32
			startWriter := func() (stop func()) {
				before := changes.Load()
				stop = repeatedly(0, func() { api.patch(`metadata: {annotations: {example.com/change: "%d"}}`, changes.Add(1)) })
				Eventually(changes.Load).Should(BeNumerically(">", before+10))
				return stop
			}
			stop := startWriter()
			b.changeSpec(spec)
			hooks.serve()
			addEndpoint(hooks.service())
			Eventually(api).Should(And(trust(hooks.secret().roots()), verifyTLS()))
			stop() // The API server's own update of the status can lose to such a writer for ever.
			b.awaitReady()
			Expect(api).To(And(trust(hooks.secret().roots()), verifyTLS()))
			Eventually(callAggregatedAPI).WithArguments(api).Should(Succeed())

			By("not answering that writer's changes with writes of its own")
			forgetRequests()
			stop = startWriter()
			expectNoWrites()
			stop()
		},
		Entry("in the bundle", "v1.yaml", true),
		Entry("in the bundle, and skipping verification", "skip-verify.yaml", true),
		Entry("outside the bundle", "v1.yaml", false),
		Entry("outside the bundle, and skipping verification", "skip-verify.yaml", false),
	)

	Context("with injectInto", func() {
		It("is all that an outside object gets, whenever that appears or is overwritten", func() {
			outside, crd := hooks.validator().with(`metadata: {labels: {team: %s}}`, namespace), hooks.crd()
			b := installSpec(injecting(append(targets(crd),
				v1alpha1.InjectionTarget{Kind: validatingKind, LabelSelector: "team=" + namespace})...))
			Expect(b.warnings()).To(mention(crd.name(), validatingKind))
			server, root := hooks.serve(), hooks.secret().roots()

			Eventually([]object{outside.createOutside(), crd.createOutside()}).Should(HaveEach(trust(root)))
			Eventually(server.admits).WithArguments(guardedObject()).Should(Succeed())
			Eventually(b.warnings).Should(BeEmpty())
			Expect(outside).To(And(haveManager("platformbundle:"+b.name()), haveLabel(v1alpha1.BundleLabel, "")))

			outside.setInEveryWebhook(someoneElse, "clientConfig/caBundle", encode(newRoot().certificate))
			Eventually(outside).Should(trust(root))

			By("releasing an object that no longer matches")
			outside.patch(`metadata: {labels: {team: null}}`)
			Eventually(outside).Should(trustNothing())
			Expect(b.history()).To(HaveLen(1))
		})

		It("goes into the webhooks for the certificate's names, or into all if none is", func() {
			some := withWebhooksFor("other", hooks).createOutside()
			none := withWebhooksFor("other", "another").with(`kind: %s`, mutatingKind).createOutside()
			installSpec(injecting(targets(some, none)...))
			Expect(some).To(haveCABundlesThat(HaveExactElements("", hooks.secret().roots())))
			Expect(none).To(trust(hooks.secret().roots()))
		})

		DescribeTable("is taken out of an outside object again",
			func(remove func(bundle)) {
				outside := []object{hooks.validator().createOutside(), hooks.crd().createOutside()}
				b := installSpec(injecting(targets(outside...)...))
				Expect(outside).To(HaveEach(trust(hooks.secret().roots())))

				remove(b)
				Expect(outside).To(HaveEach(And(survive(), trustNothing(), Not(haveManager("platformbundle:"+b.name())))))
			},
			Entry("with the target", func(b bundle) { b.upgradeSpec(hooks.spec()) }),
			Entry("with the certificate", func(b bundle) { b.upgradeSpec(certified(hooks.component())) }),
			Entry("with the bundle", bundle.uninstall),
			Entry("with a target that was removed while the operator was down", func(b bundle) {
				cluster.whileOperatorIsDown(func() { b.changeSpec(hooks.spec()) })
				b.awaitReady()
			}),
		)

		It("stays in an outside object when the bundle is orphaned", func() {
			outside := hooks.validator().createOutside()
			installSpec(injecting(targets(outside)...)).uninstallWith(v1alpha1.DeletionPolicyOrphan)
			Expect(outside).To(trust(hooks.secret().roots()))
		})

		DescribeTable("does not replace a caBundle that was written by",
			func(manager string) {
				outside, theirs := hooks.validator().createOutside(), newRoot().certificate
				outside.setInEveryWebhook(manager, "clientConfig/caBundle", encode(theirs))
				b := installSpec(injecting(targets(outside)...))
				Expect(b.warnings()).To(mention(outside.name()))
				Expect(outside).To(trust(theirs))
			},
			Entry("istiod", "pilot-discovery"),
			Entry("cainjector", "cainjector"),
			Entry("cainjector, under its full name", "cert-manager-cainjector"),
		)
	})

	DescribeTable("stays out of a webhook, in the bundle or outside it, that is marked for",
		func(metadata string) {
			own := hooks.validator().with(`metadata: %s`, metadata)
			outside := hooks.webhook(mutatingKind).with(`metadata: %s`, metadata).createOutside()
			spec := hooks.spec(own)
			spec.Certificates[0].InjectInto = targets(outside)
			b := installSpec(spec)
			Expect([]object{own, outside}).To(HaveEach(trustNothing()))
			Expect(b.warnings()).To(mention(own.String(), outside.String()))
		},
		Entry("istiod", `{labels: {istio.io/rev: default}}`),
		Entry("cainjector", `{annotations: {cert-manager.io/inject-ca-from: a/b}}`),
	)
})
