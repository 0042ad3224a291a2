package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/chartrepo"
)

var _ = Describe("Sources", func() {
	var server *chartrepo.Server
	publish := func(objects ...object) string { return server.Put("/app.yaml", []byte(manifests(objects...))) }
	installRereading := func(url string) bundle {
		b := submitSpec(v1alpha1.PlatformBundleSpec{
			Interval: &metav1.Duration{Duration: time.Second},
			Phases:   []v1alpha1.Phase{phase("main", fromURL("app", url))},
		})
		b.awaitReady()
		return b
	}
	BeforeEach(func() { server = newServer() })

	DescribeTable("are installed from",
		func(source func() v1alpha1.Component) {
			b := install(source())
			Expect(report()).To(And(haveMode("a"), belongTo(b), haveManager(v1alpha1.FieldManager)))
			Expect(report()).To(haveField(`.metadata.managedFields[*].operation`, "Apply"))
			Expect(report()).To(haveField(".metadata.ownerReferences", ""))
		},
		Entry("inline YAML", func() v1alpha1.Component { return inline("app", configMap("report", "a")) }),
		Entry("a chart repository", func() v1alpha1.Component { return fromTemplate("app", reporting(`"a"`)) }),
		Entry("YAML at a URL", func() v1alpha1.Component { return fromURL("app", publish(configMap("report", "a"))) }),
		Entry("a chart archive at a URL, with its checksum", func() v1alpha1.Component {
			archive := chartArchive(reporting(`"a"`))
			return pinnedTo("app", server.Put("/download", archive), archive)
		}),
		Entry("a chart archive in a ConfigMap", func() v1alpha1.Component {
			source := configMapNamed("source").with(`binaryData: {app.tgz: %q}`, encode(string(chartArchive(reporting(`"a"`)))))
			ownNamespace().create()
			source.create()
			return fromConfigMap("app", source)
		}),
	)

	It("follow a ConfigMap as it appears and changes", func() {
		first, second := configMap("first", "a"), configMap("second", "a")
		source := configMapNamed("source").with(`data: {first.yaml: %q, second.yaml: %q}`, manifests(first), manifests(second))
		ownNamespace().create()
		b := submit(fromConfigMap("app", source))
		b.awaitNotReady(v1alpha1.ReasonReferenceMissing, "app", namespace+"/source")

		source.create()
		b.awaitReady()
		Expect([]object{first, second}).To(HaveEach(haveMode("a")))

		source.patch(`data: {second.yaml: %q}`, manifests(configMap("second", "b")))
		Eventually(second).Should(haveMode("b"))
		b.awaitSourceChange()
	})

	It("are read again at each interval when a URL has no checksum", func() {
		b := installRereading(publish(configMap("settings", "a")))
		publish(configMap("settings", "b"))
		Eventually(configMapNamed).WithArguments("settings").Should(haveMode("b"))
		b.awaitSourceChange()
	})

	It("cost no write at an interval that finds nothing new", func() {
		installRereading(publish(configMap("settings", "a")))
		forgetRequests()
		awaitBuilds(2)
		expectNoWrites()
	})

	It("are read again at once when a reconcile is requested", func() {
		b := install(fromURL("app", publish(configMap("settings", "a"))))
		publish(configMap("settings", "b"))
		b.reconcile()
		Eventually(configMapNamed).WithArguments("settings").Should(haveMode("b"))
	})

	It("stall the bundle, and prune nothing, when they turn empty", func() {
		settings := configMap("settings", "a")
		b := installRereading(publish(settings))
		server.Put("/app.yaml", []byte("# nothing\n"))
		b.awaitStalled(v1alpha1.ReasonSourceEmpty, "app")
		Expect(settings).To(survive())

		publish(settings)
		b.awaitReady()
	})

	Context("that cannot be reached", func() {
		It("leave an unchanged bundle Ready, with a warning until they are back", func() {
			settings := configMap("settings", "a")
			b := installRereading(publish(settings))
			server.Remove("/app.yaml")
			Eventually(b.warnings).Should(mention("app", "404"))
			Expect(b.isReady()).To(BeTrue())

			publish(settings)
			Eventually(b.warnings).Should(BeEmpty())
		})

		It("hold up a new spec and are retried, while the old objects are still repaired", func() {
			settings := configMap("settings", "a")
			b := install(inline("app", settings))
			url := publish(configMap("settings", "b"))
			server.Close()
			forgetRequests()
			b.change(fromURL("app", url))
			unavailable := verdict{Reconciling: true, Reason: v1alpha1.ReasonSourceUnavailable}
			b.await(unavailable, "app", "connection refused")
			Expect(objectWrites()).To(BeEmpty())

			settings.delete()
			Eventually(settings).Should(haveMode("a"))
			b.await(unavailable)
		})

		It("are not needed for repair or uninstall, even by a new operator", func() {
			settings := configMap("settings", "a")
			b := install(fromURL("app", publish(settings)))
			server.Close()
			cluster.whileOperatorIsDown(settings.delete)
			Eventually(settings).Should(haveMode("a"))

			b.uninstall()
			Expect(settings).To(beGone())
		})
	})
})
