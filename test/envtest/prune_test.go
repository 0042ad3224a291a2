package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Pruning", func() {
	It("deletes what the bundle no longer has, but only after the rollout has succeeded", func() {
		dropped, web := configMap("dropped", "a"), deployment("web")
		b := install(inline("old", dropped))
		web.hold()
		b.change(inline("new", web))
		b.awaitWaitingFor(web.String())
		steadily(dropped).Should(survive())

		web.release()
		b.awaitReady()
		Expect(dropped).To(beGone())
	})

	It("deletes what a rollout that never finished had created", func() {
		settings, web := configMap("settings", "a"), deployment("web")
		b := install(inline("app", settings))
		web.hold()
		b.change(inline("app", settings, web))
		b.awaitWaitingFor(web.String())

		b.upgrade(inline("app", settings))
		Expect(web).To(beGone())
	})

	It("does not delete someone else's object that has taken the name of ours", func() {
		settings, replaced := configMap("settings", "a"), configMap("replaced", "theirs")
		b := install(inline("app", settings, configMap("replaced", "ours")))
		cluster.whileOperatorIsDown(func() {
			replaced.delete()
			replaced.create()
			b.change(inline("app", settings))
		})
		b.awaitReady()
		Expect(replaced).To(haveMode("theirs"))
	})

	DescribeTable("leaves, reports and forgets",
		func(declare func() object, liveAnnotations string) {
			settings, kept := configMap("settings", "a"), declare()
			b := install(inline("app", settings, kept))
			kept.patch(`metadata: {annotations: {%s}}`, liveAnnotations)

			b.upgrade(inline("app", settings))
			Expect(kept).To(survive())
			Expect(b.warnings()).To(mention(kept.String()))

			By("letting another bundle have it")
			heir := install(inline("app", kept))
			Expect(kept).To(belongTo(heir))
		},
		Entry("a claim", claim, ""),
		Entry("an object marked keep", func() object { return marked(configMap("kept", "a"), keepMark) }, ""),
		Entry("an object marked keep for Helm", func() object { return marked(configMap("kept", "a"), helmKeepMark) }, ""),
		Entry("an object marked keep by hand", func() object { return configMap("kept", "a") }, keepMark),
	)

	It("leaves a dropped CRD, and so the objects that users made of it", func() {
		b := install(fromTestdata("app", "crd-dropped-from-bundle/v1.yaml"))
		userData := testdataObjects("crd-dropped-from-bundle/user-data.yaml")[0]
		userData.create()

		b.upgrade(fromTestdata("app", "crd-dropped-from-bundle/v2.yaml"))
		crd := crdNamed("widgets.c40.example.com")
		Expect([]object{crd, userData}).To(HaveEach(survive()))
		Expect(b.warnings()).To(mention(crd.String()))
	})
})
