package envtest_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

func (b bundle) eject(args ...string) pluginCall {
	return kubectlBundle("eject", b.name(), "--yes").plus(args...)
}

// shopChart has a field and an object that values remove, a password that it looks up, hooks and a CRD.
func shopChart() string {
	dir := chartDir(`
{{- $old := (lookup "v1" "Secret" .Release.Namespace "login").data | default dict }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data: {password: {{ $old.password | default (randAlphaNum 24 | b64enc) }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: report}
data:
  mode: {{ .Values.mode }}{{ .Values.suffix }}
{{- if .Values.legacy }}
  legacy: "on"
---
` + manifests(configMap("legacy", "a")) + `
{{- end }}
---
` + manifests(deployment("web"), job("upgrade").asHook("post-upgrade"), configMap("farewell", "a").asHook("pre-delete")))
	addToChart(dir, "values.yaml", "{mode: default, suffix: '!', legacy: true}")
	addToChart(dir, "crds/widgets.yaml", manifests(widgetCRD()))
	return dir
}

var _ = DescribeTableSubtree("Ejecting", func(helm helmCLI) {
	var (
		chart                string
		app                  v1alpha1.Component
		web, login, farewell object
	)
	BeforeEach(func() {
		chart = shopChart()
		app = withValues(fromChartDir("app", chart), "mode: one")
		web, login, farewell = deployment("web"), secretNamed("login"), configMapNamed("farewell")
	})
	// ejectAndUse expects the objects to pass to Helm as they are, and Helm to be able to change and remove them.
	ejectAndUse := func(eject func()) {
		GinkgoHelper()
		pods, password := And(haveUID(web.uid()), haveField(".spec", must(web.field(".spec")))), login.data()
		eject()
		Expect(web).To(And(pods, haveLabel(v1alpha1.BundleLabel, ""), haveLabel("app.kubernetes.io/managed-by", "Helm")))
		Expect([]object{web, report(), widgetCRD()}).NotTo(ContainElement(haveManager(v1alpha1.FieldManager)))
		Expect(farewell).To(beGone())
		Expect(helm.run(namespace, "get", "values", "app", "-o", "json")).To(MatchJSON(`{"mode": "two"}`))
		Expect(strings.Count(helm.run(namespace, "history", "app"), "deployed")).To(Equal(1))

		helm.run(namespace, "upgrade", "app", chart, "--reuse-values", "--set", "mode=three,legacy=false")
		Expect(report()).To(And(haveMode("three!"), haveField(".data.legacy", "")))
		Expect(configMapNamed("legacy")).To(beGone())
		Expect(web).To(pods)
		Expect(login.data()).To(Equal(password))

		helm.run(namespace, "uninstall", "app")
		Expect([]object{web, login, report()}).To(HaveEach(beGone()))
		Expect([]object{farewell, widgetCRD()}).To(HaveEach(survive()))
	}

	It("gives Helm a chart that a bundle installed, and deletes the bundle", func() {
		plain := configMap("plain", "a")
		b := install(app, inline("plain", plain))
		b.upgrade(withValues(app, "mode: two"), inline("plain", plain))
		Expect(kubectlBundle("eject", b.name()).exitsWith(2).stderr).To(mention("--yes"))
		ejectAndUse(func() {
			Expect(b.eject().output()).To(mention(namespace+"/app", "Component plain is no chart", login.String()))
			Expect(b.object).To(beGone())
			Expect(b.stateSecrets()).To(BeEmpty())
			Expect(b.eject().output()).To(mention("ejected already"))
		})
		kubectl("apply", "--server-side", "--filename", fileHolding(manifests(configMap("plain", "b"))))
		Expect(plain).To(And(haveMode("b"), haveLabel(v1alpha1.BundleLabel, "")))
	})

	It("gives back one component that was Helm's, with its history, and never touches it again", func() {
		helm.install(app, chart)
		rest := func(mode string) v1alpha1.Phase { return phase("rest", inline("rest", configMap("rest", mode))) }
		b := installPhases(phase("first", adopting(app)), rest("a"))
		b.changePhases(phase("first", withValues(app, "mode: two")), rest("b"))
		b.awaitReady()
		ejectAndUse(func() {
			forgetRequests()
			b.eject("--component", "app").output()
			b.awaitReady()
			Expect(b.history()[0].Components).To(HaveExactElements("app"))
			Expect(helm.run(namespace, "history", "app")).To(mention("superseded"))

			cluster.restartOperator()
			b.rollBackTo("1").output()
			Expect(configMapNamed("rest")).To(haveMode("a"))
			b.uninstall()
			Expect(writtenPaths()).To(HaveEach(HaveSuffix("/rest")))
			Expect(report()).To(haveMode("two!"))
		})
	})

	It("leaves certificates and injected CAs in place, also through Helm's upgrade, and says that they are not renewed", func() {
		dir := chartDir(manifests(hooks.service(), hooks.workload(), hooks.validator()))
		b := installSpec(v1alpha1.PlatformBundleSpec{
			Phases: []v1alpha1.Phase{phase("main", fromChartDir("app", dir))},
			Certificates: []v1alpha1.Certificate{
				{Name: "hooks", Namespace: namespace, SecretName: hooks.secret().name(), Service: string(hooks)},
			},
		})
		roots := hooks.secret().roots()
		Expect(b.eject().output()).To(mention(
			hooks.secret().String()+" is no longer renewed, and expires at 20", "CA stays in "+hooks.validator().String()))
		helm.run(namespace, "upgrade", "app", dir)
		Expect(hooks.validator()).To(trust(roots))
		Expect(hooks.secret()).To(beSignedBy(roots))
		helm.run(namespace, "uninstall", "app")
		Expect(hooks.validator()).To(beGone())
	})
},
	Entry("to Helm 3", helm3),
	Entry("to Helm 4", helm4),
)

