package envtest_test

import (
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A component that moves to another bundle in one commit", func() {
	var (
		one          bundle
		stays, moves v1alpha1.Component
		jobs         jobLog
		uid          string
	)
	expectHandedTo := func(two bundle) {
		GinkgoHelper()
		two.awaitReady()
		Expect(report()).To(And(haveUID(uid), belongTo(two)))
		Expect(jobs.started()).To(BeEmpty())
		Expect(two.announced(v1alpha1.ReasonOwnershipConflict)).To(BeEmpty())
	}
	BeforeEach(func() {
		jobs = startJobLog()
		stays, moves = inline("stays", configMap("stays", "a")), chartOfObjects(job("wipe").asHook("pre-delete"))
		one = install(stays, moves)
		uid = report().uid()
	})

	It("is handed over if the bundle that drops it comes first, and is not rolled back into it", func() {
		one.change(inline("stays", configMap("stays", "b")))
		one.awaitWaitingFor("in case another bundle takes over")
		expectHandedTo(submit(moves))
		one.awaitReady()
		Expect(one.warnings()).To(BeEmpty())

		one.patch(`metadata: {annotations: {%s: now}}`, v1alpha1.RollbackAnnotation)
		one.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(configMapNamed("stays")).To(haveMode("a"))
		Expect(report()).To(And(haveUID(uid), Not(belongTo(one))))
	})

	It("is handed over if the bundle that gains it comes first", func() {
		two := submit(moves)
		two.awaitWaitingFor("waits for a handover", one.name())
		one.upgrade(stays)
		expectHandedTo(two)
	})

	It("is handed over to a bundle that depends on the first", func() {
		two := submitWithOptions(`dependsOn: [{name: not-yet}]`, moves)
		two.awaitNotReady(v1alpha1.ReasonDependencyNotReady)
		one.upgrade(stays)
		Expect(one.warnings()).To(mention(report().String(), two.name()))
		two.patch(`spec: {dependsOn: [{name: %s}]}`, one.name())
		expectHandedTo(two)
	})

	It("is handed over if its bundle is deleted", func() {
		two := submit(moves)
		one.uninstall()
		expectHandedTo(two)
		Expect(configMapNamed("stays")).To(beGone())
	})

	It("can be traded for another", func() {
		traded := inline("traded", configMap("traded", "a"))
		two := install(traded)
		tradedUID := configMapNamed("traded").uid()
		one.change(stays, traded)
		two.change(moves)
		expectHandedTo(two)
		one.awaitReady()
		Expect(configMapNamed("traded")).To(And(haveUID(tradedUID), belongTo(one)))
	})

	It("waits for a bundle whose source is slow, and is pruned if that does not want it", func() {
		release := make(chan struct{})
		slow := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			select {
			case <-release:
				_, _ = response.Write([]byte(manifests(configMap("unrelated", "a"))))
			case <-request.Context().Done():
			}
		}))
		DeferCleanup(slow.Close)
		two := submit(fromURL("slow", slow.URL+"/all.yaml"))
		one.change(stays)
		one.awaitWaitingFor("PlatformBundle " + two.name() + " to be built")
		Expect(report()).To(survive())

		close(release)
		one.awaitReady()
		Expect(report()).To(beGone())
		Expect(jobs.started()).To(ConsistOf("wipe"))
	})

	It("is planned as a move", func() {
		specOf := func(c v1alpha1.Component) v1alpha1.PlatformBundleSpec {
			return v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", c)}}
		}
		files := bundleText(one.name(), specOf(stays)) + "\n---\n" + bundleText("second-half", specOf(moves))
		shown := kubectlBundle("plan", "-f", "-", "--operator-namespace", operatorNamespace).reading(files).run()
		Expect(shown.stdout + shown.stderr).To(And(
			mention("moves to PlatformBundle second-half"), Not(mention("wipe")), Not(mention("belongs to"))))
	})
})
