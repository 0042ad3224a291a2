package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("Uninstalling", func() {
	It("deletes custom resources, then webhooks, then the phases backwards", func() {
		settings, web, webhook := configMap("settings", "a"), deployment("web"), podInjector(service("hooks"))
		b := installPhases(
			phase("first", inline("app", web)),
			phase("second", inline("base", widgetCRD(), widget("first"), settings)),
			phase("third", inline("hooks", webhook)),
			phase("fourth", inline("extras", configMap("extras", "a"))),
		)
		b.uninstall()
		expectInOrder(deletedPaths(), widget("first"), webhook, configMapNamed("extras"), settings, web)
	})

	It("keeps a controller until its custom resources have gone, and strips no finalizer", func() {
		controller := deployment("controller").in("demo-10")
		resource := objectNamed("c10.example.com/v1", "Widget", "demo-10/first")
		b := install(fromTestdata("app", "finalizer-uninstall/v1.yaml"))
		DeferCleanup(resource.releaseFinalizers)

		b.delete()
		b.await(verdict{Reconciling: true, Reason: v1alpha1.ReasonUninstalling}, resource.String())
		steadily(controller).Should(survive())
		Expect(resource).To(beTerminating())

		resource.releaseFinalizers()
		Eventually(b.object).Should(beGone())
		Expect(controller).To(beGone())
	})

	DescribeTable("follows the deletion policy, and leaves no state",
		func(policy v1alpha1.DeletionPolicy, ordinary, protected gomegatypes.GomegaMatcher) {
			settings, data, userData := configMap("settings", "a"), claim(), widget("user-data")
			b := install(inline("app", settings, data, widgetCRD()))
			userData.create()
			Expect(b.stateSecrets()).NotTo(BeEmpty())

			b.uninstallWith(policy)
			Expect(b.stateSecrets()).To(BeEmpty())
			Expect(settings).To(ordinary)
			Expect([]object{data, widgetCRD(), userData}).To(HaveEach(protected))
			Eventually(ownNamespace).Should(protected)
		},
		Entry("Orphan deletes nothing", v1alpha1.DeletionPolicyOrphan, survive(), survive()),
		Entry("Delete leaves CRDs, claims and namespaces", v1alpha1.DeletionPolicyDelete, beGone(), survive()),
		Entry("Purge deletes those too", v1alpha1.DeletionPolicyPurge, beGone(), beGone()),
	)

	Context("with Purge", func() {
		It("deletes users' custom resources while their controller still runs", func() {
			controller, userData := deployment("controller"), widget("user-data")
			b := install(inline("app", widgetCRD(), controller))
			userData.create()
			b.uninstallWith(v1alpha1.DeletionPolicyPurge)
			expectInOrder(deletedPaths(), userData, controller, widgetCRD())
		})

		It("leaves an object marked keep, and the namespace that holds it", func() {
			kept, settings := marked(configMap("kept", "a"), keepMark), configMap("settings", "a")
			install(inline("app", kept, settings)).uninstallWith(v1alpha1.DeletionPolicyPurge)
			Expect(settings).To(beGone())
			Expect([]object{kept, ownNamespace()}).To(HaveEach(survive()))
		})

		It("leaves a namespace that holds another bundle's objects", func() {
			theirs := configMap("theirs", "a")
			creator := install(inline("app", configMap("settings", "a")))
			install(inline("app", theirs))
			creator.uninstallWith(v1alpha1.DeletionPolicyPurge)
			Expect([]object{theirs, ownNamespace()}).To(HaveEach(survive()))
		})

		It("does not wait for a namespace to finish", func() {
			b := install(inline("app", configMap("settings", "a")))
			holder := withFinalizer(configMap("holder", "a"))
			holder.create()
			DeferCleanup(holder.releaseFinalizers)
			b.uninstallWith(v1alpha1.DeletionPolicyPurge)
			Expect(ownNamespace()).To(beTerminating())
		})
	})
})
