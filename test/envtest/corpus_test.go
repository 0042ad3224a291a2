package envtest_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// No Pod runs here: the simulator stands in for the charts' workloads, and completes their hook Jobs.
var (
	istioAddOn = addOn{name: "Istio", version: "1.29.6", newer: "1.30.3", charts: []addOnChart{
		{name: "base", namespace: "istio-system"},
		{name: "istiod", namespace: "istio-system", values: "profile: ambient"},
		{name: "cni", namespace: "istio-system", values: "profile: ambient"},
		{name: "ztunnel", namespace: "istio-system"},
		{name: "gateway", namespace: "istio-ingress"},
	}}
	certManagerAddOn = addOn{
		name: "cert-manager", version: "v1.20.3", newer: "v1.21.1", hasInstallHooks: true,
		charts: []addOnChart{{name: "cert-manager", namespace: "cert-manager", values: "crds: {enabled: true}"}},
	}
	prometheusAddOn = addOn{
		name: "kube-prometheus-stack", version: "88.5.3", hasInstallHooks: true,
		charts: []addOnChart{{name: "kube-prometheus-stack", namespace: "monitoring"}},
		pinned: "grafana: {adminPassword: pinned}",
	}
	ingressAddOn = addOn{
		name: "ingress-nginx", version: "4.15.1", hasInstallHooks: true,
		charts: []addOnChart{{name: "ingress-nginx", namespace: "ingress-nginx"}},
	}
	metricsAddOn = addOn{
		name: "metrics-server", version: "3.13.1", standIn: standInForMetricsServer,
		// The stand-in could listen on the default port, 443, only as root.
		charts: []addOnChart{{name: "metrics-server", namespace: "kube-system", values: "service: {port: 9443}"}},
	}
)

func capsuleAddOn(version, values string) addOn {
	return addOn{
		name: "Capsule", version: version, hasInstallHooks: true,
		charts: []addOnChart{{name: "capsule", namespace: "capsule-system", values: values}},
	}
}

// reportingCapsule is a version whose controller gives its configuration a Ready condition.
func reportingCapsule() addOn {
	a := capsuleAddOn("0.14.0",
		"{certManager: {generateCertificates: false}, tls: {enableController: true, create: true}}")
	a.standIn = func() {
		objectNamed("capsule.clastix.io/v1beta2", "CapsuleConfiguration", "default").reportReadyAs("True")
	}
	return a
}

// Each container has clusters of its own, so that several processes can share the work.
var _ = Describe("From the corpus,", longest, func() {
	for _, addOns := range [][]addOn{{istioAddOn, certManagerAddOn}, {prometheusAddOn}} {
		Describe("beside Helm 3,", Ordered, ContinueOnFailure, func() {
			rig := newCorpusRig()
			for _, a := range addOns {
				Describe(a.String(), func() {
					byHelm3 := rig.installedBy(helm3, a)
					rig.itBehavesAsUnderHelm(a, byHelm3)
					rig.itIsAdopted(a, byHelm3)
				})
			}
		})
		Describe("after Helm 4,", Ordered, ContinueOnFailure, func() {
			rig := newAdoptionRig()
			for _, a := range addOns {
				Describe(a.String(), func() { rig.itIsAdopted(a.unpinned(), rig.installedBy(helm4, a.unpinned())) })
			}
		})
	}
	Describe("beside Helm 3,", Ordered, ContinueOnFailure, func() {
		newCorpusRig().describeEach(ingressAddOn, reportingCapsule(), metricsAddOn)
	})
	// These need clusters that lack the CRDs of their other versions.
	Describe("beside Helm 3,", Ordered, ContinueOnFailure, func() {
		// Capsule comes last, as its webhooks refuse every new Namespace while they have no backend.
		newCorpusRig().describeEach(istioAddOn.upgraded(), certManagerAddOn.upgraded(), capsuleAddOn("0.1.0", ""))
	})

	It("Capsule 0.0.18, whose v1beta1 CRD Helm cannot install, goes Ready, stays silent and uninstalls", func() {
		repository, capsule := serve(corpusCharts()).URL, capsuleAddOn("0.0.18", "")
		useNewCluster()
		in := capsule.installAsBundle(repository)
		Expect(crdNamed("tenants.capsule.clastix.io")).To(belongTo(in.bundle))
		in.expectSilence()
		in.expectCleanUninstall()
	})
})

// corpusRig has a cluster for each installer, so that each finds an add-on's names free. The add-ons share them.
type corpusRig struct {
	repository  string
	ours, helms *testCluster
}

// newAdoptionRig starts Helm's cluster before the first spec of an ordered container.
func newAdoptionRig() *corpusRig {
	rig := &corpusRig{}
	BeforeAll(func() {
		rig.repository = serve(corpusCharts()).URL
		useNewCluster()
		rig.helms = cluster
	})
	return rig
}

// newCorpusRig also starts a cluster where the operator installs.
func newCorpusRig() *corpusRig {
	rig := newAdoptionRig()
	BeforeAll(func() {
		useNewCluster()
		rig.ours = cluster
	})
	return rig
}

// helmInstallation is an add-on that a real Helm has installed.
type helmInstallation struct {
	helm         helmCLI
	made, before census
}

