package envtest_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
	"github.com/platformbundle/operator/test/registry"
)

// homeWithRepository returns a home folder in which the real Helm has added a repository.
func homeWithRepository(url string) (variable string) {
	GinkgoHelper()
	return homeAfterHelm("repo", "add", "local", url)
}

func homeAfterHelm(args ...string) (variable string) {
	GinkgoHelper()
	variable = "HOME=" + GinkgoT().TempDir()
	command := exec.Command(filepath.Join(corpus.RepoRoot(), "bin", string(helm3)), args...)
	command.Env = []string{variable}
	output, err := command.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	return variable
}

func importedPhases(text string) (phases [][]string) {
	GinkgoHelper()
	var imported v1alpha1.PlatformBundle
	Expect(yaml.UnmarshalStrict([]byte(text), &imported)).To(Succeed())
	for _, phase := range imported.Spec.Phases {
		var names []string
		for _, c := range phase.Components {
			names = append(names, c.Name)
		}
		phases = append(phases, names)
	}
	return phases
}

var _ = Describe("kubectl bundle import", func() {
	It("followed by apply, on an Istio that Helm installed, restarts nothing", func() {
		home := homeWithRepository(serve(corpusCharts()).URL)
		useNewCluster()
		running, before := istioAddOn.installWith(helm3)

		imported := kubectlBundle("import", "mesh").withEnv(home).exitsWith(0)
		Expect(importedPhases(imported.stdout)).To(Equal([][]string{{"base", "cni"}, {"istiod"}, {"gateway", "ztunnel"}}), imported.stderr)
		Expect(imported.stderr).To(mention("after istiod for its webhook", "may hold secrets"))
		Expect(imported.stderr).NotTo(mention("post-renderer"))
		Expect(helm3.releases("istio-system")).To(HaveLen(4))

		forgetRequests()
		kubectlBundle("apply", "-f", "-").reading(imported.stdout).output()
		adopted := takeCensus().since(before)
		adopted.expectSameContent(running)
		adopted.expectNoneRecreated(running)
		Expect(deletedPaths()).To(BeEmpty())
		workloads := running.ofKind("Deployment", "DaemonSet")
		Expect(workloads).To(HaveLen(4))
		Expect(workloads).To(HaveEach(haveLabel(v1alpha1.BundleLabel, "mesh")))
		Expect(helm3.releases("istio-system")).To(BeEmpty())
	})

	It("keeps values exactly, orders by a chart's crds/, and says what it could not work out", func() {
		const values = `{legacy: false, gone: null, big: 12345678901, ratio: 0.5, word: "on", empty: {}, admin: {password: hunter2}}`
		const chart = "testdata/adoptable"
		shop := withValues(fromChartDir("shop", chart), values)
		helm4.install(shop, chart)
		provider := chartDir(manifests(configMap("provider", "a")))
		Expect(os.Mkdir(filepath.Join(provider, "crds"), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(provider, "crds", "widgets.yaml"), []byte(manifests(widgetCRD())), 0o600)).To(Succeed())
		helm3.run(namespace, "install", "provider", provider)
		helm3.run(namespace, "install", "an.user", chartDir(manifests(widget("w"))))

		call := kubectlBundle("import", "-n", namespace).withEnv(homeWithRepository(shop.Source.Helm.Repo))
		incomplete := call.exitsWith(1)
		Expect(importedPhases(incomplete.stdout)).To(Equal([][]string{{"provider", "shop"}, {"an-user"}}))
		Expect(incomplete.stdout).To(mention("releaseName: an.user"))
		Expect(incomplete.stderr).To(mention("/provider has no repo", "--repo "+filepath.Base(provider)+"=URL", "admin.password"))
		Expect(incomplete.stdout + incomplete.stderr).NotTo(mention("hunter2"))
		Expect(kubectlBundle("apply", "-f", "-").reading(incomplete.stdout).exitsWith(2).stderr).To(mention("source.helm.repo"))
		Expect(call.plus("--release", "absent").exitsWith(2).stderr).To(mention("no Helm release absent"))

		b := newBundle()
		forgetRequests()
		kubectlBundle("apply", "-f", "-").reading(call.plus(b.name(), "--release", "shop").output()).output()
		Expect(b.status().Phases[0].Components).To(ConsistOf(HaveField("ReleaseRevision", int32(1))), "adopted as it is, and not upgraded")
		Expect(pathsOfJobsWritten()).To(BeEmpty())
		Expect(helm3.releases(namespace)).To(ConsistOf("provider", "an.user"))
	})

	It("puts secret values in a Secret, and overwrites no other", func() {
		chart := chartDir(reporting(".Values.mode") + `
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {a: "{{ .Values.auth.password }} {{ .Values.hook }}"}}`)
		app := withValues(fromChartDir("app", chart), `{mode: one, auth: {user: me, password: hunter1}, hook: hunter-hook}`)
		helm3.install(app, chart)
		b, stored := newBundle(), secretNamed("app-imported-values")
		Expect(b.importCall(app).plus("--dry-run").exitsWith(1).stderr).To(mention(stored.String(), "--dry-run"))
		Expect(stored).To(beGone())
		stored.create()
		Expect(b.importCall(app).exitsWith(2).stderr).To(mention("another Secret has its name"))
		Expect(stored).To(haveField(".data", ""))
		stored.delete()

		By("following Helm until the release is adopted")
		b.importCall(app).output()
		helm3.run(namespace, "upgrade", "app", chart, "--reuse-values", "--set", "auth.password=hunter2")
		login := haveField(".data.a", must(secretNamed("login").field(".data.a")))
		imported := b.importCall(app).exitsWith(0)
		Expect(imported.stdout).To(mention("mode: one", "user: me", stored.name()))
		Expect(imported.stderr).To(mention(stored.String(), "auth.password, hook"))
		Expect(imported.stdout + imported.stderr).NotTo(mention("hunter"))
		kubectlBundle("plan", "-f", "-").reading(imported.stdout).exitsWith(1)
		kubectlBundle("apply", "-f", "-").reading(imported.stdout).output()
		Expect(b.firstComponent().ReleaseRevision).To(BeEquivalentTo(2), "adopted as it is, and not upgraded")
		Expect(kubectl("get", "platformbundle", b.name(), "-o", "yaml")).NotTo(mention("hunter"))

		kubectl("patch", "platformbundle", b.name(), "--type=json", "-p",
			`[{"op": "add", "path": "/spec/phases/0/components/0/values/mode", "value": "two"}]`)
		b.awaitReady()
		Expect(report()).To(haveMode("two"))
		Expect(secretNamed("login")).To(login)

		By("importing it again after an eject")
		kubectlBundle("eject", b.name(), "--yes").output()
		Expect(newBundle().importCall(app).output()).To(mention("mode: two", stored.name()))
	})

	It("leaves out a release that a post-renderer has changed, and adopts it as it is with patches", func() {
		const chart = "testdata/adoptable"
		renderer := fileHolding(`#!/bin/sh
exec /bin/sed -e '/^# Source/d' -e 's|"registry.example.com/app:1"}|"mirror.example.com/app:1"}, {name: proxy, image: p}|'
`)
		Expect(os.Chmod(renderer, 0o700)).To(Succeed())
		app, web := fromChartDir("app", chart), deployment("web")
		helm3.run(namespace, "install", "app", chart, "--create-namespace", "--post-renderer", renderer)
		running := haveField(".spec", must(web.field(".spec")))

		b := newBundle()
		refused := b.importCall(app).exitsWith(1)
		Expect(importedPhases(refused.stdout)).To(BeEmpty())
		Expect(refused.stderr).To(mention("--skip-comparison", "in "+web.String()+
			" spec.template.spec.containers[main].image; "+web.String()+" spec.template.spec.containers[proxy]. "))
		unreachable := kubectlBundle("import", "-n", namespace, "--repo", newServer().URL).exitsWith(1)
		Expect(unreachable.stderr).To(mention("cannot be compared with its chart", "--skip-comparison"))
		Expect(importedPhases(b.importCall(app).plus("--skip-comparison").output())).To(Equal([][]string{{"app"}}))

		app.Adopt, app.Patches = true, []v1alpha1.Patch{{Target: v1alpha1.Target{Kind: "Deployment"}, Patch: `[
  {op: replace, path: /spec/template/spec/containers/0/image, value: "mirror.example.com/app:1"},
  {op: add, path: /spec/template/spec/containers/-, value: {name: proxy, image: p}}]`}}
		b.submit(specOfComponents(app))
		b.awaitReady()
		Expect(web).To(And(running, belongTo(b)))
	})

	DescribeTable("compares a private chart with Helm's login", func(publish func(archive string) (url, home string)) {
		archive := filepath.Join(GinkgoT().TempDir(), "app-1.0.0.tgz")
		Expect(os.WriteFile(archive, versionChart("1.0.0"), 0o600)).To(Succeed())
		url, home := publish(archive)
		renderer := fileHolding("#!/bin/sh\nexec /bin/sed 's/1.0.0/rewritten/'\n")
		Expect(os.Chmod(renderer, 0o700)).To(Succeed())
		helm3.run(namespace, "install", "app", archive, "--create-namespace", "--post-renderer", renderer)

		call := kubectlBundle("import", "-n", namespace, "--repo", url)
		Expect(call.exitsWith(1).stderr).To(mention("is left out", "Log in with Helm"))
		Expect(call.withEnv(home).exitsWith(1).stderr).To(mention("is left out", report().String()+" data.mode"))

		helm3.run(namespace, "upgrade", "app", archive)
		imported := call.withEnv(home).exitsWith(0)
		Expect(importedPhases(imported.stdout)).To(Equal([][]string{{"app"}}))
		Expect(imported.stderr).To(mention("source.secretRef"))
		Expect(imported.stdout + imported.stderr).NotTo(mention(registry.Password))
	},
		Entry("to a repository", func(archive string) (string, string) {
			server := serve(filepath.Dir(archive))
			server.RequireLogin(registry.Username, registry.Password)
			return server.URL, homeAfterHelm("repo", "add", "local", server.URL+"/",
				"--username", registry.Username, "--password", registry.Password)
		}),
		Entry("to a registry", func(archive string) (string, string) {
			r := registry.Start(GinkgoT())
			helm3.push(archive, r, "charts")
			return r.URL("charts"), homeAfterHelm("registry", "login", r.Host, "--plain-http",
				"--username", registry.Username, "--password", registry.Password)
		}),
	)

	It("takes nothing for a post-renderer's that depends on when and where Helm rendered", func() {
		chart := chartDir(`
apiVersion: v1
kind: ConfigMap
metadata: {name: "run-{{ randAlpha 5 | lower }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: circumstances}
data:
  mode: {{ .Release.IsInstall }}-{{ .Release.Revision }}
  time: "{{ now.UnixNano }}"
  size: "{{ .Values.size }}"
  {{- if not (lookup "v1" "ConfigMap" .Release.Namespace "circumstances") }}
  first: "yes"
  {{- end }}
  {{- if not (.Capabilities.APIVersions.Has "` + widget("w").manifest.GetAPIVersion() + `") }}
  widgets: "no"
  {{- end }}
`)
		app := withValues(fromChartDir("app", chart), "size: 52428800")
		helm4.install(app, chart)
		helm4.run(namespace, "upgrade", "app", chart)
		helm4.run(namespace, "rollback", "app", "1")
		definition := widgetCRD().createOutside()
		Eventually(definition).Should(haveField(`.status.conditions[?(@.type=="Established")].status`, "True"))
		Expect(newBundle().importCall(app).exitsWith(0).stderr).NotTo(mention("post-renderer"))
	})
})
