package envtest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/controlplane"
)

// importCall imports one release of the spec's namespace, whose chart is that of c.
func (b bundle) importCall(c v1alpha1.Component) pluginCall {
	return kubectlBundle("import", b.name(), "-n", namespace, "--release", c.Name, "--repo", c.Source.Helm.Repo)
}

func (b bundle) importAndApply(c v1alpha1.Component) {
	GinkgoHelper()
	kubectlBundle("apply", "-f", fileHolding(b.importCall(c).output())).output()
}

var _ = Describe("kubectl bundle import, one release at a time,", func() {
	It("adds to the bundle, which refuses the output of an import that did not know it", func() {
		const chart = "testdata/import-one-by-one"
		first := withValues(fromChartDir("first", chart), `{kept: 1, gone: null}`)
		second := fromChartDir("second", chart)
		helm3.install(first, chart)
		helm3.install(second, chart)
		b, uid := newBundle(), configMapNamed("first").uid()
		early := fileHolding(b.importCall(second).output())
		kubectl("apply", "--validate=false", "-f", fileHolding(b.importCall(first).output()))
		b.awaitReady()

		refused := mention("importedReleases", "run kubectl bundle import again")
		Expect(kubectlBundle("plan", "-f", early).exitsWith(2).stdout).To(refused)
		plain := exec.Command(filepath.Join(controlplane.Assets(), "kubectl"), "--kubeconfig", cluster.kubeconfig,
			"apply", "--validate=false", "-f", early)
		plain.Env = []string{"HOME=" + GinkgoT().TempDir()}
		output, _ := plain.CombinedOutput()
		Expect(string(output)).To(refused)
		Expect(kubectlBundle("apply", "-f", early).exitsWith(2).stderr).To(refused)

		b.patch(`spec: {historyLimit: 3}`)
		b.importAndApply(second)
		Expect(configMapNamed("first")).To(And(haveUID(uid), belongTo(b)))
		Expect(configMapNamed("second")).To(belongTo(b))
		Expect(b.object).To(haveField(".spec.historyLimit", "3"))
		Expect(b.firstComponent().ReleaseRevision).To(BeEquivalentTo(1), "the first keeps its values, with their null")
	})

	It("puts a release with CRDs no later than an earlier import that uses them", func() {
		providerChart, userChart := chartDir(manifests(widgetCRD())), chartDir(manifests(widget("w")))
		provider, user := fromChartDir("provider", providerChart), fromChartDir("user", userChart)
		helm3.install(provider, providerChart)
		Eventually(widgetCRD).Should(haveField(`.status.conditions[?(@.type=="Established")].status`, "True"))
		helm3.install(user, userChart)
		b := newBundle()
		b.importAndApply(user)
		b.importAndApply(provider)
		Expect([]object{widgetCRD(), widget("w")}).To(HaveEach(belongTo(b)))
	})
})

var _ = Describe("A release that Helm 3 runs with misplaced keys", func() {
	It("is imported, adopted and upgraded with a warning, and a new mistake is still refused", func() {
		definition := widgetCRD().with(`spec: {versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}]}`).createOutside()
		Eventually(definition).Should(haveField(`.status.conditions[?(@.type=="Established")].status`, "True"))
		web := deployment("web").with(`
metadata: {example.com/scrape: "true"}
spec: {template: {spec: {containers: [
  {name: main, image: "registry.example.com/app:1", restartDelay: 5, nodeSelector: {a: b}}]}}}`)
		hook := marked(configMap("hook", "a"), `helm.sh/hook: "pre-install,pre-upgrade"`).with(`labels: {a: b}`)
		template := manifests(web, widget("w").with(`spec: {colour: red}`), hook) + "---\n" +
			reporting(".Values.mode") + "{{ with .Values.extra }}{{ toYaml . }}{{ end }}\n"
		chart := chartDir(template)
		Expect(os.Mkdir(filepath.Join(chart, "crds"), 0o700)).To(Succeed())
		gadgets := strings.NewReplacer("widget", "gadget", "Widget", "Gadget").
			Replace(manifests(widgetCRD().with(`spec: {owner: me}`)))
		Expect(os.WriteFile(filepath.Join(chart, "crds", "gadgets.yaml"), []byte(gadgets), 0o600)).To(Succeed())
		app := withValues(fromChartDir("app", chart), `{mode: one}`)
		helm3.install(app, chart)

		b := newBundle()
		imported := b.importCall(app).exitsWith(0)
		Expect(imported.stderr).To(mention("restartDelay"))
		file := fileHolding(imported.stdout)
		Expect(kubectlBundle("plan", "-f", file).exitsWith(1).stdout).To(mention("restartDelay"))
		kubectlBundle("apply", "-f", file).output()
		leftOut := mention("restartDelay", "nodeSelector", "example.com/scrape", "spec.colour", "spec.owner")
		Expect(b.warnings()).To(leftOut)
		Expect(web).To(And(belongTo(b), haveField(".metadata.generation", "2")), "only Helm's annotations go")

		secretNamed("sh.helm.release.v1.app.v1").delete()
		b.upgrade(withValues(app, `{mode: two}`))
		Expect(report()).To(haveMode("two"))
		Expect(b.warnings()).To(leftOut)

		b.change(withValues(app, `{mode: three, extra: {lables: {a: b}}}`))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid, "report", "lables")
		Expect(report()).To(haveMode("two"))
	})
})