// installedBy has Helm install an add-on before the first spec of the container.
func (rig *corpusRig) installedBy(helm helmCLI, a addOn) *helmInstallation {
	installed := &helmInstallation{helm: helm}
	BeforeAll(func() {
		cluster = rig.helms
		installed.made, installed.before = a.installWith(helm)
	})
	return installed
}

func (rig *corpusRig) describeEach(addOns ...addOn) {
	for _, a := range addOns {
		Describe(a.String(), func() { rig.itBehavesAsUnderHelm(a, rig.installedBy(helm3, a)) })
	}
}

func (rig *corpusRig) itBehavesAsUnderHelm(a addOn, reference *helmInstallation) {
	It("goes Ready with the objects that `helm install` makes, stays silent, "+a.finale(), func() {
		cluster = rig.ours
		in := a.installAsBundle(rig.repository)
		in.objects().expectSameContent(reference.made)
		in.expectSilence()
		in.expectUpgrade(a, rig.repository)
		in.expectCleanUninstall()
	})
}

func (rig *corpusRig) itIsAdopted(a addOn, from *helmInstallation) {
	It("is adopted from "+string(from.helm)+" with nothing changed and no hook run, stays silent, "+a.finale(), func() {
		cluster = rig.helms
		// In a cluster that is in use, someone has given the webhooks their CA.
		caBundle := newWebhookServer("webhook.example.com").caBundle
		webhooks := from.made.ofKind("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
		for _, webhook := range webhooks {
			webhook.setInEveryWebhook("injector", "clientConfig/caBundle", caBundle)
		}
		running := takeCensus().since(from.before)

		forgetRequests()
		in := addOnBundle{bundle: installPhases(a.phases(rig.repository, true)...), before: from.before}
		Expect(pathsOfJobsWritten()).To(BeEmpty())
		adopted := in.objects()
		adopted.expectSameContent(running)
		adopted.expectNoneRecreated(running)
		for _, chart := range a.charts {
			Expect(from.helm.releases(chart.namespace)).To(BeEmpty())
		}

		forgetRequests()
		in.reconcile() // It ends the warning about the retired release, which changes the state.
		Expect(objectWrites()).To(BeEmpty())
		in.expectSilence()
		in.expectUpgrade(a, rig.repository)
		Expect(webhooks).To(HaveEach(haveField(".webhooks[0].clientConfig.caBundle", caBundle)))
		in.expectCleanUninstall()
	})
}

func (a addOn) finale() string {
	if a.newer == "" {
		return "and uninstalls"
	}
	return "upgrades to " + a.newer + ", and uninstalls"
}

// addOnBundle is the bundle of an add-on, and what its cluster held before the add-on came.
type addOnBundle struct {
	bundle
	before census
}

func (a addOn) installAsBundle(repository string) addOnBundle {
	GinkgoHelper()
	before := takeCensus()
	forgetRequests()
	b := submitPhases(a.phases(repository, false)...)
	if a.standIn != nil {
		a.standIn()
	}
	b.awaitReady()
	hookRan := len(pathsOfJobsWritten()) > 0
	Expect(hookRan).To(Equal(a.hasInstallHooks), "whether a hook ran")
	return addOnBundle{bundle: b, before: before}
}

func (b addOnBundle) objects() census {
	GinkgoHelper()
	return takeCensus().since(b.before)
}

func (b addOnBundle) expectSilence() {
	GinkgoHelper()
	probe := b.objects().ofKind("Service")[0]
	b.expectIdleReconcile()
	b.expectSilentRestart(probe)
}

// expectUpgrade moves to the newer version, if there is one. The charts label every object with their version, so a
// trace of the old one is a field that was not updated, or an object that was not pruned.
func (b addOnBundle) expectUpgrade(a addOn, repository string) {
	GinkgoHelper()
	if a.newer == "" {
		return
	}
	tracesOfOld := func(_ string, o *unstructured.Unstructured) bool {
		return strings.Contains(string(must(o.MarshalJSON())), a.version)
	}
	old := b.objects()
	Expect(old.where(tracesOfOld).paths()).NotTo(BeEmpty())

	forgetRequests()
	b.changePhases(a.upgraded().phases(repository, false)...)
	b.awaitReady()
	Expect(pathsOfJobsWritten()).To(BeEmpty(), "install hooks")
	upgraded := b.objects()
	Expect(upgraded.where(tracesOfOld).paths()).To(BeEmpty())
	upgraded.expectNoneRecreated(old)
	b.expectIdleReconcile()
}

func (b addOnBundle) expectCleanUninstall() {
	GinkgoHelper()
	b.uninstall()
	Expect(b.objects().where(func(_ string, o *unstructured.Unstructured) bool {
		annotations := o.GetAnnotations()
		protected := slices.Contains([]string{"CustomResourceDefinition", "Namespace"}, o.GetKind())
		kept := annotations["helm.sh/resource-policy"] == "keep"
		lastingHook := annotations["helm.sh/hook"] != "" && annotations["helm.sh/hook-delete-policy"] == ""
		return !protected && !kept && !lastingHook
	}).paths()).To(BeEmpty())
	Expect(b.stateSecrets()).To(BeEmpty())
}
