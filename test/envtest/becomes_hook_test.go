package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("An object that becomes a hook", func() {
	It("stays, as the plan says, and is the bundle's again after a rollback", func() {
		chart, login := fromChartDir("app", "testdata/object-becomes-hook/chart"), secretNamed("login")
		b := install(chart)
		uid, early := login.uid(), withValues(chart, "early: true")
		Expect(b.planFor(1, specOfComponents(early)).Changes).To(ConsistOf(planned("keep", login)))

		b.upgrade(early)
		Expect(login).To(And(survive(), haveUID(uid)))
		Expect(b.warnings()).To(mention(login.String(), "hook"))

		b.patch(`metadata: {annotations: {%s: now}}`, v1alpha1.RollbackAnnotation)
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(login).To(And(haveUID(uid), haveFieldThat(".metadata.annotations", Not(mention("hook")))))
		b.uninstall()
		Expect(login).To(beGone())
	})

	It("gets its old form back when that rollout is given up, even where drift is only reported", func() {
		settings, web := configMap("settings", "a"), deployment("web")
		b := install(chartOfObjects(settings))
		b.patch(`spec: {driftPolicy: Report}`)
		web.hold()
		b.change(chartOfObjects(configMap("settings", "b").asHook("pre-upgrade"), web))
		b.awaitWaitingFor(web.String())
		Expect(settings).To(haveMode("b"))

		b.upgrade(chartOfObjects(settings))
		Expect(settings).To(haveMode("a"))
	})

	It("stays whatever its events, and can become an ordinary object again", func() {
		var plain, hooked []object
		for _, event := range []string{"pre-install", "post-upgrade", "pre-delete", "test", "crd-install"} {
			o := configMap(event, "a")
			plain, hooked = append(plain, o), append(hooked, o.asHook(event).deletedOn("hook-succeeded"))
		}
		b := install(chartOfObjects(plain...))
		b.upgrade(chartOfObjects(hooked...))
		b.upgrade(chartOfObjects(plain...))
		Expect(deletedPaths()).To(BeEmpty())
		Expect(plain).To(HaveEach(haveFieldThat(".metadata.annotations", Not(mention("hook")))))
	})

	It("runs if it is a Job, and makes way for an ordinary Job again", func() {
		jobs, migrate := startJobLog(), job("migrate")
		b := install(chartOfObjects(migrate))
		b.upgrade(chartOfObjects(migrate.asHook("pre-upgrade")))
		Expect(migrate).To(survive())
		b.upgrade(chartOfObjects(migrate.with(`spec: {template: {metadata: {labels: {step: two}}}}`)))
		Expect(jobs.started()).To(HaveExactElements("migrate", "migrate", "migrate"))
	})
})
