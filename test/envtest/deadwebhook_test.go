package envtest_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A dead webhook of the bundle's", func() {
	const policy = ".webhooks[0].failurePolicy"
	var front, backend, webhook object
	// edited returns an object with a part of its text replaced.
	edited := func(o object, oldAndNew ...string) object {
		return parseObject("%s", strings.NewReplacer(oldAndNew...).Replace(manifests(o)))
	}
	awaitRefusalOf := func(request func() error) {
		GinkgoHelper()
		Eventually(request).Should(MatchError(mention("failed calling webhook")))
	}

	BeforeEach(func() {
		objects := testdataObjects("dead-webhook/v1.yaml")
		front, backend = objects[0].in(namespace), objects[1].in(namespace)
		webhook = edited(objects[2], "demo-71", namespace)
	})

	Context("that refuses the fix of its own backend", func() {
		var b bundle
		var fixed object
		runsFix := haveField(firstImage, "example.com/hooks:2")
		phases := func(backend, webhook object) []v1alpha1.Phase {
			return []v1alpha1.Phase{phase("main", inline("app", front, backend, webhook))}
		}
		deadlock := func(phases func(backend, webhook object) []v1alpha1.Phase) {
			GinkgoHelper()
			b, fixed = installPhases(phases(backend, webhook)...), edited(backend, "hooks:1", "hooks:2")
			awaitRefusalOf(func() error { return backend.applyAs(someoneElse, client.DryRunAll) })
			forgetRequests()
			b.changePhases(phases(fixed, webhook)...)
			b.await(verdict{Reconciling: true, Reason: v1alpha1.ReasonWebhookDeadlock},
				backend.String(), webhook.String(), "failurePolicy to Ignore")
			Expect(writesTo(webhook)).To(BeEmpty())
		}

		It("is opened by the spec", func() {
			deadlock(phases)
			b.changePhases(phases(fixed, edited(webhook, "Fail", "Ignore"))...)
			b.awaitReady()
			Expect(backend).To(runsFix)
		})

		It("lets the backend be exempted by the spec, even in a later phase", func() {
			apart := func(backend, webhook object) []v1alpha1.Phase {
				return []v1alpha1.Phase{
					phase("first", inline("app", front, backend)), phase("second", inline("guard", webhook)),
				}
			}
			deadlock(apart)
			b.changePhases(apart(fixed, edited(webhook, "deployments", "daemonsets"))...)
			b.awaitReady()
			Expect(backend).To(runsFix)
		})

		It("lets the spec be reverted, and the revision be rolled back", func() {
			deadlock(phases)
			b.changePhases(phases(backend, webhook)...)
			b.awaitReady()

			b.changePhases(phases(fixed, webhook)...)
			b.await(verdict{Reconciling: true, Reason: v1alpha1.ReasonWebhookDeadlock})
			b.patch(`metadata: {annotations: {%s: one}}`, v1alpha1.RollbackAnnotation)
			b.awaitStalled(v1alpha1.ReasonRolledBack)
			Expect(writesTo(webhook)).To(BeEmpty())
		})

		DescribeTable("stays open until the backend is ready, and is then put back", func(open func()) {
			deadlock(phases)
			backend.hold()
			open()
			Eventually(backend).Should(runsFix)
			b.awaitDrifted(v1alpha1.ReasonDriftDetected, webhook.String(), "put back once")
			steadily(writesTo, webhook).Should(BeEmpty())

			backend.release()
			b.awaitReady()
			Expect(webhook).To(haveField(policy, "Fail"))
		},
			Entry("if it is patched by hand", func() {
				webhook.setInEveryWebhook(someoneElse, "failurePolicy", "Ignore")
			}),
			Entry("if it is deleted by hand", func() { webhook.delete() }),
		)
	})

	It("stays open while the Pods of its backend, which it guards, are not up", func() {
		backend.hold()
		b := submit(inline("app", front, backend, podInjector(front)))
		Eventually(podInjector).WithArguments(front).Should(exist())
		podInjector(front).setInEveryWebhook(someoneElse, "failurePolicy", "Ignore")
		b.awaitDrifted(v1alpha1.ReasonDriftDetected, "failurePolicy", "put back once")

		backend.release()
		b.awaitReady()
		Expect(podInjector(front)).To(haveField(policy, "Fail"))
	})

	DescribeTable("that guards the deletion of a custom resource goes first", func(remove func(bundle)) {
		guard := edited(webhook, "- apps", "- "+ownGroup(), "deployments", "widgets",
			"UPDATE", "DELETE", "CREATE", "CONNECT")
		b := install(inline("app", widgetCRD(), widget("first"), front, backend, guard))
		awaitRefusalOf(func() error { return cluster.Delete(ctx, widget("first").manifest, client.DryRunAll) })
		remove(b)
		Expect([]object{widget("first"), guard, backend}).To(HaveEach(beGone()))
	},
		Entry("in an uninstall", bundle.uninstall),
		Entry("when both are pruned", func(b bundle) { b.upgrade(inline("app", widgetCRD())) }),
	)
})
