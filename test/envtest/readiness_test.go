package envtest_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A readiness rule", func() {
	judgedBy := func(rule string) v1alpha1.Component {
		return withOptions(inline("app", widgetCRD(), widget("first")), `readiness: [{target: {kind: Widget}, %s}]`, rule)
	}
	enter := func(stage string) {
		Eventually(widget).WithArguments("first").Should(exist())
		widget("first").patch(`status: {stage: %s}`, stage)
	}

	It("holds a phase until its expression is true, and goes on judging afterwards", func() {
		later := configMap("later", "a")
		gate := judgedBy(`ready: "self.status.stage == 'Up'"`)
		b := submitPhases(phase("first", gate), phase("second", inline("later", later)))
		Eventually(widget).WithArguments("first").Should(exist())
		b.awaitWaitingFor(widget("first").String())
		steadily(later).Should(beGone())

		enter("Up")
		b.awaitReady()
		b.expectIdleReconcile()

		enter("Down")
		b.awaitNotReady(v1alpha1.ReasonDegraded, widget("first").String())
	})

	It("fails an object that is also ready, until it recovers", func() {
		b := submit(judgedBy(`ready: "has(self.status)", failed: "self.status.stage == 'Broken'"`))
		enter("Broken")
		b.awaitStalled(v1alpha1.ReasonObjectFailed, widget("first").String())
		enter("Up")
		b.awaitReady()
	})

	It("fails an object rather than evaluate an expression at any cost", func() {
		const loop, depth = "[0,1,2,3,4,5,6,7,8,9].all(i, ", 9
		costly := strings.Repeat(loop, depth) + "self.spec.size == 1" + strings.Repeat(")", depth)
		submit(judgedBy(`ready: "`+costly+`"`)).awaitStalled(v1alpha1.ReasonObjectFailed, widget("first").String(), "cost")
	})

	DescribeTable("replaces the default judgement of the objects that it selects, and of no others",
		func(rules string) {
			web, other := deployment("web"), deployment("other")
			web.hold()
			other.hold()
			b := submit(withOptions(inline("app", web, other), "readiness: [%s]", rules))
			b.awaitWaitingFor(other.String())
			other.release()
			b.awaitReady()
		},
		Entry("with skip", `{target: {name: web}, skip: true}`),
		Entry("with the first expression that selects them",
			`{target: {name: web}, ready: "self.spec.replicas == 1"}, {target: {name: web}, ready: "false"}`),
	)

	It("can be added to a rollout that is stuck", func() {
		web := deployment("web")
		web.hold()
		b := submit(inline("app", web))
		b.awaitWaitingFor(web.String())
		b.upgrade(withOptions(inline("app", web), `readiness: [{target: {kind: Deployment}, skip: true}]`))
		Expect(writesTo(web)).To(HaveLen(1))
	})
})
