package envtest_test

import (
	"net"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("Webhooks and aggregated APIs", func() {
	It("hold back a guarded resource until the backend is ready, and then until it answers", func() {
		server := newWebhookServer("hooks.demo-02.svc")
		backend := deployment("hooks").in("demo-02")
		guarded := objectNamed("c02.example.com/v1", "Widget", "demo-02/first")
		backend.hold()
		b := submit(inlineText("app", strings.Replace(testdata("webhook-not-ready/v1.yaml"), "CA_BUNDLE", server.caBundle, 1)))

		By("waiting for the backend")
		b.awaitWaitingFor("check.example.com")
		steadily(writtenPaths).ShouldNot(ContainElement(guarded.path()))

		By("waiting for an answer from a backend that is ready")
		backend.release()
		Eventually(writesTo).WithArguments(guarded).Should(ContainElement(HaveField("Status", http.StatusInternalServerError)))
		b.awaitWaitingFor(guarded.String(), "check.example.com")
		Expect(guarded).To(beGone())

		By("going on once it answers")
		server.listen(net.JoinHostPort(must(service("hooks").in("demo-02").field(".spec.clusterIP")), "9443"))
		b.awaitReady()
		Expect(guarded).To(exist())
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded))
		Expect(deletedPaths()).To(BeEmpty())
	})

	It("may guard their own backend: they come last, go first, and a deadlock is named", func() {
		webhook := objectNamed(admissionV1, "MutatingWebhookConfiguration", "demo-03")
		backend, workload := service("hooks").in("demo-03"), deployment("hooks").in("demo-03")
		text := testdata("webhook-blocks-own-install/v1.yaml")
		b := install(inlineText("app", text))
		expectInOrder(writtenPaths(), backend, webhook)
		expectInOrder(writtenPaths(), workload, webhook)
		b.expectIdleReconcile()

		b.change(inlineText("app", strings.Replace(text, "app:1", "app:2", 1)))
		b.await(verdict{Reconciling: true, Reason: v1alpha1.ReasonWebhookDeadlock}, workload.String(), "check.example.com")

		b.uninstall()
		expectInOrder(deletedPaths(), webhook, backend)
		expectInOrder(deletedPaths(), webhook, workload)
	})

	It("are named as a deadlock when they are dead, dropped, and in the way of the rollout that prunes them", func() {
		webhook := objectNamed(admissionV1, "ValidatingWebhookConfiguration", namespace).with(`
webhooks:
- name: dead.example.com
  sideEffects: None
  admissionReviewVersions: [v1]
  clientConfig: {service: {namespace: %[1]s, name: absent}}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [UPDATE]}]`, namespace)
		settings := configMap("settings", "a")
		b := install(inline("app", settings, webhook))
		Eventually(func() error { return settings.applyAs(someoneElse, client.DryRunAll) }).Should(MatchError(mention("dead.example.com")))

		b.change(inline("app", configMap("settings", "b")))
		b.await(verdict{Reconciling: true, Reason: v1alpha1.ReasonWebhookDeadlock}, webhook.String(), "Delete it by hand")
		webhook.delete()
		b.awaitReady()
		Expect(settings).To(haveMode("b"))
	})

	It("hold back a workload whose pods they mutate until their backend is ready", func() {
		injector, web := deployment("injector"), deployment("web")
		injector.hold()
		b := submit(
			inline("app", web),
			inline("injector", injector, service("injector"), podInjector(service("injector"))),
		)
		b.awaitWaitingFor(injector.String())
		steadily(web).Should(beGone())

		injector.release()
		b.awaitReady()
		Expect(web).To(exist())
	})

	Context("when an APIService is unavailable", func() {
		var broken object
		BeforeEach(func() {
			broken = testdataObjects("broken-apiservice/before.yaml")[0]
			DeferCleanup(func() {
				broken.delete()
				Eventually(func() error {
					_, err := cluster.discovery.ServerPreferredResources()
					return err
				}).Should(Succeed())
			})
		})

		It("do not stop unrelated objects from being installed and uninstalled", func() {
			broken.create()
			Eventually(broken).Should(haveField(`.status.conditions[?(@.type=="Available")].status`, "False"))
			cluster.restartOperator()

			settings := configMapNamed("settings").in("demo-24")
			b := install(fromTestdata("app", "broken-apiservice/v1.yaml"), fromTemplate("chart", reporting(`"a"`)))
			Expect([]object{settings, report()}).To(HaveEach(haveMode("a")))

			b.uninstall()
			Expect(settings).To(beGone())
		})

		It("are waited for when they are the bundle's own, and deleted before their backend", func() {
			own, backend := broken.with(`spec: {service: {namespace: %s, port: 9443}}`, namespace), service("hooks")
			b := submit(inline("app", own, backend))
			b.awaitWaitingFor(own.String())
			steadily(b.isReady).Should(BeFalse())

			b.uninstall()
			expectInOrder(deletedPaths(), own, backend)
		})
	})
})
