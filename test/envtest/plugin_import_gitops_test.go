package envtest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/gitserver"
)

// foreignObject serves a kind of Flux or Argo CD, with no schema and no controller, and returns an object of it.
func foreignObject(apiVersion, kind, plural, name string) object {
	GinkgoHelper()
	group, version, _ := strings.Cut(apiVersion, "/")
	crd := crdNamed(plural+"."+group).with(`
spec:
  group: %s
  scope: Namespaced
  names: {plural: %s, kind: %s}
  versions: [{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`,
		group, plural, kind, version)
	Expect(crd.applyAs("installer")).To(Succeed())
	kubectl("wait", "--for=condition=Established", "crd/"+crd.name())
	return ownObject(apiVersion, kind, name)
}

func liveSpecsOf(objects ...object) (specs []string) {
	GinkgoHelper()
	for _, o := range objects {
		specs = append(specs, must(o.field(".spec")))
	}
	return specs
}

func applyAllAs(manager string, objects ...object) {
	GinkgoHelper()
	for _, o := range objects {
		Eventually(func() error { return o.applyAs(manager) }).Should(Succeed())
	}
}

// followStep runs the commands of one of the steps that import has printed, as a user's shell would.
func followStep(printed string, number int) {
	GinkgoHelper()
	commands := regexp.MustCompile(fmt.Sprintf(`(?m)^ *%d\. .*\n((?: +kubectl .*\n)+)`, number)).FindStringSubmatch(printed)
	Expect(commands).NotTo(BeEmpty(), printed)
	shell := exec.Command("/bin/sh", "-ec", commands[1])
	shell.Env = []string{"PATH=" + controlplane.Assets(), "KUBECONFIG=" + cluster.kubeconfig, "HOME=" + GinkgoT().TempDir()}
	output, err := shell.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
}

func chartAtVersion(chart, version string) (copied string) {
	GinkgoHelper()
	copied = GinkgoT().TempDir()
	Expect(os.CopyFS(copied, os.DirFS(chart))).To(Succeed())
	metadata := must(chartutil.LoadChartfile(filepath.Join(copied, chartutil.ChartfileName)))
	metadata.Version = version
	Expect(chartutil.SaveChartfile(filepath.Join(copied, chartutil.ChartfileName), metadata)).To(Succeed())
	return copied
}

// installAsFlux has the real Helm install the adoptable chart as helm-controller does: under its name,
// with a revision in the chart's version, through kustomize, and with the record in the HelmRelease's namespace.
func installAsFlux(release object, target, chart, values, patch string) {
	GinkgoHelper()
	dir, name := GinkgoT().TempDir(), target+"-"+release.name()
	Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), toJSON(`
resources: [all.yaml]
patches: [%s]
labels: [{pairs: {helm.toolkit.fluxcd.io/name: %s, helm.toolkit.fluxcd.io/namespace: %s}}]`, patch, release.name(), namespace), 0o600)).To(Succeed())
	script := fmt.Sprintf("#!/bin/sh\n/bin/cat >%[1]q/all.yaml && %[2]q/kubectl kustomize %[1]q\n", dir, controlplane.Assets())
	Expect(os.WriteFile(filepath.Join(dir, "post-render"), []byte(script), 0o700)).To(Succeed())
	helm3.run(target, "install", name, chartAtVersion(chart, "1.0.0+0123456789ab"), "--create-namespace",
		"--values", fileHolding(values), "--post-renderer", filepath.Join(dir, "post-render"))
	for _, o := range []string{"deployment/web", "secret/login", "configmap/report"} {
		managers := kubectl("get", o, "-n", target, "-o", "jsonpath={.metadata.managedFields[*].manager}")
		kubectl("patch", o, "-n", target, "--type=json", "-p", fmt.Sprintf(
			`[{"op": "replace", "path": "/metadata/managedFields/%d/manager", "value": "helm-controller"}]`,
			slices.Index(strings.Fields(managers), "helm")))
	}

	record := objectNamed("v1", "Secret", target+"/sh.helm.release.v1."+name+".v1")
	live := record.live()
	record.in(namespace).with(`{type: %q, data: %s, metadata: {labels: %s}}`,
		live.Object["type"], must(json.Marshal(live.Object["data"])), must(json.Marshal(live.GetLabels()))).create()
	record.delete()
}

