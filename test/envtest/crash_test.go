package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("An operator that dies after any one of its writes", long, func() {
	// Each version has settings in its own mode, and one object that no other version has.
	version := func(name string) []v1alpha1.Phase {
		return []v1alpha1.Phase{
			phase("first", inline("settings", configMap("settings", name))),
			phase("second", inline("app", deployment("web-"+name))),
		}
	}
	workloads := func() []object { return []object{deployment("web-a"), deployment("web-b")} }
	expectNothingLeftOf := func(b bundle) {
		GinkgoHelper()
		Eventually(b.object).Should(beGone())
		Expect(append(workloads(), configMapNamed("settings"))).To(HaveEach(beGone()))
		Expect(b.stateSecrets()).To(BeEmpty())
	}
	// The uninstall shows that everything that exists is also in the inventory.
	expectRestartToReach := func(b bundle, name string) []v1alpha1.Outcome {
		GinkgoHelper()
		cluster.startOperator()
		b.awaitReady()
		Expect(configMapNamed("settings")).To(haveMode(name))
		for _, workload := range workloads() {
			Expect(must(exist().Match(workload))).To(Equal(workload.name() == "web-"+name), "whether %s exists", workload)
		}
		outcomes := b.outcomes()
		b.delete()
		expectNothingLeftOf(b)
		return outcomes
	}
	interruptInstall := func(crash *crashPoint) bundle {
		b := newBundle()
		crash.interrupt(func() { b.submit(v1alpha1.PlatformBundleSpec{Phases: version("a")}) }, b.isReady)
		return b
	}
	interruptUpgrade := func(crash *crashPoint) bundle {
		b := installPhases(version("a")...)
		crash.interrupt(func() { b.changePhases(version("b")...) }, b.isReady)
		return b
	}

	It("finishes an install, as one revision", func() {
		atEveryCrashPoint(func(crash *crashPoint) {
			Expect(expectRestartToReach(interruptInstall(crash), "a")).To(HaveExactElements(v1alpha1.OutcomeSucceeded))
		})
	})

	It("orphans nothing of an install whose spec is replaced meanwhile", func() {
		atEveryCrashPoint(func(crash *crashPoint) {
			b := interruptInstall(crash)
			b.changePhases(version("b")...)
			expectRestartToReach(b, "b")
		})
	})

	It("finishes an upgrade and its pruning, as one revision", func() {
		atEveryCrashPoint(func(crash *crashPoint) {
			Expect(expectRestartToReach(interruptUpgrade(crash), "b")).
				To(HaveExactElements(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
		})
	})

	It("orphans nothing of an upgrade that is taken back meanwhile", func() {
		atEveryCrashPoint(func(crash *crashPoint) {
			b := interruptUpgrade(crash)
			b.changePhases(version("a")...)
			expectRestartToReach(b, "a")
		})
	})

	It("finishes an uninstall", func() {
		atEveryCrashPoint(func(crash *crashPoint) {
			b := installPhases(version("a")...)
			crash.interrupt(b.delete, b.isGone)
			cluster.startOperator()
			expectNothingLeftOf(b)
		})
	})

	It("holds no lock on a chart: the next values go through", func() {
		chart := fromChartDir("app", "testdata/interrupted-upgrade/chart")
		b := install(chart)
		crash := &crashPoint{afterWrite: 3}
		crash.interrupt(func() { b.change(withValues(chart, "mode: b")) }, b.isReady)
		Expect(b.isReady()).To(BeFalse())

		b.change(withValues(chart, "mode: c"))
		cluster.startOperator()
		b.awaitReady()
		Expect(configMapNamed("settings")).To(haveMode("c"))
	})
})
