package envtest_test

import (
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A rollout", func() {
	It("starts a phase only when the one before it is ready, and waits without a request", func() {
		web, later := deployment("web"), configMap("later", "a")
		web.hold()
		b := submitPhases(phase("first", inline("app", web)), phase("second", inline("later", later)))
		b.awaitWaitingFor(web.String())
		Eventually(func() []string {
			forgetRequests()
			awaitLook(func() {})
			return requestsOtherThanWatches()
		}).Should(BeEmpty())
		Expect(later).To(beGone())

		web.release()
		b.awaitReady()
		Expect(later).To(exist())
	})

	It("infers the order inside a phase, across its components", func() {
		backend, settings, workload := service("hooks"), configMap("settings", "a"), deployment("hooks")
		webhook := podInjector(backend)
		install(
			inline("first", widget("first"), webhook, workload, backend),
			inline("second", settings, widgetCRD(), ownNamespace()),
		)
		expectInOrder(writtenPaths(), ownNamespace(), settings, workload, webhook, widget("first"))
		expectInOrder(writtenPaths(), widgetCRD(), widget("first"))
	})

	It("applies independent objects concurrently", func() {
		var met atomic.Bool
		meeting := make(chan struct{})
		interceptConfigMaps(func() {
			select {
			case meeting <- struct{}{}:
			case <-meeting:
				met.Store(true)
			case <-time.After(20 * time.Second):
			}
		})
		install(inline("one", configMap("one", "a")), inline("two", configMap("two", "a")))
		Expect(met.Load()).To(BeTrue(), "both applies were under way at once")
	})

	It("waits for a Job to finish, not merely to start", func() {
		setup := job("setup")
		setup.hold()
		b := submit(inline("app", setup))
		Eventually(setup).Should(haveField(".status.active", "1"))
		b.awaitWaitingFor(setup.String())
		steadily(b.isReady).Should(BeFalse())

		setup.release()
		b.awaitReady()
	})

	Context("with custom resources", func() {
		It("installs one that is listed ahead of its CRD, and reports a clash of names at once", func() {
			app := fromTestdata("app", "cr-before-crd/v1.yaml")
			b := install(app)
			Expect(objectNamed("c01.example.com/v1", "Widget", "demo-01/first")).To(belongTo(b))
			Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded))

			b.change(app, fromTestdata("clash", "cr-before-crd/name-clash.yaml"))
			b.awaitStalled(v1alpha1.ReasonObjectFailed, "gadgets.c01.example.com", "already in use")
		})

		DescribeTable("waits for a kind that nobody declares, and goes on in the same revision",
			func(scope string, namespaced bool) {
				declared := widget("first").in("")
				b := submit(inline("app", declared))
				b.awaitWaitingFor("Widget", "first")

				widgetCRD().with(`spec: {scope: %s}`, scope).create()
				b.awaitReady()
				if namespaced {
					declared = declared.in(namespace)
				}
				Expect(declared).To(belongTo(b))
				Expect(b.history()).To(HaveLen(1))

				b.uninstall()
				Expect(declared).To(beGone())
			},
			Entry("namespaced", "Namespaced", true),
			Entry("cluster-scoped", "Cluster", false),
		)

		It("waits for a CRD that is being deleted to go, and then creates it again", func() {
			crd, holder := widgetCRD(), withFinalizer(widget("holder"))
			b := install(inline("app", crd))
			old := crd.uid()
			holder.create()
			DeferCleanup(holder.releaseFinalizers)
			crd.delete()
			Eventually(holder).Should(beTerminating())

			b.change(inline("app", crd, widget("first")))
			b.awaitWaitingFor(crd.name())

			holder.releaseFinalizers()
			b.awaitReady()
			Expect(crd).To(And(survive(), Not(haveUID(old))))
			Expect(widget("first")).To(survive())
		})
	})

	Context("with namespaces", func() {
		It("creates a component's namespace, and puts there what names none", func() {
			b := install(inline("app", configMap("settings", "a").in("")))
			Expect(ownNamespace()).To(And(belongTo(b), haveManager(v1alpha1.FieldManager)))
			Expect(configMapNamed("settings")).To(exist())
		})

		It("waits for one that only an object names", func() {
			elsewhere := namespaceNamed(uniqueName("elsewhere"))
			settings := configMap("settings", "a").in(elsewhere.name())
			b := submit(inline("app", settings))
			b.awaitWaitingFor(settings.String())
			Expect(elsewhere).To(beGone())

			elsewhere.create()
			b.awaitReady()
			Expect(settings).To(exist())
		})

		It("waits for a terminating one, says what holds it, and then creates it again", func() {
			before := testdataObjects("namespace-terminating/before.yaml")
			doomed, held := before[0], before[1]
			doomed.create()
			held.create()
			old := doomed.uid()
			doomed.delete()

			b := submit(fromTestdata("app", "namespace-terminating/v1.yaml"))
			b.awaitWaitingFor(doomed.String(), "example.com/hold")
			steadily(held).Should(exist())

			held.releaseFinalizers()
			b.awaitReady()
			Expect(doomed).To(And(survive(), Not(haveUID(old))))
			Expect(configMapNamed("settings").in(doomed.name())).To(haveMode("a"))
		})
	})
})
