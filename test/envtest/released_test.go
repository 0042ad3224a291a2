package envtest_test

import (
	"flag"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

var releasedManager = flag.String("record", "", "write "+recordingFile+" with this released `manager`")

// releasedBundles are those of testdata/released/bundles.yaml. Each is in a namespace of its own name.
type releasedBundles struct{ installed, upgraded, gauges, edge bundle }

func newReleasedBundles() releasedBundles {
	GinkgoHelper()
	o := testdataObjects("released/bundles.yaml")
	return releasedBundles{installed: bundle{o[0]}, upgraded: bundle{o[1]}, gauges: bundle{o[2]}, edge: bundle{o[3]}}
}

func (r releasedBundles) all() []bundle { return []bundle{r.installed, r.upgraded, r.gauges, r.edge} }

var _ = Describe("What the last release left in a cluster", Ordered, long, func() {
	var (
		bundles  releasedBundles
		recorded recording
		jobs     jobLog
	)
	rollBack := func(b bundle) {
		GinkgoHelper()
		b.patch(`metadata: {annotations: {%s: %s}}`, v1alpha1.RollbackAnnotation, uniqueName("token"))
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(b.history()[0]).To(And(
			HaveField("Cause", v1alpha1.CauseRollback), HaveField("Outcome", v1alpha1.OutcomeSucceeded)))
		Expect(report().in(b.name())).To(haveMode("first"))
	}
	BeforeAll(func() {
		bundles, recorded = newReleasedBundles(), loadRecording()
		useNewCluster()
		cluster.killOperator()
		recorded.restore()
		cluster.flags, jobs = []string{recorded.serveCharts()}, startJobLog()
	})

	It("is opened with no write to an object, no revision and no hook, also by a requested reconcile", func() {
		history := map[string][]v1alpha1.Revision{}
		for _, b := range bundles.all() {
			history[b.name()] = b.history()
		}
		forgetRequests()
		// The second operator reads whatever the first has stored.
		for _, start := range []func(){cluster.startOperator, cluster.restartOperator} {
			start()
			for _, b := range bundles.all() {
				b.reconcile()
			}
			steadily(writtenPaths).Should(BeEmpty())
			for _, b := range bundles.all() {
				Expect(b.verdict(Default)).To(HaveField("Ready", true), b.name())
				Expect(b.history()).To(Equal(history[b.name()]), b.name())
			}
		}
	})

	It("has nothing to change in the plugin's plan", func() {
		for _, b := range bundles.all() {
			kubectlBundle("plan", b.name()).plus(cluster.flags...).exitsWith(0)
		}
	})

	It("has its drift repaired", func() {
		edited := report().in(bundles.installed.name())
		edited.patch(`data: {mode: edited}`)
		Eventually(edited).Should(haveMode("first"))
	})

	It("is rolled back to the revision before, with its hook", func() {
		rollBack(bundles.upgraded)
		Expect(jobs.started()).To(HaveExactElements("rollback"))
	})

	It("is upgraded with its password, its own objects and what others filled in, and can go back", func() {
		app := bundles.installed.name()
		login, filled, web := secretNamed("login").in(app), secretNamed("filled").in(app), deployment("web").in(app)
		class := objectNamed("networking.k8s.io/v1", "IngressClass", app)
		gateway := objectNamed("gateway.networking.k8s.io/v1", "Gateway", "edge/public")
		password, classUID, pods := login.data()["password"], class.uid(), must(web.field(".spec.template"))
		issued := []object{secretNamed("declared-tls").in("edge"), secretNamed("requested-tls").in("edge")}
		gatewayLabels := gateway.live().GetLabels()
		filled.patch(`stringData: {token: theirs}`)

		forgetRequests()
		for _, b := range bundles.all() {
			b.setMode("next")
			b.awaitReady()
			Expect(report().in(b.name())).To(haveMode("next"))
		}
		Expect(jobs.started()).To(HaveExactElements("upgrade", "upgrade"))
		Expect(login.data()).To(Equal(
			secretData{"password": password, "url": "postgres://app:" + password + "@db/next"}))
		Expect(web).To(haveField(".spec.template", pods))
		Expect(class).To(haveUID(classUID))
		Expect(filled.data()).To(HaveKeyWithValue("token", "theirs"))
		Expect(report().in(app).live().Object["data"]).To(
			Equal(map[string]any{"mode": "next", "limit": "10000000", "extra": ""}))
		Expect(configMapNamed("guarded").in("gauges")).To(exist())
		Expect(gateway.live().GetLabels()).To(Equal(gatewayLabels), "istiod would restart the Gateway's Pods")
		Expect(issued).To(HaveEach(WithTransform(writesTo, BeEmpty())))
		roots := caBundlesOf(objectNamed(admissionV1, validatingKind, app).live())
		Expect(secretNamed("web-tls").in(app)).To(beSignedBy(roots[0]))

		rollBack(bundles.installed)
		Expect(login.data()).To(HaveKeyWithValue("password", password))
		Expect(jobs.started()).To(HaveExactElements("rollback"))
	})

	It("is uninstalled, but for its CRDs, Namespaces, hooks and CA", func() {
		for _, b := range bundles.all() {
			b.uninstall()
			Expect(b.stateSecrets()).To(BeEmpty())
		}
		Expect(jobs.started()).To(HaveExactElements("delete", "delete"))
		for _, o := range recorded.Objects {
			stays := o.GetKind() == "CustomResourceDefinition" || o.GetKind() == "Namespace" ||
				o.GetAnnotations()["helm.sh/hook"] != "" || o.GetName() == "platformbundle.edge.ca"
			if stays {
				Expect(object{o}).To(survive())
			} else {
				Expect(object{o}).To(beGone())
			}
		}
	})
})

// The spec exists only with -record. The test plays the controllers that the simulator does not.
var _ = Describe("The last release", Label("record"), func() {
	if *releasedManager == "" {
		return
	}
	It("is recorded", func() {
		r, bundles := recording{Archives: map[string][]byte{}}, newReleasedBundles()
		for _, chart := range []string{"app", "gauges", "edge"} {
			r.Archives[chart] = packReleasedChart(chart)
		}
		cluster.whileOperatorIsDown(func() {
			kubectl("apply", "--server-side", "--force-conflicts",
				"--filename", filepath.Join(corpus.RepoRoot(), "test", "apicompat", "testdata", "released.yaml"))
			managerBinary, cluster.flags = *releasedManager, []string{r.serveCharts()}
		})
		before := listEverything([]string{"list", "create"})
		for _, b := range bundles.all() {
			b.create()
		}
		for condition, o := range map[string]object{
			"Ready":      objectNamed("released.example.com/v1", "Gauge", "gauges/main"),
			"Programmed": objectNamed("gateway.networking.k8s.io/v1", "Gateway", "edge/public"),
		} {
			Eventually(o).Should(exist())
			o.patchSubresource("status",
				`status: {conditions: [{type: `+condition+`, status: "True", observedGeneration: 1}]}`)
		}
		for _, b := range bundles.all() {
			b.awaitReady()
		}
		bundles.upgraded.setMode("second")
		bundles.upgraded.awaitReady()
		for _, b := range []bundle{bundles.installed, bundles.upgraded} {
			expired := job("expired").in(b.name())
			expired.delete()
			Eventually(expired).Should(beGone())
			b.reconcile()
			steadily(expired).Should(beGone())
		}
		cluster.whileOperatorIsDown(func() { r.save(before) })
	})
})
