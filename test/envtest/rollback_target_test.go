package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A change that makes no revision", func() {
	DescribeTable("keeps the rollback target",
		func(change func(bad v1alpha1.Component) v1alpha1.Component) {
			bad := inline("app", configMap("settings", "bad"))
			b := install(inline("app", configMap("settings", "good")))
			b.upgrade(bad)
			b.upgrade(change(bad))
			Expect(b.history()).To(HaveLen(2))

			cluster.restartOperator()
			b.patch(`metadata: {annotations: {%s: now}}`, v1alpha1.RollbackAnnotation)
			b.awaitStalled(v1alpha1.ReasonRolledBack)
			Expect(configMapNamed("settings")).To(haveMode("good"))
		},
		Entry("a new rule", func(bad v1alpha1.Component) v1alpha1.Component {
			return withOptions(bad, `ignore: [{target: {kind: Service}, paths: [/spec/type]}]`)
		}),
		Entry("a comment in the source", func(bad v1alpha1.Component) v1alpha1.Component {
			return inlineText("app", "# A comment.\n"+bad.Source.Inline)
		}),
	)

	It("does not use up a rollback that is requested before it is built", func() {
		bad := inline("app", configMap("settings", "bad"))
		b := install(inline("app", configMap("settings", "good")))
		b.upgrade(bad)
		cluster.whileOperatorIsDown(func() {
			b.change(withOptions(bad, `recreate: true`))
			b.patch(`metadata: {annotations: {%s: now}}`, v1alpha1.RollbackAnnotation)
		})
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(configMapNamed("settings")).To(haveMode("good"))
	})
})
