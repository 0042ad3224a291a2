package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A chart", func() {
	It("is released under its component's name, unless it is given another", func() {
		app := fromTemplate("app", reporting(`printf "%s/%s" .Release.Namespace .Release.Name`))
		b := install(app)
		Expect(report()).To(haveMode(namespace + "/app"))

		app.ReleaseName = "other"
		b.upgrade(app)
		Expect(report()).To(haveMode(namespace + "/other"))
	})

	It("gets valuesFrom merged in order, and values laid over them", func() {
		first := valuesConfigMap("first", `{set: {a: first, b: first, c: first}}`)
		second := secret("second", "custom.yaml", `{set: {b: second, c: second}}`)
		ownNamespace().create()
		first.create()
		second.create()
		app := fromTemplate("app", reporting(`list .Values.set.a .Values.set.b .Values.set.c | join " "`))
		app = withValuesFrom(withValues(app, `set: {c: own}`), first, second, configMapNamed("absent"))
		app.ValuesFrom[1].Key = "custom.yaml"
		app.ValuesFrom[2].Optional = true

		install(app)
		Expect(report()).To(haveMode("first second own"))
	})

	It("follows a valuesFrom Secret as it appears and changes", func() {
		values := secret("values", "values.yaml", "mode: a")
		ownNamespace().create()
		b := submit(withValuesFrom(fromTemplate("app", reporting(".Values.mode")), values))
		b.awaitNotReady(v1alpha1.ReasonReferenceMissing, "app", namespace+"/values")

		values.create()
		b.awaitReady()
		Expect(report()).To(haveMode("a"))

		values.patch(`stringData: {values.yaml: "mode: b"}`)
		Eventually(report).Should(haveMode("b"))
		b.awaitSourceChange()
	})

	It("sees the cluster's version and APIs", func() {
		install(fromTemplate("app", reporting(`list .Capabilities.KubeVersion.Version
			(.Capabilities.APIVersions.Has "platformbundle.io/v1alpha1")
			(.Capabilities.APIVersions.Has "platformbundle.io/v1alpha1/PlatformBundle")
			(.Capabilities.APIVersions.Has "policy/v1beta1") | join " "`)))
		Expect(report()).To(haveMode(must(cluster.discovery.ServerVersion()).GitVersion + " true true false"))
	})

	DescribeTable("can use, in one revision, what an earlier phase makes",
		func(earlier func() object, chart func() v1alpha1.Component) {
			b := installPhases(phase("first", inline("earlier", earlier())), phase("second", chart()))
			Expect(report()).To(haveMode("true"))
			Expect(b.history()).To(HaveLen(1))
			b.expectIdleReconcile()
		},
		Entry("a CRD, as a capability", widgetCRD, func() v1alpha1.Component {
			return fromTemplate("app", reporting(`.Capabilities.APIVersions.Has "`+ownGroup()+`/v1/Widget"`))
		}),
		Entry("an object, by lookup", func() object { return configMap("facts", "true") }, func() v1alpha1.Component {
			return fromTemplate("app", reporting(`(lookup "v1" "ConfigMap" .Release.Namespace "facts").data.mode`))
		}),
		Entry("an object, as valuesFrom", func() object { return valuesConfigMap("values", "mode: true") },
			func() v1alpha1.Component {
				return withValuesFrom(fromTemplate("app", reporting(".Values.mode")), configMapNamed("values"))
			}),
	)

	It("keeps its random values over a reconcile, a restart and a repair", func() {
		b := install(fromTemplate("app", reporting("randAlphaNum 24")))
		drawn := must(report().field(".data.mode"))
		Expect(drawn).To(HaveLen(24))

		cluster.whileOperatorIsDown(report().delete)
		Eventually(report).Should(haveMode(drawn))
		b.awaitReady()
		b.reconcile()
		steadily(report).Should(haveMode(drawn))
		Expect(b.history()).To(HaveLen(1))
	})

	It("is an upgrade only when its inputs change after it has succeeded", func() {
		chart := fromTemplate("app", reporting(`list .Values.step .Release.IsUpgrade | join " "`))
		atStep := func(step int) v1alpha1.Component { return withValues(chart, fmt.Sprintf("step: %d", step)) }
		web := deployment("web")
		web.hold()
		b := submit(atStep(1), inline("web", web))
		Eventually(report).Should(haveMode("1 false"))

		By("changing it before it has succeeded")
		b.change(atStep(2), inline("web", web))
		Eventually(report).Should(haveMode("2 false"))
		web.release()
		b.awaitReady()

		By("restarting, reconciling and changing another component")
		cluster.restartOperator()
		b.reconcile()
		b.upgrade(atStep(2))
		Expect(report()).To(haveMode("2 false"))

		By("changing it after it has succeeded")
		b.upgrade(atStep(3))
		Expect(report()).To(haveMode("3 true"))
	})

	It("is an install when it joins a bundle that has succeeded without it", func() {
		settings := inline("settings", configMap("settings", "a"))
		install(settings).upgrade(settings, fromTemplate("app", reporting(".Release.IsUpgrade")))
		Expect(report()).To(haveMode("false"))
	})

	It("has its crds/ applied on install and on upgrade, ahead of the resources that need them", func() {
		server := newServer()
		Expect(server.AddDir("testdata/crds-dir-upgrade/chart-v1")).To(Succeed())
		Expect(server.AddDir("testdata/crds-dir-upgrade/chart-v2")).To(Succeed())
		first := ownObject("c41.example.com/v1", "Widget", "first")

		b := install(fromRepository("app", server.URL, "crds-dir-upgrade", "0.1.0"))
		Expect(first).To(haveField(".spec.colour", ""))

		b.upgrade(fromRepository("app", server.URL, "crds-dir-upgrade", "0.2.0"))
		Expect(first).To(haveField(".spec.colour", "red"))
		Expect(b.history()[0].Versions).To(ConsistOf(v1alpha1.VersionChange{Component: "app", From: "0.1.0", To: "0.2.0"}))
	})
})
