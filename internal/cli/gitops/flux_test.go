package gitops_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestAMonorepoRendersAsFluxHasIt(t *testing.T) {
	c := newCheckout(t, testdata("monorepo.txt"))
	imported := c.importing("flux", "clusters/production", 0)
	c.Expect(imported.layout()).To(ConsistOf(
		"platform | flux-system-settings controllers | widgets controllers-resources | apps web"))
	c.Expect(imported.component("widgets")).To(And(HaveField("Namespace", "widgets"),
		HaveField("ReleaseName", "widgets-widgets"), HaveField("StorageNamespace", "flux-system"), HaveField("Adopt", true)))
	c.Expect(imported.component("controllers").DeletionPolicy).To(Equal(v1alpha1.DeletionPolicyOrphan))
	c.Expect(imported.component("apps").Source).To(
		And(HaveField("Path", "apps/production"), HaveField("Git.Branch", "main")))
	c.Expect(imported.bundles()[0].Spec.Phases[2].GetTimeout()).To(Equal(15 * time.Minute))
	c.Expect(imported.stdout).To(mention("shop.${domain}", "${replicas:int}", "${tls:bool}"))
	c.Expect(imported.stderr).To(mention("spec.install.remediation", "spec.retryInterval", "Flux's own install"))
	c.Expect(imported.stderr).To(
		MatchRegexp(`(?s)patch .*/flux-system .*patch .*/apps .*patch -n shop .*/web .*apply.*delete .*/web`))

	objects := c.rendered(imported)
	c.Expect(objects).NotTo(HaveKey(MatchRegexp("Helm|Kustomization|Repository|ServiceAccount")))
	c.Expect(objects).To(HaveKey("Widget widgets/first"))
	c.Expect(valuesOf(objects["ConfigMap widgets/widgets-widgets-values"])).To(MatchJSON(
		`{"colour": "blue", "size": 5, "team": {"owner": "platform", "count": 7, "floor": 2}}`))
	c.Expect(valuesOf(objects["ConfigMap shop/storefront-values"])).To(MatchJSON(
		`{"host": "shop.example.com", "replicas": 3, "tls": true, "script": "echo ${HOME}", "tier": "gold"}`))
	web, worker := objects["Deployment shop/storefront"], objects["Deployment shop/worker"]
	c.Expect(podOf(web)).To(
		MatchYAML(`containers: [{name: main, image: "mirror.example.com/web:1", args: [serve, "3"]}]`))
	c.Expect(web["spec"]).To(HaveKeyWithValue("minReadySeconds", int64(5)))
	c.Expect(podOf(worker)).To(
		MatchYAML(`containers: [{name: main, image: "registry.example.com/worker:2", args: [--in=prod]}]`))
	c.Expect(worker["spec"]).To(HaveKeyWithValue("replicas", int64(3)))
	c.Expect(manifest.TextMap(worker, "metadata", "annotations")).To(HaveKeyWithValue(v1alpha1.KeepAnnotation, "true"))

	c.Expect(c.importing("flux", ".", 0).stdout).To(Equal(imported.stdout))
	must(0, os.RemoveAll(filepath.Join(c.dir, ".git")))
	c.Expect(c.importing("flux", "clusters/production", 0).stdout).To(Equal(imported.stdout))
}

func TestFilesAsWindowsSavesThemGiveTheSameBundles(t *testing.T) {
	c := newCheckout(t, testdata("monorepo.txt"))
	clean := c.importing("flux", ".", 0).stdout
	must(0, filepath.WalkDir(c.dir, func(name string, _ os.DirEntry, _ error) error {
		if filepath.Ext(name) != ".yaml" {
			return nil
		}
		saved := []byte{0xff, 0xfe}
		for _, b := range []byte(strings.ReplaceAll("---\n"+string(must(os.ReadFile(name))), "\n", "\r\n")) {
			saved = append(saved, b, 0)
		}
		return os.WriteFile(name, saved, 0o600)
	}))
	c.Expect(c.importing("flux", ".", 0).stdout).To(Equal(clean))
}

