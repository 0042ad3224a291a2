package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("An empty placeholder", func() {
	const filler = "certificate-controller"
	serving := func() object { return testdataObjects("empty-placeholder-wiped/v1.yaml")[0].in(namespace) }
	fill := func(o object) {
		o.editAs(filler, "/data/tls.crt", encode("certificate"))
		o.editAs(filler, "/data/tls.key", encode("key"))
	}
	beFilled := And(haveField(`.data.tls\.crt`, encode("certificate")), haveField(`.data.tls\.key`, encode("key")))

	It("is theirs once another manager fills it, through repairs, upgrades and a rollback", func() {
		version := func(mode string) v1alpha1.Component {
			return inline("app",
				serving().with(`data: {mode: %s}`, encode(mode)),
				configMap("settings", mode).with(`{metadata: {annotations: {leader: ""}}, data: {token: ""}}`))
		}
		settings := configMapNamed("settings")
		expectAllFilled := func() {
			GinkgoHelper()
			Expect(serving()).To(beFilled)
			Expect(settings).To(And(haveField(".data.token", "t"), haveField(".metadata.annotations.leader", "l")))
		}
		b := install(version("a"))
		forgetRequests()
		fill(serving())
		settings.editAs(filler, "/data/token", "t")
		settings.editAs(filler, "/metadata/annotations/leader", "l")
		expectNoWrites()

		settings.patch(`data: {mode: edited}`)
		Eventually(settings).Should(haveMode("a"))
		expectAllFilled()

		for _, mode := range []string{"b", "c"} {
			planned := b.rollOutAsPlanned(specOfComponents(version(mode)))
			Expect(planned.Changes).To(HaveEach(HaveField("Diff", Not(Or(mention("tls."), mention("token"))))))
			expectAllFilled()
		}

		b.patch(`metadata: {annotations: {%s: one}}`, v1alpha1.RollbackAnnotation)
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(settings).To(haveMode("b"))
		expectAllFilled()
	})

	It("replaces a value that the bundle has set, and gives way to one that it sets", func() {
		settings := configMapNamed("settings")
		b := install(inline("app", configMap("settings", "a")))
		b.upgrade(inline("app", configMap("settings", "")))
		Expect(settings).To(haveField(".data", `{"mode":""}`))

		settings.editAs(filler, "/data/mode", "filled")
		b.upgrade(inline("app", configMap("settings", "b")))
		Expect(settings).To(haveMode("b"))
	})

	DescribeTable("stays filled when its release is adopted, while a value of Helm's is emptied", func(helm helmCLI) {
		secrets := manifests(serving(), secret("login", "token", ""))
		chart := chartDir(secrets + "---\n" + reporting(`.Values.mode | default ""`))
		app := fromChartDir("app", chart)
		helm.install(withValues(app, "mode: a"), chart)
		fill(serving())
		secretNamed("login").editAs(filler, "/data/token", encode("t"))

		planned := newBundle().rollOutAsPlanned(specOfComponents(adopting(app)))
		Expect(planned.Changes).To(HaveEach(HaveField("Diff", Not(Or(mention("tls."), mention("token"))))))
		Expect(planned.Changes).To(ContainElement(withDiff("mode: a")))
		Expect(serving()).To(beFilled)
		Expect(secretNamed("login")).To(haveField(".data.token", encode("t")))
		Expect(report()).To(haveField(".data", `{"mode":""}`))
	}, Entry("from Helm 3", helm3), Entry("from Helm 4", helm4))

	It("stays filled when an object is adopted whose installer has filled it", func() {
		ownNamespace().create()
		filled := serving().with(`data: {tls.crt: %s, tls.key: %s}`, encode("certificate"), encode("key"))
		kubectl("apply", "--filename", fileHolding(manifests(filled)))

		b := install(adopting(inline("app", serving())))
		Expect(serving()).To(And(beFilled, belongTo(b)))
		b.upgrade(inline("app", serving().with(`metadata: {labels: {version: next}}`)))
		Expect(serving()).To(beFilled)
	})
})
