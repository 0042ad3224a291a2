package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A container that repeats itself", func() {
	const input = "duplicate-env-and-ports/v1.yaml"

	It("gets the last value of a variable, with a warning", func() {
		repeating := testdataObjects(input)[1].in(namespace)
		b := install(inline("app", repeating))
		Expect(repeating).To(haveField(".spec.template.spec.containers[0].env[*].value", "debug"))
		Expect(b.warnings()).To(mention(repeating.String(), "LEVEL"))
		b.expectIdleReconcile()
	})

	It("is refused if a variable refers to the earlier value", func() {
		b := submit(inline("app", deployment("web").with(`spec: {template: {spec: {containers: [{name: main, image: app,
			env: [{name: LEVEL, value: info}, {name: FLAGS, value: "-v $(LEVEL)"}, {name: LEVEL, value: debug}]}]}}}`)))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, deployment("web").String(), "LEVEL")
	})

	It("is refused if it gives one port two names", func() {
		submit(fromTestdata("app", input)).awaitStalled(v1alpha1.ReasonManifestInvalid, "Deployment demo-21/ports", "8080")
		Expect(objectWrites()).To(BeEmpty())
	})
})

var _ = DescribeTable("A Job that its TTL removes runs again only when it is changed",
	func(run func(setup object, b bundle)) {
		setup, jobs := testdataObjects("job-ttl/v1.yaml")[1].in(namespace), startJobLog()
		setup.hold()
		b := submit(inline("app", setup))
		b.awaitWaitingFor(setup.String())
		run(setup, b)
		b.awaitReady()
		b.reconcile()
		steadily(setup).Should(beGone())
		b.awaitDrifted(v1alpha1.ReasonInSync)
		Expect(jobs.started()).To(HaveLen(1))

		b.upgrade(inline("app", setup.with(`spec: {backoffLimit: 1}`)))
		Expect(jobs.started()).To(HaveLen(1))
	},
	Entry("if it was seen to complete", func(setup object, b bundle) {
		setup.release()
		b.awaitReady()
		setup.expire()
	}),
	Entry("if it came to its end and went while the operator was down", func(setup object, _ bundle) {
		cluster.whileOperatorIsDown(func() {
			setup.release()
			setup.expire()
		})
	}),
)

// expire waits for a Job to complete, and removes it as the TTL controller would.
func (o object) expire() {
	GinkgoHelper()
	Eventually(o).Should(haveField(".status.succeeded", "1"))
	Expect(cluster.Delete(ctx, o.manifest.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground))).
		To(Succeed())
}
