package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A custom resource whose CRD promises a Ready condition", func() {
	var crd, issuer, later object
	BeforeEach(func() {
		objects := ownTestdata("no-status-yet/v1.yaml")
		crd, issuer, later = objects[0], objects[1].in(namespace), configMap("later", "a")
	})

	It("holds its phase until its controller has reported on its present generation", func() {
		b := submitPhases(phase("first", inline("app", crd, issuer)), phase("second", inline("later", later)))
		b.awaitWaitingFor(issuer.String(), "no Ready condition")
		steadily(later).Should(beGone())
		issuer.reportReadyAs("True")
		b.awaitReady()

		b.changePhases(
			phase("first", inline("app", crd, issuer.with(`spec: {broken: true}`))),
			phase("second", inline("later", configMap("later", "b"))))
		b.awaitWaitingFor(issuer.String(), "latest generation")
		issuer.reportReadyAs("False")
		b.awaitWaitingFor(issuer.String(), "checked")
		Expect(later).To(haveMode("a"))
	})

	It("holds the later phase that brings its controller, in place of its own", func() {
		const rbac = "rbac.authorization.k8s.io/v1"
		controller := inline("controller", deployment("controller"),
			ownObject(rbac, "Role", "controller").with(
				`rules: [{apiGroups: [%s], resources: [issuers/status], verbs: [update]}]`,
				issuer.manifest.GroupVersionKind().Group),
			ownObject(rbac, "RoleBinding", "controller").with(
				`{roleRef: {kind: Role, name: controller}, subjects: [{kind: ServiceAccount, name: default}]}`))
		b := submitPhases(
			phase("first", inline("app", crd, issuer)), phase("second", controller),
			phase("third", inline("later", later)))
		b.awaitWaitingFor("phase second", issuer.String())
		issuer.reportReadyAs("False")
		b.awaitWaitingFor("phase second", issuer.String(), "checked")
		steadily(later).Should(beGone())

		issuer.reportReadyAs("True")
		b.awaitReady()
	})
})

var _ = Describe("A status that is left behind with its generation in a string", func() {
	It("holds nothing up", func() {
		b := install(inline("app", widgetCRD(), widget("first")))
		widget("first").patch(`status: {observedGeneration: "1", conditions: [{type: Seen, status: true}]}`)
		b.upgrade(inline("app", widgetCRD(), widget("first").with(`spec: {size: 2}`)))
	})
})