func TestACheckoutOfSeveralClustersIsRefused(t *testing.T) {
	text := testdata("monorepo.txt")
	clusters, _, _ := strings.Cut(text, "-- infrastructure")
	c := newCheckout(t, text+strings.ReplaceAll(clusters, "clusters/production", "clusters/staging"))
	c.Expect(c.importing("flux", ".", 2).stderr).To(mention("clusters/staging", "name one cluster's folder"))
}

const sources = `-- sources.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: shop}, spec: {url: CHARTS}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: repo, namespace: shop}, spec: {url: "` + repositoryURL + `"}}
`

func release(name, spec string) string {
	return fmt.Sprintf(`-- %[1]s-release.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %[1]s, namespace: shop}
spec: {chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}, %[2]s}
`, name, spec)
}

func kustomization(name, spec string) string {
	return fmt.Sprintf(`-- %[1]s-sync.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %[1]s, namespace: shop}
spec: {path: %[1]s, prune: true, sourceRef: {kind: GitRepository, name: repo}, %[2]s}
`, name, spec)
}

func configMap(file, name, mode string) string {
	return fmt.Sprintf("-- %s --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: old}, data: {mode: %q}}\n", file, name, mode)
}

func TestWhatIsNotCarriedOverIsListed(t *testing.T) {
	const secret = "-- app/secret.yaml --\n{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, stringData: {password: hunter2}"
	const encrypted = "ENC[AES256_GCM,data:hunter2,iv:aXY=,tag:dGFn,type:str]"
	for name, test := range map[string]struct{ files, listed string }{
		"a field of the future": {release("a", "upgrade: {quantum: {level: 0}}, shiny: [false]"),
			"spec.shiny[0], spec.upgrade.quantum.level"},
		"a wrong type":     {release("a", "releaseName: 5"), "spec.releaseName"},
		"hooks turned off": {release("a", "install: {disableHooks: true}"), "spec.install.disableHooks"},
		"another cluster":  {release("a", "kubeConfig: {secretRef: {name: far}}"), "spec.kubeConfig"},
		"a cycle": {release("a", "dependsOn: [{name: b}]") + release("b", "dependsOn: [{name: a}]"),
			"closes a cycle"},
		"a missing source": {strings.Replace(release("a", ""), "name: charts", "name: absent", 1),
			"HelmRepository shop/absent"},
		"a cloud's login": {strings.Replace(sources, "CHARTS", "CHARTS, provider: aws", 1) + release("a", ""),
			"of HelmRepository shop/charts: spec.provider"},
		"a login in a URL": {strings.Replace(sources, "CHARTS", `"http://me:hunter2@127.0.0.1:1"`, 1) + release("a", ""), "login in the URL"},
		"SOPS":             {kustomization("app", "decryption: {provider: sops}") + secret + ", sops: {version: a}}\n", "Secret shop/login is left out"},
		"SOPS in a generated Secret": {
			kustomization("app", "") + "-- app/kustomization.yaml --\nsecretGenerator: [{name: login, files: [values.txt]}]\n" +
				"-- app/values.txt --\npassword: " + encrypted + "\n", "encrypted with SOPS",
		},
		"SOPS in a HelmRelease": {release("a", `values: {password: "`+encrypted+`"}`),
			"HelmRelease shop/a: it is left out"},
		"a patch of a Secret": {
			kustomization("app", `patches: [{target: {kind: Secret}, patch: '[{"op": "add", "path": "/stringData/pin", "value": "hunter2"}]'}]`) + secret + "}\n",
			"Secret shop/login is left out",
		},
		"a post-renderer of a Secret": {
			release("a", `postRenderers: [{kustomize: {patches: [{target: {kind: Secret}, patch: 'stringData: {pin: hunter2}'}]}}]`),
			"spec.postRenderers[0]",
		},
		"a remote base": {
			kustomization("app", "") + "-- app/kustomization.yaml --\nresources: [a.yaml, https://127.0.0.1:1/all.yaml]\n" + configMap("app/a.yaml", "a", ""),
			"https://127.0.0.1:1/all.yaml is left out",
		},
		"a source that cannot be reached": {
			strings.Replace(sources, "platform.git", "other.git", 1) + kustomization("far", "namePrefix: a-"), "takes its source: namePrefix",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCheckout(t, sources+test.files)
			imported := c.importing("flux", ".", 1)
			_, gaps, _ := strings.Cut(imported.stderr, "incomplete")
			c.Expect(gaps).To(mention(test.listed))
			c.Expect(imported.stdout + imported.stderr).NotTo(mention("hunter2"))
		})
	}
}