var _ = Describe("kubectl bundle import", func() {
	var (
		repo  *gitserver.Repository
		login object
	)
	BeforeEach(func() {
		ownNamespace().create()
		server := gitserver.Start(GinkgoT())
		repo = server.Create("platform")
		login = secretHolding("git", map[string]string{
			"username": server.Username, "password": server.Password, "ca.crt": string(server.CA), "url": repo.HTTPS,
		})
	})

	It("--from flux adopts a folder of manifests and its HelmRelease with no restart, and has Flux release them", func() {
		const (
			chart = "testdata/adoptable"
			patch = `{target: {kind: Deployment}, patch: '[{"op": "add", "path": "/spec/template/spec/containers/-", "value": {"name": "side", "image": "side:1"}}]'}`
			owned = `metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: %s}}`
		)
		target, charts := namespace+"-shop", newServer()
		Expect(charts.AddDir(chart)).To(Succeed())
		Expect(charts.AddDir(chartAtVersion(chart, "1.1.0"))).To(Succeed())

		const sources = "source.toolkit.fluxcd.io/v1"
		repository := foreignObject(sources, "HelmRepository", "helmrepositories", "charts").with(`spec: {url: %q}`, charts.URL)
		release := foreignObject("helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases", "shop").with(`
spec:
  targetNamespace: %s
  chart: {spec: {chart: adoptable, version: 1.x, sourceRef: {kind: HelmRepository, name: charts}}}
  valuesFrom: [{kind: Secret, name: values}]
  postRenderers: [{kustomize: {patches: [%s]}}]`, target, patch)
		sync := foreignObject("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations", "apps").with(`
spec:
  path: ./apps
  prune: true
  sourceRef: {kind: GitRepository, name: platform}
  postBuild: {substitute: {replicas: "2"}, substituteFrom: [{kind: Secret, name: vars}]}`)
		worker, vars, values := deployment("worker"), secret("vars", "token", "correct-horse"), secret("values", "values.yaml", "pin: battery-staple")
		repo.Commit(gitserver.DefaultBranch, sourceFiles{
			"apps/release.yaml": manifests(repository, release.with(`spec: {values: {token: "${token}"}}`)),
			"apps/worker.yaml":  manifests(worker.with(`spec: {replicas: "${replicas}"}`)),
		})
		applyAllAs("kubectl", login, vars, values, sync, foreignObject(sources, "GitRepository", "gitrepositories", "platform").with(
			`spec: {url: %q, ref: {branch: %s}, secretRef: {name: git}}`, repo.HTTPS, gitserver.DefaultBranch))
		applyAllAs("kustomize-controller", repository.with(owned, namespace), worker.with(owned, namespace).with(`spec: {replicas: 2}`),
			release.with(owned, namespace).with(`spec: {values: {token: correct-horse}}`))
		installAsFlux(release, target, chart, "{pin: battery-staple, token: correct-horse}", patch)
		web, password := deployment("web").in(target), secretNamed("login").in(target)
		Expect(web).To(And(haveManager("helm-controller"), haveField(".spec.template.spec.containers[*].name", "main side")))
		generated, before := must(password.field(".data.password")), liveSpecsOf(web, worker)

		b := newBundle()
		imported := kubectlBundle("import", b.name(), "--from", "flux", "-n", namespace).exitsWith(0)
		Expect(imported.stdout + imported.stderr).NotTo(Or(mention("correct-horse"), mention("battery-staple")))
		Expect(imported.stderr).To(mention("version 1.0.0 runs"))
		kubectlBundle("check", "--strict", "-f", "-").reading(manifests(login, vars, values) + "\n---\n" + imported.stdout).output()

		followStep(imported.stderr, 1)
		Expect([]object{release, sync}).To(HaveEach(haveField(".spec.suspend", "true")))
		forgetRequests()
		kubectlBundle("apply", "-f", "-").reading(imported.stdout).output()
		Expect([]object{web, worker}).To(HaveEach(belongTo(b)))
		Expect(liveSpecsOf(web, worker)).To(Equal(before))
		Expect(worker).NotTo(haveManager("kustomize-controller"))
		Expect(password).To(haveField(".data.password", generated))
		Expect(pathsOfJobsWritten()).To(BeEmpty())
		Expect(deletedPaths()).To(BeEmpty())
		Expect([]object{release, repository}).NotTo(ContainElement(belongTo(b)))
		Expect(helm3.releases(namespace)).To(BeEmpty())

		followStep(imported.stderr, 3)
		Expect([]object{release, sync}).To(HaveEach(beGone()))
		repo.Commit(gitserver.DefaultBranch, sourceFiles{"apps/settings.yaml": manifests(configMap("settings", "${replicas}"))})
		b.reconcile()
		settings := configMapNamed("settings")
		Eventually(settings).Should(haveMode("2"))

		release.create()
		Expect(kubectlBundle("import", b.name(), "--from", "flux", "-n", namespace).exitsWith(2).stderr).To(
			mention("would uninstall its apps", "another name"))
	})

	It("--from argocd adopts a chart and a directory with no restart, and has Argo CD release them", func() {
		const tracked = `metadata: {annotations: {argocd.argoproj.io/tracking-id: app}}`
		web, worker := deployment("web"), deployment("worker")
		chart := fromTemplate("web", strings.Replace(manifests(web), "app:1", "app:{{ .Values.tag }}", 1)+
			"\n---\napiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: {{ randAlphaNum 16 | quote }}}\n").Source.Helm
		repo.Tag("stable", repo.Commit(gitserver.DefaultBranch, sourceFiles{"app/worker.yaml": manifests(worker), "values.yaml": "tag: 1"}))
		application := foreignObject("argoproj.io/v1alpha1", "Application", "applications", "shop").with(`
metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: %s}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
  sources:
  - {repoURL: %q, chart: %s, targetRevision: 1.0.0, helm: {valueFiles: [$git/values.yaml]}}
  - {repoURL: %q, targetRevision: stable, path: app, ref: git}`, namespace, chart.Repo, chart.Chart, repo.HTTPS)
		applyAllAs("kubectl", application, login.with(`metadata: {labels: {argocd.argoproj.io/secret-type: repository}}`))
		password := secret("login", "password", "0123456789abcdef")
		applyAllAs("argocd-controller", web.with(tracked), worker.with(tracked), password.with(tracked))
		before, b := liveSpecsOf(web, worker), newBundle()

		imported := kubectlBundle("import", b.name(), "--from", "argocd", "-n", namespace).exitsWith(0)
		Expect(imported.stdout).To(mention("tag: stable"))
		followStep(imported.stderr, 1)
		kubectlBundle("apply", "-f", "-").reading(imported.stdout).output()
		followStep(imported.stderr, 3)
		Expect(application).To(beGone())
		Expect([]object{web, worker, password}).To(HaveEach(belongTo(b)))
		Expect(liveSpecsOf(web, worker)).To(Equal(before))
		Expect(password).To(haveField(".data.password", encode("0123456789abcdef")))
	})
})
