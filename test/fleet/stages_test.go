package fleet_test

import (
	"fmt"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/chartrepo"
	"github.com/platformbundle/operator/test/corpus"
)

func serveCharts(dir string) *chartrepo.Server {
	GinkgoHelper()
	server := must(chartrepo.Serve(dir))
	DeferCleanup(server.Close)
	return server
}

func publishSettingsChart(server *chartrepo.Server, version string) {
	GinkgoHelper()
	Expect(server.AddArchive(chartrepo.Files{
		"Chart.yaml":  "{apiVersion: v2, name: settings, version: " + version + "}",
		"values.yaml": "size: large",
		"templates/settings.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings},
			data: {version: "{{ .Chart.Version }}", size: "{{ .Values.size }}"}}`,
	}.In("settings").TarGz())).To(Succeed())
}

var _ = Describe("A fleet's stages", func() {
	It("stop a bad revision at the canary, and take its fix to all after approval", func() {
		listWithCanary()
		p := createPlatform(manualRest).await("AwaitingApproval")
		Expect(givenVersions()).To(HaveExactElements("one", "none", "none"))
		p.approveRest()
		p.await("Succeeded Ready Ready")
		Expect(gamma.settings()).To(Equal(map[string]string{"version": "one", "cluster": "gamma", "size": "any"}))
		Expect(p.records()).To(And(HaveLen(3), HaveEach(HaveField("Status", And(HaveField("State", v1alpha1.MemberReady),
			HaveField("Revision", int64(1)), HaveField("OperatorVersion", Not(BeEmpty())))))))

		p.shipBroken()
		p.await("StageFailed Failed Pending")
		Expect(p.Status.Problems).To(ConsistOf(And(HaveField("Reason", v1alpha1.ReasonSubstitutionFailed),
			HaveField("Members", ConsistOf("alpha")))))
		Expect(givenVersions()).To(HaveExactElements("", "one", "one"))

		p.ship("three")
		p.await("AwaitingApproval") // The annotation still has the token of the first revision.
		Expect(givenVersions()).To(HaveExactElements("three", "one", "one"))
		p.approveRest()
		p.await("Succeeded")
		Expect(givenVersions()).To(HaveEach("three"))
		Expect(p.Status.History).To(HaveExactElements(
			And(HaveField("Outcome", v1alpha1.OutcomeSucceeded), HaveField("Updated", int32(3))),
			HaveField("Outcome", v1alpha1.OutcomeFailed),
			And(HaveField("Outcome", v1alpha1.OutcomeSucceeded), HaveField("Created", int32(3)))))
	})

	It("give members a pinned chart with their overrides, so that none moves before its turn", func() {
		server := serveCharts(GinkgoT().TempDir())
		publishSettingsChart(server, "1.0.0")
		listWithCanary()
		beta.list("size=small")
		p := createPlatformOf(fmt.Sprintf(`{phases: [{name: main, components: [{name: app, namespace: %s,
			source: {helm: {repo: %q, chart: settings, version: 1.x}}}]}]}`, namespace, server.URL),
			manualRest, `overrides: [{selector: {matchLabels: {size: small}}, values: {app: {size: small}}}]`)
		p.approveRest()
		p.await("Succeeded")
		Expect(beta.settings()).To(Equal(map[string]string{"version": "1.0.0", "size": "small"}))

		publishSettingsChart(server, "1.1.0")
		p.look()
		p.awaitRevision(2, "AwaitingApproval")
		Expect(p.Status.History[0]).To(And(HaveField("Cause", v1alpha1.CauseSourceChanged),
			HaveField("Versions", ConsistOf(v1alpha1.VersionChange{Component: "app", From: "1.0.0", To: "1.1.0"}))))
		gamma.list("size=small")
		p.look()
		Expect(alpha.settings()).To(HaveKeyWithValue("version", "1.1.0"))
		Expect(gamma.fleetBundle()).To(And(HaveField("Generation", int64(1)), HaveField("Spec.Phases", ConsistOf(
			HaveField("Components", ConsistOf(HaveField("Source.Helm",
				And(HaveField("Version", "1.0.0"), HaveField("Digest", HavePrefix("sha256:"))))))))))
		p.approveRest()
		p.await("Succeeded")
		Expect(gamma.settings()).To(Equal(map[string]string{"version": "1.1.0", "size": "small"}))
	})

	It("roll a failure back by themselves, and a success on request", func() {
		listWithCanary()
		p := createPlatform(canaryFirst, `onFailure: Rollback`).await("Succeeded")
		p.shipBroken()
		p.awaitRevision(3, "RolledBack Ready Ready")
		Expect(p.readiness().Message).To(ContainSubstring("revision 2 was rolled back (alpha: "))
		Expect(givenVersions()).To(HaveEach("one"))
		Expect(beta.fleetBundle()).To(HaveField("Generation", int64(1)))

		p.ship("four")
		p.await("Succeeded")
		p.annotate(v1alpha1.RollbackAnnotation, "now")
		p.awaitRevision(5, "RolledBack Ready Ready")
		Expect(givenVersions()).To(HaveEach("one"))
	})

	It("take no frozen canary's word, and go on around a dead member", func() {
		listWithCanary()
		gamma.Proxy.Freeze()
		p := createPlatform(manualRest).await("AwaitingApproval")
		alpha.Proxy.Freeze()
		p.approveRest()
		p.await("Unreachable Progressing Pending")
		Expect(givenVersions()).To(HaveExactElements("one", "none", "none"))

		alpha.Proxy.Restore()
		p.await("Unreachable Ready Progressing")
		Expect(givenVersions()).To(HaveExactElements("one", "one", "none"))
		Expect(p.Status.Stages[1]).To(And(HaveField("Ready", int32(1)), HaveField("Unreachable", int32(1))))
		gamma.Proxy.Restore()
		p.await("Succeeded")
		Expect(givenVersions()).To(HaveEach("one"))
	})

	It("take no word of a canary whose operator has died", func() {
		listWithCanary()
		p := createPlatform(manualRest).await("AwaitingApproval")
		alpha.KillOperator()
		hubCluster.crashOperator() // A hub that has just heard from the operator does not ask it again.
		p.approveRest()
		Eventually(alpha.fleetBundle).Should(HaveField("Annotations", HaveKey(v1alpha1.FleetProbeAnnotation)))
		alpha.patch(must(alpha.fleetBundle()), `metadata: {annotations: {%s: %q}}`,
			v1alpha1.FleetProbeAnnotation, time.Now().Add(-time.Hour).Format(time.RFC3339))
		Eventually(p.records).Should(ContainElement(
			HaveField("Status.Message", ContainSubstring("the operator in the cluster does not answer"))))
		Expect(givenVersions()).To(HaveExactElements("one", "none", "none"))

		alpha.startOperator()
		p.await("Succeeded")
		Expect(givenVersions()).To(HaveEach("one"))
		Expect(must(alpha.fleetBundle()).Generation).To(BeEquivalentTo(1))
	})

	It("wait for a canary that refuses the probe, and go on once it is allowed", func() {
		listWithCanary()
		p := createPlatform(manualRest).await("AwaitingApproval")
		const admission = "apiVersion: admissionregistration.k8s.io/v1, metadata: {name: %[1]s}"
		policy := alpha.create(`{kind: ValidatingAdmissionPolicy, `+admission+`, spec: {validations: [{expression: "false"}],
			matchConstraints: {resourceRules: [{apiGroups: [platformbundle.io], apiVersions: ["*"], operations: [UPDATE],
				resources: [platformbundles], resourceNames: [%[1]s]}]}}}`, namespace)
		binding := alpha.create(`{kind: ValidatingAdmissionPolicyBinding, `+admission+`,
			spec: {policyName: %[1]s, validationActions: [Deny]}}`, namespace)
		DeferCleanup(func() error { return alpha.Delete(ctx, policy) })
		Eventually(func() error {
			return alpha.Patch(ctx, must(alpha.fleetBundle()), mergePatch(`metadata: {labels: {a: b}}`), client.DryRunAll)
		}).Should(MatchError(ContainSubstring("denied")))
		hubCluster.crashOperator()
		p.approveRest()
		Eventually(p.records).Should(ContainElement(And(HaveField("Status.State", v1alpha1.MemberProgressing),
			HaveField("Status.Message", ContainSubstring("refuses the annotation")))))
		Expect(givenVersions()).To(HaveExactElements("one", "none", "none"))

		Expect(alpha.Delete(ctx, binding)).To(Succeed())
		p.await("Succeeded")
		Expect(givenVersions()).To(HaveEach("one"))
	})

	It("hold the next stage for the soak, also across a restart", func() {
		listWithCanary()
		stages := `stages: [{name: canary, selector: {matchLabels: {ring: canary}}, soak: %s}, {name: rest}]`
		p := createPlatform(fmt.Sprintf(stages, "1h")).await("Soaking Soaking Pending")
		ends := p.Status.Stages[0].SoakEndsAt
		hubCluster.crashOperator()
		p.look()
		Expect(p.Status.Stages[0].SoakEndsAt).To(And(Not(BeNil()), Equal(ends)))
		Expect(givenVersions()).To(HaveExactElements("one", "none", "none"))
		p.change(stages, "1s")
		p.awaitRevision(1, "Succeeded")
	})

	It("install Istio in three clusters", func() {
		server := serveCharts(filepath.Join(corpus.Dir(GinkgoT()), "charts"))
		listWithCanary()
		beta.list("size=small")
		p := createPlatformOf(fmt.Sprintf(`{deletionPolicy: Purge, phases: [
			{name: crds, components: [{name: istio-base, namespace: istio-system,
				source: {helm: {repo: %[1]q, chart: base, version: 1.30.x}}}]},
			{name: control-plane, components: [{name: istiod, namespace: istio-system, substitute: true,
				values: {global: {multiCluster: {clusterName: "${cluster.name}"}}},
				source: {helm: {repo: %[1]q, chart: istiod, version: 1.30.x}}}]}]}`, server.URL),
			`stages: [{name: canary, selector: {matchLabels: {ring: canary}}}, {name: rest, maxConcurrent: 2}]`,
			`overrides: [{selector: {matchLabels: {size: small}}, values: {istiod: {autoscaleEnabled: false, replicaCount: 2}}}]`)
		p.await("Succeeded")
		for _, c := range members {
			var istiod appsv1.Deployment
			Expect(c.Get(ctx, client.ObjectKey{Namespace: "istio-system", Name: "istiod"}, &istiod)).To(Succeed())
			Expect(istiod.Spec.Template.Spec.Containers[0].Env).To(
				ContainElement(And(HaveField("Name", "CLUSTER_ID"), HaveField("Value", c.Name))))
			Expect(*istiod.Spec.Replicas).To(Equal(map[*cluster]int32{alpha: 1, beta: 2, gamma: 1}[c]))
		}
	})
})
