package envtest_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = DescribeTable("A key with an empty value exists, as after an install by", func(helm helmCLI) {
	dir := chartDir(testdata("empty-keys/chart/templates/all.yaml") + `
---
apiVersion: v1
kind: Secret
metadata: {name: plain, labels: {tier: null}, annotations: {note: null}}
stringData: {salt: null}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: placed}
spec:
  selector: {matchLabels: {app: placed, tier: null}}
  template:
    metadata: {labels: {app: placed, tier: null}, annotations: {note: null}}
    spec:
      nodeSelector: {node-role.kubernetes.io/infra: null}
      containers: [{name: main, image: registry.example.com/app:1}]`)
	addToChart(dir, "values.yaml", testdata("empty-keys/chart/values.yaml"))
	expectKeysIn := func(namespace string) {
		GinkgoHelper()
		Expect(secretNamed("keys").in(namespace)).To(haveField(".data", `{"salt":"","user":"YWRtaW4="}`))
		Expect(configMapNamed("settings").in(namespace)).To(haveField(".data", `{"mode":"plain","prefix":""}`))
		Expect(secretNamed("plain").in(namespace)).To(And(haveField(".data", `{"salt":""}`),
			haveFieldThat(".metadata", mention(`"tier":""`, `"note":""`))))
		Expect(deployment("placed").in(namespace)).To(And(
			haveField(".spec.selector.matchLabels", `{"app":"placed","tier":""}`),
			haveField(".spec.template.metadata.annotations", `{"note":""}`),
			haveField(".spec.template.spec.nodeSelector", `{"node-role.kubernetes.io/infra":""}`)))
	}
	app := fromChartDir("app", dir)
	helm.install(app, dir)
	expectKeysIn(namespace)

	fresh := inNamespace(namespace+"-2", app)
	fresh.Name = "fresh"
	b := install(adopting(app), fresh)
	expectKeysIn(namespace)
	expectKeysIn(fresh.Namespace)
	b.reconcile() // It ends the warning about the retired release, which changes the state.
	b.expectIdleReconcile()
}, Entry("Helm 3", helm3), Entry("Helm 4", helm4))

var _ = Describe("A large whole number in values", func() {
	const chart = "testdata/imported-integer/chart"
	whole := haveField(".data.maxBytes", "52428800")

	It("has no exponent after an import and an upgrade", func() {
		app := fromChartDir("app", chart)
		helm3.run(namespace, "install", "app", chart, "--create-namespace", "--set", "maxBytes=52428800")
		b := newBundle()
		imported := kubectlBundle("import", b.name(), "-n", namespace, "--repo", app.Source.Helm.Repo).output()
		kubectlBundle("apply", "-f", "-").reading(imported).exitsWith(0)
		kubectl("patch", "platformbundle", b.name(), "--type=json", "-p",
			`[{"op": "add", "path": "/spec/phases/0/components/0/values/note", "value": "two"}]`)
		b.awaitReady()
		Expect(configMapNamed("settings")).To(And(whole, haveField(".data.note", "two")))
	})

	It("has none from valuesFrom or a variable", func() {
		values := valuesConfigMap("values", "maxBytes: 52428800")
		ownNamespace().create()
		values.create()
		app := fromTemplate("app", reporting(`list .Values.maxBytes .Values.note | join " "`))
		app = withValues(withValuesFrom(app, values), `note: "${n:int:=1000000}"`)
		app.Substitute = true
		install(app)
		Expect(report()).To(haveMode("52428800 1000000"))
	})
})

var _ = It("A chart whose values schema refers to a URL installs with a warning, and nothing is fetched", func() {
	schemas := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		defer GinkgoRecover()
		Fail("the schema was fetched")
	}))
	DeferCleanup(schemas.Close)
	dir := chartDir(testdata("schema-with-remote-ref/chart/templates/all.yaml"))
	addToChart(dir, "values.schema.json",
		strings.ReplaceAll(testdata("schema-with-remote-ref/chart/values.schema.json"), "SCHEMAS", schemas.URL))
	b := install(withValues(fromChartDir("app", dir), "labels: {tier: gold}"))
	Expect(b.warnings()).To(mention("values.schema.json", "not checked", schemas.URL+"/shared.json"))
})

var _ = Describe("A null in values, under client-side apply,", func() {
	const noCPU, defaults = `{"memory":"lots"}`, `{"cpu":"two","memory":"lots"}`
	var (
		app    v1alpha1.Component
		b      bundle
		limits object
	)
	apply := func(values string, flags ...string) {
		GinkgoHelper()
		const text = "{apiVersion: %s, kind: PlatformBundle, metadata: {name: %s}, spec: %s}"
		spec := must(json.Marshal(specOfComponents(withValues(app, values))))
		file := fileHolding(string(toJSON(text, v1alpha1.GroupVersion, b.name(), spec)))
		kubectl(append([]string{"apply", "-f", file}, flags...)...)
	}
	expectLimits := func(want string) {
		GinkgoHelper()
		Eventually(limits).Should(haveField(".data", want))
		b.awaitReady()
	}

	BeforeEach(func() {
		app = fromChartDir("app", "testdata/null-under-kubectl-apply/chart")
		b, limits = newBundle(), configMapNamed("limits")
	})

	It("deletes the chart's default, also when it is all that changes", func() {
		apply("limits: {cpu: null}")
		expectLimits(noCPU)
		b.planByName(0)
		b.planFor(1, specOfComponents(withValues(app, "limits: {}")))
		b.expectSilentRestart(limits)

		apply("limits: {}")
		expectLimits(defaults)
		apply("limits: {cpu: null}")
		expectLimits(noCPU)
		apply("limits: {cpu: one}")
		expectLimits(`{"cpu":"one","memory":"lots"}`)
		apply("limits: {cpu: null}")
		expectLimits(noCPU)
	})

	It("outlasts an edit of another value, and gives way to one of its own", func() {
		set := func(key, value string) {
			kubectl("patch", "platformbundle", b.name(), "--type=json", "-p",
				`[{"op": "add", "path": "/spec/phases/0/components/0/values/limits/`+key+`", "value": "`+value+`"}]`)
		}
		apply("limits: {cpu: null}")
		set("memory", "some")
		expectLimits(`{"memory":"some"}`)
		set("cpu", "one")
		expectLimits(`{"cpu":"one","memory":"some"}`)
	})

	It("counts when it follows a server-side apply", func() {
		apply("limits: {}", "--server-side", "--field-manager", "gitops")
		expectLimits(defaults)
		apply("limits: {cpu: null}")
		expectLimits(noCPU)
	})

	DescribeTable("ends with a server-side apply that lacks it", func(manager, values, want string) {
		apply("limits: {cpu: null}")
		expectLimits(noCPU)
		apply(values, "--server-side", "--force-conflicts", "--field-manager", manager)
		expectLimits(want)
	},
		Entry("by kubectl", "kubectl", "limits: {}", defaults),
		Entry("by another manager", "gitops", "limits: {memory: some}", `{"cpu":"two","memory":"some"}`),
		Entry("by another manager, and changes nothing else", "gitops", "limits: {}", defaults),
	)
})
