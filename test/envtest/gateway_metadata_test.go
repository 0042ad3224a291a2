package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// istiod copies a Gateway's labels and annotations into a pod template, so Pods restart unless both stay the same.
var _ = Describe("A Gateway's labels and annotations", Ordered, func() {
	const class = ".spec.gatewayClassName"
	gateway := func() object {
		return ownObject("gateway.networking.k8s.io/v1", "Gateway", "front").
			with(`{metadata: {labels: {team: blue}}, spec: {gatewayClassName: istio}}`)
	}
	stayTheSame := func() gomegatypes.GomegaMatcher {
		return And(haveUID(gateway().uid()),
			haveField(".metadata.labels", must(gateway().field(".metadata.labels"))),
			haveField(".metadata.annotations", must(gateway().field(".metadata.annotations"))))
	}
	move := func(from bundle, c v1alpha1.Component) bundle {
		GinkgoHelper()
		from.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		return install(c)
	}
	expectManaged := func(b bundle) {
		GinkgoHelper()
		b.expectIdleReconcile()
		gateway().patch(`spec: {gatewayClassName: edited}`)
		Eventually(gateway).Should(haveField(class, "istio"))
	}

	BeforeAll(func() {
		useNewCluster()
		widgetCRD().with(`
metadata: {name: gateways.gateway.networking.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}
spec: {group: gateway.networking.k8s.io, names: {plural: gateways, kind: Gateway}}`).create()
	})

	DescribeTable("stay the same when it is adopted, moved and repaired", func(helm helmCLI) {
		chart := chartDir(manifests(gateway()))
		app := fromChartDir("app", chart)
		helm.install(app, chart)
		same := stayTheSame()

		first := newBundle()
		Expect(first.planFor(1, specOfComponents(adopting(app))).Changes).To(
			ConsistOf(planned("adopt", gateway(), HaveField("Diff", BeEmpty()))))
		first.submit(specOfComponents(adopting(app)))
		first.awaitReady()
		first.reconcile() // It ends the warning about the retired release, which changes the state.
		expectManaged(first)
		Expect(gateway()).To(same)

		second := move(first, app)
		expectManaged(second)
		Expect(gateway()).To(same)

		By("removing a label that the bundle drops, and then the Gateway")
		second.upgrade(inline("app", gateway().with(`metadata: {labels: {team: null}}`)))
		Expect(gateway()).To(haveLabel("team", ""))
		second.uninstall()
		Expect(gateway()).To(beGone())
	}, Entry("from Helm 3", helm3), Entry("from Helm 4", helm4))

	DescribeTable("stay the same when it is ejected", func(helm helmCLI) {
		chart := chartDir(manifests(gateway()))
		b := install(fromChartDir("app", chart))
		same := stayTheSame()
		Expect(b.eject().output()).To(mention("first upgrade labels " + gateway().String()))
		Expect(gateway()).To(same)
		helm.run(namespace, "upgrade", "app", chartDir(manifests(gateway().with(`spec: {gatewayClassName: other}`))))
		Expect(gateway()).To(haveField(class, "other"))
		helm.run(namespace, "uninstall", "app")
		Expect(gateway()).To(beGone())
	}, Entry("to Helm 3", helm3), Entry("to Helm 4", helm4))

	It("gain no bundle label, and that leaves the Gateway as safe from others", func() {
		b := install(inline("app", gateway()))
		Expect(gateway()).To(haveField(".metadata.labels", `{"team":"blue"}`))
		gateway().delete()
		Eventually(gateway).Should(exist())

		other := withOwnName(gateway(), "other")
		other.create()
		b.change(inline("app", gateway(), other))
		b.awaitStalled(v1alpha1.ReasonOwnershipConflict, other.String())
	})

	It("keep a bundle label that is there, whose copies make nothing the bundle's", func() {
		first := install(inline("app", gateway().with(`spec: {infrastructure: {labels: {for: pods}}}`)))
		Expect(gateway()).To(belongTo(first))
		same := stayTheSame()
		generated := deployment("front-istio").with(`metadata: {labels: {%s: %s}}`, v1alpha1.BundleLabel, first.name())
		generated.write()
		first.upgrade(inline("app", gateway()))
		forgetRequests()
		cluster.restartOperator()
		first.expectIdleReconcile()

		second := move(first, inline("app", gateway()))
		expectManaged(second)
		Expect(gateway()).To(same)

		second.change(inline("app", gateway(), deployment("front-istio")))
		second.awaitStalled(v1alpha1.ReasonOwnershipConflict, generated.String())
		second.uninstall()
		Expect(gateway()).To(beGone())
		Expect(generated).To(survive())
	})
})
