package envtest_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("kubectl bundle apply, over an existing bundle,", func() {
	It("says what it is about to delete, before it applies", func() {
		b, kept := newBundle(), configMap("kept", "a")
		b.applyCall(inline("app", kept, configMap("dropped", "a")), inline("extra", configMap("extra", "a"))).output()
		file := b.declaration(v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", inline("app", kept))}})
		output := kubectlBundle("apply", "-f", "-", "--wait=false").reading(file).output()
		before, _, applied := strings.Cut(output, b.name()+" configured")
		Expect(applied).To(BeTrue(), output)
		Expect(before).To(mention("component extra is removed",
			"will delete "+configMapNamed("dropped").String(), "will delete "+configMapNamed("extra").String()))
		Expect(before).NotTo(mention(kept.String()))

		unplanned := b.applyCall(fromConfigMap("other", configMapNamed("absent"))).plus("--wait=false").exitsWith(0)
		Expect(unplanned.stdout).To(mention("component app is removed"))
		Expect(unplanned.stderr).To(mention("cannot list the objects", "/absent"))
	})

	It("empties maps and lists, and takes none of them for null", func() {
		b, chart := newBundle(), fromTemplate("app", reporting("toJson .Values"))
		apply := func(values, rest string) string {
			GinkgoHelper()
			return kubectlBundle("apply", "-f", fileHolding(manifests(b.with(
				`spec: {interval: 5m, phases: [{name: main, components: [{name: app, namespace: %s,
  source: {helm: {repo: %q, chart: %s, version: 1.0.0}}, values: %s}]}], %s}`,
				namespace, chart.Source.Helm.Repo, chart.Source.Helm.Chart, values, rest)))).output()
		}
		const emptied = `vars: {}, namespaces: [], acceptDataLoss: []`
		apply(`{a: {b: 1}, c: [1], d: 1}`,
			`vars: {a: b}, acceptDataLoss: [a.example.com], namespaces: [{name: `+namespace+`}]`)
		apply(`{a: {}, c: [], d: 2}`, emptied)
		Expect(report()).To(haveMode(`{"a":{},"c":[],"d":2}`))
		Expect(b.object).To(haveField(".metadata.generation", "2"))
		apply(`{}`, emptied)
		Expect(report()).To(haveMode(`{}`))
		Expect(apply(`{}`, emptied)).To(mention(b.name() + " unchanged"))

		apply(`{e: 1}`, `vars: {a: b}`)
		Expect(report()).To(haveMode(`{"e":1}`))
		spec := v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", withValues(chart, `{}`))}}
		blank := strings.Replace(b.declaration(spec), "values: {}", "values:", 1)
		kubectlBundle("apply", "-f", fileHolding(blank)).output()
		Expect(report()).To(haveMode(`{}`))
	})
})
