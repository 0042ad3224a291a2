package envtest_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

// deleteOperatorCRDs leaves the cluster as it is before the operator's first install.
func deleteOperatorCRDs() {
	GinkgoHelper()
	for _, plural := range []string{"platformbundles", "platformfleets", "platformfleetmembers"} {
		definition := crdNamed(plural + ".platformbundle.io")
		definition.delete()
		Eventually(definition).Should(beGone())
	}
	Eventually(func() error {
		_, err := cluster.discovery.ServerResourcesForGroupVersion(v1alpha1.GroupVersion.String())
		return err
	}).ShouldNot(Succeed())
}

var _ = Describe("The operator's chart", Ordered, ContinueOnFailure, func() {
	crd := func() object { return crdNamed("platformbundles.platformbundle.io") }

	BeforeAll(func() {
		useNewCluster()
		namespaceNamed(operatorNamespace).patch(`metadata: {labels: {pod-security.kubernetes.io/warn: restricted}}`)

		By("starting the operator before its CRD exists")
		ports := newReplicaPorts()
		cluster.whileOperatorIsDown(func() {
			deleteOperatorCRDs()
			cluster.flags = ports.flags()
		})
		cluster.flags = nil
		Eventually(cluster.operatorLog).Should(ContainSubstring("Waiting for the PlatformBundle CRD"))
		Eventually(ports.readiness).Should(Equal(http.StatusInternalServerError))

		helm3.run(operatorNamespace, "install", "operator", operatorChart())
		Eventually(ports.readiness).Should(Equal(http.StatusOK))
		install(inNamespace("default", inline("app", configMap("first", "on").in("default")))).uninstall()
	})

	Describe("has an admission policy that", describeAdmissionPolicy)
	Describe("has an admission policy for fleets that", describeFleetPolicy)

	It("runs a bundle under its ServiceAccount with no rights of its own over it", func() {
		ownNamespace().create()
		installer, reader := ownObject("v1", "ServiceAccount", "installer"), ownObject("v1", "ServiceAccount", "prometheus")
		installer.create()
		reader.create()
		grantRule(userOfAccount(installer), namespace, `{apiGroups: ["", apps], resources: [configmaps, deployments], verbs: ["*"]}`)
		offset := len(cluster.operatorLog())
		ports := helm3.releaseOperator(operatorChart(), fmt.Sprintf(
			`{rbac: {clusterAdmin: false, impersonateNamespaces: [%[1]s]}, metrics: {readers: [{namespace: %[1]s, name: prometheus}]}}`, namespace))
		for _, forbidden := range []authorizationv1.ResourceAttributes{
			{Verb: "get", Resource: "configmaps", Namespace: namespace},
			{Verb: "get", Resource: "secrets", Namespace: namespace},
			{Verb: "create", Resource: "namespaces"},
			{Verb: "impersonate", Resource: "serviceaccounts", Namespace: "kube-system"},
			{Verb: "create", Resource: "serviceaccounts", Subresource: "token", Namespace: "kube-system"},
			{Verb: "impersonate", Resource: "groups"},
		} {
			Eventually(authorizes).WithArguments(authorizationv1.SubjectAccessReviewSpec{User: userOfAccount(operatorAccount()), ResourceAttributes: &forbidden}).
				Should(BeFalse(), "%+v", forbidden)
		}

		for _, forCloudIdentities := range []authorizationv1.ResourceAttributes{
			{Verb: "get", Resource: "serviceaccounts", Namespace: namespace},
			{Verb: "create", Resource: "serviceaccounts", Subresource: "token", Namespace: namespace},
		} {
			Eventually(authorizes).WithArguments(authorizationv1.SubjectAccessReviewSpec{
				User: userOfAccount(operatorAccount()), ResourceAttributes: &forCloudIdentities,
			}).Should(BeTrue(), "%+v", forCloudIdentities)
		}

		settings, account := configMap("settings", "declared"), referenceTo(installer)
		b := submitSpec(v1alpha1.PlatformBundleSpec{
			ServiceAccountRef: &account, Phases: []v1alpha1.Phase{phase("main", inline("app", settings, deployment("server")))},
		})
		b.awaitReady()
		settings.patch(`data: {mode: edited}`)
		Eventually(settings).Should(haveMode("declared"))
		Expect(b.events()).To(ContainElement(HaveField("Reason", "Succeeded")))
		Eventually(ports.scrape).WithArguments(issueToken(reader)).Should(exportSeries(`platformbundle_condition{bundle="` + b.name()))

		b.uninstall()
		Expect(settings).To(beGone())
		Expect(b.stateSecrets()).To(BeEmpty())
		Expect(cluster.operatorLog()[offset:]).NotTo(ContainSubstring("forbidden"))

		nameless := submit(inline("app", settings))
		nameless.awaitStalled(v1alpha1.ReasonServiceAccountRequired)
		nameless.uninstall()
	})

	It("upgrades its CRD, and leaves the CRD, add-ons and state when it is uninstalled", func() {
		helm3.releaseOperator(operatorChart(), `{}`)
		settings := configMap("settings", "declared")
		b := install(inline("app", settings))
		version, state := settings.live().GetResourceVersion(), b.stateHead().uid()

		newer := GinkgoT().TempDir()
		Expect(os.CopyFS(newer, os.DirFS(operatorChart()))).To(Succeed())
		file := filepath.Join(newer, "files", "crd.yaml")
		Expect(os.WriteFile(file, []byte(strings.Replace(string(must(os.ReadFile(file))), "- pb\n", "- pb\n    - pbs\n", 1)), 0o600)).To(Succeed())
		helm4.releaseOperator(newer, `{}`)
		Expect(crd()).To(haveField(".spec.names.shortNames[*]", "pb pbs"))
		b.reconcile()

		stopChartOperator()
		helm4.run(operatorNamespace, "uninstall", "operator")
		Expect([]object{operatorDeployment(), operatorAccount()}).To(HaveEach(beGone()))
		Expect([]object{crd(), b.object, settings, b.stateHead()}).To(HaveEach(survive()))

		helm4.releaseOperator(operatorChart(), `{}`)
		b.reconcile()
		Expect(b.history()).To(HaveLen(1))
		Expect(b.stateHead()).To(haveUID(state))
		Expect(settings).To(haveField(".metadata.resourceVersion", version))
	})

	It("installs through kustomize, and leaves the CRD and the namespace when it is deleted by its label", func() {
		stopChartOperator()
		helm4.run(operatorNamespace, "uninstall", "operator")
		base := filepath.Join(corpus.RepoRoot(), "config", "default")
		removed := []object{operatorDeployment(), operatorAccount(), objectNamed("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", operatorName)}

		Expect(kubectl("apply", "--server-side", "--force-conflicts", "-k", base)).NotTo(ContainSubstring("Warning"))
		Expect(removed).To(HaveEach(exist()))
		kubectl("delete", "-k", base, "-l", "app.kubernetes.io/component=operator")
		Expect(removed).To(HaveEach(beGone()))
		Expect([]object{crd(), namespaceNamed(operatorNamespace)}).To(HaveEach(survive()))
	})
})

