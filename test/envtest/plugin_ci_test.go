package envtest_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/gitserver"
)

func folderHolding(files sourceFiles) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for name, text := range files {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	return dir
}

var _ = Describe("In CI, kubectl bundle", func() {
	checking := func(text string, args ...string) pluginCall {
		return kubectlBundle("check", "-f", "-").plus(args...).reading(text)
	}
	after := func(dependency, name string, components ...v1alpha1.Component) string {
		spec := specOfComponents(components...)
		spec.DependsOn = []v1alpha1.Dependency{{Name: dependency}}
		return "\n---\n" + bundleText(name, spec)
	}

	It("reads folders, several files and kustomizations", func() {
		values := valuesConfigMap("values", "mode: given")
		dir := folderHolding(sourceFiles{
			"a.yaml":                     bundleText("a", specOfComponents(withValuesFrom(fromTemplate("a", reporting(".Values.mode")), values))),
			"team/b.yml":                 "\uFEFF" + bundleText("b", specOfComponents(inline("b", widget("w")))),
			"team/kustomization.yaml":    "resources: [b.yml]\nnamePrefix: prod-",
			"settings/values.yaml":       manifests(values),
			"manifests/crd.yaml":         manifests(widgetCRD()),
			"patch.yaml":                 "- {op: remove, path: /spec}",
			"chart/Chart.yaml":           "name: chart",
			"chart/templates/inner.yaml": "kind: PlatformBundle\n{{ end }}",
			".github/old.yaml":           "kind: PlatformBundle",
		})
		a, b := filepath.Join(dir, "a.yaml"), filepath.Join(dir, "team", "b.yml")
		Expect(kubectlBundle("check", "-f", dir, "-f", a).output()).To(mention("Bundle a is valid", "Bundle b is valid", "does not define"))
		Expect(kubectlBundle("render", "-f", b, a, filepath.Join(dir, "settings")).output()).To(mention("mode: given", "kind: Widget"))
		Expect(kubectlBundle("plan", "-k", filepath.Join(dir, "team")).exitsWith(1).stdout).To(mention("prod-b"))

		Expect(os.WriteFile(b, []byte("kind: PlatformBundle\n spec: ["), 0o600)).To(Succeed())
		Expect(kubectlBundle("check", "-f", dir).exitsWith(2).stderr).To(mention("b.yml line 2"))
	})

	It("judges the files of a checkout in place of its remote's", func() {
		server := gitserver.Start(GinkgoT())
		repo := server.Create("platform")
		files := sourceFiles{"app/settings.yaml": manifests(configMap("settings", "a"))}
		app := withLogin(fromGitRepository("app", repo.HTTPS, "app"),
			createdSecret("https", map[string]string{"username": server.Username, "password": server.Password, "ca.crt": string(server.CA)}))
		app.Source.Git.Commit = repo.Commit(gitserver.DefaultBranch, files)
		b, spec := install(app), specOfComponents(app)

		files[".gitignore"], files["app/scratch.yaml"] = "scratch.*\nsettings.*", "{"
		dir := folderHolding(files)
		for _, args := range [][]string{{"init"}, {"add", "--force", "app/settings.yaml"}} {
			git := exec.Command("git", args...)
			git.Dir, git.Env = dir, []string{"HOME=" + dir}
			Expect(git.Run()).To(Succeed())
		}
		local := []string{"--local", repo.HTTPS + "/=" + dir}
		planAs("", 0, b.planCall(spec).plus(local...))

		settings := filepath.Join(dir, "app", "settings.yaml")
		Expect(os.WriteFile(settings, []byte(manifests(configMap("settings", "b"))), 0o600)).To(Succeed())
		Expect(b.planCall(spec).plus(local...).exitsWith(1).stdout).To(mention("mode: b"))
		server.Close()
		Expect(os.WriteFile(settings, []byte(manifests(configMap("settings", "b").with("dta: {a: b}"))), 0o600)).To(Succeed())
		text := bundleText("a", spec)
		Expect(checking(text, local...).exitsWith(1).stdout).To(mention("app/settings.yaml", "dta"))
		Expect(checking(text, "--local", repo.HTTPS+"x="+dir).exitsWith(1).stdout).To(mention("which no source has"))
		Expect(checking(text, "--local", dir).exitsWith(2).stderr).To(mention("URL=DIR"))
	})

	It("check fetches and renders a chart whose values come from an earlier phase", func() {
		chart := fromTemplate("app", reporting(`required "no mode" .Values.mode`))
		given := func(first object, version string) string {
			c := withValuesFrom(*chart.DeepCopy(), secretNamed("values"))
			c.Source.Helm.Version = version
			return bundleText("a", v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("first", inline("first", first)), phase("second", c)}})
		}
		declared, maker := secret("values", "values.yaml", "mode: declared"), deployment("maker")
		Expect(checking(given(declared, "1.0.0"), "--strict").output()).To(mention("3 objects"))
		Expect(checking(given(secret("values", "values.yaml", "{}"), "1.0.0")).exitsWith(1).stdout).To(mention("no mode"))
		for _, first := range []object{declared, maker} {
			Expect(checking(given(first, "9.9.9")).exitsWith(1).stdout).To(mention("9.9.9"))
		}
		Expect(checking(given(maker, "1.0.0")).output()).To(mention("component app: it is not checked"))
		Expect(checking(given(maker, "1.0.0"), "--strict", "-o", "json").exitsWith(1).stdout).To(mention(`"valid": false`, "Unchecked"))
	})

	It("check judges a bundle on top of those in its dependsOn", func() {
		values := valuesConfigMap("values", "mode: shared")
		below := after("base", "middle", inline("middle", values)) + "\n---\n" + bundleText("base", specOfComponents(inline("crds", widgetsWith(sized))))
		top := func(o object) string {
			return after("middle", "top", inline("top", o), withValuesFrom(fromTemplate("app", reporting(".Values.mode")), values))
		}
		checking(top(widget("w").with(`spec: {size: 1}`))+below, "--strict").output()
		Expect(checking(top(widget("w").with(`spec: {size: big}`)) + below).exitsWith(1).stdout).To(mention("Bundle top has 1 fault", "spec.size"))
		Expect(checking(top(widget("w").at("v9")) + below).exitsWith(1).stdout).To(mention("v9 is not served"))

		alone := after("absent", "a", inline("a", configMap("a", "a")))
		Expect(checking(alone).output()).To(mention("bundle absent, which is not among the files"))
		checking(alone, "--strict").exitsWith(1)
		Expect(checking(alone + after("a", "absent", inline("b", configMap("b", "a")))).exitsWith(1).stdout).To(mention("a -> absent -> a"))
	})
})
