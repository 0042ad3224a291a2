package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("When another manager changes an object", func() {
	const rival = "rival-controller"
	var (
		b        bundle
		settings object
		// culprits are what every report must name.
		culprits []string
	)
	tamper := func() { settings.editAs(rival, "/data/mode", "theirs") }
	tamperAndAwaitRepair := func() {
		GinkgoHelper()
		tamper()
		Eventually(settings).Should(haveMode("a"))
	}
	BeforeEach(func() {
		settings = configMap("settings", "a")
		culprits = []string{settings.String(), "mode", rival}
		b = install(inline("app", settings, configMap("other", "a")))
		b.awaitDrifted(v1alpha1.ReasonInSync)
		forgetRequests()
	})

	It("one Event names the object, the field and the manager, however often it is repaired in a minute", func() {
		for range 3 {
			tamperAndAwaitRepair()
		}
		corrections := func() []string { return b.announced(v1alpha1.ReasonDriftCorrected) }
		Eventually(corrections).Should(ConsistOf(mention(culprits...)))
		steadily(corrections).Should(HaveLen(1))

		settings.editAs("another-tool", "/data/mode", "theirs")
		Eventually(corrections).Should(HaveExactElements(mention(rival), mention("another-tool")))
		b.awaitDrifted(v1alpha1.ReasonInSync)
	})

	Context("under driftPolicy Report", func() {
		BeforeEach(func() {
			b.patch(`spec: {driftPolicy: Report}`)
			b.awaitReady()
		})

		It("the change is named and stays, until the policy is Correct again", func() {
			tamper()
			b.awaitDrifted(v1alpha1.ReasonDriftDetected, culprits...)
			Eventually(b.announced).WithArguments(v1alpha1.ReasonDriftDetected).Should(ConsistOf(mention(culprits...)))
			cluster.restartOperator()
			b.reconcile()
			b.awaitReady()
			steadily(objectWrites).Should(BeEmpty())

			b.patch(`spec: {driftPolicy: Correct}`)
			Eventually(settings).Should(haveMode("a"))
			b.awaitDrifted(v1alpha1.ReasonInSync)
		})

		It("a deleted object stays deleted, and the bundle is degraded", func() {
			settings.delete()
			b.awaitDrifted(v1alpha1.ReasonDriftDetected, settings.String())
			b.awaitNotReady(v1alpha1.ReasonDegraded, settings.String())
			steadily(objectWrites).Should(BeEmpty())
		})

		It("an upgrade still applies", func() {
			tamper()
			b.awaitDrifted(v1alpha1.ReasonDriftDetected)
			b.upgrade(inline("app", configMap("settings", "b")))
			Expect(settings).To(haveMode("b"))
			b.awaitDrifted(v1alpha1.ReasonInSync)
		})
	})

	Context("and marks it paused", func() {
		BeforeEach(func() {
			settings.patch(`{metadata: {annotations: {%s: "true"}}, data: {mode: hot-fix}}`, v1alpha1.PausedAnnotation)
			b.awaitDrifted(v1alpha1.ReasonPaused, settings.String())
		})

		It("an upgrade goes on without it, and it catches up when the mark is removed", func() {
			b.upgrade(inline("app", configMap("settings", "b"), configMap("other", "b")))
			Expect(configMapNamed("other")).To(haveMode("b"))
			Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
			Expect(writesTo(settings)).To(BeEmpty())

			settings.patch(`metadata: {annotations: null}`)
			Eventually(settings).Should(haveMode("b"))
			b.awaitDrifted(v1alpha1.ReasonInSync)
		})
	})

	Context("again and again", func() {
		contest := func() {
			GinkgoHelper()
			for range 6 {
				tamperAndAwaitRepair()
			}
			tamper()
			b.awaitDrifted(v1alpha1.ReasonContested, append(culprits, "ignore", "/data/mode")...)
		}

		It("the operator makes at most ten writes of any kind in a minute, and names the manager", long, func() {
			end := time.Now().Add(time.Minute)
			contest()
			Expect(b.announced(v1alpha1.ReasonContested)).To(ConsistOf(mention(culprits...)))
			Consistently(func(g Gomega) {
				if must(settings.field(".data.mode")) == "a" {
					tamper()
				}
				// The operator tries again as soon as the minute is over.
				if count := len(writes()); time.Now().Before(end) {
					g.Expect(count).To(BeNumerically("<=", 10))
				}
			}, time.Until(end), 10*polling).Should(Succeed())
		})

		It("other objects are still repaired, and so is this one when a reconcile is requested", func() {
			contest()
			configMapNamed("other").editAs(rival, "/data/mode", "theirs")
			Eventually(configMapNamed).WithArguments("other").Should(haveMode("a"))
			steadily(settings).Should(haveMode("theirs"))

			b.reconcile()
			b.awaitDrifted(v1alpha1.ReasonInSync)
			tamperAndAwaitRepair()
		})

		It("the suggested ignore rule ends the field conflict", func() {
			contest()
			b.upgrade(withOptions(inline("app", settings), `ignore: [{target: {name: settings}, paths: [/data/mode]}]`))
			b.awaitDrifted(v1alpha1.ReasonInSync)
			Expect(settings).To(haveMode("theirs"))
		})
	})
})
