package envtest_test

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

var _ = Describe("Istio", Ordered, long, func() {
	const system, ingress = "istio-system", "istio-ingress"
	var (
		b                             bundle
		repository                    string
		istiod, gateway, filter       object
		injector, validator, fallback object
		caBundle                      string
	)
	istio := func(version, istiodValues string) []v1alpha1.Phase {
		chart := func(name, namespace string) v1alpha1.Component {
			return inNamespace(namespace, fromRepository(name, repository, name, version))
		}
		return []v1alpha1.Phase{
			phase("base", inNamespace(system, inline("filters", filter)), chart("base", system)),
			phase("control-plane", withValues(chart("istiod", system), istiodValues)),
			phase("gateways", chart("gateway", ingress)),
		}
	}
	// rollOut returns the objects whose content changed, and expects one write for each of them and for no other.
	rollOut := func(phases []v1alpha1.Phase) []string {
		GinkgoHelper()
		before := b.snapshot()
		b.changePhases(phases...)
		b.awaitReady()
		changed := before.differences(b.snapshot())
		Expect(writtenPaths()).To(ConsistOf(changed))
		return changed
	}
	expectWebhooksAsIstiodLeftThem := func() {
		GinkgoHelper()
		Expect([]object{injector, validator, fallback}).To(HaveEach(And(
			haveField(".webhooks[0].clientConfig.caBundle", caBundle), haveField(".webhooks[0].failurePolicy", "Fail"),
		)))
	}

	BeforeAll(func() {
		repository = serve(filepath.Join(corpus.Dir(GinkgoT()), "charts")).URL
		useNewCluster()
		b = newBundle()
		istiod, gateway = deployment("istiod").in(system), deployment("gateway").in(ingress)
		filter = objectNamed("networking.istio.io/v1alpha3", "EnvoyFilter", system+"/buffer-limit").with(`
spec:
  configPatches:
  - {applyTo: CLUSTER, patch: {operation: MERGE, value: {per_connection_buffer_limit_bytes: 32768}}}`)
		injector = objectNamed(admissionV1, "MutatingWebhookConfiguration", "istio-sidecar-injector")
		validator = objectNamed(admissionV1, "ValidatingWebhookConfiguration", "istio-validator-istio-system")
		fallback = objectNamed(admissionV1, "ValidatingWebhookConfiguration", "istiod-default-validator")
		caBundle = newWebhookServer("istiod.istio-system.svc").caBundle
	})

	It("installs on a bare cluster, with nothing of the gateway until istiod is ready", func() {
		Expect([]object{namespaceNamed(system), namespaceNamed(ingress), filter}).To(HaveEach(beGone()))
		istiod.hold()
		b.submit(v1alpha1.PlatformBundleSpec{Phases: istio("1.29.6", "{}")})
		b.awaitWaitingFor("control-plane", istiod.String())
		Expect(filter).To(exist())
		steadily(writtenPaths).ShouldNot(ContainElement(ContainSubstring(ingress)))
		Expect(namespaceNamed(ingress)).To(beGone())

		istiod.release()
		b.awaitReady()
		Expect(gateway).To(belongTo(b))
		Expect(gateway).NotTo(haveFieldThat(".spec", ContainSubstring(v1alpha1.BundleLabel)))
		Expect(b.status().Phases).To(And(HaveLen(3), HaveEach(HaveField("State", v1alpha1.PhaseReady))))
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded))
	})

	It("stays silent when istiod patches its webhooks, and over a reconcile and a restart", func() {
		for _, webhook := range []object{injector, validator, fallback} {
			webhook.setInEveryWebhook("pilot-discovery", "clientConfig/caBundle", caBundle)
			webhook.setInEveryWebhook("pilot-discovery", "failurePolicy", "Fail")
		}
		steadily(writes).Should(BeEmpty())
		b.expectIdleReconcile()
		b.expectSilentRestart(objectNamed("v1", "ServiceAccount", system+"/istiod"))
		expectWebhooksAsIstiodLeftThem()
	})

	It("upgrades, writing only what changed", func() {
		changed := rollOut(istio("1.30.3", "{}"))
		Expect(changed).To(ContainElement(istiod.path()))
		Expect(changed).NotTo(ContainElement(filter.path()))
		Expect(istiod).To(haveFieldThat(".spec.template.spec.containers[0].image", HaveSuffix(":1.30.3")))
		Expect(b.history()[0].Versions).To(And(HaveLen(3), HaveEach(And(HaveField("From", "1.29.6"), HaveField("To", "1.30.3")))))
		expectWebhooksAsIstiodLeftThem()
	})

	It("writes only the few objects that a value changes", func() {
		changed := rollOut(istio("1.30.3", "autoscaleMax: 7"))
		Expect(changed).To(ContainElement(objectNamed("autoscaling/v2", "HorizontalPodAutoscaler", system+"/istiod").path()))
		Expect(changed).NotTo(ContainElement(istiod.path()))
	})

	It("uninstalls in reverse, leaving only its CRDs and namespaces", func() {
		b.uninstall()
		expectInOrder(deletedPaths(), filter, injector, gateway, istiod)
		Expect(b.snapshot()).To(HaveKey(crdNamed("envoyfilters.networking.istio.io").path()))
		for path := range b.snapshot() {
			Expect(path).To(MatchRegexp(`/(customresourcedefinitions|namespaces)/[^/]+$`))
		}
		Expect(b.stateSecrets()).To(BeEmpty())
	})
})
