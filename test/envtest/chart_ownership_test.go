package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A chart that tells its own objects by Helm's marks", func() {
	const chart = "testdata/chart-checks-its-owner/chart"
	var (
		app   v1alpha1.Component
		class object
	)
	noted := func(note string) v1alpha1.Component { return withValues(app, "note: "+note) }

	BeforeEach(func() {
		app, class = fromChartDir("app", chart), objectNamed("networking.k8s.io/v1", "IngressClass", "demo-61")
	})

	It("keeps them through an upgrade, a rename, lost state and a move", func() {
		b := install(app)
		same := haveUID(class.uid())
		forgetRequests()
		b.rollOutAsPlanned(specOfComponents(noted("two")))
		Expect(class).To(And(same, haveField(".metadata.annotations", "")))

		By("renaming the component, and with it the release")
		app.Name = "renamed"
		b.upgrade(noted("three"))
		Expect(class).To(same)

		By("losing the state")
		cluster.whileOperatorIsDown(b.loseState)
		b.upgrade(noted("four"))
		Expect(b.status().Phases[0].Components[0].Total).To(BeEquivalentTo(3))

		By("moving it to another bundle")
		b.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		next := install(noted("five"))
		Expect(class).To(And(same, belongTo(next)))
	})

	It("keeps them after an adoption", func() {
		helm4.install(app, chart)
		same := haveUID(class.uid())
		b := install(adopting(app))
		b.upgrade(noted("two"))
		Expect(class).To(And(same, belongTo(b)))
	})

	It("leaves alone those of another release, in its own bundle or in another", func() {
		second, third := inNamespace(namespace+"-2", app), inNamespace(namespace+"-3", app)
		second.Name, third.Name = "second", "third"
		b := install(app)
		same := And(haveUID(class.uid()), belongTo(b))
		b.upgrade(app, second)
		install(third).upgrade(withValues(third, "note: two"))
		Expect(b.status().Phases[0].Components).To(HaveExactElements(
			HaveField("Total", BeEquivalentTo(3)), HaveField("Total", BeEquivalentTo(2))))
		Expect(class).To(same)
	})

	It("finds them in a list, and none on what Helm would not have marked", func() {
		dir := chartDir(`
apiVersion: v1
kind: ConfigMap
metadata: {name: report}
data:
  mode: >-
    {{ .Values.mode }}
    {{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "` + widgetCRD().name() + `" }}
    {{- range append ((lookup "v1" "ConfigMap" .Release.Namespace "").items | default list) $crd }}
    {{- if eq (dig "metadata" "labels" "app.kubernetes.io/managed-by" "" .) "Helm" }}
    {{ .metadata.name }}@{{ index .metadata.annotations "meta.helm.sh/release-namespace" }}
    {{- end }}{{ end }}`)
		addToChart(dir, "crds/widgets.yaml", manifests(widgetCRD()))
		lister, plain := fromChartDir("lister", dir), inline("plain", configMap("plain", "a"))
		b := install(inMode("a", lister), plain)
		configMap("stranger", "a").create()
		b.upgrade(inMode("b", lister), plain)
		Expect(report()).To(haveMode("b report@" + namespace))
	})
})
