package envtest_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("Preflight", func() {
	// Padding puts a mistake on a line whose number is in a message for no other reason.
	padding := strings.Repeat("# padding\n", 100)
	onLine := func(file string, line int) string { return fmt.Sprintf(`%s\W+(line )?%d\b`, file, line) }

	DescribeTable("names a fault in a late phase, and changes and prunes nothing",
		func(reason v1alpha1.Reason, pattern string, culprit func() v1alpha1.Component) {
			b := install(inline("app", configMap("settings", "a"), configMap("dropped", "a")))
			forgetRequests()
			b.changePhases(phase("main", inline("app", configMap("settings", "b"))), phase("later", culprit()))

			b.awaitStalled(reason, "later", "culprit")
			Expect(b.verdict(Default).Message).To(MatchRegexp(pattern))
			Expect(objectWrites()).To(BeEmpty())

			b.upgrade(inline("app", configMap("settings", "b")))
		},
		Entry("a dead URL", v1alpha1.ReasonSourceUnavailable, `gone\.yaml.*404|404.*gone\.yaml`, func() v1alpha1.Component {
			return fromURL("culprit", newServer().URL+"/gone.yaml")
		}),
		Entry("a wrong checksum", v1alpha1.ReasonChecksumMismatch, `[0-9a-f]{64}`, func() v1alpha1.Component {
			url := newServer().Put("/app.yaml", []byte(manifests(configMap("swapped", "a"))))
			return pinnedTo("culprit", url, []byte("what was promised"))
		}),
		Entry("a template error", v1alpha1.ReasonRenderFailed, onLine("templates/main.yaml", 101), func() v1alpha1.Component {
			return fromTemplate("culprit", padding+`{{ required "set a domain" .Values.domain }}`)
		}),
		Entry("a template that never ends", v1alpha1.ReasonRenderFailed, `\S`, func() v1alpha1.Component {
			return withValues(fromTemplate("culprit", `{{ tpl .Values.again . }}`), `again: "{{ tpl .Values.again . }}"`)
		}),
		Entry("malformed YAML", v1alpha1.ReasonManifestInvalid, onLine("app.yaml", 106), func() v1alpha1.Component {
			const documents = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: fine}\n---\napiVersion: v1\nkind: @Broken\n"
			return fromURL("culprit", newServer().Put("/app.yaml", []byte(padding+documents)))
		}),
		Entry("an object defined twice, differently", v1alpha1.ReasonManifestInvalid, `ConfigMap \S+/settings`,
			func() v1alpha1.Component { return inline("culprit", configMap("settings", "c")) }),
		Entry("a built-in API version that is not served", v1alpha1.ReasonManifestInvalid, `apps/v9`,
			func() v1alpha1.Component { return inline("culprit", deployment("web").with(`apiVersion: apps/v9`)) }),
	)

	It("reports the faults of all components at once", func() {
		b := submit(inlineText("first-culprit", "not: [yaml"), inlineText("second-culprit", "nor: {this"))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, "first-culprit", "second-culprit")
	})

	It("refuses a custom resource whose CRD comes in a later phase", func() {
		b := submitPhases(phase("first", inline("widgets", widget("early"))), phase("second", inline("crds", widgetCRD())))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, widget("early").String(), "second")
		Expect(objectWrites()).To(BeEmpty())
	})

	It("refuses an unknown field as bad input, for the price of one dry run", func() {
		b := submit(fromTestdata("app", "unknown-field/v1.yaml"))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, "Deployment demo-39/web", "restartDelay")
		steadily(cluster.proxy.Writes).Should(WithTransform(dryRuns, HaveLen(1)))
		Expect(objectWrites()).To(BeEmpty())
	})

	It("takes identical copies of an object for one", func() {
		settings := configMap("settings", "a")
		b := install(inline("one", settings), inline("two", settings))
		Expect(writesTo(settings)).To(HaveLen(1))

		b.upgrade(inline("two", settings))
		Expect(deletedPaths()).To(BeEmpty())
	})
})
