package envtest_test

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

func meshCertificate() v1alpha1.Certificate {
	return v1alpha1.Certificate{Name: "mesh", Namespace: namespace, SecretName: "cacerts", CA: true}
}

var _ = Describe("A mesh's CA", func() {
	var (
		cacerts, istiod object
		spec            v1alpha1.PlatformBundleSpec
	)
	roots := func() string { return cacerts.data()["root-cert.pem"] }
	intermediate := func() string { return cacerts.data()["ca-cert.pem"] }
	// beUsableByIstiod matches a Secret's data.
	beUsableByIstiod := func() gomegatypes.GomegaMatcher {
		return And(HaveLen(4), WithTransform(func(d secretData) error {
			if err := d.verify("cert-chain.pem", "ca-key.pem", d["root-cert.pem"]); err != nil {
				return err
			}
			workload := caTemplate()
			workload.IsCA, workload.KeyUsage = false, 0
			issued := keyPair{d["ca-cert.pem"], d["ca-key.pem"]}.sign(workload)
			return verifyChain(issued.certificate+d["cert-chain.pem"], d["root-cert.pem"])
		}, Succeed()))
	}
	BeforeEach(func() {
		cacerts, istiod = secretNamed("cacerts"), deployment("istiod")
		spec = certified(inline("istiod", istiod), meshCertificate())
	})

	It("is there before istiod in the sample, whose webhooks are left to istiod", func() {
		var sample v1alpha1.PlatformBundle
		file := filepath.Join(corpus.RepoRoot(), "config", "samples", "istio-mesh-ca.yaml")
		Expect(yaml.UnmarshalStrict(must(os.ReadFile(file)), &sample)).To(Succeed())
		repository := serve(filepath.Join(corpus.Dir(GinkgoT()), "charts")).URL
		for _, p := range sample.Spec.Phases {
			for _, c := range p.Components {
				c.Source.Helm.Repo = repository
			}
		}
		useNewCluster()
		cacerts, istiod = cacerts.in("istio-system"), istiod.in("istio-system")

		b := installSpec(sample.Spec)
		expectInOrder(writtenPaths(), cacerts, istiod)
		Expect(cacerts).To(haveField(".type", "Opaque"))
		Expect(cacerts.data()).To(beUsableByIstiod())
		Expect(parseCertificates(intermediate())).To(ConsistOf(expireIn(8760 * time.Hour)))
		Expect(istiod).To(haveField(`.spec.template.spec.containers[0].env[?(@.name=="ISTIO_MULTIROOT_MESH")].value`, "true"))
		Expect(objectNamed(admissionV1, mutatingKind, "istio-sidecar-injector")).To(trustNothing())
		Expect(b.authority().RenewsAt).To(BeNil())
	})

	It("renews by itself, while an ageing root only earns a warning", func() {
		spec.Certificates[0].Duration, spec.Authority.Duration = lasting(3*time.Second), lasting(45*time.Second)
		spec.Authority.Overlap = lasting(time.Hour) // The root is then old after a third of its life, long before it expires.
		b := installSpec(spec)
		root, first := roots(), intermediate()
		Eventually(intermediate).ShouldNot(Equal(first))
		Expect(cacerts.data()).To(beUsableByIstiod())

		Eventually(b.warnings).Should(mention("rotate-ca"))
		steadily(roots).Should(Equal(root))
		Expect(b.stage()).To(Equal(v1alpha1.StageStable))
	})

	It("rotates its root on request, in steps that a running istiod accepts", func() {
		spec.Certificates[0].Duration = lasting(5 * time.Second)
		b := installSpec(spec)
		old, versions := roots(), cacerts.record()
		b.requestRotation()
		next := b.awaitNewRoot(roots, old)
		Expect(cacerts.data()).To(beUsableByIstiod())

		var published []string
		for _, version := range versions() {
			published = append(published, dataOf(version)["root-cert.pem"])
		}
		// istiod takes up a new file only if it contains the old one, or is contained in it, byte for byte.
		Expect(slices.Compact(published)).To(HaveExactElements(old, mention(old, next), next))
	})

	It("is not pruned with its certificate", func() {
		b := installSpec(spec)
		spec.Certificates = nil
		b.upgradeSpec(spec)
		Expect(cacerts.data()).To(beUsableByIstiod())
		Expect(b.warnings()).To(mention(cacerts.String()))
	})

	DescribeTable("stalls when its root is lost, until",
		func(remedy func(b bundle, backup object), rootsAfterwards int) {
			spec.Authority.Overlap = lasting(time.Hour)
			b := installSpec(spec)
			before, backup := cacerts.data(), object{b.caSecret().live()}.with(`metadata: {resourceVersion: null, uid: null}`)
			cluster.whileOperatorIsDown(b.caSecret().delete)
			b.awaitStalled(v1alpha1.ReasonMeshRootConflict, b.caSecret().name(), "rotate-ca")
			Expect(cacerts.data()).To(Equal(before))

			remedy(b, backup)
			b.awaitReady()
			Eventually(roots).Should(And(holdCertificates(rootsAfterwards), ContainSubstring(before["root-cert.pem"])))
			Expect(intermediate()).To(Equal(before["ca-cert.pem"]))
		},
		Entry("the root is restored", func(_ bundle, backup object) { backup.create() }, 1),
		Entry("a rotation is requested", func(b bundle, _ object) { b.requestRotation() }, 2),
	)

	Context("in a mesh that has a CA already", func() {
		var theirs keyPair
		BeforeEach(func() {
			theirs = newRoot()
			ownNamespace().create()
		})

		It("stalls until it is told to sign with istiod's root", func() {
			theirs.asIstioSecret().create()
			b := submitSpec(spec)
			b.awaitStalled(v1alpha1.ReasonMeshRootConflict, "istio-ca-secret", "authority.secretRef", "restart istiod")
			Expect(objectWrites()).To(BeEmpty())

			b.upgradeSpec(signedWith(theirs.asIstioSecret(), spec))
			Expect(cacerts.data()).To(beUsableByIstiod())
			Expect(roots()).To(Equal(theirs.certificate))
		})

		It("does not overwrite someone else's cacerts, and keeps its root when that is moved aside", func() {
			theirs.asSecret(cacerts.name()).create()
			b := submitSpec(spec)
			b.awaitStalled(v1alpha1.ReasonMeshRootConflict, "cacerts", "authority.secretRef")
			Expect(objectWrites()).To(BeEmpty())

			theirs.asSecret(usersCA).create()
			b.changeSpec(signedWith(secretNamed(usersCA), spec))
			b.awaitStalled(v1alpha1.ReasonMeshRootConflict, "cacerts")
			cacerts.delete()
			b.awaitReady()
			Expect(cacerts.data()).To(beUsableByIstiod())
			Expect(roots()).To(Equal(theirs.certificate))
		})

		It("follows a new root in the user's CA only on request", func() {
			theirs.asSecret(usersCA).write()
			spec.Authority.Overlap = lasting(time.Hour)
			b := installSpec(signedWith(secretNamed(usersCA), spec))
			next := newRoot()
			next.asSecret(usersCA).write()
			b.awaitStalled(v1alpha1.ReasonMeshRootConflict, "rotate-ca")
			Expect(roots()).To(Equal(theirs.certificate))

			b.requestRotation()
			b.awaitReady()
			Eventually(roots).Should(mention(theirs.certificate, next.certificate))
		})
	})
})
