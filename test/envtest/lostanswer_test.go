package envtest_test

import (
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = It("An apply whose answer was lost is not undone as drift when the rollout is then held up", func() {
	var reviews atomic.Int32
	var armed atomic.Bool
	interceptConfigMaps(func() {
		if reviews.Add(1); armed.CompareAndSwap(true, false) {
			cluster.proxy.SetDown(true)
		}
	})
	app, probe := configMapNamed("app"), configMapNamed("probe")
	b := install(inline("main", configMap("app", "one")))
	probe.create()
	objectNamed(admissionV1, validatingKind, namespace).setInEveryWebhook(someoneElse, "rules/0/operations/0", "UPDATE")
	reviews.Store(0)
	Eventually(func() int32 {
		probe.patch(`data: {mode: %s}`, uniqueName("probe"))
		return reviews.Load()
	}).Should(BeNumerically(">", 0))

	armed.Store(true)
	b.change(inline("main", configMap("app", "two")))
	Eventually(app).Should(haveMode("two"))
	b.patch(`spec: {suspend: true}`)
	b.change(inlineText("main", "kind: ["))
	cluster.proxy.SetDown(false)
	b.await(verdict{Reason: v1alpha1.ReasonSuspended})
	b.patch(`spec: {suspend: false}`)
	b.awaitStalled(v1alpha1.ReasonManifestInvalid)
	steadily(app).Should(haveMode("two"))
})
