package fleet_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/authority"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/test/hub"
)

const allAtOnce = `stages: [{name: all, maxConcurrent: 100%}]`

var _ = Describe("A fleet's root", func() {
	It("rotates in lockstep, past a slow istiod, a frozen member, and one that joins in each stage", func() {
		watchTrust(false, allClusters()...)
		alpha.list()
		p := createPlatformOf(meshBundle(""), allAtOnce, `authority: {overlap: 1h}`).await("Succeeded")
		old := p.awaitOneRoot(nil, alpha)
		istiod := alpha.create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: istio-ca-root-cert},
			data: {root-cert.pem: %q}}`, namespace, old.PEM())

		admin := administratorOf()
		Expect(admin.run("rotate-ca fleet/" + p.Name)).To(ContainSubstring("is being rotated"))
		p.awaitCA(v1alpha1.StageTrusting, "^cluster alpha to finish, which waits for .*istiod to hand out the new root")
		Expect(admin.run("status fleet/" + p.Name)).To(ContainSubstring("the CA is Trusting"))
		beta.list()
		Eventually(beta.meshRoots).Should(HaveLen(2))
		both := must(beta.meshRoots())
		alpha.patch(istiod, `data: {root-cert.pem: %q}`, both.PEM())
		p.awaitCA(v1alpha1.StageTrusting, "^the overlap")

		alpha.Proxy.Freeze()
		p.change(`authority: {overlap: 1s}`)
		p.awaitCA(v1alpha1.StageSwitching, "^cluster alpha [^;]*$")
		gamma.list()
		Eventually(gamma.meshRoots).Should(Equal(both))
		Expect(must(gamma.meshCA()).chain.Under(old)).To(BeFalse())
		Expect(must(alpha.meshCA()).chain.Under(old)).To(BeTrue())
		Expect(alpha.Delete(ctx, istiod)).To(Succeed())
		alpha.Proxy.Restore()
		root := p.awaitOneRoot(old, members...)
		hubCluster.list()
		Eventually(hubCluster.meshRoots).Should(Equal(root))
		p.awaitRevision(1, "Succeeded")

		By("giving each member an intermediate of its own, and nobody the root's key")
		var stored authority.State
		Expect(json.Unmarshal(storedCA().Data["authority.json"], &stored)).To(Succeed())
		key, subjects := strings.Split(stored.CA.Active.Key, "\n")[1], map[string]bool{}
		for _, c := range members {
			subjects[string(must(c.intermediate()).RawSubjectPublicKeyInfo)] = true
			Eventually(func(g Gomega) {
				hook := must(c.secretData(namespace, "hook"))
				g.Expect(pki.ParseCertificates(hook["ca.crt"])).To(Equal(root))
				g.Expect(pki.ParseCertificates(hook["tls.crt"])[1]).To(Equal(must(c.intermediate())))
			}).Should(Succeed())
			var secrets corev1.SecretList
			Expect(c.List(ctx, &secrets)).To(Succeed())
			for _, secret := range secrets.Items {
				for name, value := range secret.Data {
					Expect(strings.Contains(string(value), key)).To(BeFalse(), "%s: %s of %s", c.Name, name, secret.Name)
				}
			}
		}
		Expect(subjects).To(HaveLen(3))
		Expect(hubCluster.operatorLog()).To(And(
			ContainSubstring("from Trusting to Switching"), Not(ContainSubstring("PRIVATE KEY")), Not(ContainSubstring(key))))
	})

	It("rotates during a soak that it does not break, wherever the hub is killed", func() {
		watchTrust(false, alpha, beta)
		alpha.list("ring=canary")
		beta.list("ring=canary")
		gamma.list()
		p := createPlatformOf(meshBundle(""), `authority: {overlap: 1s}`, `stages: [
			{name: canary, selector: {matchLabels: {ring: canary}}, maxConcurrent: 2, soak: 1h}, {name: rest}]`)
		old := p.await("Soaking").awaitOneRoot(nil, alpha, beta)
		soakEnds := p.Status.Stages[0].SoakEndsAt

		p.annotate(v1alpha1.RotateCAAnnotation, "1")
		random := rand.New(rand.NewPCG(15, 4))
		for range 4 {
			forgetRequests()
			writes := 1 + random.IntN(4)
			Eventually(func() bool {
				ca := must(p.ca())
				return len(hubWrites()) >= writes || ca.Stage == v1alpha1.StageStable && ca.LastHandledRotation == "1"
			}).WithPolling(polling / 10).Should(BeTrue())
			hubCluster.crashOperator()
		}
		p.awaitOneRoot(old, alpha, beta)
		Expect(p.awaitRevision(1, "Soaking").Status.Stages[0].SoakEndsAt).To(Equal(soakEnds))
	})

	It("is written nowhere while idle, and stalls the fleet when it is lost", func() {
		watchTrust(false, alpha, beta)
		alpha.list()
		beta.list()
		p := createPlatformOf(meshBundle(""), allAtOnce, `authority: {overlap: 1s}`).await("Succeeded")
		old, backup := p.awaitOneRoot(nil, alpha, beta), storedCA()
		hubCluster.KillOperator()
		forgetRequests()
		hubCluster.startOperator()
		Eventually(beta.Proxy.Requests).Should(ContainElement(HaveField("Path", HaveSuffix("/secrets/"+namespace))))
		p.look()
		Eventually(hubWrites).Should(ConsistOf(ContainSubstring("/status "), ContainSubstring(".fleet ")),
			"both record the request")

		By("putting back the Secrets that are deleted while the hub runs")
		granted := metav1.ObjectMeta{Namespace: v1alpha1.IntermediateNamespace, Name: namespace}
		Expect(alpha.Delete(ctx, &corev1.Secret{ObjectMeta: granted})).To(Succeed())
		Expect(hubCluster.Delete(ctx, backup)).To(Succeed())
		Eventually(alpha.secretData).WithArguments(granted.Namespace, granted.Name).Should(HaveKey("tls.key"))
		Eventually(hubCluster.secretData).WithArguments(backup.Namespace, backup.Name).Should(Equal(backup.Data))

		hubCluster.KillOperator()
		Expect(hubCluster.Delete(ctx, backup)).To(Succeed())
		forgetRequests()
		hubCluster.startOperator()
		Expect(p.await("MeshRootConflict").readiness().Message).To(ContainSubstring("restore Secret %s/%s",
			hub.OperatorNamespace, backup.Name))
		Expect(writesInMembers()).To(BeEmpty())
		Expect(hubCluster.secretData(backup.Namespace, backup.Name)).To(BeEmpty())
		administratorOf().run("rotate-ca fleet/" + p.Name)
		p.await("Succeeded").awaitOneRoot(old, alpha, beta)
	})

	It("takes in running meshes with no loss of trust, and leaves them running", func() {
		shared := newCompanyCA().issuingCA()
		for _, c := range members {
			fields := ""
			if c != gamma {
				c.putSecret("shared", shared)
				fields = fmt.Sprintf(`authority: {secretRef: {namespace: %s, name: shared}},`, namespace)
			}
			c.create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformBundle, metadata: {name: %s}, spec: %s}`,
				namespace, strings.NewReplacer("6s", "1h", "${cluster.name}", c.Name).Replace(meshBundle(fields)))
		}
		var old pki.Certificates
		for _, c := range members {
			Eventually(c.meshRoots).Should(HaveLen(1))
			old = append(old, must(c.meshRoots())...)
		}
		watchTrust(true, members...)
		listWithCanary()
		p := createPlatformOf(strings.ReplaceAll(meshBundle(""), "6s", "1h"), manualRest,
			`adopt: true, authority: {overlap: 1s}`)
		p.awaitCA(v1alpha1.StageTrusting, "^cluster beta to get the revision .*; cluster gamma to get the revision")
		p.approveRest()
		root := p.await("Succeeded").awaitOneRoot(old, members...)

		p.change(`authority: null, stages: null`)
		Expect(p.awaitRevision(2, "Succeeded").Status.Authority).To(BeNil())
		for _, c := range members {
			Expect(c.fleetBundle()).To(HaveField("Status.Authority.Fleet", BeNil()))
			Expect(c.meshRoots()).To(Equal(root))
		}
		Expect(hubCluster.Delete(ctx, p.PlatformFleet)).To(Succeed())
		Eventually(fleets).Should(BeEmpty())
		p = createPlatformOf(strings.ReplaceAll(meshBundle(""), "6s", "1h"), allAtOnce).await("Succeeded")
		p.change(`authority: {}`)
		Expect(p.await("Succeeded").awaitOneRoot(old, members...)).To(Equal(root))
	})

	It("is trusted by a mesh that moves in before a new cluster signs, which trusts the mesh's old root", func() {
		bundle := strings.ReplaceAll(meshBundle(""), "6s", "1h")
		alpha.list()
		p := createPlatformOf(bundle, allAtOnce).await("Succeeded")
		old := must(alpha.meshRoots())
		istiod := alpha.create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: istio-ca-root-cert},
			data: {root-cert.pem: %q}}`, namespace, old.PEM())
		watchTrust(false, alpha, beta)
		p.change(`authority: {overlap: 1h}`)
		p.awaitRevision(2, "Succeeded").awaitCA(v1alpha1.StageTrusting, "istiod to hand out the new root")
		beta.list()
		Eventually(beta.secretData).WithArguments(v1alpha1.IntermediateNamespace, namespace).ShouldNot(BeEmpty())
		p.look()
		Expect(beta.meshRoots()).To(BeEmpty())
		Expect(alpha.Delete(ctx, istiod)).To(Succeed())
		Eventually(beta.meshRoots).Should(And(HaveLen(2), ContainElement(old[0])))
		p.change(`authority: {overlap: 1s}`)
		p.awaitOneRoot(old, alpha, beta)
	})

	It("serves a bundle that runs as a ServiceAccount, once that may read its intermediate", func() {
		allow := func(in, rule string) {
			const rbac = `apiVersion: rbac.authorization.k8s.io/v1, metadata: {namespace: "%s", name: %s}`
			kind, object := "Role", fmt.Sprintf(rbac, in, namespace)
			if in == "" {
				kind = "ClusterRole"
			}
			alpha.create(`{%s, kind: %s, rules: [{apiGroups: [""], %s}]}`, object, kind, rule)
			alpha.create(`{%s, kind: %sBinding, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[2]s, name: %[3]s},
				subjects: [{kind: ServiceAccount, namespace: %[3]s, name: deployer}]}`, object, kind, namespace)
		}
		alpha.createNamespace(namespace)
		alpha.create(`{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %s, name: deployer}}`, namespace)
		allow("", `resources: [namespaces], verbs: ["*"]`)
		allow(namespace, `resources: [secrets, configmaps], verbs: ["*"]`)
		alpha.list()
		account := fmt.Sprintf(`serviceAccountRef: {namespace: %s, name: deployer},`, namespace)
		p := createPlatformOf(strings.ReplaceAll(meshBundle(account), "6s", "1h"), `authority: {overlap: 1s}`)
		Expect(p.await("StageFailed").readiness().Message).To(ContainSubstring(v1alpha1.IntermediateNamespace))
		allow(v1alpha1.IntermediateNamespace,
			`resources: [secrets], verbs: [get, list, watch], resourceNames: [`+namespace+`]`)
		old := p.await("Succeeded").awaitOneRoot(nil, alpha)
		p.annotate(v1alpha1.RotateCAAnnotation, "1")
		p.awaitOneRoot(old, alpha)
	})

	It("can be your own CA below an offline root, for a cluster that joined before the fleet", func() {
		watchTrust(false, alpha, beta)
		admin, company := administratorOf(alpha), newCompanyCA()
		admin.run("join alpha --member-context alpha")
		beta.list()
		own := fmt.Sprintf(`authority: {overlap: 1s, secretRef: {namespace: %s, name: company}}`, namespace)
		file := filepath.Join(GinkgoT().TempDir(), "fleet.yaml")
		Expect(os.WriteFile(file, fmt.Appendf(nil, `{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet,
			metadata: {name: %[1]s}, spec: {clusters: {namespace: %[1]s}, bundle: %s, %s}}`,
			namespace, meshBundle(""), own), 0o600)).To(Succeed())
		admin.run("check -f " + file)
		_, plan := admin.try("plan -f " + file)
		Expect(plan).To(And(ContainSubstring("cacerts"), Not(ContainSubstring("intermediate"))))

		p := createPlatformOf(meshBundle(""), allAtOnce, own).await("AuthorityInvalid")
		hubCluster.putSecret("company", company.issuingCA())
		Expect(p.await("Succeeded").awaitOneRoot(nil, alpha, beta)).To(Equal(company.Active.Roots))
		admin.run("plan -f " + file)

		renewed := company.issuingCA()
		hubCluster.putSecret("company", renewed)
		Eventually(func() pki.Certificates { return must(alpha.meshCA()).chain }).
			Should(ContainElement(pki.ParseCertificates(renewed["tls.crt"])[0]))

		hubCluster.putSecret("company", newCompanyCA().issuingCA())
		Expect(p.await("MeshRootConflict").readiness().Message).To(ContainSubstring("another root than the mesh"))
		admin.run("rotate-ca fleet/" + p.Name)
		p.awaitOneRoot(company.Active.Roots, alpha, beta)
		p.awaitRevision(1, "Succeeded")
	})

	It("renews intermediates while a rollout is halted or the spec is invalid, and cannot be read by a bundle", func() {
		watchTrust(false, hubCluster)
		hubCluster.list()
		p := createPlatformOf(meshBundle(""), `authority: {duration: 48s}`).await("Succeeded")
		first, roots := must(hubCluster.intermediate()), must(hubCluster.meshRoots())
		p.change(`bundle: {varsFrom: [{kind: Secret, namespace: %s, name: %s}]}`, hub.OperatorNamespace, storedCA().Name)
		Expect(p.await("StageFailed").readiness().Message).To(ContainSubstring("operator's state"))
		Eventually(hubCluster.intermediate).Should(HaveField("NotAfter", BeTemporally(">", first.NotAfter)))
		p.change(`overrides: [{omit: [nothing]}]`)
		p.await("FleetInvalid")
		hubCluster.crashOperator()
		second := must(hubCluster.intermediate())
		Eventually(hubCluster.intermediate).Should(HaveField("NotAfter", BeTemporally(">", second.NotAfter)))
		Expect(hubCluster.meshRoots()).To(Equal(roots))
	})
})
