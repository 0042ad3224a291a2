package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A Ready bundle", func() {
	It("sends no write for the RabbitMQ operator, over an interval, a reconcile and a restart", func() {
		rabbitMQ := fromCorpus("rabbitmq", "rabbitmq-cluster-operator-v1.10.0.yaml")
		rabbitMQ.Source.HTTP.SHA256 = ""
		b := submitSpec(v1alpha1.PlatformBundleSpec{
			Interval: &metav1.Duration{Duration: time.Second},
			Phases:   []v1alpha1.Phase{phase("main", rabbitMQ)},
		})
		b.awaitReady()
		forgetRequests()
		awaitBuilds(2)
		expectNoWrites()

		b.expectIdleReconcile()
		b.expectSilentRestart(objectNamed("v1", "ServiceAccount", "rabbitmq-system/rabbitmq-cluster-operator"))
	})

	It("sees no change in a CRD's empty status", func() {
		b := install(fromTestdata("app", "crd-empty-status/v1.yaml"))
		b.expectIdleReconcile()
		b.expectIdleReconcile()
		Expect(b.history()).To(HaveLen(1))
	})

	It("leaves alone objects that an unchanged apply would write, also after another manager has applied", func() {
		b := install(fromTestdata("app", "noop-apply-writes/v1.yaml"))
		b.expectIdleReconcile()

		forgetRequests()
		labelled := testdataObjects("noop-apply-writes/other-manager.yaml")
		for _, o := range labelled {
			Expect(o.applyAs("other-manager")).To(Succeed())
		}
		expectNoWrites()
		b.expectIdleReconcile()
		b.expectSilentRestart(deployment("web").in("demo-35"))
		Expect(labelled).To(HaveEach(haveLabel("team", "blue")))
	})

	It("writes only the objects that an upgrade changes", func() {
		same, web := configMap("same", "a"), deployment("web")
		b := install(inline("app", same, web, configMap("settings", "a")))
		forgetRequests()
		b.upgrade(inline("app", same, web, configMap("settings", "b")))
		Expect(writtenPaths()).To(ConsistOf(configMapNamed("settings").path()))
	})
})