func TestBundlesPartWhereOnlyAWholeBundleHasASetting(t *testing.T) {
	c := newCheckout(t, sources+release("first", "")+release("confined", "serviceAccountName: team, dependsOn: [{name: first}]")+
		release("last", "dependsOn: [{name: confined}]")+release("paused", "suspend: true"))
	imported := c.importing("flux", ".", 0)
	c.Expect(imported.layout()).To(ConsistOf("platform | first", "platform-paused | paused",
		"platform-confined after platform | confined", "platform-last after platform-confined | last"))
	c.Expect(imported.bundles()).To(ContainElements(
		HaveField("Spec.Suspend", true), HaveField("Spec.ServiceAccountRef", &v1alpha1.ObjectReference{Namespace: "shop", Name: "team"})))

	c = newCheckout(t, sources+
		kustomization("a", "postBuild: {substitute: {mode: one}}")+configMap("a/a.yaml", "a", "${mode}")+
		kustomization("b", "postBuild: {substitute: {mode: two}}")+configMap("b/b.yaml", "b", "${mode}")+
		kustomization("c", "postBuild: {substitute: {other: x}}")+configMap("c/c.yaml", "c", "${mode:=three}")+
		kustomization("d", "")+configMap("d/d.yaml", "d", "${mode}"))
	objects := c.rendered(c.importing("flux", ".", 0))
	for name, mode := range map[string]string{"a": "one", "b": "two", "c": "three", "d": "${mode}"} {
		c.Expect(objects["ConfigMap old/"+name]["data"]).To(HaveKeyWithValue("mode", mode))
	}
}

func TestAFolderWithoutAKustomizationIsBuiltAsFluxBuildsIt(t *testing.T) {
	c := newCheckout(t, sources+
		kustomization("app", "targetNamespace: new, nameSuffix: -x, commonMetadata: {labels: {team: a}}, components: [../extra]")+
		configMap("app/plain.yaml", "plain", "a")+configMap("app/unread.json", "unread", "a")+
		configMap("app/ignored.yaml", "ignored", "a")+"-- .sourceignore --\nignored.yaml\n"+
		"-- app/sub/kustomization.yaml --\nresources: [listed.yaml]\n"+
		configMap("app/sub/listed.yaml", "listed", "a")+configMap("app/sub/unlisted.yaml", "unlisted", "a")+
		"-- extra/kustomization.yaml --\n{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [a.yaml]}\n"+
		configMap("extra/a.yaml", "added", "a"))
	imported := c.importing("flux", ".", 0)
	objects := c.rendered(imported)
	c.Expect(objects).To(HaveLen(4))
	for _, name := range []string{"plain-x", "listed-x", "added-x"} {
		c.Expect(manifest.TextMap(objects["ConfigMap new/"+name], "metadata", "labels")).To(
			HaveKeyWithValue("team", "a"), name)
	}
	c.Expect(imported.component("app-plain").Source.Git.Branch).To(Equal("master"))
	c.Expect(imported.stderr).To(mention("a copy of ConfigMap new/added-x"))
}

func TestAPlaceholderThatOnlyFluxKnowsIsWrittenOut(t *testing.T) {
	c := newCheckout(t, sources+kustomization("app", "postBuild: {substitute: {region: eu-west}}")+
		configMap("app/a.yaml", "a", "${region:0:2}"))
	imported := c.importing("flux", ".", 0)
	c.Expect(imported.stderr).To(mention("present result", "a copy of ConfigMap old/a"))
	c.Expect(c.rendered(imported)["ConfigMap old/a"]["data"]).To(HaveKeyWithValue("mode", "eu"))
}

