package fleet_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

func beProblem(reason v1alpha1.Reason, cause string, clusters ...string) gomegatypes.GomegaMatcher {
	return And(HaveField("Reason", reason), HaveField("Message", ContainSubstring(cause)),
		HaveField("Members", Equal(clusters)))
}

func (p platform) problems() ([]v1alpha1.FleetProblem, error) {
	_, err := p.summary()
	return p.Status.Problems, err
}

func (c *cluster) copyOf(name string) (map[string][]byte, error) {
	var secret corev1.Secret
	err := c.Get(ctx, client.ObjectKey{Namespace: namespace + "-copies", Name: name}, &secret)
	return secret.Data, client.IgnoreNotFound(err)
}

var _ = Describe("A fleet's members", func() {
	It("keep their bundles when they are unlisted, deselected or renamed, and when the fleet is deleted", func() {
		listWithCanary()
		p := createPlatform()
		p.change(`clusters: {selector: {matchExpressions: [{key: retired, operator: DoesNotExist}]}}`)
		p.await("Succeeded")
		forgetRequests()
		alpha.unlist()
		beta.list("retired=true")
		gamma.unlist()
		p.await("NoMembers")
		Expect(writesInMembers()).To(BeEmpty())

		renamed := hub.ClusterSecret(namespace, "Gamma_2", nil, gamma.Proxy.Kubeconfig())
		renamed.Name = "renamed"
		Expect(hubCluster.Create(ctx, renamed)).To(Succeed())
		p.await("Succeeded")
		Expect(gamma.settings()).To(HaveKeyWithValue("cluster", "Gamma_2"))
		Expect(p.records()).To(ConsistOf(HaveField("Spec.Cluster", "Gamma_2")))

		Expect(hubCluster.Delete(ctx, p.PlatformFleet)).To(Succeed())
		Eventually(fleets).Should(BeEmpty())
		Expect(givenVersions()).To(HaveEach("one"))
		Expect(p.records()).To(BeEmpty())
		Expect(p.stateSecrets()).To(BeEmpty())
	})

	It("get copies in their stage's turn, and lose them and the bundle under Delete only on approval", func() {
		listWithCanary()
		login := hubCluster.create(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: login},
			stringData: {password: first-password}}`, namespace)
		p := createPlatform(manualRest, `removalPolicy: Delete`,
			fmt.Sprintf(`copy: [{kind: Secret, name: login, toNamespace: %s-copies}]`, namespace))
		p.approveRest()
		p.await("Succeeded")
		hubCluster.patch(login, `stringData: {password: second-password}`)
		p.awaitRevision(2, "AwaitingApproval")
		Expect(alpha.copyOf("login")).To(HaveKeyWithValue("password", BeEquivalentTo("second-password")))
		Expect(beta.Delete(ctx, parse(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s-copies, name: login}}`,
			namespace))).To(Succeed())
		p.look()
		Eventually(beta.copyOf).WithArguments("login").Should(HaveKeyWithValue("password", BeEquivalentTo("first-password")))

		gamma.Proxy.SetDown(true)
		Expect(hubCluster.Delete(ctx, p.PlatformFleet)).To(Succeed())
		Eventually(p.problems).Should(ConsistOf(beProblem(v1alpha1.ReasonUnreachable, "once the cluster answers", "gamma")))
		Expect(p.Status.Removal).To(HaveField("Members", ConsistOf("alpha", "beta", "gamma")))
		Expect(givenVersions()).To(HaveEach("one"))
		p.annotate(v1alpha1.ApproveAnnotation, p.Status.Removal.ApprovalToken)
		Eventually(p.records).Should(HaveLen(1))
		Expect(givenVersions()).To(HaveExactElements("none", "none", "one"))
		Expect(alpha.copyOf("login")).To(BeNil())
		gamma.Proxy.Restore()
		Eventually(fleets).Should(BeEmpty())
		Expect(givenVersions()).To(HaveEach("none"))
		Expect(hubCluster.operatorLog()).NotTo(ContainSubstring("-password"))
	})

	It("have an edit or a deletion put back, but not suspend", func() {
		alpha.list()
		p := createPlatform().await("Succeeded")
		bundle := must(alpha.fleetBundle())
		written := bundle.Spec.DeepCopy()
		alpha.patch(bundle, `{metadata: {annotations: null}, spec: {vars: {version: mine, added: by hand}}}`)
		Eventually(alpha.fleetBundle).Should(And(HaveField("Generation", int64(3)), HaveField("Spec", *written)))
		alpha.patch(bundle, `{metadata: {annotations: {%s: "{}"}}, spec: {vars: {version: applied}}}`,
			corev1.LastAppliedConfigAnnotation)
		Eventually(alpha.fleetBundle).Should(And(HaveField("Spec", *written),
			HaveField("Annotations", Not(HaveKey(corev1.LastAppliedConfigAnnotation)))))
		Expect(alpha.Delete(ctx, bundle)).To(Succeed())
		Eventually(alpha.fleetBundle).Should(HaveField("UID", Not(Equal(bundle.UID))))

		alpha.patch(bundle, `spec: {suspend: true}`)
		Eventually(p.problems).Should(ConsistOf(beProblem(v1alpha1.ReasonSuspended, "resume it there", "alpha")))
		p.ship("two")
		p.await("Suspended Progressing")
		Expect(alpha.fleetBundle()).To(HaveField("Spec.Vars", HaveKeyWithValue("version", "one")))
		alpha.patch(bundle, `spec: {suspend: null}`)
		p.await("Succeeded")
		Expect(alpha.settings()).To(HaveKeyWithValue("version", "two"))
	})

	It("are reported one by one when they cannot be served, while the others are", func() {
		const token = "a-token-that-must-not-leak"
		alpha.list()
		beta.list()
		listKubeconfig("beta-again", beta.Proxy.Kubeconfig())
		listKubeconfig("broken", []byte("users: [{token: "+token))
		listKubeconfig("expired", gamma.kubeconfigWith(token))
		p := createPlatform(`stages: [{name: all, maxConcurrent: 100%}]`)
		Eventually(p.problems).Should(ConsistOf(
			beProblem(v1alpha1.ReasonDuplicateCluster, "beta and beta-again are one cluster", "beta", "beta-again"),
			beProblem(v1alpha1.ReasonKubeconfigInvalid, "line 1", "broken"),
			beProblem(v1alpha1.ReasonKubeconfigInvalid, "does not accept the credentials", "expired")))
		Eventually(alpha.settings).Should(HaveKeyWithValue("version", "one"))

		var events corev1.EventList
		Expect(hubCluster.List(ctx, &events)).To(Succeed())
		shown := []string{string(must(yaml.Marshal(p))), string(must(yaml.Marshal(events))), hubCluster.operatorLog()}
		Expect(strings.Join(shown, "")).NotTo(ContainSubstring(token))
	})

	It("lose nothing to a malformed spec, which the fleet names", func() {
		alpha.list()
		p := createPlatform(`removalPolicy: Delete`).await("Succeeded")
		forgetRequests()
		p.change(`clusters: {selector: {matchExpressions: [{key: ring, operator: Is}]}}, overrides: [{omit: [ap]}]`)
		Expect(p.await("FleetInvalid").readiness().Message).To(And(
			ContainSubstring("spec.clusters.selector"), ContainSubstring(`no component "ap"`)))
		p.change(`clusters: {selector: null}, overrides: null`)
		p.awaitRevision(1, "Succeeded")
		Expect(writesInMembers()).To(BeEmpty())
	})

	It("refuse a field that their operator does not have", func() {
		old := startBareCluster("old")
		old.list()
		p := createPlatform().await("OperatorMissing")
		old.create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
			metadata: {name: platformbundles.platformbundle.io},
			spec: {group: platformbundle.io, scope: Cluster, names: {kind: PlatformBundle, plural: platformbundles},
				versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object,
					properties: {spec: {type: object, properties: {phases: {x-kubernetes-preserve-unknown-fields: true}}}}}}}]}}`)
		Eventually(p.problems).Should(ConsistOf(beProblem(v1alpha1.ReasonObjectRejected, `unknown field "spec.vars"`, "old")))
		Expect(old.bundles()).To(BeEmpty())
	})
})
