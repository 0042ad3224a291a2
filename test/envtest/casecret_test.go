package envtest_test

import (
	"net/http"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/test/apiproxy"
)

var _ = Describe("The CA Secret of a new bundle", func() {
	It("is looked for once", func() {
		b := installSpec(hooks.spec())
		Expect(slices.DeleteFunc(cluster.proxy.Requests(), func(r apiproxy.Request) bool {
			return r.Method != http.MethodGet || r.Path != b.caSecret().path() || r.Status != http.StatusNotFound
		})).To(HaveLen(1))
	})

	It("does not bring back a root that was rotated away, if it is restored from an old backup", func() {
		spec := hooks.spec(hooks.validator())
		spec.Authority.Overlap = lasting(shortOverlap)
		b, _, call := installGuarded(spec)
		first, backup := hooks.secret().roots(), b.caSecret().live()
		time.Sleep(time.Second) // The two roots must differ in their expiry.
		b.requestRotation()
		second := b.awaitNewRoot(hooks.secret().roots, first)

		withoutOneFailure(call, func() {
			cluster.whileOperatorIsDown(func() {
				b.caSecret().delete()
				backup.SetResourceVersion("")
				object{backup}.create()
			})
			Expect(b.awaitNewRoot(hooks.secret().roots, second)).NotTo(Equal(first))
		})
	})

	It("is used if it is restored after that look", func() {
		b := installSpec(hooks.spec())
		roots, backup := hooks.secret().roots(), b.caSecret().live()
		b.uninstall()
		b.caSecret().delete()

		b.submit(certified(inline("app", configMap("settings", "a"))))
		b.awaitReady()
		backup.SetResourceVersion("")
		object{backup}.create()
		b.upgradeSpec(hooks.spec())
		Expect(hooks.secret().roots()).To(Equal(roots))
	})
})
