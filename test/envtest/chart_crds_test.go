package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A CRD in a chart's crds/", func() {
	const size, sizeAndColour = "size: {type: integer}", "size: {type: integer}, colour: {type: string}"
	haveColour := func() OmegaMatcher {
		return haveField(".spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.colour.type", "string")
	}
	// chartWith returns a chart whose one Widget has the release's name.
	chartWith := func(properties string) string {
		dir := chartDir(manifests(widget("{{ .Release.Name }}")))
		addToChart(dir, "crds/widgets.yaml", manifests(widgetsWith(properties)))
		return dir
	}
	older := func(name string) v1alpha1.Component { return fromChartDir(name, chartWith(size)) }
	newer := func(name string) v1alpha1.Component { return fromChartDir(name, chartWith(sizeAndColour)) }

	It("is shared by two bundles, outlasts a purge of the first, and then passes to the second", func() {
		app, crd := fromChartDir("app", "testdata/same-crds-twice/chart"), crdNamed("routes.twice.example.com")
		inner := install(app)
		same := haveUID(crd.uid())
		outer := newBundle()
		outer.rollOutAsPlanned(specOfComponents(inNamespace(namespace+"-2", app)))
		Expect(crd).To(belongTo(inner))
		Expect(outer.warnings()).To(BeEmpty())
		outer.expectIdleReconcile()

		cluster.restartOperator()
		inner.uninstallWith(v1alpha1.DeletionPolicyPurge)
		Eventually(crd).Should(And(same, survive(), belongTo(outer)))
		outer.awaitReady()
		Expect(outer.history()).To(HaveLen(1))
		outer.uninstallWith(v1alpha1.DeletionPolicyPurge)
		Expect(crd).To(beGone())
	})

	It("stays through changes of values, and follows patches that come and go, and its file", func() {
		app := older("app")
		b := install(app)
		cluster.restartOperator()
		written := len(writesTo(widgetCRD()))
		b.upgrade(withValues(app, "a: 1"))
		b.upgrade(withValues(app, "a: 2"))
		Expect(widgetCRD()).To(belongTo(b))
		Expect(writesTo(widgetCRD())).To(HaveLen(written))

		patched := app
		patched.Patches = []v1alpha1.Patch{{Patch: fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1,
			kind: CustomResourceDefinition, metadata: {name: %s, labels: {patched: "yes"}}}`, widgetCRD().manifest.GetName())}}
		isPatched := haveField(".metadata.labels.patched", "yes")
		b.upgrade(patched)
		Expect(widgetCRD()).To(isPatched)
		b.upgrade(app)
		Expect(widgetCRD()).NotTo(isPatched)
		b.upgrade(newer("app"))
		Expect(widgetCRD()).To(haveColour())
	})

	It("stalls neither of two bundles that come at once", func() {
		first, second := older("first"), older("second")
		var bundles []bundle
		cluster.whileOperatorIsDown(func() { bundles = []bundle{submit(first), submit(second)} })
		for _, b := range bundles {
			b.awaitReady()
			Expect(b.events()).NotTo(ContainElement(HaveField("Message", ContainSubstring("belongs to"))))
		}
	})

	It("is left as it is if someone installed it by hand, and is created once they delete it", func() {
		widgetsWith(size).create()
		b := install(newer("app"))
		Expect(writesTo(widgetCRD())).To(BeEmpty())
		Expect(b.warnings()).To(And(mention(widgetCRD().String(), "lacks fields"), Not(ContainSubstring("adopt"))))

		widgetCRD().delete()
		Eventually(widgetCRD).Should(And(belongTo(b), haveColour()))
		b.awaitReady()
	})

	It("is shared if someone installs it while an earlier phase is under way", func() {
		web := deployment("web")
		web.hold()
		b := submitPhases(phase("first", inline("web", web)), phase("second", older("app")))
		b.awaitWaitingFor("web")
		widgetsWith(sizeAndColour).create()
		web.release()
		b.awaitReady()
		Expect(writesTo(widgetCRD())).To(BeEmpty())
	})

	It("is not downgraded by an adoption, and is taken over by the chart that catches up", func() {
		widgetsWith(sizeAndColour).create()
		b := install(adopting(older("app")))
		Expect(writesTo(widgetCRD())).To(BeEmpty())
		b.upgrade(adopting(newer("app")))
		Expect(widgetCRD()).To(And(belongTo(b), haveColour()))
	})

	It("is not downgraded when the bundle that had the newer one goes", func() {
		first := install(newer("first"))
		second := install(older("second"))
		first.uninstall()
		second.reconcile()
		second.awaitReady()
		Expect(widgetCRD()).To(haveColour())
	})

	It("follows the newer of two components, and is not downgraded when that one goes", func() {
		stays := older("stays")
		b := install(stays, older("moves"))
		b.upgrade(stays, newer("moves"))
		Expect(widgetCRD()).To(haveColour())
		b.expectIdleReconcile()
		b.upgrade(stays)
		Expect(widgetCRD()).To(haveColour())
		b.expectIdleReconcile()
	})

	It("is the parent's copy if a sub-chart has another, as under Helm", func() {
		dir := chartWith(sizeAndColour)
		addToChart(dir, "charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}")
		addToChart(dir, "charts/sub/crds/widgets.yaml", manifests(widgetsWith(size+", weight: {type: integer}")))
		b := install(fromChartDir("app", dir))
		Expect(widgetCRD()).To(haveColour())
		Expect(b.warnings()).To(mention("skipped", "charts/sub/crds/widgets.yaml"))
	})
})
