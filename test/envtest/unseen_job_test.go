package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = DescribeTableSubtree("The result of a Job that expires,", func(failed v1alpha1.Reason, start func() bundle) {
	var (
		b            bundle
		jobs         jobLog
		migrate, app object
	)
	BeforeEach(func() {
		jobs, migrate, app = startJobLog(), job("migrate"), deployment("app")
		migrate.hold()
		b = start()
		b.awaitWaitingFor(migrate.String())
	})
	remove := func() {
		GinkgoHelper()
		Expect(cluster.Delete(ctx, migrate.live(), client.PropagationPolicy(metav1.DeletePropagationBackground))).
			To(Succeed())
	}
	expectStallUntilRequest := func(mentions ...string) {
		GinkgoHelper()
		b.awaitStalled(failed, append(mentions, migrate.String())...)
		steadily([]object{migrate, app}).Should(HaveEach(beGone()))
		migrate.release()
		b.reconcile()
		b.awaitReady()
	}

	It("is a failure if it failed while the operator was down", func() {
		cluster.whileOperatorIsDown(func() {
			migrate.exceedBackoffLimit()
			remove()
		})
		expectStallUntilRequest("failed")
	})

	It("is a success if it completed while the operator was down", func() {
		cluster.whileOperatorIsDown(func() {
			migrate.release()
			migrate.expire()
		})
		b.awaitReady()
		Expect(migrate).To(beGone())
		Expect(jobs.started()).To(HaveLen(1))
	})

	It("is no success, and it is not run again unasked, if it went unseen without the finalizer", func() {
		cluster.whileOperatorIsDown(func() {
			migrate.releaseFinalizers()
			remove()
		})
		expectStallUntilRequest("before its result was seen")
	})

	It("is that of another run if it is deleted as it runs, which then loses the finalizer with no drift", func() {
		uid := migrate.uid()
		remove()
		Eventually(migrate).Should(And(survive(), Not(haveUID(uid))))
		migrate.release()
		b.awaitReady()
		Expect(migrate).To(haveField(".metadata.finalizers", ""))
		b.expectIdleReconcile()
		b.expectSilentRestart(app)
	})

	It("is not waited for by a finalizer once the bundle has dropped it", func() {
		b.upgrade(inline("app", app))
		Eventually(migrate).Should(Or(beGone(), haveField(".metadata.finalizers", "")))
	})

	It("is not waited for by a finalizer once the bundle has orphaned it", func() {
		b.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		Expect(migrate).To(haveField(".metadata.finalizers", ""))
	})
},
	Entry("as a hook,", v1alpha1.ReasonHookFailed, func() bundle {
		return submit(fromChartDir("app", "testdata/job-fails-unseen/chart"))
	}),
	Entry("as an ordinary object,", v1alpha1.ReasonObjectFailed, func() bundle {
		return submitPhases(
			phase("first", inline("migrate", job("migrate").with(`spec: {ttlSecondsAfterFinished: 0}`))),
			phase("main", inline("app", deployment("app"))))
	}),
)
