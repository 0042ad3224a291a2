package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A field that is left to another", func() {
	const tuner = "tuner"
	settings := func() object { return configMap("settings", "a") }
	web := func() object { return deployment("web") }
	scaleTo := func(replicas string) func(object) {
		return func(o object) { o.patchSubresource("scale", "spec: {replicas: "+replicas+"}") }
	}
	tuning := func(pointer string) func(object) { return func(o object) { o.editAs(tuner, pointer, "tuned") } }
	autoscaler := func(target string) object {
		return ownObject("autoscaling/v2", "HorizontalPodAutoscaler", "scaler").
			with(`spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}}`, target)
	}
	createAutoscaler := func(target string) {
		ownNamespace().create()
		autoscaler(target).create()
	}

	DescribeTable("is set at first, and then keeps the other's value over a restart, a repair and an upgrade",
		func(declare func() object, rules string, change func(object), path, theirs string) {
			o := declare()
			version := func(name string) v1alpha1.Component {
				return withOptions(inline("app", o.with(`metadata: {labels: {version: %s}}`, name)), "ignore: [%s]", rules)
			}
			b := install(version("first"))
			Expect(must(o.field(path))).NotTo(BeElementOf("", theirs))

			forgetRequests()
			change(o)
			expectNoWrites()
			b.restartAndRelabel(o)
			Expect(o).To(haveField(path, theirs))

			b.upgrade(version("second"))
			Expect(o).To(And(haveLabel("version", "second"), haveField(path, theirs)))
			b.awaitDrifted(v1alpha1.ReasonInSync)
		},
		Entry("by path", settings, `{paths: [/data/mode]}`, tuning("/data/mode"), ".data.mode", "tuned"),
		Entry("by manager", settings, `{managers: [tuner]}`, tuning("/data/mode"), ".data.mode", "tuned"),
		Entry("by a path inside an atomic list", func() object {
			return ownObject("rbac.authorization.k8s.io/v1", "Role", "reader").
				with(`rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`)
		}, `{paths: ["/rules/*/resources"]}`, tuning("/rules/0/resources/-"), ".rules[0].resources[*]", "pods tuned"),
		Entry("by a path through a keyed list", func() object {
			return service("web").with(`spec: {ports: [{name: a, port: 1}]}`)
		}, `{paths: ["/spec/ports/*/name"]}`, tuning("/spec/ports/0/name"), ".spec.ports[0].name", "tuned"),
	)

	DescribeTable("does not cover",
		func(rule string) {
			install(withOptions(inline("app", settings(), configMap("other", "a")), "ignore: [%s]", rule))
			settings().editAs(tuner, "/data/mode", "tuned")
			Eventually(settings).Should(haveMode("a"))
		},
		Entry("another path", `{paths: [/data/mod]}`),
		Entry("another manager", `{managers: [tune]}`),
		Entry("another object", `{target: {name: other}, paths: [/data/mode]}`),
	)

	It("is taken back when its rule is removed", func() {
		b := install(withOptions(inline("app", settings()), `ignore: [{paths: [/data/mode]}]`))
		settings().editAs(tuner, "/data/mode", "tuned")
		b.upgrade(inline("app", settings()))
		Eventually(settings).Should(haveMode("a"))
	})

	Context("needs no rule if it is the replicas under an autoscaler", func() {
		It("of the bundle's own", func() {
			scaled := web().in("demo-17")
			b := install(fromTestdata("app", "hpa-replicas/v1.yaml"))
			scaleTo("7")(scaled)
			Eventually(scaled).Should(haveField(".status.readyReplicas", "7"))
			b.awaitReady()
			b.reconcile()
			b.upgrade(fromTestdata("app", "hpa-replicas/v2.yaml"))
			Expect(scaled).To(haveField(".spec.replicas", "7"))
		})

		It("that has yet to scale when the manifest drops the field", func() {
			b := install(fromTestdata("app", "hpa-replicas/v1.yaml"))
			b.upgrade(fromTestdata("app", "hpa-replicas/v2.yaml"))
			Expect(web().in("demo-17")).To(haveField(".spec.replicas", "3"))
			b.expectIdleReconcile()
		})

		It("that someone else has made", func() {
			createAutoscaler("web")
			b := install(inline("app", web()))
			forgetRequests()
			scaleTo("7")(web())
			Eventually(web).Should(haveField(".status.readyReplicas", "7"))
			steadily(objectWrites).Should(BeEmpty())
			b.awaitReady()
			b.restartAndRelabel(web())

			b.upgrade(inline("app", web().with(`spec: {replicas: 2, minReadySeconds: 5}`)))
			Expect(web()).To(And(haveField(".spec.minReadySeconds", "5"), haveField(".spec.replicas", "7")))
		})

		It("but not under another workload's", func() {
			createAutoscaler("other")
			install(inline("app", web()))
			scaleTo("7")(web())
			Eventually(web).Should(haveField(".spec.replicas", "1"))
		})
	})
})