var _ = Describe("An operator that was installed without Helm", func() {
	It("loses no bundle, state or CA to kubectl delete, however often that runs, and then can be removed whole", func() {
		useNewCluster()
		base := filepath.Join(corpus.RepoRoot(), "config", "default")
		kubectl("apply", "--server-side", "--force-conflicts", "-k", base)
		Expect(operatorDeployment()).To(haveFieldThat(".spec.template.spec.containers[0].args", mention("--protect-state")))
		cluster.runOperatorWith("--protect-state")
		b := installSpec(hooks.spec())
		home, crd := namespaceNamed(operatorNamespace), crdNamed("platformbundles.platformbundle.io")
		dryRun := func(o object) error { return cluster.Delete(ctx, o.live(), client.DryRunAll) }
		Eventually(dryRun).WithArguments(home).Should(MatchError(mention(b.name(), "CA keys")))
		Expect(dryRun(ownNamespace())).To(Succeed())

		cluster.whileOperatorIsDown(func() {
			for range 2 {
				output, err := tryKubectl("delete", "-k", base)
				Expect(err).To(HaveOccurred())
				Expect(output).To(mention(b.name(), "CA keys"))
				Expect([]object{operatorDeployment(), operatorAccount()}).To(HaveEach(beGone()))
				Expect([]object{home, crd, b.object, b.stateHead(), b.caSecret()}).To(HaveEach(survive()))
			}
			kubectl("apply", "--server-side", "--force-conflicts", "-k", base)
		})
		b.reconcile()
		Expect(b.history()).To(HaveLen(1))
		b.expectSilentRestart(hooks.service())

		fleet, members := emptyFleet("fleet", "null"), crdNamed("platformfleetmembers.platformbundle.io")
		fleet.create()
		b.uninstall()
		Eventually(dryRun).WithArguments(crd).Should(Succeed())
		Eventually(dryRun).WithArguments(members).Should(MatchError(mention("PlatformFleet fleet")))
		Expect(dryRun(home)).To(MatchError(mention("PlatformFleet fleet")))

		By("deleting the policy, as its message offers, until the next operator puts it back")
		objectNamed("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "platformbundle-keep-fleets").delete()
		Eventually(dryRun).WithArguments(home).Should(Succeed())
		cluster.restartOperator()
		Eventually(dryRun).WithArguments(home).Should(MatchError(mention("PlatformFleet fleet")))

		fleet.delete()
		Eventually(dryRun).WithArguments(home).Should(Succeed())
		cluster.whileOperatorIsDown(func() {
			crds := filepath.Join(corpus.RepoRoot(), "config", "crd")
			kubectl("delete", "-k", crds)
			Expect(dryRun(home)).To(Succeed())
			kubectl("apply", "--server-side", "-k", crds)
		})
	})
})
