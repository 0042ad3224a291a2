package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// awaitPendingPlan waits for a plan whose digest is not the given one.
func (b bundle) awaitPendingPlan(otherThan string) *v1alpha1.PlanStatus {
	GinkgoHelper()
	Eventually(b.status).Should(HaveField("Plan", And(Not(BeNil()), HaveField("Digest", Not(Equal(otherThan))))))
	b.await(verdict{Reason: v1alpha1.ReasonAwaitingApproval})
	return b.status().Plan
}

func (b bundle) approveDigest(digest string) {
	GinkgoHelper()
	b.patch(`metadata: {annotations: {%s: %q}}`, v1alpha1.ApproveAnnotation, digest)
}

// approveAndAwait approves a plan that is not the given one, and returns its digest once the bundle is Ready.
func (b bundle) approveAndAwait(otherThan string) string {
	GinkgoHelper()
	digest := b.awaitPendingPlan(otherThan).Digest
	b.approveDigest(digest)
	b.awaitReady()
	Expect(b.status()).To(And(HaveField("Plan", BeNil()), HaveField("History", ContainElement(HaveField("Digest", digest)))))
	return digest
}

var _ = Describe("Under manual approval, a bundle", func() {
	manual := func(components ...v1alpha1.Component) bundle {
		GinkgoHelper()
		return submitWithOptions(`approval: Manual`, components...)
	}

	It("writes no object until its plan is approved, and says what would change", func() {
		b := manual(inline("main", configMap("a", "one"), configMap("b", "one")))
		Expect(b.awaitPendingPlan("")).To(HaveField("Summary", "3 to create"))
		Expect(objectWrites()).To(BeEmpty())
		Expect(b.history()).To(BeEmpty())
		first := b.approveAndAwait("")

		forgetRequests()
		b.change(inline("main", configMap("a", "two"), configMap("c", "one")))
		pending := b.awaitPendingPlan(first)
		Expect(pending.Changes).To(HaveExactElements(
			"remove ConfigMap "+namespace+"/b", "update ConfigMap "+namespace+"/a", "create ConfigMap "+namespace+"/c"))
		Expect(b.verdict(Default).Message).To(mention("1 to remove, 1 to update, 1 to create", pending.Digest))
		Expect(objectWrites()).To(BeEmpty())
		b.expectIdleReconcile()

		b.approveAndAwait(first)
		Expect(b.history()[0]).To(haveCounts(1, 1, 1))
		Expect(b.stateSecrets()).To(HaveLen(3), "the state, and the current and the previous render")
	})

	It("applies exactly the render that was approved, across readings and restarts", func() {
		b := manual(fromTemplate("main", reporting("randAlphaNum 20")))
		digest := b.awaitPendingPlan("").Digest
		b.reconcile()
		forgetRequests()
		cluster.restartOperator()
		b.reconcile()
		expectOnlyWrite(b.path() + "/status")
		Expect(b.approveAndAwait("")).To(Equal(digest))
	})

	It("holds new content of a source too, and needs no source to roll it out", func() {
		server := newServer()
		url := server.Put("app.yaml", []byte(manifests(configMap("a", "one"))))
		b := manual(fromURL("main", url))
		first := b.approveAndAwait("")
		server.Put("app.yaml", []byte(manifests(configMap("a", "two"))))
		b.reconcile()
		b.awaitPendingPlan(first)
		Expect(configMapNamed("a")).To(haveMode("one"))

		server.Close()
		cluster.restartOperator()
		b.approveAndAwait(first)
		Expect(configMapNamed("a")).To(haveMode("two"))
	})

	It("repairs drift and renews certificates while it waits", func() {
		spec := hooks.spec(configMap("a", "one"))
		spec.Approval, spec.Certificates[0].Duration = v1alpha1.ApprovalManual, lasting(10*time.Second)
		b := submitSpec(spec)
		first := b.approveAndAwait("")
		b.change(hooks.component(configMap("a", "two")))
		b.awaitPendingPlan(first)

		configMapNamed("a").patch(`data: {mode: edited}`)
		Eventually(configMapNamed).WithArguments("a").Should(haveMode("one"))
		Eventually(hooks.secret().chain).ShouldNot(Equal(hooks.secret().chain()))
		Expect(b.history()).To(HaveLen(1))
	})

	It("drops its plan when the change is undone, and rolls it out when approval becomes automatic", func() {
		b := manual(inline("main", configMap("a", "one")))
		first := b.approveAndAwait("")
		b.change(inline("main", configMap("a", "two")))
		b.awaitPendingPlan(first)
		b.upgrade(inline("main", configMap("a", "one")))
		Expect(b.status().Plan).To(BeNil())
		Expect(b.stateSecrets()).To(HaveLen(2))

		b.change(inline("main", configMap("a", "two")))
		b.awaitPendingPlan(first)
		b.patch(`spec: {approval: Automatic}`)
		b.awaitReady()
		Expect(configMapNamed("a")).To(haveMode("two"))
	})

	It("checks the cluster again at the moment of approval", func() {
		ownNamespace().create()
		b := manual(inline("main", configMap("a", "one"), configMap("b", "one")))
		digest := b.awaitPendingPlan("").Digest
		configMap("a", "theirs").create()
		b.approveDigest(digest)
		b.awaitStalled(v1alpha1.ReasonOwnershipConflict, "ConfigMap "+namespace+"/a")
		Expect(objectWrites()).To(BeEmpty())
	})

	It("takes a Helm release over however often its plan was read", func() {
		app := fromChartDir("app", "testdata/adoptable")
		app.ReleaseName = "shop"
		helm3.install(app, "testdata/adoptable")
		b := manual(adopting(withValues(app, "legacy: false")))
		b.awaitPendingPlan("")
		b.reconcile()
		b.approveAndAwait("")
		Expect(helm3.releases(namespace)).To(BeEmpty())
	})

	It("applies an approved retry of what was rolled back", func() {
		chart := fromTemplate("main", reporting(`print .Values.mode (randAlphaNum 20)`))
		b := manual(inMode("a", chart))
		first := b.approveAndAwait("")
		b.change(inMode("b", chart))
		second := b.approveAndAwait(first)
		b.patch(`metadata: {annotations: {%s: one}}`, v1alpha1.RollbackAnnotation)
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		b.reconcile()
		b.approveAndAwait(second)
	})

	It("holds the move of an object that would run a component's hooks", func() {
		hook := job("migrate").asHook("pre-upgrade")
		b := manual(fromTemplate("app", manifests(hook, configMap("a", "one"), configMap("b", "one"))), inline("other", configMap("c", "one")))
		first := b.approveAndAwait("")
		forgetRequests()
		b.change(fromTemplate("app", manifests(hook, configMap("a", "one"))), inline("other", configMap("b", "one"), configMap("c", "one")))
		b.awaitPendingPlan(first)
		Expect(objectWrites()).To(BeEmpty())
	})

	It("needs one approval where a later phase's lookup finds what it found for the plan", func() {
		chart := fromTemplate("late", reporting(`(lookup "v1" "Secret" .Release.Namespace "password").data | default (randAlphaNum 20)`))
		b := submitSpec(v1alpha1.PlatformBundleSpec{Approval: v1alpha1.ApprovalManual, Phases: []v1alpha1.Phase{
			phase("first", inline("early", configMap("a", "one"))), phase("second", chart),
		}})
		digest := b.awaitPendingPlan("").Digest
		b.reconcile()
		Expect(b.approveAndAwait("")).To(Equal(digest))
	})

	It("asks again where a later phase's lookup finds something that the approved preview did not", func() {
		chart := fromTemplate("late", reporting(`(lookup "v1" "ConfigMap" .Release.Namespace "a").data | toJson`))
		b := submitSpec(v1alpha1.PlatformBundleSpec{Approval: v1alpha1.ApprovalManual, Phases: []v1alpha1.Phase{
			phase("first", inline("early", configMap("a", "one"))), phase("second", chart),
		}})
		first := b.awaitPendingPlan("").Digest
		b.approveDigest(first)
		Expect(b.awaitPendingPlan(first).Changes).To(HaveExactElements("create ConfigMap " + namespace + "/report"))
		forgetRequests()
		steadily(requestsOtherThanWatches).Should(BeEmpty())

		b.approveAndAwait(first)
		Expect(report()).To(haveMode(`{"mode":"one"}`))
		Expect(b.history()).To(HaveLen(1))
	})
})
