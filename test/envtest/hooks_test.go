package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A chart's hooks", func() {
	var jobs jobLog
	BeforeEach(func() { jobs = startJobLog() })
	// Each Job is named after its event.
	hookedOn := func(events ...string) v1alpha1.Component {
		var hooks []object
		for _, event := range events {
			hooks = append(hooks, job(event).asHook(event))
		}
		return chartOfObjects(hooks...)
	}
	hookedOnEverything := func() v1alpha1.Component {
		return hookedOn("pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback",
			"pre-delete", "post-delete", "test")
	}
	neighbour := func(mode string) v1alpha1.Component { return inline("neighbour", configMap("neighbour", mode)) }

	It("each run once, on their own event, and test hooks never", func() {
		chart := hookedOnEverything()
		b := install(chart)
		Expect(jobs.started()).To(HaveExactElements("pre-install", "post-install"))
		b.expectIdleReconcile()
		b.expectSilentRestart(report())

		b.upgrade(inMode("b", chart))
		Expect(jobs.started()).To(HaveExactElements("pre-upgrade", "post-upgrade"))

		b.uninstall()
		Expect(jobs.started()).To(HaveExactElements("pre-delete", "post-delete"))
	})

	It("that all come after the objects do not put the chart's CRDs behind its workloads", func() {
		web := deployment("web")
		install(chartOfObjects(web, widgetCRD(), job("check").asHook("post-install")))
		expectInOrder(writtenPaths(), widgetCRD(), web)
	})

	It("keep a ServiceAccount until the Job that uses it has ended", func() {
		account, setup := ownObject("v1", "ServiceAccount", "setup"), job("setup")
		setup.hold()
		chart := fromChartDir("app", "testdata/helm-hooks/chart")
		b := submit(chart)
		b.awaitWaitingFor(setup.String())
		steadily(account).Should(survive())

		setup.release()
		b.awaitReady()
		Expect([]object{account, setup}).To(HaveEach(beGone()))
		b.upgrade(withOptions(chart, `patches: [{target: {name: settings}, patch: "data: {mode: b}"}]`))
		b.uninstall()
		Expect(jobs.started()).To(HaveExactElements("setup", "migrate", "wipe-data"))
	})

	It("run one at a time, by weight and then by name", func() {
		hook := func(name string, weight int) object { return job(name).asHook("pre-install").weighing(weight) }
		job("z").hold()
		b := submit(chartOfObjects(hook("a", 10), hook("c", 9), hook("b", 9), hook("z", -1)))
		b.awaitWaitingFor(job("z").String())
		steadily(job, "b").Should(beGone())

		job("z").release()
		b.awaitReady()
		Expect(jobs.started()).To(HaveExactElements("z", "b", "c", "a"))
	})

	It("surround their own component, and hold up no other of the phase", func() {
		before, web, after := job("before").asHook("pre-install"), deployment("web"), job("after").asHook("post-install")
		later := configMap("later", "a")
		for _, o := range []object{before, web, after} {
			o.hold()
		}
		b := submitPhases(
			phase("main", chartOfObjects(before, web, after), neighbour("a")),
			phase("next", inline("later", later)),
		)
		b.awaitWaitingFor(before.String())
		Eventually(configMapNamed).WithArguments("neighbour").Should(exist())
		steadily([]object{web, report()}).Should(HaveEach(beGone()))

		before.release()
		b.awaitWaitingFor(web.String())
		steadily(after).Should(beGone())

		web.release()
		b.awaitWaitingFor(after.String())
		steadily(later).Should(beGone())

		after.release()
		b.awaitReady()
	})

	It("can use the CRDs in crds/ before the install", func() {
		dir, seed := chartDir(manifests(widget("seed").asHook("pre-install"), configMap("settings", "a"))), widget("seed")
		addToChart(dir, "crds/widgets.yaml", manifests(widgetCRD()))
		install(fromChartDir("app", dir))
		Expect(seed).To(exist())
	})

	It("wait for a Pod to succeed, not merely to run", func() {
		check := ownObject("v1", "Pod", "check").asHook("pre-install").
			with(`spec: {restartPolicy: Never, containers: [{name: main, image: "registry.example.com/setup:1"}]}`)
		b := submit(chartOfObjects(check))
		Eventually(check).Should(exist())
		check.patchSubresource("status", `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`)
		steadily(report).Should(beGone())

		check.patchSubresource("status", `status: {phase: Succeeded}`)
		b.awaitReady()
	})

	It("run again at each upgrade, in place of the Job that the last one left", func() {
		migrate := job("migrate").asHook("pre-install,pre-upgrade")
		chart := chartOfObjects(migrate)
		b := install(chart)
		b.upgrade(inMode("b", chart))
		b.upgrade(inMode("c", chart))
		Expect(jobs.started()).To(HaveExactElements("migrate", "migrate", "migrate"))
		Expect(migrate).To(survive())
	})

	It("do not run for a neighbour's upgrade, a value that changes nothing, or a repair", func() {
		chart := hookedOnEverything()
		b := install(chart, neighbour("a"))
		Expect(jobs.started()).To(HaveLen(2))

		b.upgrade(chart, neighbour("b"))
		b.upgrade(withValues(chart, `{mode: a, unused: true}`), neighbour("b"))
		job("pre-install").delete()
		report().delete()
		Eventually(report).Should(haveMode("a"))
		b.reconcile()
		b.awaitReady()
		Expect(jobs.started()).To(BeEmpty())
	})

	DescribeTable("stall the bundle with the reason of a Job that fails, and go on from it when asked",
		func(policy string, failedJob gomegatypes.GomegaMatcher) {
			migrate := job("migrate").asHook("pre-install").weighing(1).deletedOn(policy)
			migrate.hold()
			first, last := job("first").asHook("pre-install"), job("last").asHook("pre-install").weighing(2)
			b := submit(chartOfObjects(first, migrate, last))
			migrate.exceedBackoffLimit()
			b.awaitStalled(v1alpha1.ReasonHookFailed, migrate.String(), "BackoffLimitExceeded")
			Eventually(migrate).Should(failedJob)
			Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeFailed))

			migrate.release()
			cluster.restartOperator()
			steadily(report).Should(beGone())
			b.awaitStalled(v1alpha1.ReasonHookFailed, "BackoffLimitExceeded")
			Expect(jobs.started()).To(HaveExactElements("first", "migrate"))

			b.reconcile()
			b.awaitReady()
			Expect(jobs.started()).To(HaveExactElements("migrate", "last"))
		},
		Entry("leaving the Job to be looked at", "before-hook-creation,hook-succeeded", survive()),
		Entry("deleting the Job under hook-failed", "hook-failed", beGone()),
	)

	DescribeTable("run before and after their objects are deleted",
		func(remove func(bundle)) {
			before, after := job("pre-delete"), job("post-delete")
			b := install(hookedOn("pre-delete", "post-delete"), neighbour("a"))
			before.hold()
			after.hold()
			remove(b)
			Eventually(before).Should(exist())
			steadily(report).Should(survive())

			before.release()
			Eventually(after).Should(exist())
			Expect(report()).To(beGone())

			after.release()
			b.uninstall()
			Expect(jobs.started()).To(HaveExactElements("pre-delete", "post-delete"))
		},
		Entry("when the component is removed", func(b bundle) { b.change(neighbour("a")) }),
		Entry("when the bundle is deleted", func(b bundle) { b.delete() }),
	)

	DescribeTable("do not run on deletion",
		func(orphan func(bundle, v1alpha1.Component)) {
			chart := hookedOn("pre-delete", "post-delete")
			b := install(chart)
			uid := report().uid()
			orphan(b, chart)
			Expect(jobs.started()).To(BeEmpty())
			Expect(report()).To(And(survive(), haveUID(uid)))
		},
		Entry("when the bundle orphans its objects", func(b bundle, _ v1alpha1.Component) {
			b.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		}),
		Entry("when the component does", func(b bundle, chart v1alpha1.Component) {
			b.upgrade(withOptions(chart, `deletionPolicy: Orphan`))
			b.uninstall()
		}),
		Entry("when the component is only renamed", func(b bundle, chart v1alpha1.Component) {
			b.upgrade(withOptions(chart, `{name: renamed, releaseName: app}`))
		}),
	)

	It("run for a chart that only takes an object from its neighbour, and hands it back", func() {
		passed := configMap("passed", "a")
		keeper := inline("neighbour", configMap("neighbour", "a"), passed)
		b := install(keeper)
		b.upgrade(neighbour("a"), chartOfObjects(passed, deployment("web"), job("in").asHook("pre-install"), job("out").asHook("pre-delete")))
		b.upgrade(keeper)
		Expect(jobs.started()).To(HaveExactElements("in", "out"))
	})

	It("do not run when their component moves to another bundle, which keeps its objects and random values", func() {
		web := deployment("web")
		hook := job("hook").asHook("pre-install,post-install,pre-upgrade,post-upgrade,pre-delete,post-delete")
		chart := fromTemplate("app", reporting("randAlphaNum 24")+"---\n"+manifests(web, hook))
		first := install(withOptions(chart, `deletionPolicy: Orphan`), neighbour("a"))
		uid, drawn := web.uid(), must(report().field(".data.mode"))
		Expect(jobs.started()).To(HaveLen(2))

		first.upgrade(neighbour("a"))
		second := install(chart)
		Expect(web).To(And(haveUID(uid), haveField(".metadata.generation", "1"), belongTo(second)))
		Expect(report()).To(haveMode(drawn))
		Expect(jobs.started()).To(BeEmpty())
	})

	It("are ordinary objects outside a chart, except that test and delete hooks are skipped with a warning", func() {
		b := install(inline("app",
			job("setup").asHook("pre-install"), job("smoke").asHook("test"), job("wipe").asHook("pre-delete")))
		Expect(b.warnings()).To(mention("smoke", "wipe"))
		b.uninstall()
		Expect(jobs.started()).To(HaveExactElements("setup"))
		Expect(job("setup")).To(beGone())
	})

	Context("when the operator dies after any one of its writes", func() {
		// The first Job leaves no trace of having run, and the second would be replaced by another run.
		around := func(event string) v1alpha1.Component {
			before := job("before").asHook("pre-" + event).deletedOn("hook-succeeded")
			return chartOfObjects(before, job("after").asHook("post-"+event))
		}

		It("still run once for an install", func() {
			atEveryCrashPoint(func(crash *crashPoint) {
				b, spec := newBundle(), v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", around("install"))}}
				crash.interrupt(func() { b.submit(spec) }, b.isReady)
				cluster.startOperator()
				b.awaitReady()
				Expect(job("before")).To(beGone())
				b.uninstall()
				Expect(jobs.started()).To(HaveExactElements("before", "after"))
			})
		})

		It("still run once for an uninstall", func() {
			atEveryCrashPoint(func(crash *crashPoint) {
				b := install(around("delete"))
				crash.interrupt(b.delete, b.isGone)
				cluster.startOperator()
				Eventually(b.object).Should(beGone())
				Expect(jobs.started()).To(HaveExactElements("before", "after"))
			})
		})
	})
})

var _ = It("A hook that is deleted once it has succeeded is created with no read first", func() {
	hook := configMap("scratch", "a")
	forgetRequests()
	install(chartOfObjects(hook.asHook("pre-install").deletedOn("hook-succeeded")))
	var methods []string
	for _, request := range cluster.proxy.Requests() {
		if request.Path == hook.path() {
			methods = append(methods, request.Method)
		}
	}
	Expect(methods).To(ContainElement("DELETE"))
	Expect(methods[0]).To(Equal("PATCH"))
})
