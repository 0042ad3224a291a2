package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// submitHurried creates a bundle whose timeout is short, and with it the waits that are a share of the timeout.
func submitHurried(components ...v1alpha1.Component) bundle {
	GinkgoHelper()
	main := phase("main", components...)
	main.Timeout = &metav1.Duration{Duration: 24 * time.Second}
	return submitPhases(main)
}

var _ = Describe("A post hook whose component's Pods are not ready", func() {
	var (
		b            bundle
		jobs         jobLog
		migrate, app object
	)
	BeforeEach(func() {
		jobs, migrate, app = startJobLog(), job("migrate"), deployment("app")
		app.hold()
		migrate.hold()
		b = submitHurried(fromChartDir("app", "testdata/pods-wait-for-post-hook/chart"))
		Eventually(migrate).Should(exist())
	})

	It("starts all the same, as they may be waiting for it", func() {
		migrate.release()
		Eventually(migrate).Should(haveField(".status.succeeded", "1"))
		steadily(b.isReady).Should(BeFalse())
		app.release()
		b.awaitReady()
		Expect(jobs.started()).To(HaveLen(1))
	})

	It("runs again when they are if it has failed, and only then fails the revision", func() {
		migrate.exceedBackoffLimit()
		b.awaitWaitingFor(migrate.String(), "BackoffLimitExceeded", "runs again")
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeProgressing))

		app.release()
		migrate.exceedBackoffLimit()
		b.awaitStalled(v1alpha1.ReasonHookFailed, migrate.String())
		Expect(jobs.started()).To(HaveLen(2))
	})
})

var _ = Describe("A webhook of the bundle that fails open", func() {
	var backend, webhook, guarded object
	BeforeEach(func() {
		backend, guarded = deployment("hooks"), widget("first")
		backend.hold()
		webhook = objectNamed(admissionV1, "ValidatingWebhookConfiguration", namespace).with(`
webhooks:
- name: open.example.com
  sideEffects: None
  admissionReviewVersions: [v1]
  failurePolicy: Ignore
  clientConfig: {service: {namespace: %[1]s, name: hooks, port: 9443}}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}}
  rules: [{apiGroups: ["*"], apiVersions: [v1], resources: [widgets, ingresses], operations: [CREATE]}]`, namespace)
	})

	It("sees the objects of its own phase, which wait for its backend and then for its CA", func() {
		ingress := ownObject("networking.k8s.io/v1", "Ingress", "web").
			with(`spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}`)
		b := submit(inline("app", widgetCRD(), guarded, ingress), inline("hooks", backend, service("hooks"), webhook))
		b.awaitWaitingFor(guarded.String(), "open.example.com", "backend")
		steadily([]object{guarded, ingress}).Should(HaveEach(beGone()))

		server := newWebhookServer("hooks." + namespace + ".svc")
		server.listen(must(service("hooks").field(".spec.clusterIP")) + ":9443")
		backend.release()
		b.awaitWaitingFor(guarded.String(), "caBundle")
		webhook.setInEveryWebhook("pilot-discovery", "clientConfig/caBundle", server.caBundle)
		webhook.setInEveryWebhook("pilot-discovery", "failurePolicy", "Fail")
		b.awaitReady()
		Expect(server.reviews.Load()).To(BeNumerically(">=", 2))
	})

	It("is gone past, with a warning, when its backend may be waiting for the object", func() {
		b := submitHurried(inline("app", widgetCRD(), guarded, backend, service("hooks"), webhook))
		Eventually(guarded).Should(exist())
		backend.release()
		b.awaitReady()
		Expect(b.warnings()).To(mention("open.example.com", "not ready in time"))
	})
})