func TestAChartMayComeFromAnyOfFluxsSources(t *testing.T) {
	const inRepository = "chart: {spec: {chart: web, sourceRef: {kind: HelmRepository, name: charts}}}"
	from := func(name, chart string) string { return strings.Replace(release(name, ""), inRepository, chart, 1) }
	source := func(kind, spec string) string {
		return fmt.Sprintf("-- %s.yaml --\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: %[1]s, "+
			"metadata: {name: a, namespace: shop}, spec: {%s}}\n", kind, spec)
	}
	c := newCheckout(t, sources+testdata("charts.txt")+
		from("git", "chart: {spec: {chart: ./web, valuesFiles: [web/values.yaml, web/values-small.yaml], sourceRef: {kind: GitRepository, name: repo}}}")+
		from("shared", "chartRef: {kind: HelmChart, name: a}, install: {crds: Skip}")+
		source("HelmChart", "chart: widgets, version: 2.0.0, sourceRef: {kind: HelmRepository, name: charts}"))
	objects := c.rendered(c.importing("flux", ".", 0))
	c.Expect(valuesOf(objects["ConfigMap shop/git-values"])).To(MatchJSON(`{"replicas": 1, "size": "small"}`))
	c.Expect(objects).To(
		And(HaveKey("ConfigMap shop/shared-values"), Not(HaveKey(mention("CustomResourceDefinition")))))

	c = newCheckout(t, from("pushed", "chartRef: {kind: OCIRepository, name: a}")+source("OCIRepository",
		`url: "oci://127.0.0.1:1/web", ref: {semver: 1.x, tag: old}, verify: {provider: cosign, secretRef: {name: keys}}`))
	c.Expect(c.importing("flux", ".", 0).component("pushed").Source).To(And(
		HaveField("OCI", &v1alpha1.OCISource{URL: "oci://127.0.0.1:1/web", Semver: "1.x"}), HaveField("Verify.SecretRef.Name", "keys")))
}

func TestAMixedFolderNeedsNoKustomization(t *testing.T) {
	c := newCheckout(t, sources+release("web", "values: {replicas: 2}")+configMap("settings.yaml", "settings", "a"))
	imported := c.importing("flux", ".", 0)
	c.Expect(imported.component("manifests").Source.Git.URL).To(Equal(repositoryURL))
	c.Expect(c.rendered(imported)).To(And(HaveKey("ConfigMap old/settings"), HaveKey("Deployment shop/web")))

	must(0, os.RemoveAll(filepath.Join(c.dir, ".git")))
	imported = c.importing("flux", ".", 0)
	c.Expect(imported.component("manifests").Source.Inline).To(mention("name: settings"))
	c.Expect(c.rendered(imported)).To(And(HaveKey("ConfigMap old/settings"), HaveKey("Deployment shop/web")))
}

func TestAReleaseNameThatIsTooLongIsShortenedAsByFlux(t *testing.T) {
	c := newCheckout(t, sources+release("with-a-nice-object-name", "targetNamespace: a-very-lengthy-target-namespace"))
	c.Expect(c.importing("flux", ".", 0).component("with-a-nice-object-name").ReleaseName).To(
		Equal("a-very-lengthy-target-namespace-with-a-n-97af5d7f41f3"))
}

func TestValuesOfASecretAreNotCopiedOutOfALiveRelease(t *testing.T) {
	const login = "{apiVersion: v1, kind: Secret, metadata: {name: vars, namespace: shop}, stringData: {pass: hunter2, pin: '731'}}"
	live := strings.Replace(release("web", `values: {url: "db://app:hunter2@db", pin: 731, script: "${HOME} $(POD)"}`), "shop}",
		"shop, uid: a, labels: {kustomize.toolkit.fluxcd.io/name: app, kustomize.toolkit.fluxcd.io/namespace: shop}}", 1)
	files := sources + live + kustomization("app", "postBuild: {substituteFrom: [{kind: Secret, name: vars}]}") + "-- app/README --\n"
	c := newCheckout(t, files+"-- vars.yaml --\n"+login)
	imported := c.importing("flux", ".", 0)
	c.Expect(imported.stdout + imported.stderr).NotTo(Or(mention("hunter2"), mention("pin: 731")))
	c.Expect(valuesOf(c.rendered(imported, login)["ConfigMap shop/web-values"])).To(MatchJSON(
		`{"replicas": 1, "url": "db://app:hunter2@db", "pin": 731, "script": "${HOME} $(POD)"}`))

	imported = newCheckout(t, files).importing("flux", ".", 1)
	c.Expect(imported.stdout + imported.stderr).To(And(mention("could not be read"), Not(mention("hunter2"))))
}
