package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("Awkward input", func() {
	It("installs the Prometheus CRDs, all 5 MB of them", func() {
		useNewCluster()
		b := install(fromCorpus("crds", "prometheus-operator-crds-full-v0.93.0.yaml"))
		Expect(b.snapshot()).To(HaveLen(10))
		Expect(crdNamed("prometheuses.monitoring.coreos.com")).
			To(haveField(`.status.conditions[?(@.type=="Established")].status`, "True"))
	})

	It("installs a CRD that is too large for an annotation, and copies it nowhere", func() {
		b := install(fromChartDir("app", "testdata/crd-over-annotation-limit/chart"))
		crd := crdNamed("widgets.c04.example.com")
		Expect(crd).To(haveFieldThat(".spec.versions[0].schema.openAPIV3Schema.description", HaveLen(300_000)))
		Expect(crd).To(haveField(".metadata.annotations", ""))
		Expect(b.object).NotTo(haveFieldThat(".status", ContainSubstring("long text")))
	})

	It("installs a release that no single Secret could hold, and can repair it after a restart", func() {
		const rowBytes = 9000 * 64
		install(fromChartDir("app", "testdata/release-over-1mib/chart"))
		tables := []object{configMapNamed("table-0"), configMapNamed("table-1"), configMapNamed("table-2")}
		beWhole := haveFieldThat(".data.rows", HaveLen(rowBytes))
		Expect(tables).To(HaveEach(beWhole))

		cluster.whileOperatorIsDown(tables[2].delete)
		Eventually(tables[2]).Should(beWhole)
	})

	It("drops nulls, except where the schema allows them", func() {
		install(fromTestdata("app", "null-values/v1.yaml"))
		Expect(objectNamed("c28.example.com/v1", "Widget", "demo-28/first")).
			To(haveFieldThat(".spec", MatchJSON(`{"size": 1, "note": null}`)))
		Expect(configMapNamed("settings").in("demo-28")).To(haveField(".data", `{"mode":""}`))
		Expect(deployment("web").in("demo-28")).To(haveField(".spec.template.spec.containers[0].resources.limits.cpu", ""))
	})

	It("reads odd YAML as kubectl does, and refuses values of the wrong type by name", func() {
		odd := fromTestdata("odd", "yaml-oddities/v1.yaml")
		b := install(odd)
		Expect(configMapNamed("odd").in("demo-29")).To(And(
			haveLabel("tier", "second"),
			haveField(".metadata.annotations.tier", "second"),
			haveFieldThat(".data",
				MatchJSON(`{"8080": "numeric-key", "day": "2030-01-02", "sign": "=", "nested": "a: 1\n---\nb: 2\n"}`)),
		))

		forgetRequests()
		b.change(odd, fromTestdata("bad", "yaml-oddities/bad-types.yaml"))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, "demo-29/bad-data", "enabled", "demo-29/bad-label", "injected")
		Expect(objectWrites()).To(BeEmpty())
	})
})