var _ = Describe("An eject", func() {
	DescribeTable("can be interrupted after any of its writes, and run again", func(args ...string) {
		chart := chartDir(reporting(`.Values.mode`))
		proxy := must(apiproxy.Start(cluster.config))
		DeferCleanup(proxy.Close)
		kubeconfig := "KUBECONFIG=" + fileHolding(string(proxy.Kubeconfig()))
		app := withValues(fromChartDir("app", chart), "mode: one")
		helm4.install(app, chart)
		b := install(adopting(app), inline("rest", configMap("rest", "a")))
		uid, interruptions := report().uid(), 0

		for done := false; !done; interruptions++ {
			proxy.Restore()
			proxy.Reset()
			cut := proxy.CutAfter(1)
			session := b.eject(args...).withEnv(kubeconfig).start()
			select {
			case <-cut:
				<-session.Kill().Exited
			case <-session.Exited:
			}
			done = session.ExitCode() == 0
			Expect(report()).To(And(haveUID(uid), survive()))
			Expect(interruptions).To(BeNumerically("<", 20), "%s", session.Err.Contents())
		}
		Expect(interruptions).To(BeNumerically(">", 6))
		Expect(strings.Fields(helm4.run(namespace, "history", "app"))).To(And(
			ContainElements("superseded", "deployed"), HaveEach(Not(Equal("3")))))
		helm4.run(namespace, "upgrade", "app", chart, "--set", "mode=two")
		Expect(report()).To(And(haveMode("two"), haveLabel(v1alpha1.BundleLabel, "")))
	},
		Entry("of the bundle"),
		Entry("of a component", "--component", "app"),
	)

	It("leaves a Namespace of the chart to both, while the bundle has objects in it", func() {
		shared := namespaceNamed(uniqueName("shared"))
		chart := chartDir(manifests(shared.with(`metadata: {labels: {team: a}}`)))
		rest := func(mode string) v1alpha1.Component { return inline("rest", configMap("rest", mode).in(shared.name())) }
		b := install(fromChartDir("app", chart), rest("a"))
		Expect(b.eject("--component", "app").output()).To(mention("would never have deleted " + shared.String()))
		b.awaitReady()
		Expect(shared).To(haveLabel("team", "a"))
		helm4.run(namespace, "upgrade", "app", chartDir(manifests(shared.with(`metadata: {labels: {team: b}}`))))
		b.upgrade(rest("b"))
		b.uninstall()
		Expect(shared).To(And(survive(), haveLabel("team", "b")))
	})

	It("works while the source is down, and is refused during a rollout or over another Helm release", func() {
		chart, web := chartDir(reporting(`"a"`)), deployment("web")
		server := newServer()
		Expect(server.AddDir(chart)).To(Succeed())
		app := fromRepository("app", server.URL, chart[strings.LastIndex(chart, "/")+1:], "1.0.0")
		web.hold()
		b := submit(app, inline("web", web))
		b.awaitWaitingFor(web.String())
		Expect(b.eject().exitsWith(2).stderr).To(mention("not finished its rollout"))
		web.release()
		b.awaitReady()

		helm3.run(namespace, "install", "app", chartDir(manifests(configMap("other", "a"))))
		Expect(b.eject().exitsWith(2).stderr).To(mention("is a Helm release " + namespace + "/app already"))
		Expect(b.eject("--component", "typo").exitsWith(2).stderr).To(mention("choose from app, web"))
		Expect(report()).To(belongTo(b))
		helm3.run(namespace, "uninstall", "app")

		server.Close()
		Expect(b.eject().output()).To(mention("do not use --reuse-values"))
		helm3.run(namespace, "upgrade", "app", chart)
	})
})
