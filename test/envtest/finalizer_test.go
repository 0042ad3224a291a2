package envtest_test

import (
	"net/http"
	"path"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("The change of a bundle's finalizer", func() {
	patchesBundle := func(r *http.Request) bool {
		return r.Method == http.MethodPatch && path.Base(path.Dir(r.URL.Path)) == "platformbundles"
	}

	It("is tried again after a conflict, with no change to prompt it, and repeats no delete hook", func() {
		var conflicts atomic.Int32
		cluster.interceptOperator(func(r *http.Request) *http.Response {
			if patchesBundle(r) && conflicts.Add(-1) >= 0 {
				return &http.Response{StatusCode: http.StatusConflict, Header: http.Header{}, Body: http.NoBody}
			}
			return nil
		})
		jobs := startJobLog()
		conflicts.Store(1)
		hook := func(event string) object { return job(event).asHook(event).deletedOn("hook-succeeded") }
		b := install(chartOfObjects(hook("pre-delete"), hook("post-delete")))
		Expect(b.live().GetFinalizers()).To(ConsistOf(v1alpha1.Finalizer))

		forgetRequests()
		conflicts.Store(2)
		b.uninstall()
		Expect(cluster.proxy.Writes()).To(ContainElement(And(HaveField("Path", b.path()), HaveField("Status", http.StatusConflict))))
		Expect(jobs.started()).To(HaveExactElements("pre-delete", "post-delete"))
		Expect(b.stateSecrets()).To(BeEmpty())
		Expect(b.events()).To(ContainElement(HaveField("Reason", string(v1alpha1.ReasonUninstalled))))
	})

	It("ends the uninstall, even for a pass that comes before the watch shows it", func() {
		var uninstalling atomic.Bool
		waiting, proceed := make(chan struct{}), make(chan struct{})
		cluster.interceptOperator(func(r *http.Request) *http.Response {
			if patchesBundle(r) && uninstalling.Swap(false) {
				close(waiting)
				<-proceed
			}
			return nil
		})
		b := install(inline("app", configMap("settings", "a")))
		letThrough := sync.OnceFunc(func() { close(proceed) })
		DeferCleanup(letThrough)
		uninstalling.Store(true)
		b.delete()
		Eventually(waiting).Should(BeClosed())

		forgetRequests()
		ownNamespace().patch(`metadata: {labels: {queues: a-pass}}`)
		Eventually(readOperatorWork).Should(HaveField("Queued", 1))
		Expect(writes()).To(BeEmpty())
		cluster.proxy.StallWatches(time.Second)
		letThrough()
		Eventually(b.object).Should(beGone())
		expectNoWrites()
	})
})
