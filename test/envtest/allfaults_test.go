package envtest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("One preflight report", func() {
	// chartWith adds text to one file of a chart that is otherwise sound.
	chartWith := func(name, file, text string) v1alpha1.Component {
		GinkgoHelper()
		dir := chartDir(manifests(configMap(name, "a")))
		f := must(os.OpenFile(filepath.Join(dir, file), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		must(f.WriteString(text))
		Expect(f.Close()).To(Succeed())
		return fromChartDir(name, dir)
	}
	outdatedChart := func() v1alpha1.Component { return chartWith("outdated", "Chart.yaml", "kubeVersion: <1.20.0\n") }
	misconfiguredChart := func() v1alpha1.Component {
		schema := `{"type": "object", "properties": {"replicaCount": {"type": "integer"}}}`
		return withValues(chartWith("misconfigured", "values.schema.json", schema), `replicaCount: many`)
	}
	misfit := func() object { return widget("misfit").with(`spec: {size: large}`) }
	// taken is an object that exists and that no bundle has.
	taken := func() object { return configMap(namespace, "theirs").in("default").createOutside() }

	It("names five different faults of the last phase, and nothing has been created", func() {
		theirs, twice := taken(), configMap("twice", "a")
		first := phase("first", inline("base", widgetsWith(sized), deployment("web")))
		b := submitPhases(first, phase("last",
			inline("collision", theirs),
			inline("policy", podSecurityPolicy()),
			inline("widgets", misfit()),
			inline("one", twice), inline("other", configMap("twice", "b")),
			outdatedChart(),
		))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid,
			theirs.String(), podSecurityPolicy().String(), misfit().String(), "spec.size", twice.String(), "<1.20.0")
		steadily(objectWrites).Should(BeEmpty())
		Expect([]object{ownNamespace(), widgetCRD()}).To(HaveEach(beGone()))

		b.changePhases(first)
		b.awaitReady()
	})

	It("names every fault of a single component", func() {
		theirs, twice := taken(), configMap("twice", "a")
		b := submit(inline("app", podSecurityPolicy(), widgetsWith(sized), misfit(), twice, configMap("twice", "b"), theirs))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, podSecurityPolicy().String(), misfit().String(), twice.String(), theirs.String())
		Expect(objectWrites()).To(BeEmpty())
	})

	It("names eight kinds of fault in an upgrade, invalid input first", func() {
		b := install(inline("crds", widgetsWith(coloured)))
		redWidget("theirs").store()
		theirs, twice, early := taken(), configMap("twice", "a"), ownObject(hooks.group()+"/v1", "Widget", "early")
		forgetRequests()
		b.changePhases(
			phase("main", inline("crds", widgetsWith(sized)), inline("collision", theirs), inline("early", early)),
			phase("last",
				inline("policy", podSecurityPolicy()), inline("widgets", misfit()), inline("late", hooks.crd()),
				inline("one", twice), inline("other", configMap("twice", "b")), outdatedChart(), misconfiguredChart(),
			))

		invalid := []string{podSecurityPolicy().String(), misfit().String(), early.String(), twice.String(), "<1.20.0", "replicaCount"}
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, append(invalid, theirs.String(), "spec.colour")...)
		for _, blocked := range []string{theirs.String(), "spec.colour"} {
			before, _, _ := strings.Cut(b.verdict(Default).Message, blocked)
			Expect(before).To(mention(invalid...))
		}
		Expect(objectWrites()).To(BeEmpty())
	})

	It("shows ten faults and counts the rest", func() {
		var broken []v1alpha1.Component
		for i := range 12 {
			broken = append(broken, inlineText(fmt.Sprint("broken-", i), "not: [yaml"))
		}
		submit(broken...).awaitStalled(v1alpha1.ReasonManifestInvalid, "broken-0", "broken-9", "and 2 more")
	})

	DescribeTable("names a custom resource that the bundle's own CRD would refuse for",
		func(properties, spec, why string) {
			culprit := widget("culprit").with(`spec: %s`, spec)
			b := submitPhases(phase("first", inline("crds", widgetsWith(properties))), phase("last", inline("app", culprit)))
			b.awaitStalled(v1alpha1.ReasonManifestInvalid, culprit.String(), why)
			Expect(objectWrites()).To(BeEmpty())
		},
		Entry("an unknown field", sized, `{colour: red}`, "spec.colour"),
		Entry("a bound", `size: {type: integer, maximum: 5}`, `{size: 6}`, "spec.size"),
		Entry("a CEL rule", `size: {type: integer, x-kubernetes-validations: [{rule: self > 1, message: is too small}]}`, `{}`, "is too small"),
	)
})
