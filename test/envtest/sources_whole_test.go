package envtest_test

import (
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/gitserver"
)

var _ = Describe("A source", func() {
	It("that is a tar cut between two members is invalid, and prunes nothing", func() {
		files, server := sourceFiles{}, newServer()
		for i := range 10 {
			files[fmt.Sprint(i, ".yaml")] = manifests(configMap(fmt.Sprint("settings-", i), "a"))
		}
		b := installPolling(fromURL("app", server.Put("/app.tar", files.Tar())))
		server.Put("/app.tar", files.Tar()[:9*1024])
		b.awaitStalled(v1alpha1.ReasonSourceInvalid, "app.tar", "cut short")
		Expect(configMapNamed("settings-9")).To(exist())
	})

	It("in git may link to folders, and its URL may name a user", func() {
		server := gitserver.Start(GinkgoT())
		repo, files := server.Create("addons"), sourceFiles{
			"overlay/kustomization.yaml":     "resources: [base]",
			"deep/base/kustomization.yaml":   "resources: [../shared]",
			"deep/shared/kustomization.yaml": "resources: [a.yaml]",
			"deep/shared/a.yaml":             manifests(configMap("shared", "a")),
		}
		for _, name := range []string{"chart/Chart.yaml", "chart/templates/all.yaml", "config/crd/dial.yaml"} {
			files[name] = testdata("linked-folder/" + name)
		}
		repo.Commit(gitserver.DefaultBranch, files)
		repo.Link(gitserver.DefaultBranch, "chart/crds", "../config/crd")
		repo.Link(gitserver.DefaultBranch, "overlay/base", "../deep/base")
		url := strings.Replace(repo.HTTPS, "://", "://"+server.Username+"@", 1)
		login := createdSecret("login", map[string]string{"password": server.Password, "ca.crt": string(server.CA)})
		b := install(withLogin(fromGitRepository("chart", url, "chart"), login),
			withLogin(fromGitRepository("overlay", url, "overlay"), login))
		Expect([]object{crdNamed("dials.link.example.com"), configMapNamed("settings"), configMapNamed("shared")}).
			To(HaveEach(belongTo(b)))

		withPassword := fromGitRepository("chart", strings.Replace(url, "@", ":hunter2@", 1), "chart")
		Expect(b.applyCall(withPassword).exitsWith(2).stderr).
			To(And(mention("source.git.url"), Not(mention("hunter2"))))
	})

	It("whose index has a stale digest is installed by the remedy in the message", func() {
		archive := newServer().Put("/app-1.0.0.tgz", versionChart("1.0.0"))
		index := fmt.Appendf(nil, "entries: {app: [{version: 1.0.0, digest: %q, urls: [%q]}]}",
			strings.Repeat("a", 64), archive)
		repo := strings.TrimSuffix(newServer().Put("/stale/index.yaml", index), "/index.yaml")
		b := submit(fromRepository("app", repo, "app", "1.0.0"))
		b.awaitStalled(v1alpha1.ReasonChecksumMismatch, "replace source.helm with http:")

		var remedy v1alpha1.Source
		suggested := regexp.MustCompile(`http: \{.*?\}`).FindString(b.verdict(Default).Message)
		Expect(yaml.UnmarshalStrict([]byte(suggested), &remedy)).To(Succeed())
		b.upgrade(component("app", remedy))
		Expect(report()).To(haveMode("1.0.0"))
	})
})
