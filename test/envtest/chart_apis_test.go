package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A chart that asks about an API", func() {
	guarded := func(api string, objects ...object) string {
		return "{{ if .Capabilities.APIVersions.Has \"" + api + "\" }}\n" + manifests(objects...) +
			"\n{{ end }}\n---\n" + reporting(`list .Values.mode .Release.Revision | join " "`)
	}

	It("sees its own crds/ in its first revision", func() {
		b := install(fromChartDir("app", "testdata/own-crds-in-capabilities/chart"))
		Expect(ownObject("caps.example.com/v1", "Gauge", "main")).To(exist())
		b.expectIdleReconcile()
		Expect(b.history()).To(HaveLen(1))
	})

	It("follows its arrival by itself, and its departure on request, while other charts stay as they are", func() {
		crd := testdataObjects("api-arrives-later/crd.yaml")[0]
		monitor := ownObject("c65.example.com/v1", "Monitor", "main")
		b := install(fromChartDir("app", "testdata/api-arrives-later/chart"),
			fromTemplate("other", reporting(`list (randAlphaNum 8) (.Capabilities.APIVersions.Has "other.io/v1")`)))
		same := haveMode(must(report().field(".data.mode")))
		cluster.whileOperatorIsDown(func() {
			crd.createOutside()
			Eventually(crd).Should(haveField(`.status.conditions[?(@.type=="Established")].status`, "True"))
			Expect(b.planByName(1).Changes).To(ConsistOf(planned("create", monitor)))
		})
		b.awaitSourceChange()
		Expect(monitor).To(exist())

		crd.delete()
		b.awaitNotReady(v1alpha1.ReasonDegraded, "Monitor")
		b.reconcile()
		b.awaitReady()

		crd.create()
		Eventually(monitor).Should(exist())
		b.awaitReady()
		Expect(report()).To(same)
	})

	It("gets it from a later phase before the bundle is Ready", func() {
		app := fromTemplate("app", guarded(ownGroup()+"/v1/Widget", widget("first")))
		b := installPhases(phase("first", app), phase("second", inline("crds", widgetCRD())))
		Expect(widget("first")).To(exist())
		Expect(report()).To(haveFieldThat(".data.mode", HaveSuffix("1")), "it is still the install")
		b.expectIdleReconcile()
	})

	It("is not rendered again for a CRD that its own templates bring", func() {
		b := install(fromTemplate("app",
			"{{ if not (.Capabilities.APIVersions.Has \""+ownGroup()+"/v1\") }}\n"+
				manifests(widgetCRD(), configMap("companion", "a"))+"\n{{ end }}\n---\n"+
				reporting(".Release.Revision")))
		b.expectIdleReconcile()
		Expect(report()).To(haveMode("1"))
	})

	It("gets one that came between Helm's install and the adoption, on request", func() {
		dir := chartDir(guarded(ownGroup()+"/v1", widget("first")))
		app := fromChartDir("app", dir)
		helm3.install(app, dir)
		widgetCRD().createOutside()
		b := install(adopting(app))
		Expect(widget("first")).To(beGone())
		b.reconcile()
		Eventually(widget).WithArguments("first").Should(exist())
		b.awaitReady()
		b.expectIdleReconcile()
	})

	It("gets an aggregated one on request, and loses nothing while that is down", func() {
		version := schema.GroupVersion{Group: "api." + hooks.group(), Version: "v1"}
		companion := configMap("companion", "a")
		app := fromTemplate("app", guarded(version.String()+"/Gadget", companion))
		b := install(inMode("a", app))
		hooks.service().create()
		ca := standInFor(hooks.service(), newGadgetAPI(version, metav1.Status{}))
		api := hooks.apiService().with(`spec: {caBundle: %q}`, ca).createOutside()
		discovered := func() error {
			_, _, err := cluster.discovery.ServerGroupsAndResources()
			return err
		}
		Eventually(api).Should(haveField(".status.conditions[0].status", "True"))
		Eventually(discovered).Should(Succeed())
		Eventually(func() object {
			b.reconcile()
			return companion
		}).Should(exist())
		b.awaitReady()

		api.patch(`spec: {service: {name: gone}}`)
		Eventually(discovered).ShouldNot(Succeed())
		cluster.restartOperator()
		b.reconcile()
		b.upgrade(inMode("b", app))
		Expect(report()).To(haveMode("b 3"))
		Expect(companion).To(survive())
	})
})
