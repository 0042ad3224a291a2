package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("The warning that a rollback did nothing", func() {
	It("goes when its request is replaced or withdrawn", func() {
		b := install(inline("app", configMap("settings", "a")))
		request := func(token string) {
			GinkgoHelper()
			b.patch(`metadata: {annotations: {%s: %s}}`, v1alpha1.RollbackAnnotation, token)
		}
		b.upgrade(inline("app", configMap("settings", "b")))
		stall(b)
		request("first")
		Eventually(b.warnings).Should(mention("did nothing", "the one that runs"))
		Expect(b.status().Refused.Rollback).To(mention("the one that runs"))

		b.patch(`spec: {suspend: true}`)
		request("second")
		Eventually(b.warnings).Should(BeEmpty())
		b.patch(`spec: {suspend: false}`)
		Eventually(b.warnings).Should(mention("did nothing"))

		request("null")
		Eventually(b.warnings).Should(BeEmpty())
		Expect(b.status().Refused).To(BeZero())
		Expect(b.status().LastHandledRollback).To(Equal("second"))
	})
})
