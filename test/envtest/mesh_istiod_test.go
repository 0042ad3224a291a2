package envtest_test

import (
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// singleRootIstiod reads cacerts as an istiod without ISTIO_MULTIROOT_MESH does, and hands out the roots that it has.
type singleRootIstiod struct {
	mu    sync.Mutex
	taken secretData
}

func rootsHandedOut(roots string) object {
	return configMapNamed("istio-ca-root-cert").with(`data: {root-cert.pem: %q}`, roots)
}

func startSingleRootIstiod() *singleRootIstiod {
	GinkgoHelper()
	istiod := &singleRootIstiod{}
	istiod.restart()
	repeatedly(polling, func() {
		istiod.mu.Lock()
		defer istiod.mu.Unlock()
		if data := secretNamed("cacerts").data(); data["root-cert.pem"] == istiod.taken["root-cert.pem"] {
			istiod.taken = data
		}
	})
	return istiod
}

func (i *singleRootIstiod) restart() { i.restartWith(secretNamed("cacerts").data()) }

func (i *singleRootIstiod) restartWith(data secretData) {
	GinkgoHelper()
	i.mu.Lock()
	defer i.mu.Unlock()
	i.taken = data
	rootsHandedOut(data["root-cert.pem"]).write()
}

// restartOnceOffered restarts istiod at a moment when cacerts has so many roots.
func (i *singleRootIstiod) restartOnceOffered(roots int) {
	GinkgoHelper()
	var data secretData
	Eventually(func() string {
		data = secretNamed("cacerts").data()
		return data["root-cert.pem"]
	}).Should(holdCertificates(roots))
	i.restartWith(data)
}

func (i *singleRootIstiod) intermediate() string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.taken["ca-cert.pem"]
}

var _ = Describe("A mesh's root, beside an istiod that does not follow,", func() {
	var (
		cacerts object
		spec    v1alpha1.PlatformBundleSpec
	)
	roots := func() string { return cacerts.data()["root-cert.pem"] }
	waitingFor := func(b bundle) func() string { return func() string { return b.authority().WaitingFor } }
	BeforeEach(func() {
		cacerts, spec = secretNamed("cacerts"), certified(inline("istiod", deployment("istiod")), meshCertificate())
		spec.Authority.Overlap = lasting(time.Second)
	})

	It("rotates only as istiod is restarted, and has it take up each renewal meanwhile", func() {
		spec.Certificates[0].Duration = lasting(9 * time.Second)
		b := installSpec(spec)
		istiod, old := startSingleRootIstiod(), roots()
		b.requestRotation()
		Eventually(roots).Should(holdCertificates(2))
		Eventually(waitingFor(b)).Should(mention("istio-ca-root-cert", "ISTIO_MULTIROOT_MESH", "restart istiod"))
		Expect(b.warnings()).To(mention("restart istiod"))
		Eventually(istiod.intermediate).ShouldNot(Equal(istiod.intermediate()))
		Expect(verifyChain(istiod.intermediate(), old)).To(Succeed())
		Expect(b.stage()).To(Equal(v1alpha1.StageTrusting))

		By("handing out both roots")
		istiod.restartOnceOffered(2)
		b.awaitStage(v1alpha1.StageStable)
		Eventually(b.warnings).Should(mention("drop the old root", "restart istiod"))
		Eventually(roots).Should(holdCertificates(1))
		cluster.restartOperator()
		Eventually(istiod.intermediate).ShouldNot(Equal(istiod.intermediate()))

		By("handing out the new root alone")
		istiod.restartOnceOffered(1)
		Eventually(b.warnings).Should(BeEmpty())
		Expect(verifyChain(istiod.intermediate(), old)).NotTo(Succeed())
	})

	It("heeds the ConfigMap that the bundle's istiod names, and waits no longer once that is gone", func() {
		spec.Phases[0].Components[0] = inline("istiod", deployment("istiod").with(`
spec:
  template:
    spec:
      containers: [{name: discovery, image: pilot, env: [{name: PILOT_CA_CERT_CONFIGMAP, value: mesh-roots}]}]
      volumes: [{name: cacerts, secret: {secretName: cacerts}}]`))
		b := installSpec(spec)
		handedOut := rootsHandedOut(roots()).with(`metadata: {name: mesh-roots}`)
		handedOut.create()
		b.expectIdleReconcile()
		b.requestRotation()
		Eventually(waitingFor(b)).Should(mention("mesh-roots"))
		handedOut.delete()
		b.awaitStage(v1alpha1.StageSwitching)
	})

	It("waits for a ServiceAccount's right to see the ConfigMap", func() {
		const account installer = "installer"
		const everything = "get, list, watch, create, patch, delete"
		ownNamespace().create()
		account.may(everything, "", "secrets")
		account.may(everything, "apps", "deployments")
		spec.ServiceAccountRef = account.ref()
		b := installSpec(spec)
		Expect(b.warnings()).To(mention("configmaps"))
		b.requestRotation()
		Eventually(waitingFor(b)).Should(mention("grant", "istio-ca-root-cert"))
		account.may("get, list, watch", "", "configmaps")
		b.reconcile()
		b.awaitStage(v1alpha1.StageSwitching)
	})

	It("is not put beside another root that istiod hands out", func() {
		ownNamespace().create()
		handedOut := rootsHandedOut(newRoot().certificate)
		handedOut.create()
		b := submitSpec(spec)
		b.awaitStalled(v1alpha1.ReasonMeshRootConflict, "istio-ca-root-cert", "restart istiod", "delete the ConfigMap")
		Expect(objectWrites()).To(BeEmpty())
		handedOut.delete()
		b.awaitReady()
	})

	DescribeTable("gives way to the root of an istiod that started before cacerts was there",
		func(deleted bool) {
			b, theirs := installSpec(spec), newRoot()
			theirs.asIstioSecret().create()
			rootsHandedOut(theirs.certificate).create()
			b.awaitStalled(v1alpha1.ReasonMeshRootConflict,
				"istio-ca-secret", "delete "+cacerts.String(), "restart istiod")
			if deleted {
				cacerts.delete()
				steadily(cacerts).Should(beGone())
			}
			b.upgradeSpec(signedWith(theirs.asIstioSecret(), spec))
			Expect(roots()).To(Equal(theirs.certificate))
			Expect(verifyChain(cacerts.data()["cert-chain.pem"], theirs.certificate)).To(Succeed())
		},
		Entry("once that is deleted", true),
		Entry("while that is still there", false),
	)
})
