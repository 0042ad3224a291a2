package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A bundle that depends on another", func() {
	settings := func() object { return configMapNamed("settings") }
	app := func(mode string) v1alpha1.Component { return inline("app", configMap("settings", mode)) }
	backend := func() object { return deployment("backend") }
	on := func(dependency bundle) string { return "dependsOn: [{name: " + dependency.name() + "}]" }
	awaitDependency := func(b, dependency bundle) {
		GinkgoHelper()
		b.await(verdict{Reconciling: true, Reason: v1alpha1.ReasonDependencyNotReady}, dependency.name())
	}
	installBoth := func() (base, b bundle) {
		GinkgoHelper()
		base = install(inline("base", backend()))
		return base, installWithOptions(on(base), app("a"))
	}

	It("writes nothing until that one exists and is Ready", func() {
		base := newBundle()
		b := submitWithOptions(on(base), app("a"))
		awaitDependency(b, base)
		Expect(objectWrites()).To(BeEmpty())

		backend().hold()
		base.submit(v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", inline("base", backend()))}})
		base.awaitWaitingFor(backend().String())
		steadily(settings).Should(beGone())

		backend().release()
		b.awaitReady()
	})

	It("is upgraded after it, when both change at once", func() {
		base, b := installBoth()
		next := deployment("next")
		next.hold()
		cluster.whileOperatorIsDown(func() {
			b.change(app("b"))
			base.change(inline("base", next))
		})
		awaitDependency(b, base)
		steadily(settings).Should(haveMode("a"))

		next.release()
		b.awaitReady()
		Expect(settings()).To(haveMode("b"))
	})

	It("stays Ready, and repairs drift, while that one is degraded", func() {
		base, b := installBoth()
		backend().hold()
		base.awaitNotReady(v1alpha1.ReasonDegraded)
		settings().delete()
		Eventually(settings).Should(haveMode("a"))
		b.awaitReady()
		steadily(b.isReady).Should(BeTrue())
	})

	It("holds up that one's uninstall", func() {
		base, b := installBoth()
		base.delete()
		base.await(verdict{Reconciling: true, Reason: v1alpha1.ReasonUninstalling}, b.name())
		steadily(backend).Should(survive())

		b.uninstall()
		Eventually(base.object).Should(beGone())
		expectInOrder(deletedPaths(), settings(), backend())
	})

	It("lets that one's uninstall go on when it stops depending on it", func() {
		base, b := installBoth()
		base.delete()
		base.awaitNotReady(v1alpha1.ReasonUninstalling, b.name())
		b.patch(`spec: {dependsOn: null}`)
		Eventually(base.object).Should(beGone())
	})

	It("names the whole chain of a cycle, and goes on when it is broken", func() {
		first := newBundle()
		second := submitWithOptions(on(first), app("a"))
		third := submitWithOptions(on(second), inline("third", configMap("third", "a")))
		first.submit(v1alpha1.PlatformBundleSpec{
			DependsOn: []v1alpha1.Dependency{{Name: third.name()}},
			Phases:    []v1alpha1.Phase{phase("main", inline("base", backend()))},
		})
		for _, b := range []bundle{first, second, third} {
			b.awaitStalled(v1alpha1.ReasonDependencyCycle, first.name(), second.name(), third.name())
		}
		Expect(objectWrites()).To(BeEmpty())

		first.patch(`spec: {dependsOn: null}`)
		third.awaitReady()
	})

	It("can be deleted while they form a cycle", func() {
		base, b := installBoth()
		base.patch(`spec: {%s}`, on(b))
		base.awaitStalled(v1alpha1.ReasonDependencyCycle)
		base.delete()
		b.delete()
		Eventually([]object{base.object, b.object, backend(), settings()}).Should(HaveEach(beGone()))
	})
})
