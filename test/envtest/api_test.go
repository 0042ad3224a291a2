package envtest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

var _ = Describe("The PlatformBundle API", func() {
	dryRun := func(o object) error {
		return cluster.Create(ctx, o.manifest, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
	}
	least := func() object {
		return objectNamed(v1alpha1.GroupVersion.String(), "PlatformBundle", "least").
			with(`spec: {phases: [{name: main, components: [{name: app, source: {inline: x}}]}]}`)
	}
	ofComponents := func(components string) string {
		return `spec: {phases: [{name: main, components: [` + components + `]}]}`
	}
	ofSource := func(source string) string { return ofComponents(`{name: app, source: ` + source + `}`) }

	It("asks for no more than a name, a phase and a component with a source", func() {
		Expect(dryRun(least())).To(Succeed())
	})

	DescribeTable("refuses a bundle with",
		func(mistake, complaint string) {
			err := dryRun(least().with("%s", mistake))
			Expect(err).To(MatchError(apierrors.IsInvalid, "IsInvalid"))
			Expect(err).To(MatchError(ContainSubstring(complaint)))
		},
		Entry("no spec", `spec: null`, "spec: Required"),
		Entry("no phases", `spec: {phases: []}`, "spec.phases"),
		Entry("an empty phase", ofComponents(""), "components"),
		Entry("a name too long for a label", `metadata: {name: `+strings.Repeat("x", 64)+`}`, "63 characters"),
		Entry("a component name that is no DNS label", ofComponents(`{name: My_App, source: {inline: x}}`), "[0].name"),
		Entry("one name twice in a phase",
			ofComponents(`{name: app, source: {inline: x}}, {name: app, source: {inline: z}}`), "Duplicate"),
		Entry("one component name in two phases", `
spec:
  phases:
  - {name: one, components: [{name: app, source: {inline: x}}]}
  - {name: two, components: [{name: app, source: {inline: x}}]}`, "unique across all phases"),
		Entry("no source", ofSource(`{}`), "exactly one of"),
		Entry("two sources", ofSource(`{inline: x, configMap: {namespace: a, name: b}}`), "exactly one of"),
		Entry("a version that is neither a version nor a range",
			ofSource(`{helm: {repo: "https://example.com", chart: app, version: latest}}`), "helm.version"),
		Entry("a URL that is not HTTP", ofSource(`{http: {url: "ftp://example.com/app.yaml"}}`), "http.url"),
		Entry("a password in a URL", ofSource(`{http: {url: "https://me:word@example.com/app.yaml"}}`), "http.url"),
		Entry("a checksum that is no SHA-256", ofSource(`{http: {url: "https://example.com", sha256: abc}}`), "sha256"),
		Entry("values from a kind that holds none",
			ofComponents(`{name: app, source: {inline: x}, valuesFrom: [{kind: Pod, namespace: a, name: b}]}`), "[0].kind"),
		Entry("an interval that is no duration", `spec: {interval: soon}`, "spec.interval"),
		Entry("an interval under a second", `spec: {interval: 10ms}`, "at least 1s"),
		Entry("no room for history", `spec: {historyLimit: 0}`, "spec.historyLimit"),
		Entry("too much history", `spec: {historyLimit: 51}`, "spec.historyLimit"),
		Entry("an unknown deletion policy", `spec: {deletionPolicy: Shred}`, "spec.deletionPolicy"),
	)

	It("accepts every sample", func() {
		samples := 0
		for _, file := range must(filepath.Glob(filepath.Join(corpus.RepoRoot(), "config", "samples", "*.yaml"))) {
			for document := range strings.SplitSeq(string(must(os.ReadFile(file))), "\n---\n") {
				if strings.Contains(document, "\nkind: Platform") {
					Expect(dryRun(parseObject("%s", document))).To(Succeed(), file)
					samples++
				}
			}
		}
		Expect(samples).NotTo(BeZero())
	})

	It("lets two field managers each apply their own component to one bundle", func() {
		b := newBundle()
		declaring := func(components ...v1alpha1.Component) object {
			return b.with(`spec: {phases: [%s]}`, must(json.Marshal(phase("main", components...))))
		}
		fieldsOf := func(manager string) string {
			return must(b.field(fmt.Sprintf(`.metadata.managedFields[?(@.manager==%q)].fieldsV1`, manager)))
		}
		red, blue := configMap("red", "a"), configMap("blue", "a")

		Expect(declaring(inline("red", red)).applyAs("red-team")).To(Succeed())
		b.awaitReady()
		Expect(declaring(inline("blue", blue)).applyAs("blue-team")).To(Succeed())
		b.awaitReady()
		Expect([]object{red, blue}).To(HaveEach(exist()))
		Expect(fieldsOf("red-team")).To(And(ContainSubstring("red"), Not(ContainSubstring("blue"))))
		Expect(fieldsOf("blue-team")).To(And(ContainSubstring("blue"), Not(ContainSubstring("red"))))
		Expect(fieldsOf(v1alpha1.FieldManager)).To(And(ContainSubstring("f:status"), Not(ContainSubstring("f:spec"))))

		By("refusing one's change to the other's component")
		Expect(declaring(inline("red", configMap("red", "b"))).applyAs("blue-team")).
			To(MatchError(apierrors.IsConflict, "IsConflict"))

		By("removing only the component that its own manager drops")
		Expect(declaring(inline("green", configMap("green", "a"))).applyAs("red-team")).To(Succeed())
		b.awaitReady()
		Expect(red).To(beGone())
		Expect(blue).To(survive())
	})
})
