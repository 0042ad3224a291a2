package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A suspended bundle", func() {
	var (
		b        bundle
		settings object
	)
	resume := func() { b.patch(`spec: {suspend: false}`) }
	BeforeEach(func() {
		settings = configMap("settings", "a")
		b = install(inline("app", settings))
		b.patch(`spec: {suspend: true}`)
		b.await(verdict{Ready: true, Reason: v1alpha1.ReasonSuspended})
		forgetRequests()
	})

	It("rolls out a new spec only when it is resumed, and is not Ready meanwhile", func() {
		b.change(inline("app", configMap("settings", "b")))
		b.awaitNotReady(v1alpha1.ReasonSuspended)
		steadily(objectWrites).Should(BeEmpty())

		resume()
		b.awaitReady()
		Expect(settings).To(haveMode("b"))
	})

	It("repairs drift only when it is resumed, and is not Ready meanwhile", func() {
		settings.patch(`data: {mode: hot-fix}`)
		b.awaitNotReady(v1alpha1.ReasonSuspended)
		steadily(objectWrites).Should(BeEmpty())

		resume()
		b.awaitReady()
		Expect(settings).To(haveMode("a"))
		Expect(b.history()).To(HaveLen(1))
	})

	It("is uninstalled only when it is resumed", func() {
		b.delete()
		Eventually(b.verdict).Should(HaveField("Reason", v1alpha1.ReasonSuspended))
		steadily(objectWrites).Should(BeEmpty())

		resume()
		Eventually(b.object).Should(beGone())
		Expect(settings).To(beGone())
	})
})
