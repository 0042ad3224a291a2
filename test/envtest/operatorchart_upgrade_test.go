package envtest_test

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("An upgrade from the chart of 0.1.0", func() {
	It("runs bundles before it, and brings fleets to an operator that is not cluster-admin", func() {
		useNewCluster()
		cluster.killOperator()
		deleteOperatorCRDs()
		ownNamespace().create()
		account := ownObject("v1", "ServiceAccount", "installer")
		account.create()
		grantRule(userOfAccount(account), namespace, `{apiGroups: [""], resources: [configmaps, secrets], verbs: ["*"]}`)
		token := metricsReaderToken()

		By("running this manager with only the CRD and the rights of that release")
		offset := len(cluster.operatorLog())
		ports := helm3.releaseOperator("testdata/operator-chart-0.1.0.tgz",
			fmt.Sprintf(`rbac: {clusterAdmin: false, impersonateNamespaces: [%s]}`, namespace))
		Eventually(ports.readiness).Should(Equal(http.StatusOK))
		settings, ref := configMap("settings", "declared"), referenceTo(account)
		b := submitSpec(v1alpha1.PlatformBundleSpec{
			ServiceAccountRef: &ref, Phases: []v1alpha1.Phase{phase("main", inline("app", settings))},
		})
		b.awaitReady()
		version := settings.live().GetResourceVersion()
		Expect(cluster.operatorLog()[offset:]).NotTo(Or(ContainSubstring("forbidden"), ContainSubstring(`"level":"error"`)))

		By("upgrading with that release's values, under the running manager")
		helm3.run(operatorNamespace, "upgrade", "operator", operatorChart(), "--reuse-values")
		Expect([]object{
			crdNamed("platformfleets.platformbundle.io"), crdNamed("platformfleetmembers.platformbundle.io"),
		}).To(HaveEach(exist()))
		fleet := emptyFleet(namespace, fmt.Sprintf(`{namespace: %s, name: installer}`, namespace))
		Eventually(cluster.Create).WithArguments(ctx, fleet.manifest.DeepCopy()).Should(Succeed())
		secretNamed("broken").with(`metadata: {labels: {%s: broken}}`, v1alpha1.ClusterLabel).create()
		record := objectNamed(v1alpha1.GroupVersion.String(), "PlatformFleetMember", namespace+".broken")
		Eventually(record).Should(haveField(".status.reason", string(v1alpha1.ReasonKubeconfigInvalid)))
		Eventually(ports.scrape).WithArguments(token).Should(exportSeries(
			fmt.Sprintf(`platformbundle_fleet_problem_members{fleet=%q,reason="KubeconfigInvalid"} 1`, namespace)))

		nameless := emptyFleet(uniqueName("nameless"), "null")
		nameless.create()
		Eventually(nameless).Should(haveField(
			`.status.conditions[?(@.type=="Stalled")].reason`, string(v1alpha1.ReasonServiceAccountRequired)))
		nameless.delete()
		fleet.delete()
		Eventually([]object{nameless, fleet, record}).Should(HaveEach(beGone()))
		Expect(ports.scrape(token)).NotTo(exportSeries("platformbundle_fleet_"))

		b.reconcile()
		Expect(settings).To(haveField(".metadata.resourceVersion", version))
		b.uninstall()
	})
})
