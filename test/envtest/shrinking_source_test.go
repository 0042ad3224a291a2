package envtest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A source that shrinks with no change of spec", func() {
	var items []object
	BeforeEach(func() {
		items = nil
		for i := range 10 {
			items = append(items, configMap(fmt.Sprint("item", i), "a"))
		}
	})

	It("deletes nothing without an approval if it loses most of its objects", func() {
		server := newServer()
		publish := func(n int) string { return server.Put("all.yaml", []byte(manifests(items[:n]...))) }
		b := install(fromURL("app", publish(10)))

		publish(1)
		b.reconcile()
		Expect(b.awaitPendingPlan("")).To(HaveField("Remove", BeEquivalentTo(9)))
		Expect(b.verdict(Default).Message).To(mention("component app has lost 9 of its 10 objects", "kubectl bundle approve"))
		b.change(withOptions(fromURL("app", publish(1)), `recreate: true`))
		b.await(verdict{Reason: v1alpha1.ReasonAwaitingApproval}, "lost 9 of its 10")
		cluster.restartOperator()
		b.reconcile()
		Expect(items).To(HaveEach(survive()))

		By("going on by itself once the source is whole, and when it loses only a few")
		publish(9)
		b.reconcile()
		b.awaitReady()
		Expect(items[9]).To(beGone())

		By("deleting them once that is approved")
		publish(4)
		b.reconcile()
		kubectlBundle("approve", b.name(), b.awaitPendingPlan("").Digest).output()
		Expect(items[4:]).To(HaveEach(beGone()))
	})

	It("deletes not even one if the answer had no length to show that it was whole", func() {
		var served atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
			response.Header().Set("Transfer-Encoding", "identity") // The end of the connection is the end of the body.
			_, _ = response.Write([]byte(manifests(items[:served.Load()]...)))
		}))
		DeferCleanup(server.Close)
		served.Store(10)
		b := install(fromURL("app", server.URL+"/all.yaml"))

		served.Store(9)
		b.reconcile()
		b.await(verdict{Reason: v1alpha1.ReasonAwaitingApproval}, "lost 1 of its 10")
		Expect(items).To(HaveEach(survive()))
	})
})
