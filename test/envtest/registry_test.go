package envtest_test

import (
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/registry"
	"github.com/platformbundle/operator/test/signing"
)

var _ = Describe("Sources in a registry", func() {
	var r *registry.Registry
	settings := func(mode string) registry.Layer {
		return registry.Flux(sourceFiles{"deploy/settings.yaml": manifests(configMap("settings", mode)), "README.md": "read me"}.TarGz())
	}
	BeforeEach(func() { r = registry.Start(GinkgoT()) })

	It("install Istio as Helm pushed it, and follow a new version within a range", func() {
		const system = "istio-system"
		charts := corpusCharts()
		useNewCluster()
		login := createdSecret("pull", map[string]string{".dockerconfigjson": r.DockerConfig()})
		var phases []v1alpha1.Phase
		for _, chart := range []string{"base", "istiod", "gateway"} {
			helm3.push(filepath.Join(charts, chart+"-1.29.6.tgz"), r, "istio")
			phases = append(phases, phase(chart, withLogin(inNamespace(system, fromRepository(chart, r.URL("istio"), chart, "1.x")), login)))
		}
		b := installPhases(phases...)
		istiod := deployment("istiod").in(system)
		Expect([]object{istiod, deployment("gateway").in(system), crdNamed("envoyfilters.networking.istio.io")}).To(HaveEach(belongTo(b)))

		helm4.push(filepath.Join(charts, "istiod-1.30.3.tgz"), r, "istio")
		b.reconcile()
		b.awaitSourceChange()
		Expect(istiod).To(haveFieldThat(".spec.template.spec.containers[0].image", HaveSuffix(":1.30.3")))
		Expect(b.history()[0].Versions).To(ConsistOf(v1alpha1.VersionChange{Component: "istiod", From: "1.29.6", To: "1.30.3"}))
	})

	It("are followed at each interval, with no download or write while nothing is new, even by a new operator", func() {
		first := r.Push("app", "1.0.0", settings("a"))
		r.Push("app", "2.0.0", settings("outside the range"))
		b := installPolling(withLogin(fromArtifact("app", v1alpha1.OCISource{URL: r.URL("app"), Semver: "1.x"}), registryLogin()))
		Expect(b.firstComponent()).To(And(HaveField("Version", "1.0.0"), HaveField("Digest", first)))

		r.Push("app", "1.1.0", settings("b"))
		b.awaitSourceChange()
		Expect(configMapNamed("settings")).To(haveMode("b"))
		Expect(b.history()[0].Versions).To(ConsistOf(v1alpha1.VersionChange{Component: "app", From: "1.0.0", To: "1.1.0"}))

		lookups := func() int { return r.Requests("HEAD /v2/app/manifests/1.1.0") }
		awaitLookups(lookups)
		cluster.whileOperatorIsDown(forgetRequests)
		awaitLookups(lookups)
		Expect(writes()).To(BeEmpty())
		Expect(r.Requests("GET /v2/app/blobs/")).To(Equal(2))

		b.expectReadyWithoutSource(r.Close, configMapNamed("settings"))
	})

	It("use a login that an earlier phase makes, and corrects", func() {
		r.Push("app", "latest", settings("a"))
		login := func(password string) object {
			return secretHolding("login", map[string]string{"username": registry.Username, "password": password})
		}
		phases := func(password string) []v1alpha1.Phase {
			return []v1alpha1.Phase{
				phase("login", inline("login", login(password))),
				phase("app", withLogin(fromArtifact("app", v1alpha1.OCISource{URL: r.URL("app")}), login(password))),
			}
		}
		b := submitPhases(phases("not-the-password")...)
		b.awaitStalled(v1alpha1.ReasonSourceUnavailable, "401", "secretRef")

		b.changePhases(phases(registry.Password)...)
		b.awaitReady()
		Expect(configMapNamed("settings")).To(haveMode("a"))
	})

	It("wait for a login, and see it change", func() {
		r.Push("app", "latest", settings("a"))
		b := submit(withLogin(fromArtifact("app", v1alpha1.OCISource{URL: r.URL("app")}), secretNamed("login")))
		b.awaitStalled(v1alpha1.ReasonReferenceMissing, namespace+"/login")
		login := createdSecret("login", map[string]string{"user": registry.Username})
		b.awaitStalled(v1alpha1.ReasonSourceInvalid, "none of the keys")
		login.patch(`stringData: {username: %s, password: %s}`, registry.Username, registry.Password)
		b.awaitReady()
	})

	It("are refused once tampered with", func() {
		genuine := registry.File("settings.yaml", manifests(configMap("settings", "a")))
		r.Push("app", "latest", genuine)
		r.Tamper(genuine.Data, []byte(manifests(configMap("settings", "b"))))
		b := submit(withLogin(fromArtifact("app", v1alpha1.OCISource{URL: r.URL("app")}), registryLogin()))
		b.awaitStalled(v1alpha1.ReasonChecksumMismatch, "app", "does not match its digest")
		Expect(objectWrites()).To(BeEmpty())
	})

	It("are verified again when verify is added or its keys change, though pinned and installed", func() {
		ours, theirs := signing.NewCosignKey(signing.ECDSA), signing.NewCosignKey(signing.ECDSA)
		digest := r.Push("app", "latest", settings("a"))
		app := withLogin(fromArtifact("app", v1alpha1.OCISource{URL: r.URL("app"), Digest: digest}), registryLogin())
		keys := createdSecret("keys", map[string]string{"cosign.pub": string(ours.Public)})
		b := install(app)
		forgetRequests()

		b.change(verifiedBy(app, v1alpha1.VerificationCosign, keys))
		b.awaitStalled(v1alpha1.ReasonVerificationFailed, "no cosign signature")
		r.Attach("app", digest, registry.Layer(ours.Bundle(digest)))
		b.reconcile()
		b.awaitReady()

		keys.patch(`stringData: {cosign.pub: %q}`, theirs.Public)
		b.awaitStalled(v1alpha1.ReasonVerificationFailed, "trusted key")
		Expect(objectWrites()).To(BeEmpty())
	})

	It("are verified without a key, by the signer's identity and the trusted root that the bundle names", func() {
		const issuer = "https://login.example.com"
		sigstore, logged := signing.NewSigstore(), signing.Services{Log: true}
		digest := r.Push("app", "latest", settings("a"))
		r.Sign("app", digest, registry.Layer(sigstore.Signer(issuer, "guest@example.com", time.Second).Simple(digest)))
		root := createdSecret("root", map[string]string{"trusted_root.json": string(sigstore.Root(logged))})
		app := withLogin(fromArtifact("app", v1alpha1.OCISource{URL: r.URL("app"), Digest: digest}), registryLogin())
		app.Source.Verify = &v1alpha1.Verification{
			Provider:       v1alpha1.VerificationCosign,
			Identities:     []v1alpha1.SignerIdentity{{Issuer: issuer, Subject: `release@example\.com`}},
			TrustedRootRef: &v1alpha1.TrustedRootReference{ObjectReference: referenceTo(root)},
		}
		b := submit(app)
		b.awaitStalled(v1alpha1.ReasonVerificationFailed, "guest@example.com")

		r.Attach("app", digest, registry.Layer(sigstore.Signer(issuer, "release@example.com", time.Second).Bundle(digest)))
		b.reconcile()
		b.awaitReady()

		root.patch(`stringData: {trusted_root.json: %q}`, signing.NewSigstore().Root(logged))
		b.awaitStalled(v1alpha1.ReasonVerificationFailed, "has grown old")
		Expect(configMapNamed("settings")).To(haveMode("a"))
	})

	It("keep what is installed when a signed tag moves to something unsigned", func() {
		key := signing.NewCosignKey(signing.ECDSA)
		digest := r.Push("app", "stable", settings("a"))
		r.Sign("app", digest, registry.Layer(key.Simple(digest)))
		app := withLogin(fromArtifact("app", v1alpha1.OCISource{URL: r.URL("app"), Tag: "stable"}), registryLogin())
		b := installPolling(verifiedBy(app, v1alpha1.VerificationCosign, createdSecret("keys", map[string]string{"cosign.pub": string(key.Public)})))

		moved := r.Push("app", "stable", settings("b"))
		b.awaitStalled(v1alpha1.ReasonVerificationFailed, moved)
		Expect(configMapNamed("settings")).To(haveMode("a"))

		r.Sign("app", moved, registry.Layer(key.Simple(moved)))
		Eventually(configMapNamed).WithArguments("settings").Should(haveMode("b"))
	})

	It("are verified by the provenance that Helm signed and pushed", func() {
		key, out, chart := signing.NewHelmKey(), GinkgoT().TempDir(), chartDir(reporting(`"a"`))
		keyring := filepath.Join(out, "secring.gpg")
		Expect(os.WriteFile(keyring, key.Private, 0o600)).To(Succeed())
		helm3.run("default", "package", chart, "--destination", out, "--sign", "--key", signing.HelmKeyName, "--keyring", keyring)
		name := filepath.Base(chart)
		helm3.push(filepath.Join(out, name+"-1.0.0.tgz"), r, "charts")

		keys := createdSecret("keys", map[string]string{"keyring.asc": string(signing.NewHelmKey().Armored)})
		b := submit(verifiedBy(withLogin(fromRepository("app", r.URL("charts"), name, "1.0.0"), registryLogin()), v1alpha1.VerificationHelm, keys))
		b.awaitStalled(v1alpha1.ReasonVerificationFailed, "not signed by a trusted key")
		keys.patch(`stringData: {keyring.asc: %q}`, key.Armored)
		b.awaitReady()
		Expect(report()).To(haveMode("a"))
	})
})
